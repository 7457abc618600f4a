"""The handle for navigation: paths, reachability and places to search."""

from collections.abc import Sequence
from typing import Any

from ._core import ffi, lib
from .binding import Handle, c_function, flat_points
from .geometry import Point, xyz

ALL_LINKS = (1 << 64) - 1


class SlicedPath:
    """A path that is found a little at a time, on the map as it was when it was asked for."""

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


class Navigation(Handle):
    @c_function("gar_reaches")
    def reaches(
        self,
        x0: float,
        y0: float,
        z0: float,
        x1: float,
        y1: float,
        z1: float,
        radius: float,
        link_rules: int,
        /,
    ) -> bool:
        """Whether there is any path for a body of this radius. It makes no search."""

    @c_function("gar_nearest_free")
    def nearest_free(self, x: float, y: float, z: float, radius: float, /) -> Point | None:
        """The nearest point where a body of this radius can stand."""

    @c_function("gar_nearest_reachable")
    def nearest_reachable(self, actor: int, x: float, y: float, z: float, /) -> Point | None:
        """The nearest point to (x, y) that the actor can walk to."""

    @c_function("gar_search_count")
    def search_count(self, /) -> int:
        """How many path searches the world has made."""

    @c_function("gar_path_point")
    def _path_point(self, index: int, /) -> Point | None:
        """A point of the last path, from 0; None past its end."""

    @c_function("gar_search_spot")
    def _search_spot(
        self,
        actor: int,
        x: float,
        y: float,
        z: float,
        radius: float,
        hunt: bool,
        ahead_x: float,
        ahead_y: float,
        seen: object,
        count: int,
        /,
    ) -> Point | None:
        """Where a searching NPC goes next."""

    def sliced_path(self, start: Point, goal: Point, radius: float, link_rules: int) -> SlicedPath:
        return SlicedPath(
            lib.gar_sliced_path_new(self._world, *xyz(start), *xyz(goal), radius, link_rules)
        )

    def path_length(
        self, start: Point, goal: Point, radius: float, link_rules: int = ALL_LINKS
    ) -> float | None:
        """Finds a path, and gives its length in metres before smoothing."""
        path = lib.gar_path(self._world, *xyz(start), *xyz(goal), radius, link_rules)
        return path.length if path.points else None

    def path_points(self) -> list[Point]:
        """The points of the path that path_length last found."""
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
        (ahead_x, ahead_y), tried = ahead, flat_points([xyz(point) for point in seen])
        return self._search_spot(
            actor, *xyz(centre), radius, hunt, ahead_x, ahead_y, tried, len(seen)
        )
