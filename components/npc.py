"""The components of an actor. Other actors are named by handle, with 0 for nobody.

A restore gives back lists where tuples were saved, so nothing may tell the two apart.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..native import NEVER


@dataclass(slots=True)
class Frame:
    """One active step."""

    step: str
    state: dict[str, Any]
    waits: int = 0
    until: int = NEVER
    node: str | None = None
    # The reason and success of a result that waits for the step's child to unwind.
    parked: Sequence[Any] | None = None


@dataclass(slots=True)
class Planner:
    stack: list[Frame] = field(default_factory=list)
    # For each of the last few transitions, four items in a row: the tick, the old leaf, the new
    # one and the reason. A tuple for each would take more than twice the memory.
    history: list[Any] = field(default_factory=list)
    entry: str | None = None
    # What the entries above the running one are waiting for.
    asks_on: int = 0
    asks_at: int = 0
    steady_until: int = 0
    # By entry: why it is switched off, and when its cooldown ends.
    switched_off: dict[str, str] | None = None
    cooling: dict[str, int] | None = None
    suspended: bool = False
    in_scene: bool = False


@dataclass(slots=True)
class TargetTracker:
    select: str | None = None
    scripted: int = 0


@dataclass(slots=True)
class Alertness:
    # Where the enemy that roused it was, and who it was if it came as a blow.
    disturbance: Sequence[float] | None = None
    provoked_by: int = 0


@dataclass(slots=True)
class ServiceSet:
    # By service; None until one of them has something to keep.
    states: dict[str, dict[str, Any]] | None = None


@dataclass(slots=True)
class Band:
    """A follower's part in its band. A leader, like one with no band, has no leader."""

    leader: int = 0
    type: str | None = None
    place: int = 0


@dataclass(slots=True)
class Job:
    """What it does when left in peace, and the orders that it has yet to carry out."""

    post: Sequence[float]
    heading: float
    # Where it last settled, which a crowd or a wall may keep from being quite the post.
    spot: Sequence[float] | None = None
    wander: float = 0.0
    patrol: str | None = None
    # Each waypoint is x, y, a wait, and a heading and a gait or None.
    route: Sequence[Sequence[Any]] = ()
    waypoint: int = 0
    # 0 on a loop, and otherwise 1 or -1.
    direction: int = 0
    errand: dict[str, Any] | None = None
    animation: Sequence[Any] | None = None
    # The entry of [[actors]] that replaces it when it dies.
    origin: int | None = None
    died_at: int | None = None
