"""The components of an actor's behaviour tree."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..native import NEVER
from .declaring import component

# The tick, the old leaf, the new one and the reason.
Transition = tuple[int, str | None, str | None, str]


@dataclass(slots=True)
class Frame:
    """One active step."""

    step: str
    state: Any
    # The `Wake` bits and the tick that resume it, and the node that it holds.
    waits: int = 0
    until: int = NEVER
    node: str | None = None
    # The reason and success of a result that waits for the step's child to unwind.
    parked: Sequence[Any] | None = None
    # For an entry within a `sequence` or a `choice`: its name.
    entry: str | None = None


@component("planner")
@dataclass(slots=True)
class Planner:
    """The running steps of an actor's tree, and why the entries above them do not run."""

    stack: list[Frame] = field(default_factory=list)
    # The last few transitions. NPCs that made the same one in the same tick share its tuple.
    history: tuple[Transition, ...] = ()
    # The `StoredCause` of each of the last few of those. It is None until one has had a cause.
    causes: tuple[Any, ...] | None = None
    entry: str | None = None
    # The tick at which that entry started.
    started_at: int = 0
    # The wakes, and the tick, at which the entries above the running one are tried again.
    asks_on: int = 0
    asks_at: int = 0
    # By entry: why it is switched off, and when its cooldown ends.
    switched_off: dict[str, str] | None = None
    cooling: dict[str, int] | None = None
    suspended: bool = False
    in_scene: bool = False
    # Until this tick, an entry that has lost its target waits for another.
    pauses_until: int = 0


@component("extra_conditions")
@dataclass(slots=True)
class ExtraConditions:
    """The names of the conditions that are set and have no bit in C, such as a plugin's."""

    names: list[str] = field(default_factory=list)


@component("think_stagger")
@dataclass(slots=True)
class ThinkStagger:
    """Until this tick, only a share of the planners that have been woken think in each tick."""

    until: int = 0


@component("gate_order")
@dataclass(slots=True)
class GateOrder:
    """By tree: the `when` that each bit of C's `gates.open` stands for."""

    by_tree: dict[str, list[str]] = field(default_factory=dict)
