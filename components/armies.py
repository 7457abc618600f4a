"""The components of battles. What C needs of a group on every tick is in its slot instead."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from .declaring import component


@dataclass(slots=True)
class SiegeTask:
    """What a group is to do to a wall piece or an engine, once it has got there."""

    # `dock`, `pick_up` or `throw_down`.
    action: str
    # The handle of the piece.
    piece: int
    # How long the group has worked at it.
    seconds: float = 0.0


@component("unit", key="number")
@dataclass(slots=True)
class Unit:
    """What a commander has in mind for the group in one slot."""

    number: int
    objective: str | None = None
    # By tactic, at the last bidding.
    bids: dict[str, float] = field(default_factory=dict)
    # The running tactic's own, emptied when the group passes to another.
    state: dict[str, Any] = field(default_factory=dict)
    # Whether the melee manager has it, and by group number what it predicted of each target.
    in_melee: bool = False
    outcomes: dict[int, float] = field(default_factory=dict)
    committed_until: int = 0
    # For its last order, and until when no tactic replaces that.
    reason: str = "has had no order"
    stands_until: int = 0
    # What it is to do at the end of its order, in a siege. Any new order ends it.
    task: SiegeTask | None = None
    pours_at: int = 0
    ability_at: int = 0
    rallies: int = 0


@dataclass(slots=True)
class Draft:
    """Figures that have yet to join a group, the next one last."""

    # Its handle.
    group: int
    heading: float = 0.0
    # y and x in turn of those who are to be spawned, and the handles of those who are about.
    places: list[float] = field(default_factory=list)
    recruits: list[int] = field(default_factory=list)


@component("drafts")
@dataclass(slots=True)
class Drafts:
    waiting: list[Draft] = field(default_factory=list)


@component("army", key="number")
@dataclass(slots=True)
class Army:
    side: str
    battle: str
    role: str | None
    commander: str
    heading: float
    # Where its routed run to, if not to its edge of the map.
    refuge: Sequence[float] | None = None
    # What its groups name it by. The number of an army that has been freed is used again.
    number: int = 0


@dataclass(slots=True)
class Alliance:
    """The armies, by number, that fight on one side of a battle."""

    armies: list[int]
    # The strength that they brought.
    mustered: float = 0.0
    balance: float = 1.0
    attacks: bool = False
    # It has waited or been shot at for long enough, and will not go back to defence.
    provoked: bool = False
    broken: bool = False
    # By name: the numbers of the enemy groups that each is about.
    objectives: dict[str, list[int]] = field(default_factory=dict)


@component("battle", key="name")
@dataclass(slots=True)
class Battle:
    name: str
    last_blow: int
    alliances: list[Alliance] = field(default_factory=list)
    # Whether two hostile alliances have been in it.
    joined: bool = False
    over: bool = False
    winner: str | None = None
    # Since when it has had no group.
    deserted_at: int | None = None


@component("late_armies")
@dataclass(slots=True)
class LateArmies:
    """The entries of [[armies]] that have yet to arrive."""

    entries: list[int] = field(default_factory=list)


@component("battle_node_claims")
@dataclass(slots=True)
class BattleNodeClaims:
    """By battle node: the side that owns it, and the handle of the figure that was sent to it."""

    owners: dict[str, str] = field(default_factory=dict)
    bearers: dict[str, int] = field(default_factory=dict)
