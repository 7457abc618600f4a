"""The handle for obstacles: boxes that move, and stop bodies and lines."""

from ._core import lib
from .binding import Handle, c_function

MAX_OBSTACLES: int = lib.MAX_OBSTACLES
# In metres, and metres a second.
MAX_OBSTACLE_SIZE: int = lib.MAX_OBSTACLE_SIZE
MAX_OBSTACLE_SPEED: int = lib.MAX_OBSTACLE_SPEED


class Obstacles(Handle):
    @c_function("gar_obstacle_add")
    def add(
        self,
        name: bytes,
        x: float,
        y: float,
        z: float,
        length: float,
        width: float,
        height: float,
        heading: float,
        vx: float,
        vy: float,
        /,
    ) -> int:
        """The row of a new obstacle, or -1 for a full table or a place off the map."""

    @c_function("gar_obstacle_change")
    def change(
        self,
        row: int,
        x: float,
        y: float,
        z: float,
        length: float,
        width: float,
        height: float,
        heading: float,
        vx: float,
        vy: float,
        /,
    ) -> bool:
        """Moves, turns or resizes an obstacle. NaN keeps a value. False for a place off the map."""

    @c_function("gar_obstacle_remove")
    def remove(self, row: int, /) -> None:
        """Removes an obstacle."""

    @c_function("gar_obstacles_follow_engines")
    def follow_engines(self, /) -> None:
        """Gives each ram and siege tower its obstacle, in its place."""

    @c_function("gar_obstacles_update")
    def update(self, /) -> None:
        """Moves the obstacles by one tick, and pushes bodies aside."""
