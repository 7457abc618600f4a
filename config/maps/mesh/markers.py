"""Finds the objects of a scene that mark something, such as a door or an actor, and their keys."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice
from typing import Any, get_args, get_origin

from ...loading.faults import quote
from ...schema.values import Record
from .scene import COPY_SUFFIX, SceneObject

LINK_CLASSES = ("link", "ladder", "jump", "teleporter")
CLASSES = ("node", "actor", "route", "door", "area", *LINK_CLASSES)
# Between the class and the name, in an object's name: `door__gate`.
SEPARATOR = "__"
# The children of these are parts of them. Those of a node or an area may be the level itself.
WITH_CHILDREN = ("actor", "route", "door", *LINK_CLASSES)
MOST_CLASSES_CHECKED, LEAST_LIKENESS = 1000, 0.8


@dataclass
class Marker:
    source: SceneObject
    # One of CLASSES.
    kind: str
    name: str
    # Its extras that are not empty, with their keys in lower case.
    keys: dict[str, Any]


def _marker(source: SceneObject, types: dict[str, str]) -> Marker | None:
    keys = {
        key.casefold(): value for key, value in source.extras.items() if value not in ("", None)
    }
    prefix, separator, name = source.name.partition(SEPARATOR)
    if not separator or prefix.casefold() not in (*CLASSES, *types):
        prefix, name = "", source.name
    for written in (keys.get("class"), prefix, keys.get("type")):
        kind = written.casefold() if isinstance(written, str) else ""
        if kind in types and kind not in CLASSES:
            kind, keys = "actor", keys | {"type": types[kind]}
        if kind in CLASSES:
            # A copy of `soldier__` has no name either.
            return Marker(source, kind, name if COPY_SUFFIX.sub("", name) else "", keys)
    return Marker(source, "node", name, keys) if source.is_empty and name else None


def _corners(area: SceneObject) -> list[SceneObject]:
    return [child for child in area.children if child.is_empty and SEPARATOR not in child.name]


def outline_of(marker: Marker) -> list[SceneObject]:
    """The children that are the points of a route or a link, or the corners of an area.

    If their names differ only in numbers, those give the order. Otherwise the file does.
    """
    points = marker.source.children
    if marker.kind == "area":
        points = [] if marker.source.shape else _corners(marker.source)
        points = points if len(points) >= 3 else []
    stems = {re.sub(r"[\d\W_]", "", point.name) for point in points}
    if len(stems) > 1:
        return points
    return sorted(points, key=lambda point: list(map(int, re.findall(r"\d{1,18}", point.name))))


def find_markers(
    root: SceneObject, types: Collection[str]
) -> tuple[list[Marker], list[SceneObject]]:
    """Returns the markers, and the objects that are left to be the level."""
    by_class = {name.casefold(): name for name in types}
    markers, solids, waiting = [], [], root.children[::-1]
    while waiting:
        found = waiting.pop()
        children = found.children
        if marker := _marker(found, by_class):
            markers.append(marker)
            parts = set(outline_of(marker) if marker.kind == "area" else ())
            children = (
                [] if marker.kind in WITH_CHILDREN else [c for c in children if c not in parts]
            )
        elif found.shape:
            solids.append(found)
        waiting += reversed(children)
    return markers, solids


def misspelt_classes(root: SceneObject, types: Collection[str]) -> Iterator[str]:
    """A warning for each class that is nearly one of ours. Any other is the game's own."""
    known = [*CLASSES, *(name.casefold() for name in types)]
    written: dict[str, SceneObject] = {}
    for found in root.family():
        prefix, separator, _ = found.name.partition(SEPARATOR)
        for kind in (separator and prefix, found.extras.get("class")):
            if kind and isinstance(kind, str) and kind.casefold() not in known:
                written.setdefault(kind, found)
    for kind, found in islice(written.items(), MOST_CLASSES_CHECKED):
        for meant in get_close_matches(kind.casefold(), known, 1, LEAST_LIKENESS):
            hint = f"did you mean {quote(meant)}?"
            yield f"{found.label} has the unknown class {quote(kind)} ({hint})"


def _kinds(annotation: Any) -> list[Any]:
    """The plain types that a field may have, such as `float` and `list`."""
    if get_origin(annotation) in (list, tuple):
        return [get_origin(annotation)]
    return [kind for part in get_args(annotation) for kind in _kinds(part)] or [annotation]


def _coerced(value: Any, kinds: list[Any]) -> Any:
    """An editor's custom properties are often text, and its switches 0 and 1."""
    if isinstance(value, dict) and value.keys() == {"name", "type"}:
        value = value["name"]  # how Blender writes a property that points at an object
    if bool in kinds:
        return {"0": False, "1": True, "false": False, "true": True}.get(str(value).lower(), value)
    if not isinstance(value, str) or str in kinds:
        return value
    if list in kinds:
        return [word.strip() for word in value.split("," if "," in value else None) if word.strip()]
    try:
        return float(value) if int in kinds or float in kinds else value
    except ValueError:
        return value


def settings(marker: Marker, model: type[Record], but: Collection[str]) -> dict[str, Any]:
    """The marker's extras that are keys of this model. Its other extras are the game's own."""
    return {
        key: _coerced(marker.keys[key], _kinds(field.annotation))
        for key, field in model.model_fields.items()
        if key in marker.keys and key not in but
    }
