"""The handle for navigation: paths and reachability."""

from typing import Any, NamedTuple

from ._core import ffi, lib
from .binding import Handle, c_function
from .geometry import Point, xyz

ALL_LINKS = (1 << 64) - 1


class PathBody(NamedTuple):
    """The body that a path is for. `drop` and `jump` are the highest and the widest, in metres."""

    radius: float
    link_rules: int = ALL_LINKS
    drop: float = 0.0
    jump: float = 0.0
    stops_at_doors: bool = False


class Path(NamedTuple):
    # x, y and z of each point, one after another.
    coordinates: list[float]
    length: float
    # The length before smoothing.
    grid_length: float


def _copied(found: Any) -> Path | None:
    if not found.count:
        return None
    return Path(ffi.unpack(found.points, 3 * found.count), found.length, found.grid_length)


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

    def path(self) -> Path | None:
        return _copied(lib.gar_sliced_path_found(self._own))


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

    @c_function("gar_actor_reaches")
    def actor_reaches(self, actor: int, x: float, y: float, z: float, /) -> bool:
        """As `reaches`, for an actor's body, links and way with doors."""

    @c_function("gar_nearest_free")
    def nearest_free(self, x: float, y: float, z: float, radius: float, /) -> Point | None:
        """The nearest point where a body of this radius can stand."""

    @c_function("gar_nearest_joined")
    def nearest_joined(
        self, x0: float, y0: float, z0: float, x1: float, y1: float, z1: float, radius: float, /
    ) -> Point | None:
        """The nearest point to the second that a body can walk to from the first."""

    @c_function("gar_nearest_reachable")
    def nearest_reachable(self, actor: int, x: float, y: float, z: float, /) -> Point | None:
        """The nearest point to (x, y, z) that the actor can walk to."""

    @c_function("gar_search_count")
    def search_count(self, /) -> int:
        """How many path searches the world has made."""

    def sliced_path(self, start: Point, goal: Point, body: PathBody) -> SlicedPath:
        return SlicedPath(lib.gar_sliced_path_new(self._world, *xyz(start), *xyz(goal), [body]))

    def path(self, start: Point, goal: Point, body: PathBody) -> Path | None:
        return _copied(lib.gar_path(self._world, *xyz(start), *xyz(goal), [body]))

    def path_length(
        self,
        start: Point,
        goal: Point,
        radius: float,
        link_rules: int = ALL_LINKS,
        opens_doors: bool = True,
    ) -> float | None:
        """The length of a path with no drops or jumps, in metres before smoothing."""
        body = radius, link_rules, 0.0, 0.0, not opens_doors
        found = lib.gar_path(self._world, *xyz(start), *xyz(goal), [body])
        return found.grid_length if found.count else None
