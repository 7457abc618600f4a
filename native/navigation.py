"""The handle for navigation: paths, reachability and places to search."""

from collections.abc import Callable, Sequence
from typing import Any

from ._core import ffi, lib
from .binding import Binding, flat_points
from .geometry import Point

ALL_LINKS = (1 << 64) - 1


class SlicedPath:
    """A way that is found a little at a time, on the map as it was when it was asked for."""

    def __init__(self, pointer: Any) -> None:
        if not pointer:
            raise MemoryError
        self._own = ffi.gc(pointer, lib.gar_sliced_path_free)

    @property
    def in_progress(self) -> bool:
        progress: int = lib.gar_sliced_path_progress(self._own)
        if progress == lib.PROGRESS_OUT_OF_MEMORY:
            raise MemoryError
        return bool(progress == lib.PROGRESS_UNDER_WAY)

    def advance(self) -> None:
        lib.gar_sliced_path_advance(self._own)

    def way(self) -> tuple[float, "memoryview[float]"] | None:
        """Its length before smoothing, and the x and y of each point, one after another."""
        if lib.gar_sliced_path_progress(self._own) != lib.PROGRESS_FOUND:
            return None
        points = ffi.buffer(
            lib.gar_sliced_path_points(self._own), 16 * lib.gar_sliced_path_count(self._own)
        )
        return lib.gar_sliced_path_length(self._own), memoryview(points[:]).cast("d")


class Navigation:
    def __init__(self, binding: Binding) -> None:
        call = self._call = binding.call
        self._answer = binding.answer
        self._path = call("path")
        self._path_point = binding.pointing("path_point")
        self.walks_straight: Callable[[float, float, float, float, float], bool] = call(
            "walks_straight"
        )
        self.reaches: Callable[[float, float, float, float, float, int], bool] = call("reaches")
        self.nearest_free: Callable[[float, float, float], Point | None]
        self.nearest_free = binding.pointing("nearest_free")
        self.search_count: Callable[[], int] = call("search_count")
        self.nearest_reachable: Callable[[int, float, float], Point | None] = binding.pointing(
            "nearest_reachable"
        )
        self._spot = binding.pointing("search_spot")

    def sliced_path(self, start: Point, goal: Point, radius: float, link_rules: int) -> SlicedPath:
        return SlicedPath(self._call("sliced_path_new")(*start, *goal, radius, link_rules))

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

    def search_spot(
        self,
        actor: int,
        centre: Sequence[float],
        radius: float,
        hunt: bool,
        ahead: Sequence[float],
        seen: Sequence[Sequence[float]],
    ) -> Point | None:
        return self._spot(actor, *centre, radius, hunt, *ahead, flat_points(seen), len(seen))
