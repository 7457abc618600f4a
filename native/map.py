"""The handle for the map: cells, doors, links and lines of sight."""

from collections.abc import Callable, Mapping
from weakref import WeakValueDictionary

from ._core import ffi, lib
from .binding import Binding, new_struct

STRIP_CELLS = 1 << 16
_uncleared = ffi.new_allocator(should_clear_after_alloc=False)


class Strip:
    """Some rows of cells, as they were when it was made. It copies them only if they are about to
    change, and keeps the msgpack of their heights for all who hold it."""

    def __init__(self, owner: "Map", first: int, rows: int) -> None:
        self._owner, self.rows, self._width = owner, rows, owner.width
        start, end = first * owner.width, (first + rows) * owner.width
        heights = owner._call("map_heights")()
        self.terrains = ffi.buffer(owner._call("map_terrains")() + start, end - start)
        self._heights = ffi.buffer(heights + start, 4 * (end - start)) if heights else None
        self._packed: bytes | None = None

    def part_from_map(self) -> None:
        self.terrains = self.terrains[:]
        if self._heights is not None:
            self._heights = self._heights[:]

    def packed_heights(self) -> bytes:
        """A list for each row, one after another. The map must have had heights."""
        if self._packed is None:
            out = _uncleared("u8[]", (9 * self._width + 3) * self.rows)
            heights = ffi.from_buffer("f32[]", self._heights)
            size = lib.gar_pack_heights(heights, self._width, self.rows, out)
            self._packed, self._heights = ffi.buffer(out, size)[:], None
        return self._packed


class Map:
    def __init__(self, binding: Binding, width: int, height: int) -> None:
        call = self._call = binding.call
        self.width, self.height, self._cells = width, height, width * height
        self._strip_rows = max(STRIP_CELLS // width, 1)
        # By their first rows: those that someone holds, and that still show the map as it is.
        self._strips: WeakValueDictionary[int, Strip] = WeakValueDictionary()
        self.count_solid: Callable[[int, int, int, int], int] = call("map_count_solid")
        self.displaced: Callable[[int, int, int, int, bool, float], int] = call("map_displaced")
        self.count: Callable[[int, int, int, int, int], int] = call("map_count")
        self.flags: Callable[[float, float], int] = call("map_flags")
        self.ground: Callable[[float, float], float] = call("map_ground")
        self.add_door: Callable[[bytes, int, int, int, int, int], int] = call("door_add")
        self.set_door: Callable[[int, int], bool] = call("door_set")
        self.door_at: Callable[[float, float], int] = call("door_at")
        self.add_link: Callable[[float, float, float, float, int, int, float, int], int]
        self.add_link = call("link_add")
        self.close_link: Callable[[int], None] = call("link_close")
        self.sight_line: Callable[[float, float, float, float, float], bool] = call("sight_line")
        self.clear_of_walls: Callable[[float, float, float, float, float], bool] = call(
            "clear_of_walls"
        )

    def set_terrain(self, index: int, terrain: Mapping[str, object]) -> None:
        self._call("map_set_terrain")(index, new_struct("Terrain", terrain))

    def load(self, terrains: bytes, heights: bytes | None) -> None:
        """Takes a byte for each cell, and a 32-bit float for each or None."""
        if len(terrains) != self._cells or (heights and len(heights) != 4 * self._cells):
            raise ValueError("the cells do not fit the map's size")
        self._part_strips(0, self.height)
        self._call("map_load")(
            ffi.from_buffer("u8[]", terrains),
            ffi.from_buffer("f32[]", heights) if heights else ffi.NULL,
        )

    def paint(
        self, column: int, row: int, columns: int, rows: int, terrain: int, height: float
    ) -> None:
        had_heights = self.has_heights
        self._part_strips(row, rows)
        self._call("map_paint")(column, row, columns, rows, terrain, height)
        if self.has_heights != had_heights:
            self._part_strips(0, self.height)

    def _part_strips(self, row: int, rows: int) -> None:
        for first, strip in list(self._strips.items()):
            if first < row + rows and row < first + strip.rows:
                strip.part_from_map()
                del self._strips[first]

    @property
    def has_heights(self) -> bool:
        return bool(self._call("map_heights")())

    def strips(self) -> list[Strip]:
        """The whole map as it is now, whatever is painted later."""
        step = self._strip_rows
        return [
            self._strips.setdefault(first, Strip(self, first, min(step, self.height - first)))
            for first in range(0, self.height, step)
        ]

    def terrains(self) -> bytes:
        return bytes(ffi.buffer(self._call("map_terrains")(), self._cells))

    def heights(self) -> bytes | None:
        heights = self._call("map_heights")()
        return bytes(ffi.buffer(heights, 4 * self._cells)) if heights else None
