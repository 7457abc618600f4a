"""The components of battles. What C reads on every tick is in the group's slot, not here."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..native import Point
from .declaring import component


@dataclass(slots=True)
class SiegeTask:
    """What a group will do to a wall piece or an engine when it arrives there."""

    # `dock`, `pick_up` or `throw_down`.
    action: str
    # The handle of the piece.
    piece: int
    # How long the group has worked at it.
    seconds: float = 0.0


@dataclass(slots=True)
class FireAnswer:
    """What a group is doing about an enemy that shoots it."""

    # `charge`, `withdraw`, or `return` to where it stood.
    phase: str
    # Where it stood, and which way it faced.
    home: Point
    heading: float
    # The enemy's handle.
    shooter: int
    # The tick at which the phase began, or last went well.
    since: int = 0


@component("unit", key="number")
@dataclass(slots=True)
class Unit:
    """The commander's AI state for one battle group."""

    number: int
    objective: str | None = None
    # Each tactic's bid for the group in the last round of bidding.
    bids: dict[str, float] = field(default_factory=dict)
    # The state of the running tactic. It is emptied when another tactic takes the group.
    state: dict[str, Any] = field(default_factory=dict)
    # Whether the melee manager controls the group.
    in_melee: bool = False
    # The score of each target that it last considered, by group number.
    outcomes: dict[int, float] = field(default_factory=dict)
    # The tick until which it keeps its choice of target.
    committed_until: int = 0
    # Why it was given its last order.
    reason: str = "has had no order"
    # The tick at which it was given that order.
    ordered_at: int | None = None
    # The tick until which no tactic replaces that order.
    stands_until: int = 0
    # In a siege, what it does when its order ends. Any new order cancels it.
    task: SiegeTask | None = None
    # The ticks from which it may next pour oil, and next use its ability.
    pours_at: int = 0
    ability_at: int = 0
    # How many times it has rallied.
    rallies: int = 0
    # While it has one, no commander gives it orders.
    answer: FireAnswer | None = None
    # The tick from which `group_under_fire` may be raised for it again.
    reports_fire_at: int = 0


@dataclass(slots=True)
class Draft:
    """Figures that are waiting to join a group. Each list is taken from its end."""

    # The group's handle.
    group: int
    heading: float = 0.0
    # Where to spawn new figures, as y, x, y, x and so on.
    places: list[float] = field(default_factory=list)
    # The handles of existing NPCs that will join.
    recruits: list[int] = field(default_factory=list)
    # On a level with floors: the height of each place, the last first.
    heights: list[float] = field(default_factory=list)


@component("drafts")
@dataclass(slots=True)
class Drafts:
    """The queue of figures that join their groups over several ticks."""

    waiting: list[Draft] = field(default_factory=list)


@component("army", key="number")
@dataclass(slots=True)
class Army:
    """The groups of one side that entered a battle together."""

    side: str
    battle: str
    role: str | None
    commander: str
    heading: float
    # Where its routing groups run to. With None, they run to its edge of the map.
    refuge: Sequence[float] | None = None
    # Its groups refer to it by this number, which is reused after the army is freed.
    number: int = 0


@dataclass(slots=True)
class Alliance:
    """The armies, by number, that fight on one side of a battle."""

    armies: list[int]
    # The total strength that they brought to the battle.
    mustered: float = 0.0
    # Its strength divided by the enemy's.
    balance: float = 1.0
    attacks: bool = False
    # It has waited or been shot at for long enough, and will not go back to defence.
    provoked: bool = False
    broken: bool = False
    # For each objective's name, the numbers of the enemy groups that it targets.
    objectives: dict[str, list[int]] = field(default_factory=dict)


@component("battle", key="name")
@dataclass(slots=True)
class Battle:
    """One battle, and the alliances that fight in it."""

    name: str
    # The tick at which one of its groups was last struck or shot.
    last_blow: int
    alliances: list[Alliance] = field(default_factory=list)
    # Whether two hostile alliances have been in it.
    joined: bool = False
    over: bool = False
    winner: str | None = None
    # Why it ended, and at which tick.
    reason: str | None = None
    ended_at: int | None = None
    # The tick at which its last group left.
    deserted_at: int | None = None


@component("late_armies")
@dataclass(slots=True)
class LateArmies:
    """The indexes of the entries of [[armies]] that have not arrived yet."""

    entries: list[int] = field(default_factory=list)


@component("battle_node_claims")
@dataclass(slots=True)
class BattleNodeClaims:
    """By battle node: the side that owns it, and the handle of the figure sent to capture it."""

    owners: dict[str, str] = field(default_factory=dict)
    bearers: dict[str, int] = field(default_factory=dict)
