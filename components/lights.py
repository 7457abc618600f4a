"""The components of lamps and doors that someone looks after. C has where each is, and its
state."""

from dataclasses import dataclass, field
from typing import Any

from .declaring import component


@dataclass(slots=True)
class Lamp:
    # Whether it ought to be lit, whatever has been done to it.
    meant_on: bool
    # The scenario's keys for it when it was last read; None if a command made it.
    keys: dict[str, Any] | None = None
    in_hours: bool = True


@component("lamps")
@dataclass(slots=True)
class Lamps:
    """Every lamp by name, and those that have been put out and that guards would light again."""

    by_name: dict[str, Lamp] = field(default_factory=dict)
    out: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Chore:
    """A lamp or a door that an NPC has noticed."""

    # The handle of that NPC, and the tick before which no other is asked.
    taken_by: int
    until: int


@component("upkeep")
@dataclass(slots=True)
class UpkeepState:
    # By a key such as "door postern".
    chores: dict[str, Chore] = field(default_factory=dict)
    # By door: the handle of the NPC that has opened it, and will shut it behind itself.
    opened_by: dict[str, int] = field(default_factory=dict)
