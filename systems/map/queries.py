"""The queries about the map, and the ways across it."""

from collections.abc import Iterator
from typing import Any

import msgpack
from pydantic import AliasChoices, Field

from ...config.schema.values import Place
from ...native import Point
from ...native.map import Strip
from ...native.navigation import ALL_LINKS, SlicedPath
from ..core import Game, LongQuery, Query, query
from ..core.pieces import in_pieces, packed_list, packed_map
from ..core.queries import PLACES_A_PIECE, dumped, rounded, rounded_tuples

# The radius, in cells, of the body that a path is for when no type is named.
PLAIN_BODY = 0.3
# How many take about a millisecond to pack.
ROUTES_A_PIECE = 20


@query("path")
class PathQuery(Query):
    """The `points` of a way, and its `grid_length` in metres before smoothing; nil if there is
    none."""

    start: Place = Field(
        validation_alias=AliasChoices("from", "start"),
        serialization_alias="from",
        description="A point or a node.",
    )
    to: Place = Field(description="The same. In a wall, it means the nearest place within reach.")
    type: str | None = Field(None, description="Whose way; by default, any body one cell wide.")

    def _asked(self, game: Game) -> tuple[Point, Point, float, int]:
        radius, links = PLAIN_BODY * game.scenario.map.cell, ALL_LINKS
        if self.type is not None:
            archetype = game.archetypes.named(self.type)
            radius, links = archetype.spec.body.radius, archetype.link_rules
        return (
            game.places.locate(self.start, "from"),
            game.places.locate(self.to, "to"),
            radius,
            links,
        )

    def apply(self, game: Game) -> Any:
        length = game.core.navigation.path_length(*self._asked(game))
        if length is None:
            return None
        return {"points": rounded(game.core.navigation.path_points()), "grid_length": length}

    def pieces(self, game: Game) -> Iterator[bytes]:
        return self._found(game.core.navigation.sliced_path(*self._asked(game)))

    def _found(self, sliced: SlicedPath) -> Iterator[bytes]:
        while sliced.in_progress:
            yield b""
            sliced.advance()
        if (way := sliced.way()) is None:
            yield from in_pieces(None)
        else:
            points = rounded_tuples(way[1], 2, 3)
            yield from in_pieces({"points": points, "grid_length": way[0]})


@query("map")
class MapQuery(LongQuery):
    """The map as it is now: `width`, `height`, `cell`, `origin`, `rows` of glyphs, their `legend`,
    `heights` or nil, and its `links`, `nodes`, `areas` and `routes` by name."""

    def outline(self, game: Game) -> Any:
        ground, (width, height) = game.scenario.map, game.size
        strips, glyphs = game.core.map.strips(), dict(enumerate(ground.legend))

        def rows(strip: Strip) -> bytes:
            text = str(strip.terrains, "latin-1").translate(glyphs)
            return b"".join(
                msgpack.packb(text[at : at + width]) for at in range(0, len(text), width)
            )

        heights = packed_list(height, (strip.packed_heights() for strip in strips))
        return (
            ground.model_dump(mode="json", include={"cell", "origin", "legend"})
            | {
                name: dumped(getattr(ground, name), PLACES_A_PIECE)
                for name in ("links", "nodes", "areas")
            }
            | {
                "routes": packed_map(ground.routes, ground.routes.__getitem__, ROUTES_A_PIECE),
                "width": width,
                "height": height,
                "rows": packed_list(height, map(rows, strips)),
                "heights": heights if game.core.map.has_heights else None,
            }
        )
