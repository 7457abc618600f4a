"""The components of a dungeon pack."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from .declaring import component

# A column and a row. On a level with floors, also the height of its centre in centimetres.
Square = tuple[int, ...]


@dataclass(slots=True)
class Member:
    """One creature of a pack."""

    handle: int
    # A bit for each quarter that it takes.
    quarters: int
    # The tick of its next event, or 0.
    due: int = 0
    # The ticks that its event had left when the pack froze.
    held: int = 0
    # The tick of the last hit on it that the pack has reacted to.
    hurt_at: int = 0
    # Where it stands instead of its quarter, to reach an enemy on the far side of the next square.
    lean: Sequence[float] | None = None
    # The handle of the actor that it should attack now, and the spell to use.
    victim: int = 0
    spell: str | None = None


@component("pack", key="id")
@dataclass(slots=True)
class Pack:
    """Up to four creatures that share a square and a behaviour."""

    id: int
    name: str
    square: Square
    # In quarter turns from +x.
    facing: int
    members: list[Member]
    behaviour: str = "wander"
    reason: str = "has just formed"
    # `due` and `held` are as in Member. While the pack is frozen, its next event is the thaw.
    due: int = 0
    held: int = 0
    frozen: bool = False
    # During a step: the square that it came from, which it keeps until every member has left it.
    leaving: Square | None = None
    # The tick at which its members begin that step.
    sets_off: int = 0
    # Ticks that it has waited for a member, or for room.
    waited: int = 0
    # The square where the party last was, and the handles of the enemies seen there.
    party: Square | None = None
    foes: list[int] = field(default_factory=list)
    # Its path, with the next square last.
    way: list[Square] = field(default_factory=list)
    # After it finds no path to the party: the ticks that it wanders before it tries again.
    baffled: int = 0
    # The squares that it has fled from, so far.
    fled: list[Square] = field(default_factory=list)
    # The direction of a shot that it has yet to step aside from.
    sidestep: int | None = None


@component("pack_ids")
@dataclass(slots=True)
class PackIds:
    """The last id that was given to a pack."""

    last: int = 0
