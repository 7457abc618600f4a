"""The components of what NPCs are after. An actor is named by its handle, and nobody by 0."""

from dataclasses import dataclass, field

from ..native import Point
from .declaring import component
from .perception import Broadcast, Disturbance
from .positions import PositionRequest


@component("target_tracker")
@dataclass(slots=True)
class TargetTracker:
    """Which select is in force, and what the other selects have waiting."""

    select: str | None = None
    # The target of an `attack` command.
    scripted: int = 0
    # The tick at which a select's delay ends, so that the NPC may take its new target.
    acquires_at: int = 0
    # By select: the disturbance that waits for a delay to pass, or for a higher select to end.
    pending: dict[str, Disturbance] | None = None
    # The actor that has hurt the player whom it follows, and the target of a `buddy` command.
    defends_against: int = 0
    buddy_target: int = 0
    # An actor that a plugin's select has picked, though the NPC had not sensed it.
    revealed: int = 0
    guarded_ally: int = 0
    # The enemy that it has killed, and will taunt.
    taunted_body: int = 0
    # The id of the weapon on the ground that it is going for.
    wanted_drop: int = 0
    # The last position query that it has asked.
    position: PositionRequest | None = None


@dataclass(slots=True)
class Lure:
    """A lure or bait that lies on the ground."""

    id: int
    what: str
    at: Point
    radius: float
    until: int
    # The last NPC that was sent to it.
    taker: int = 0
    # With too many listeners for one call: how many of the nearest have been called so far.
    called: int = 0
    # Its thrower, if the game has said.
    by: int = 0


@component("attractions")
@dataclass(slots=True)
class Attractions:
    """The world's lures and bait, and the distractions that are still spreading."""

    lures: list[Lure] = field(default_factory=list)
    last_lure_id: int = 0
    distractions: list[Broadcast] = field(default_factory=list)
