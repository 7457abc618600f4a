"""The components of traits, items and buffs."""

from dataclasses import dataclass, field

from .declaring import component


@component("inventory")
@dataclass(slots=True)
class Inventory:
    """Traits, items, buffs and timers. Few actors have any, so it is added when first needed."""

    traits: list[str] = field(default_factory=list)
    items: dict[str, int] = field(default_factory=dict)
    # By buff: when each of its stacks ends.
    buffs: dict[str, list[int]] = field(default_factory=dict)
    # By name: the tick at which a cooldown, or a temporary state such as a cloak, ends.
    timers: dict[str, int] = field(default_factory=dict)
    attacks: int = 0
    # The reaction to a catalyst that it is about to play: "enraged" or "terrified".
    catalyst: str | None = None
    # Unless None, this overrides its type.
    combatant: bool | None = None
    # The share that a pit has added to its damage.
    frenzy: float = 0.0
    tags: list[str] = field(default_factory=list)
    # The player whose brand it bears, while that is dormant.
    branded_by: int = 0


@component("buff_timers")
@dataclass(slots=True)
class BuffTimers:
    """A tick and a handle for each buff or cloak that will end, soonest first."""

    ends: list[tuple[int, int]] = field(default_factory=list)
