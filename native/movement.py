"""The handle for movement: standing orders, steering and avoidance."""

from .binding import Handle, c_function
from .geometry import Point


class Movement(Handle):
    """An order replaces the one before it. Each returns False if an actor in it is not alive."""

    @c_function("gar_stand")
    def stand(self, actor: int, /) -> bool:
        """Orders the actor to stand where it is."""

    @c_function("gar_relax")
    def relax(self, actor: int, interrupted: bool, /) -> bool:
        """Stands and stops aiming. If `interrupted`, also ends the action that holds the body."""

    @c_function("gar_go")
    def go(
        self, actor: int, x: float, y: float, z: float, within: float, gait: int, aimed: bool, /
    ) -> bool:
        """Orders the actor to go within `within` metres of a point."""

    @c_function("gar_allow_one_way")
    def allow_one_way(self, actor: int, /) -> bool:
        """Lets the actor's present order take a drop from which there is no way back."""

    @c_function("gar_approach")
    def approach(self, actor: int, other: int, within: float, gait: int, aimed: bool, /) -> bool:
        """Orders the actor to close the gap to another's body to `within` metres."""

    @c_function("gar_engage")
    def engage(self, actor: int, gait: int, style: int, /) -> bool:
        """Orders the actor to keep its target within its weapon's reach."""

    @c_function("gar_circle")
    def circle(self, actor: int, orbit: bool, /) -> bool:
        """Orders the actor to keep its place on the ring round its target, or to orbit it."""

    @c_function("gar_follow")
    def follow(
        self, actor: int, leader: int, behind: float, right: float, delay: float, slack: float, /
    ) -> bool:
        """Orders the actor to keep a place beside a leader. `delay` is in seconds."""

    @c_function("gar_keep_formation")
    def keep_formation(self, actor: int, /) -> bool:
        """Orders the actor to keep its place in its battle group."""

    @c_function("gar_desire")
    def desire(self, actor: int, x: float, y: float, gait: int, aimed: bool, /) -> bool:
        """Adds a steering vector. A sum of length 1 is full speed."""

    @c_function("gar_aim")
    def aim(self, actor: int, kind: int, x: float, y: float, ticks: int, glance: bool, /) -> bool:
        """Looks at a point or along a direction for `ticks`, or until the next aim if 0."""

    @c_function("gar_push")
    def push(self, actor: int, x: float, y: float, ticks: int, /) -> bool:
        """Throws the body by (x, y) metres over `ticks`."""

    @c_function("gar_clear_place")
    def clear_place(self, actor: int, /) -> Point | None:
        """A safe point near the actor, with room to move."""

    @c_function("gar_probe")
    def probe(self, actor: int, x: float, y: float, /) -> Point | None:
        """Where the actor would end if it walked by (x, y) metres, sliding along walls."""

    @c_function("gar_update_aim")
    def update_aim(self, /) -> None:
        """Turns every head, and the body of every actor that is free to turn."""

    @c_function("gar_steer")
    def steer(self, /) -> list[tuple[int, int]]:
        """Works out each desired velocity. Lists the slots at a closed door, with the door, and
        those that bodies block, with a `Blockage`."""

    @c_function("gar_avoid")
    def avoid(self, /) -> None:
        """Bends each desired velocity round other bodies, and moves every actor."""

    @c_function("gar_way_point")
    def _way_point(self, actor: int, index: int, /) -> Point | None:
        """A waypoint that is still ahead of the actor, counted from 0."""

    def way(self, actor: int) -> list[Point]:
        """The points that an actor has yet to walk to."""
        points: list[Point] = []
        while point := self._way_point(actor, len(points)):
            points.append(point)
        return points
