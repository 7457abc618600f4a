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
    # By entry: why it is switched off, and when its cooldown ends.
    switched_off: dict[str, str] | None = None
    cooling: dict[str, int] | None = None
    suspended: bool = False
    in_scene: bool = False


@dataclass(slots=True)
class Disturbance:
    """Something to look into."""

    cause: str
    at: Sequence[float]
    # Whom it is about, if that is known.
    who: int = 0
    # When it first happened to anyone, and how many allies it has come through.
    origin: int = 0
    chain: int = 0
    # When it may be taken up, and when it is stale.
    due: int = 0
    expires: int = 0
    # An alarm or an order is followed up however far off it is.
    ordered: bool = False
    # The id of a lure or bait, the seconds of a distraction, or the console to report it at.
    detail: Any = None


@dataclass(slots=True)
class TargetTracker:
    select: str | None = None
    scripted: int = 0
    # When it may take up the threat that it has just learnt of.
    acquires_at: int = 0
    # By select: what waits for a delay to pass, or for a higher select to end.
    pending: dict[str, Disturbance] | None = None
    # The ally that it is guarding, the body that it has won over, or the weapon that it is after.
    ward: int = 0
    # Whom it is after on its player's behalf: unbidden, and by a buddy's order.
    defends_against: int = 0
    buddy_target: int = 0


@dataclass(slots=True)
class Alertness:
    # What it is following up.
    disturbance: Disturbance | None = None
    # What it is running to a console about.
    to_report: Disturbance | None = None
    provoked_by: int = 0
    # A level that it keeps for a while after a search or a fight.
    lingering: str | None = None
    lingers_until: int = 0
    menaced_until: int = 0
    # The alarm that it has learnt of.
    area: str | None = None
    alarm: str = "empty"


@dataclass(slots=True)
class ServiceSet:
    # The enemy that it last called for help against, and when it may do so again.
    called_about: int = 0
    calls_again_at: int = 0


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
    # The node or console that it has been told to use, and the like.
    task: dict[str, Any] | None = None
    # Of an ambient NPC: `spawner` and its row, `set` and its run's id, or `summon` and 0.
    source: Sequence[Any] | None = None
    # The entry of `Scenario.duties` that it came from, and whether another replaces it when it
    # dies.
    origin: int | None = None
    respawns: bool = False
    died_at: int | None = None


@dataclass(slots=True)
class Inventory:
    """What few actors have, so that it is added only when first needed."""

    traits: list[str] = field(default_factory=list)
    items: dict[str, int] = field(default_factory=dict)
    # By buff: when each of its stacks ends.
    buffs: dict[str, list[int]] = field(default_factory=dict)
    # By name: when an ability can be used again, or a node, or a passing state ends.
    timers: dict[str, int] = field(default_factory=dict)
    attacks: int = 0
    # What it is about to react to.
    catalyst: str | None = None
    # Unless None, this overrides its type.
    combatant: bool | None = None
    # The share that a pit has added to its damage.
    frenzy: float = 0.0
    tags: list[str] = field(default_factory=list)
    # The player whose brand it bears, while that is dormant.
    branded_by: int = 0
