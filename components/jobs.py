"""The component of an actor's job and orders, and the records that it holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from ..config.schema.values import Gait
from ..native import Point
from .declaring import component
from .perception import Disturbance
from .population import Source
from .records import Variant


class Waypoint(NamedTuple):
    """One point of a route."""

    x: float
    y: float
    # Seconds that the NPC waits there, the way that it faces meanwhile, and its gait to there.
    wait: float
    heading: float | None
    gait: Gait | None
    # As the scenario gives it, if it does.
    z: float | None = None


@dataclass(slots=True)
class Duty:
    """One job: a post, a patrol or a route. The fields are as in `Job`."""

    post: Sequence[float] | None = None
    heading: float | None = None
    node: str | None = None
    wander: float = 0.0
    patrol: str | None = None
    route: Sequence[Waypoint] = ()
    waypoint: int = 0
    direction: int = 0


@dataclass(slots=True)
class Shift:
    """A job that begins at an hour of each day."""

    hour: float
    duty: Duty


@dataclass(slots=True)
class ReplacedJob:
    """The job that `move`, `lead` or `buddy` has replaced."""

    duty: Duty
    schedule: Sequence[Shift]
    shift: int
    # The names of the conditions that its spawn options had set, and its spawner's leash.
    conditions: list[str]
    leash: float


class Animation(NamedTuple):
    action: str
    seconds: float


@dataclass(slots=True)
class MoveOrder(Variant):
    """A `move` command: to a point, or else to the actor with a handle."""

    kind: ClassVar[str] = "move"
    to: Point | None = None
    target: int = 0
    gait: Gait | None = None
    aimed: bool = False


@dataclass(slots=True)
class SteerOrder(Variant):
    """A `steer` command."""

    kind: ClassVar[str] = "steer"
    heading: float
    gait: Gait
    seconds: float


@dataclass(slots=True)
class UseNodeTask(Variant):
    """Play a node's action: for so many seconds, or else for as long as the node says."""

    kind: ClassVar[str] = "use_node"
    node: str
    seconds: float | None
    # Whether danger makes the NPC leave the node for a while.
    interruptible: bool = True


@dataclass(slots=True)
class MusterTask(Variant):
    """Gather with the band at a node or a point."""

    kind: ClassVar[str] = "muster"
    at: Any


@dataclass(slots=True)
class GuideTask(Variant):
    """Lead the player with this handle to a place, and say these lines on the way."""

    kind: ClassVar[str] = "guide"
    player: int
    to: Point
    lines: list[str]


@dataclass(slots=True)
class AlarmReport:
    """The news that an actor is taking to a console."""

    news: Disturbance
    # The console that a command has named. With none, the NPC picks one.
    console: str | None = None


@component("job")
@dataclass(slots=True)
class Job:
    """What an actor does when nothing disturbs it, and the orders that it has yet to carry out."""

    post: Sequence[float]
    heading: float
    # Where it last stood at its post. A crowd or a wall may keep it from the exact point.
    spot: Sequence[float] | None = None
    wander: float = 0.0
    patrol: str | None = None
    route: Sequence[Waypoint] = ()
    waypoint: int = 0
    # 0 on a loop, and otherwise 1 or -1.
    direction: int = 0
    order: MoveOrder | SteerOrder | None = None
    animation: Animation | None = None
    task: UseNodeTask | MusterTask | GuideTask | None = None
    report: AlarmReport | None = None
    # What brought an ambient NPC into the world.
    source: Source | None = None
    # The entry of `Game.origins` that it came from, and whether it is replaced when it dies.
    origin: int | None = None
    respawns: bool = False
    # The node that is its post, if one is.
    node: str | None = None
    # In the order of the day, and the index of the shift that it is on.
    schedule: Sequence[Shift] = ()
    shift: int = -1
    replaced: ReplacedJob | None = None
