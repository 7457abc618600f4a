"""The queries about paths across the map."""

from collections.abc import Iterator
from typing import Any

from pydantic import AliasChoices, Field

from ...config.schema.values import Place
from ...native import Point
from ...native.navigation import ALL_LINKS, SlicedPath
from ..core import Game, Query, query
from ..core.pieces import in_pieces
from ..core.queries import rounded, rounded_tuples

# The radius, in cells, of the body that a path is for when no type is named.
DEFAULT_RADIUS_CELLS = 0.3


@query("path")
class PathQuery(Query):
    """The `points` of a path, and its `grid_length` in metres before smoothing. The answer is nil
    if there is no path."""

    start: Place = Field(
        validation_alias=AliasChoices("from", "start"),
        serialization_alias="from",
        description="Where the path starts.",
    )
    to: Place = Field(
        description="Where the path ends. A point in a wall means the nearest reachable place."
    )
    type: str | None = Field(
        None,
        description="The character type whose body and links the path is for. By default,"
        " any body one cell wide.",
    )

    def _request(self, game: Game) -> tuple[Point, Point, float, int]:
        radius, links = DEFAULT_RADIUS_CELLS * game.scenario.map.cell, ALL_LINKS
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
        length = game.core.navigation.path_length(*self._request(game))
        if length is None:
            return None
        return {"points": rounded(game.core.navigation.path_points()), "grid_length": length}

    def pieces(self, game: Game) -> Iterator[bytes]:
        return self._search_in_pieces(game.core.navigation.sliced_path(*self._request(game)))

    def _search_in_pieces(self, sliced: SlicedPath) -> Iterator[bytes]:
        while sliced.in_progress:
            yield b""
            sliced.advance()
        if (way := sliced.way()) is None:
            yield from in_pieces(None)
        else:
            points = rounded_tuples(way[1], 2, 3)
            yield from in_pieces({"points": points, "grid_length": way[0]})
