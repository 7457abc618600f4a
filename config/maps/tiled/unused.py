"""Finds the layers of a Tiled map that are named like collision, and are not used as that."""

import json
import re
from collections.abc import Iterator

from ...loading.faults import Fault, quote
from ...schema.map import MapSpec
from .document import Document
from .painting import Painter

# A word ends at a capital too, as in "ObjectsOnCollide".
WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
COLLISION = re.compile(r"[ck]olli[sd]|colisi")
# These often name artwork, so they count only if nothing in the layer has a use.
SOLID = re.compile(
    r"\b(walls?|solids?|obstacles?|obstructions?|barriers?|block(ed|ers?|ing)|impassable"
    r"|(un|no |non |not )walk(able)?)\b"
)
NEGATED = re.compile(r"\b(no|non|not|un|without) ?(colli|solid|block|wall|obst)")


def unused_layers(document: Document, painter: Painter, spec: MapSpec) -> Iterator[Fault]:
    wanted = {name.casefold() for name in spec.collision_layers}
    names = dict.fromkeys(name for layer in document.layers for name in layer.names)
    in_use = [name.strip() for name in names if name.strip().casefold() in wanted]
    found: dict[str, None] = {}
    for layer, use in zip(document.layers, painter.uses, strict=True):
        if layer.kind not in ("tilelayer", "objectgroup") or use.whole:
            continue
        has_a_use = use.some or any(obj.kind for obj in layer.objects)
        for name in layer.names:
            words = " ".join(WORD.findall(name)).lower()
            solid = SOLID.search(words) and use.has_unused and not has_a_use
            if (solid or COLLISION.search(name.lower())) and not NEGATED.search(words):
                found[name] = None
    for name in found:
        setting = json.dumps([*in_use, name.strip()], ensure_ascii=False)
        message = f"is not used as collision (to use it, set map.collision_layers = {setting})"
        yield Fault(str(document.path), None, f"layer {quote(name)}", message)
