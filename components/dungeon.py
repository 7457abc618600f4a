"""The components of a dungeon pack."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from .declaring import component

# A column and a row.
Square = tuple[int, int]


@dataclass(slots=True)
class Member:
    handle: int
    # A bit for each quarter that it takes.
    quarters: int
    # The tick of its event, or 0; and the ticks that this had left when the pack froze.
    due: int = 0
    held: int = 0
    # The last hit that the pack has taken in.
    hurt_at: int = 0
    # Where it stands instead, to reach one on the far side of the next square.
    lean: Sequence[float] | None = None
    # Whom it is to attack now, and with which spell.
    victim: int = 0
    spell: str | None = None


@component("pack", key="id")
@dataclass(slots=True)
class Pack:
    id: int
    name: str
    square: Square
    # In quarter turns from +x.
    facing: int
    members: list[Member]
    behaviour: str = "wander"
    reason: str = "has just formed"
    # As for a member. While it is frozen, its event is the thaw.
    due: int = 0
    held: int = 0
    frozen: bool = False
    # The square that it keeps until all have left it.
    leaving: Square | None = None
    # When its members begin that step.
    sets_off: int = 0
    # Ticks that it has waited for a member, or for room.
    waited: int = 0
    # Where the party last was, and who was seen there.
    party: Square | None = None
    foes: list[int] = field(default_factory=list)
    # The squares that it has yet to walk, the next one last.
    way: list[Square] = field(default_factory=list)
    # Ticks of wandering before it tries again for a party to which it has found no way.
    baffled: int = 0
    # The squares that it has fled from, so far.
    fled: list[Square] = field(default_factory=list)
    # The direction of a shot that it has yet to step aside from.
    sidestep: int | None = None


@component("pack_ids")
@dataclass(slots=True)
class PackIds:
    last: int = 0
