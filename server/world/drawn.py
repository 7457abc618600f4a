"""The map as its files draw it, before a game changes any cell.

A world keeps these cells beside its present ones. Their difference is what the game has changed.
"""

from dataclasses import asdict, replace
from typing import Any, NamedTuple

import msgpack
import zstandard

from ...config import Grid
from ...config.schema.map import MapSpec
from ...config.sharing import once_for_each
from ...native import Point
from ...systems.core import Game
from .snapshot import SnapshotError

# The least x and y, and the greatest, in metres.
Box = tuple[float, float, float, float]


class DrawnMap(NamedTuple):
    spec: MapSpec
    grid: Grid

    @property
    def box(self) -> Box:
        (x, y), cell = self.spec.origin, self.spec.cell
        return x, y, x + self.grid.width * cell, y + self.grid.height * cell

    def has(self, point: Point) -> bool:
        return self.grid.contains(*self.spec.cell_of(point))

    def nearest(self, point: Point) -> Point:
        """The nearest point that is at least half a cell inside the map."""
        (left, top, right, bottom), inset = self.box, self.spec.cell / 2
        x = min(max(point[0], left + inset), right - inset)
        return x, min(max(point[1], top + inset), bottom - inset)

    def is_same(self, other: "DrawnMap") -> bool:
        """The order of names counts too, because C's tables are in that order."""
        if replace(self.grid, bases=[*self.grid.bases]) != replace(
            other.grid, bases=[*other.grid.bases]
        ):
            return False
        if self.spec is other.spec:
            return True
        one, two = (drawn.spec.model_dump(mode="json") for drawn in (self, other))
        tables = (key for key, value in one.items() if isinstance(value, dict))
        return one == two and all(list(one[key]) == list(two[key]) for key in tables)


def _pack(value: object) -> bytes:
    # Copied, because the compressor's result keeps its whole worst-case buffer.
    return bytes(memoryview(zstandard.compress(msgpack.packb(value), 1)))


@once_for_each
def pack_cells(grid: Grid) -> bytes:
    """The part of a grid that a game can change."""
    return _pack([grid.terrains, grid.heights])


def pack_grid(grid: Grid) -> bytes:
    return _pack(asdict(grid))


def unpack_grid(packed: bytes) -> Grid:
    return Grid(**_unpack(packed))


def present_grid(game: Game) -> Grid:
    return replace(game.level, terrains=game.core.map.terrains(), heights=game.core.map.heights())


def _unpack(packed: bytes) -> Any:
    try:
        return msgpack.unpackb(zstandard.decompress(packed))
    except (zstandard.ZstdError, ValueError) as error:
        raise SnapshotError(f"this snapshot's map is damaged: {error}") from None


def drawn_map(game: Game, cells: bytes | None) -> DrawnMap:
    """`cells` is from `pack_cells`. Without them, the game counts as having changed none."""
    if cells is None:
        return DrawnMap(game.scenario.map, present_grid(game))
    terrains, heights = _unpack(cells)
    return DrawnMap(game.scenario.map, replace(game.level, terrains=terrains, heights=heights))
