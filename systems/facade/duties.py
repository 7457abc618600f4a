"""The part of an Npc that says what it does when it is left in peace."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...config.schema.jobs import SpawnOptions
from ...config.schema.values import Gait
from ...native import Point, level_with
from .arguments import as_finite, as_spot
from .part import Part
from .views import Node

DEFAULT_OPTIONS = SpawnOptions()


@dataclass(slots=True)
class Waypoint:
    """One stop on a route. It is a copy, so changing it changes nothing."""

    at: Point
    """The waypoint's position, as (x, y) in metres."""
    wait: float
    """Seconds that the NPC waits at the waypoint."""
    heading: float | None
    """The direction that the NPC faces while it waits, in degrees; None if any will do."""
    gait: Gait | None
    """The gait for the way to the waypoint; None if the NPC's alert decides."""


class Duties(Part):
    """`npc.duties`: the NPC's job, which is its post, its route and its areas."""

    __slots__ = ()

    @property
    def spawn_options(self) -> SpawnOptions:
        """The keys of the scenario entry that spawned the NPC, such as `work` or `archer_post`.
        An NPC that a command spawned has the defaults."""
        return self._npc.origin or DEFAULT_OPTIONS

    @property
    def post(self) -> Point:
        """The point that the NPC goes back to when it has nothing to do."""
        post = self._npc.job.post
        return level_with(post, post[0], post[1])

    @property
    def station(self) -> Node | None:
        """The node that is the NPC's post, by `job` or by its schedule; None if none is."""
        name = self._npc.job.node
        return None if name is None else self._npc._systems.nodes[name]

    @property
    def post_heading(self) -> float:
        """The direction that the NPC faces at its post, in degrees."""
        return self._npc.job.heading

    def set_post(self, point: Sequence[float], heading: float | None = None) -> None:
        """Moves the NPC's post. With a heading in degrees, the NPC will face that way there."""
        job, post = self._npc.job, as_spot(self._npc, point)
        if heading is not None:
            job.heading = as_finite(heading, "heading")
        job.post, job.spot, job.node = post, None, None

    @property
    def settled_at(self) -> Point | None:
        """Where the NPC came to rest, since a crowd or a wall may keep it from the post itself.
        None if it has not got there yet."""
        spot = self._npc.job.spot
        return None if spot is None else level_with(spot, spot[0], spot[1])

    def settle_at(self, point: Sequence[float] | None) -> None:
        """Sets `settled_at`, which outlasts the step."""
        self._npc.job.spot = None if point is None else as_spot(self._npc, point)

    @property
    def wander_radius(self) -> float:
        """Metres from its post within which the NPC strolls; 0 if it stands still."""
        return self._npc.job.wander

    @property
    def patrol_area(self) -> str | None:
        """The name of the area that the NPC patrols; None if it has none."""
        return self._npc.job.patrol

    @property
    def route_length(self) -> int:
        """How many waypoints the NPC's route has; 0 if it has no route."""
        return len(self._npc.job.route)

    @property
    def waypoint(self) -> Waypoint:
        """The waypoint that the NPC goes to next. Raises LookupError if it has no route."""
        job = self._npc.job
        if not job.route:
            raise LookupError(f"actor {self._npc.id} has no route")
        x, y, wait, heading, gait, z = job.route[job.waypoint]
        at = (x, y)
        if self._npc.game.has_floors:
            at = as_spot(self._npc, at if z is None else (x, y, z))
        return Waypoint(at, wait, heading, gait)

    def advance_route(self) -> None:
        """Moves on to the next waypoint: round the loop, or back along a `to_and_fro` route."""
        job = self._npc.job
        if len(job.route) < 2:
            return
        if not job.direction:
            job.waypoint = (job.waypoint + 1) % len(job.route)
            return
        if not 0 <= job.waypoint + job.direction < len(job.route):
            job.direction = -job.direction
        job.waypoint += job.direction
