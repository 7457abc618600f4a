"""The components of what NPCs notice."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..native import SLOT_BITS, Point
from .causes import Cause
from .declaring import component


@dataclass(slots=True)
class Disturbance:
    """Something that an NPC may look at or investigate."""

    cause: str
    at: Sequence[float]
    # The handle of the actor that it is about, or 0.
    who: int = 0
    # The tick at which it first happened to anyone, and how many allies it has come through.
    origin: int = 0
    chain: int = 0
    # The tick from which it may be acted on, and the tick at which it expires.
    due: int = 0
    expires: int = 0
    # An alarm or an order is investigated at any distance.
    ordered: bool = False
    # For a lure or bait: its id.
    lure: int = 0
    # For a distraction: how long it lasts.
    seconds: float = 0.0
    # For something out of place: which, such as "door postern".
    fixture: str | None = None
    # For a lure: the handle of the actor that threw it, which the NPC does not know.
    thrower: int = 0
    # How the NPC came to know of it, if the fields above do not say.
    source: Cause | None = None

    def provenance(self) -> Cause:
        about = self.who >> SLOT_BITS
        by = 0 if self.cause == "told" else about or self.thrower >> SLOT_BITS
        return self.source or Cause(self.cause, self.origin, by, about, self.at, self.fixture)


@component("alertness")
@dataclass(slots=True)
class Alertness:
    """What has alerted an NPC. A player has no such component."""

    # What it is looking at or investigating.
    disturbance: Disturbance | None = None
    # The handle of the attacker that struck it by surprise, or 0.
    provoked_by: int = 0
    # A level that it holds until a tick, as after a search or a fight: see `Alerting.hold_level`.
    lingering: str | None = None
    lingers_until: int = 0
    # It cowers until this tick.
    menaced_until: int = 0
    # The area whose alarm it has learnt of, and that alarm's level.
    area: str | None = None
    alarm: str = "empty"
    # How many lures and the like it has met in a row, when the last was, and the last lure's id.
    decoys: int = 0
    decoyed_at: int = 0
    last_lure: int = 0
    # The handle of the last body that it has come upon, and when.
    last_body: int = 0
    body_at: int = 0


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
    # For a sound: its class, and the handle of its maker or 0.
    kind: int = 0
    maker: int = 0
    # For a distraction: how long it lasts.
    seconds: float = 0.0


@component("sounds")
@dataclass(slots=True)
class Sounds:
    """The sounds that commands have made, and that have yet to be heard."""

    broadcasts: list[Broadcast] = field(default_factory=list)
    # The work already committed to sounds that all their listeners hear in the next tick.
    promised: float = 0.0


@component("speech")
@dataclass(slots=True)
class Speech:
    """The handle of each NPC that is about to speak, and its line."""

    waiting: list[tuple[int, str]] = field(default_factory=list)
