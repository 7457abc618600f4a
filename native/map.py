"""The handle for map.h, lines.h and paths.h: cells, doors, links and the ways among them."""

from collections.abc import Callable, Mapping

from ._core import ffi
from .binding import Binding, new_struct
from .geometry import Point

ALL_LINKS = (1 << 64) - 1


class Map:
    def __init__(self, binding: Binding, width: int, height: int) -> None:
        call = self._call = binding.call
        self._answer = binding.answer
        self._cells = width * height
        self._path = call("path")
        self._path_point = binding.pointing("path_point")
        self.paint: Callable[[int, int, int, int, int, float], None] = call("map_paint")
        self.count: Callable[[int, int, int, int, int], int] = call("map_count")
        self.flags: Callable[[float, float], int] = call("map_flags")
        self.ground: Callable[[float, float], float] = call("map_ground")
        self.add_door: Callable[[bytes, int, int, int, int, int], int] = call("door_add")
        self.set_door: Callable[[int, int], bool] = call("door_set")
        self.door_at: Callable[[float, float], int] = call("door_at")
        self.add_link: Callable[[float, float, float, float, int, int, float, int], int]
        self.add_link = call("link_add")
        self.close_link: Callable[[int], None] = call("link_close")
        self.walks_straight: Callable[[float, float, float, float, float], bool] = call(
            "walks_straight"
        )
        self.sight_line: Callable[[float, float, float, float, float], bool] = call("sight_line")
        self.unwalled: Callable[[float, float, float, float, float], bool] = call("unwalled")
        self.reaches: Callable[[float, float, float, float, float, int], bool] = call("reaches")
        self.nearest_free: Callable[[float, float, float], Point | None]
        self.nearest_free = binding.pointing("nearest_free")
        self.search_count: Callable[[], int] = call("search_count")

    def set_terrain(self, index: int, terrain: Mapping[str, object]) -> None:
        self._call("map_set_terrain")(index, new_struct("Terrain", terrain))

    def load(self, terrains: bytes, heights: bytes | None) -> None:
        """Takes a byte for each cell, and a 32-bit float for each or None."""
        if len(terrains) != self._cells or (heights and len(heights) != 4 * self._cells):
            raise ValueError("the cells do not fit the map's size")
        self._call("map_load")(
            ffi.from_buffer("u8[]", terrains),
            ffi.from_buffer("f32[]", heights) if heights else ffi.NULL,
        )

    def terrains(self) -> bytes:
        return bytes(ffi.buffer(self._call("map_terrains")(), self._cells))

    def heights(self) -> bytes | None:
        heights = self._call("map_heights")()
        return bytes(ffi.buffer(heights, 4 * self._cells)) if heights else None

    def path_length(
        self, start: Point, goal: Point, radius: float, link_rules: int = ALL_LINKS
    ) -> float | None:
        """Finds a way, and gives its length before smoothing."""
        return self._answer[0] if self._path(*start, *goal, radius, link_rules) else None

    def path_points(self) -> list[Point]:
        """The points of the way that path_length last found."""
        points: list[Point] = []
        while point := self._path_point(len(points)):
            points.append(point)
        return points
