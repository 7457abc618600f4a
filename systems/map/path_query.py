"""The query for a path across the map."""

from collections.abc import Iterator
from typing import Any

from pydantic import AliasChoices, Field

from ...config.schema.characters import Body
from ...config.schema.values import Place
from ...native import Point
from ...native.navigation import Path, PathBody, SlicedPath
from ..core import Game, Query, query
from ..core.pieces import in_pieces, packed_items
from ..core.queries import SMALL_A_PIECE

# When no type is named, the body's radius is this many cells. A mesh has small cells, and a path
# for so thin a body would lead through cracks, so there the body is a person's.
DEFAULT_RADIUS_CELLS = 0.3
PERSON_RADIUS = Body().radius


def default_body(game: Game) -> PathBody:
    thinnest = DEFAULT_RADIUS_CELLS * game.scenario.map.cell
    return PathBody(thinnest if game.level.triangles is None else max(thinnest, PERSON_RADIUS))


def _point(with_z: bool, path: Path, at: int) -> list[float]:
    x, y, z = path.coordinates[at : at + 3]
    if with_z:
        return [round(x, 3), round(y, 3), round(z, 3)]
    return [round(x, 3), round(y, 3)]


def _answer(path: Path, points: object) -> dict[str, object]:
    return {"points": points, "length": path.length, "grid_length": path.grid_length}


@query("path")
class PathQuery(Query):
    """The `points` of a path, its `length` in metres as seen from above, and its `grid_length`
    before smoothing. On a level with floors or from a mesh, the points have z. The answer is nil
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
        description="The character type whose body, links, doors, drops and jumps the path is for."
        " By default, a body that uses every link and neither drops nor jumps. It is one cell wide,"
        " or on a mesh as wide as a person.",
    )

    def _request(self, game: Game) -> tuple[Point, Point, PathBody]:
        if self.type is None:
            body = default_body(game)
        else:
            archetype = game.archetypes.named(self.type)
            spec = archetype.spec.body
            drop = spec.highest_drop(game.scenario.movement.safe_fall)
            body = PathBody(
                spec.radius, archetype.link_rules, drop, spec.jump, not spec.opens_doors
            )
        return game.places.locate(self.start, "from"), game.places.locate(self.to, "to"), body

    def apply(self, game: Game) -> Any:
        path = game.core.navigation.path(*self._request(game))
        if path is None:
            return None
        return _answer(
            path, [_point(game.has_floors, path, at) for at in range(0, len(path.coordinates), 3)]
        )

    def pieces(self, game: Game) -> Iterator[bytes]:
        return _in_pieces(game.has_floors, game.core.navigation.sliced_path(*self._request(game)))


def _in_pieces(with_z: bool, sliced: SlicedPath) -> Iterator[bytes]:
    while sliced.in_progress:
        yield b""
        sliced.advance()
    path = sliced.path()
    if path is None:
        yield from in_pieces(None)
        return
    starts = range(0, len(path.coordinates), 3)
    points = packed_items(starts, lambda at: _point(with_z, path, at), SMALL_A_PIECE)
    yield from in_pieces(_answer(path, points))
