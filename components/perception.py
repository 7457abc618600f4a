"""The components of what NPCs notice."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..native import Point
from .declaring import component


@dataclass(slots=True)
class Disturbance:
    """Something to look into."""

    cause: str
    at: Sequence[float]
    # The handle of the actor that it is about, or 0.
    who: int = 0
    # The tick at which it first happened to anyone, and how many allies it has come through.
    origin: int = 0
    chain: int = 0
    # The tick from which it may be taken up, and that at which it is stale.
    due: int = 0
    expires: int = 0
    # An alarm or an order is followed up however far off it is.
    ordered: bool = False
    # The id of the lure or bait that it is.
    lure: int = 0
    # How long a distraction lasts.
    seconds: float = 0.0


@component("alertness")
@dataclass(slots=True)
class Alertness:
    """What has roused an NPC. A player has none."""

    # What it is following up.
    disturbance: Disturbance | None = None
    provoked_by: int = 0
    # A level that it keeps for a while after a search or a fight.
    lingering: str | None = None
    lingers_until: int = 0
    menaced_until: int = 0
    # The alarm that it has learnt of.
    area: str | None = None
    alarm: str = "empty"


@component("body_claim")
@dataclass(slots=True)
class BodyClaim:
    """On a corpse: the handle of the NPC that is coming to examine it."""

    finder: int


@dataclass(slots=True)
class Broadcast:
    """A sound or a distraction that reaches too many NPCs for one tick."""

    at: Point
    radius: float
    # The handles of the NPCs that have yet to hear it, the nearest last.
    left: list[int] = field(default_factory=list)
    # Of a sound: its class, and the handle of its maker or 0.
    kind: int = 0
    maker: int = 0
    # Of a distraction: how long it lasts.
    seconds: float = 0.0


@component("sounds")
@dataclass(slots=True)
class Sounds:
    """The sounds that commands have made, and that have yet to be heard."""

    broadcasts: list[Broadcast] = field(default_factory=list)
    # The work of tracing those that all will hear in the next tick.
    promised: float = 0.0
