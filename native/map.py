"""The handle for the map: cells, doors, links and lines of sight."""

import threading
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple
from weakref import WeakSet, WeakValueDictionary

import xxhash

from ._core import ffi, lib
from .binding import Binding, Handle, c_function, flat_points, new_struct
from .geometry import Point, xyz
from .map_strips import Strip

STRIP_CELLS = 1 << 16
# The maps that were given the same triangles, terrains or heights. Each map keeps its sets alive.
_alike: "WeakValueDictionary[Hashable, WeakSet[Map]]" = WeakValueDictionary()
# Held while a tree of triangles is built, so that worlds that are made together build only one.
_building = threading.Lock()


class Island(NamedTuple):
    """Ground that is joined by steps, and a point on it."""

    cells: int
    x: float
    y: float
    z: float


class Map(Handle):
    def __init__(self, binding: Binding, width: int, height: int, layers: int) -> None:
        super().__init__(binding)
        self.width, self.height, self.layers = width, height, layers
        self._cells = width * height * layers
        self._strip_rows = max(STRIP_CELLS // width, 1)
        # The strips that are in use and still read the map's own memory, by their first rows.
        self._strips: WeakValueDictionary[int, Strip] = WeakValueDictionary()
        self._sets: list[WeakSet[Map]] = []

    def _maps_like(self, *key: Hashable) -> "WeakSet[Map]":
        maps = _alike.setdefault((self.width, self.height, self.layers, *key), WeakSet())
        self._sets.append(maps)
        return maps

    @c_function("gar_map_set_base")
    def set_base(self, layer: int, height: float, /) -> None:
        """Sets the height of a drawn floor."""

    @c_function("gar_map_count_solid")
    def count_solid(self, layer: int, column: int, row: int, columns: int, rows: int, /) -> int:
        """How many cells of a rectangle stop a body."""

    @c_function("gar_map_displaced")
    def displaced(
        self,
        layer: int,
        column: int,
        row: int,
        columns: int,
        rows: int,
        solid: bool,
        height: float,
        /,
    ) -> int:
        """How many actors `paint` would push out of a wall, or make fall."""

    @c_function("gar_map_count")
    def count(
        self, layer: int, column: int, row: int, columns: int, rows: int, flags: int, /
    ) -> int:
        """How many cells of a rectangle have any of these `Cell` flags."""

    @c_function("gar_map_flags")
    def flags(self, x: float, y: float, z: float, /) -> int:
        """The `Cell` flags at a point. Off the map, they are those of a wall."""

    @c_function("gar_map_ground")
    def ground(self, x: float, y: float, z: float, /) -> float:
        """The height of the ground at a point, in metres."""

    @c_function("gar_map_nearest_ground")
    def nearest_ground(self, x: float, y: float, z: float, /) -> float:
        """The height of the surface that is nearest to `z`, above or below."""

    @c_function("gar_map_layer")
    def layer(self, x: float, y: float, z: float, /) -> int:
        """The index of the layer that a point is on."""

    @c_function("gar_door_add")
    def add_door(
        self, name: bytes, column: int, row: int, columns: int, rows: int, z: float, state: int, /
    ) -> int:
        """The index of a new door, or -1 for a full table or a place off the map."""

    @c_function("gar_door_set")
    def set_door(self, door: int, state: int, /) -> bool:
        """Opens, closes or locks a door."""

    @c_function("gar_door_at")
    def door_at(self, x: float, y: float, z: float, /) -> int:
        """The index of the door at a point, or -1."""

    @c_function("gar_link_add")
    def add_link(
        self,
        x0: float,
        y0: float,
        z0: float,
        x1: float,
        y1: float,
        z1: float,
        kind: int,
        rule: int,
        cost: float,
        ticks: int,
        /,
    ) -> int:
        """The index of a new one-way link, or -1 for a full table or a place off the map."""

    @c_function("gar_link_close")
    def close_link(self, link: int, /) -> None:
        """Removes a link. An actor that is on it drops off."""

    @c_function("gar_map_settle")
    def settle(self, /) -> None:
        """After a restore on an edited map: moves bodies out of walls, and mends their paths."""

    @c_function("gar_sight_line")
    def sight_line(
        self, x0: float, y0: float, z0: float, x1: float, y1: float, z1: float, eye: float, /
    ) -> bool:
        """Whether there is line of sight, `eye` metres above the ground at both ends."""

    @c_function("gar_clear_of_walls")
    def clear_of_walls(
        self, x0: float, y0: float, z0: float, x1: float, y1: float, z1: float, eye: float, /
    ) -> bool:
        """As `sight_line`, but what only blocks sight, such as smoke, does not count."""

    @c_function("gar_air_work")
    def air_work(self, /) -> int:
        """A running count of the steps that searches for the ways of sound and smell have taken."""

    @c_function("gar_line_reach")
    def line_reach(
        self, x0: float, y0: float, z0: float, x1: float, y1: float, z1: float, shot: bool, /
    ) -> float:
        """The fraction of a line that lies before the first hit; more than 1 if there is none."""

    def set_triangles(self, vertices: bytes, corners: bytes) -> None:
        """Takes three 32-bit floats for each vertex, and three 32-bit indexes for each triangle.

        Worlds with the same triangles share one tree of them. Any thread may call this.
        """
        with _building:
            maps = self._maps_like(vertices, corners)
            if not any(lib.gar_map_share_triangles(self._world, other._world) for other in maps):
                self._build_triangles(vertices, corners)
            maps.add(self)

    def _build_triangles(self, vertices: bytes, corners: bytes) -> None:
        if (
            len(vertices) % 12
            or len(corners) % 12
            or not lib.gar_map_set_triangles(
                self._world,
                ffi.from_buffer("f32[]", vertices),
                len(vertices) // 12,
                ffi.from_buffer("u32[]", corners),
                len(corners) // 12,
            )
        ):
            raise ValueError("the level's triangles are damaged, or too many for the memory")

    @c_function("gar_map_floors")
    def floors(self, /) -> int:
        """The most surfaces that are above one another."""

    def islands(self, points: Sequence[Point]) -> tuple[list[Island], list[int]]:
        """Every island, and for each point the index of the one that it is on, or -1."""
        found, flat = ffi.new("int[]", len(points)), flat_points([xyz(at) for at in points])
        made = lib.gar_map_islands(self._world, flat, len(points), found)
        if made.out_of_memory:
            raise MemoryError
        try:
            each = (made.islands[index] for index in range(made.count))
            return [Island(one.cells, one.x, one.y, one.z) for one in each], list(found)
        finally:
            lib.gar_islands_free(ffi.addressof(made))

    def set_terrain(self, index: int, terrain: Mapping[str, object]) -> None:
        lib.gar_map_set_terrain(self._world, index, new_struct("Terrain", terrain))

    def load(self, terrains: bytes, heights: bytes | None) -> None:
        """Takes a byte for each cell of each layer, and a 32-bit float for each or None."""
        if len(terrains) != self._cells or (heights and len(heights) != 4 * self._cells):
            raise ValueError("the cells do not fit the map's size")
        self._detach_strips(0, self.height)
        lib.gar_map_load(
            self._world,
            ffi.from_buffer("u8[]", terrains),
            ffi.from_buffer("f32[]", heights) if heights else ffi.NULL,
        )

    def share_cells(self) -> None:
        """Keeps one copy of the terrains, and of the heights, with worlds that have the same."""
        self._detach_strips(0, self.height)
        for share, start, size in (
            (lib.gar_map_share_terrains, lib.gar_map_terrains(self._world), self._cells),
            (lib.gar_map_share_heights, lib.gar_map_heights(self._world), 4 * self._cells),
        ):
            if not start:
                continue
            maps = self._maps_like(size, xxhash.xxh3_64_intdigest(ffi.buffer(start, size)))
            for other in list(maps):
                if share(self._world, other._world):
                    break
                maps.discard(other)  # it has been painted since
            maps.add(self)

    def paint(
        self,
        layer: int,
        column: int,
        row: int,
        columns: int,
        rows: int,
        terrain: int,
        height: float,
    ) -> None:
        had_heights = self.has_heights
        if lib.gar_map_shares_cells(self._world):
            self._detach_strips(0, self.height)  # the cells are about to move
        self._detach_strips(row, rows)
        lib.gar_map_paint(self._world, layer, column, row, columns, rows, terrain, height)
        if self.has_heights != had_heights:
            self._detach_strips(0, self.height)

    def _detach_strips(self, row: int, rows: int) -> None:
        for first, strip in list(self._strips.items()):
            if first < row + rows and row < first + strip.rows:
                strip.detach()
                del self._strips[first]

    @property
    def has_heights(self) -> bool:
        return bool(lib.gar_map_heights(self._world))

    def strips(self) -> list[Strip]:
        """The whole map as it is now, whatever is painted later."""
        step = self._strip_rows
        return [
            self._strips.setdefault(first, Strip(self, first, min(step, self.height - first)))
            for first in range(0, self.height, step)
        ]

    def terrains(self) -> bytes:
        return bytes(ffi.buffer(lib.gar_map_terrains(self._world), self._cells))

    def heights(self) -> bytes | None:
        heights = lib.gar_map_heights(self._world)
        return bytes(ffi.buffer(heights, 4 * self._cells)) if heights else None
