"""The `map` query, in its plain form and its compact one."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, Self

import msgpack
from pydantic import Field, model_validator

from ...config.schema.map import Exit, MapSpec
from ...config.schema.values import Integer
from ...native.map_strips import Strip
from ..core import Game, LongQuery, query
from ..core.pieces import Pieces, packed_list, packed_map
from ..core.queries import PLACES_A_PIECE, dumped
from .display_floors import HEIGHT_STEP, Cover, drawn_floors, mesh_floors

# This many routes take about a millisecond to pack.
ROUTES_PER_PIECE = 20


@query("map")
class MapQuery(LongQuery):
    """The map as it is now: `width`, `height`, `cell`, `origin`, `rows` of glyphs, their `legend`,
    `heights` or nil, and its `links`, `nodes`, `areas` and `routes` by name. On a level with floors
    or from a mesh, `rows` and `heights` are those of the lowest surfaces, and `floors` has the
    `height` and `cut` of each floor to show. An area that leads to another world also has its
    `exits` by name, each with the keys of `[map.exits.NAME]`."""

    compact: bool = Field(
        False,
        description="Gives every layer as packed `strips`, in place of `rows` and `heights`, with"
        " the `revision` that `cells` events follow.",
    )
    have: list[Integer | None] | None = Field(
        None,
        description="With `compact`: the `checksum` of each strip that the client has, or nil. The"
        " answer then has only `revision`, `floors` and the `strips` that differ.",
    )
    layout: Integer | None = Field(
        None,
        description="With `have`: the `layout` of the last whole answer. If the map has been"
        " edited since, the answer is whole again.",
    )

    @model_validator(mode="after")
    def _have_is_for_compact(self) -> Self:
        if self.have is not None and not self.compact:
            raise ValueError("have goes only with compact")
        return self

    def outline(self, game: Game) -> Any:
        strips = game.core.map.strips()
        if not self.compact:
            return _description(game) | _plain_cells(game, strips)
        layers = game.level.layers
        have = self.have if self.layout in (None, game.places.layout) else None
        cells = {
            "revision": game.events.last_seq,
            "floors": _floors(game, strips),
            "strips": packed_list(len(strips) * layers, _runs(strips, layers, have or ())),
        }
        if have is not None:
            return cells
        layout = {
            "layout": game.places.layout,
            "glyphs": list(game.scenario.map.legend),
            "mesh": game.level.triangles is not None,
            "layers": layers,
            "strip_rows": strips[0].rows,
        }
        return _description(game) | layout | cells


def _description(game: Game) -> dict[str, Any]:
    spec, (width, height) = game.scenario.map, game.size
    return (
        spec.model_dump(mode="json", include={"cell", "origin", "legend"})
        | {name: dumped(getattr(spec, name), PLACES_A_PIECE) for name in ("links", "nodes")}
        | {
            "areas": _areas(spec),
            "routes": packed_map(spec.routes, spec.routes.__getitem__, ROUTES_PER_PIECE),
            "width": width,
            "height": height,
        }
    )


def _areas(spec: MapSpec) -> Pieces:
    exits: dict[str, dict[str, Exit]] = {}
    for name, way_out in spec.exits.items():
        exits.setdefault(way_out.area or name, {})[name] = way_out

    def describe(name: str) -> dict[str, Any]:
        area = spec.areas[name].model_dump(mode="json")
        if name in exits:
            area["exits"] = {key: one.model_dump(mode="json") for key, one in exits[name].items()}
        return area

    return packed_map(spec.areas, describe, PLACES_A_PIECE)


def _plain_cells(game: Game, strips: list[Strip]) -> dict[str, Any]:
    legend, (width, height) = game.scenario.map.legend, game.size
    glyphs = dict(enumerate(legend))
    # A column with no surface is shown as blocked, and if the legend allows, as not opaque.
    terrains = list(legend.values())
    nothing = min(glyphs, key=lambda code: (not terrains[code].blocked, terrains[code].opaque))

    def rows(strip: Strip) -> bytes:
        text = str(strip.lowest_terrains(nothing), "latin-1").translate(glyphs)
        return b"".join(msgpack.packb(text[at : at + width]) for at in range(0, len(text), width))

    heights = packed_list(height, (strip.lowest_heights() for strip in strips))
    return {
        "rows": packed_list(height, map(rows, strips)),
        "heights": heights if game.core.map.has_heights else None,
    } | ({"floors": _floors(game, strips)} if game.has_floors else {})


def _runs(strips: list[Strip], layers: int, have: Sequence[int | None]) -> Iterator[bytes]:
    for index, (strip, layer) in enumerate(product(strips, range(layers))):
        terrains, heights = strip.runs(layer)
        checksum = zlib.crc32(heights or b"", zlib.crc32(terrains))
        known = index < len(have) and have[index] == checksum
        yield msgpack.packb(
            None if known else {"terrains": terrains, "heights": heights, "checksum": checksum}
        )


def _floors(game: Game, strips: list[Strip]) -> Any:
    if game.level.triangles is None:
        return drawn_floors(game.level.bases or [0.0])
    return Pieces(_survey(game.scenario.map, strips))


def _survey(spec: MapSpec, strips: list[Strip]) -> Iterator[bytes]:
    walkable = bytes(not terrain.blocked for terrain in spec.legend.values())
    cover: Cover = Counter()
    for strip in strips:
        cover.update(strip.cover(walkable, HEIGHT_STEP))
        yield b""
    yield msgpack.packb(mesh_floors(cover, spec.cell))
