"""The components of the spawn manager, of sets, and of sim events."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from .declaring import component
from .records import Variant


@dataclass(slots=True, frozen=True)
class FromSpawner(Variant):
    kind: ClassVar[str] = "spawner"
    row: int


@dataclass(slots=True, frozen=True)
class FromSet(Variant):
    kind: ClassVar[str] = "set"
    # The id of the set's run.
    run: int


@dataclass(slots=True, frozen=True)
class FromSummon(Variant):
    kind: ClassVar[str] = "summon"


@dataclass(slots=True, frozen=True)
class FromSimEvent(Variant):
    kind: ClassVar[str] = "sim_event"
    name: str
    # Its place in the cast. A spectator or a beast has none.
    place: int | None = None


Source = FromSpawner | FromSet | FromSummon | FromSimEvent


@dataclass(slots=True)
class Request:
    """For one NPC, or for several that are spawned one after another."""

    source: Source
    at: Sequence[float]
    count: int = 1
    type: str | None = None
    channel: str | None = None
    side: str | None = None
    origin: int | None = None
    # Whose alarm level picks the table.
    area: str | None = None
    removal: str | None = None
    off_screen: bool = False
    forced: bool = False
    # One of [summons], and whom they follow.
    summon: str | None = None
    leader: int = 0
    leader_summoned: bool = False
    # How many places round `at` have been tried, for one NPC and for a whole band.
    tried: int = 0
    bands_tried: int = 0


@component("census")
@dataclass(slots=True)
class Census:
    """The ambient NPCs: how many there are, which are requested, and which are to go."""

    enabled: bool = True
    # With none, [budget] is in force.
    budget: str | None = None
    living: int = 0
    requested: int = 0
    queue: list[Request] = field(default_factory=list)
    # The handles of the NPCs that wait to be removed. Those that were cleared go even in view.
    going: list[int] = field(default_factory=list)
    cleared: list[int] = field(default_factory=list)
    # The handles of the NPCs that have yet to get the gang that a trait brings.
    captains: list[int] = field(default_factory=list)
    difficulty: Sequence[int] = (1, 1)
    # By template.
    locks: dict[str, bool] = field(default_factory=dict)
    # By spawner's row: why its last request came to nothing.
    setbacks: dict[int, str] = field(default_factory=dict)


@component("set_run", key="id")
@dataclass(slots=True)
class SetRun:
    """A set that is running."""

    id: int
    set: str
    ends_at: int | None
    members: list[int] = field(default_factory=list)
    borrowed: list[int] = field(default_factory=list)
    # Members that have been requested, and have yet to come.
    awaited: int = 0
    # The role of each member, as an entry of `Scenario.duties`.
    roles: list[int] = field(default_factory=list)


@component("set_history")
@dataclass(slots=True)
class SetHistory:
    """What decides when each set may next start."""

    last_run_id: int = 0
    # By set.
    switched: dict[str, bool] = field(default_factory=dict)
    used: dict[str, int] = field(default_factory=dict)
    ended_at: dict[str, int] = field(default_factory=dict)
    # By scenario: the ticks of its recent starts.
    starts: dict[str, list[int]] = field(default_factory=dict)
    next_scenario: str | None = None
    # By "scenario NAME" or "category NAME": what commands have changed.
    overrides: dict[str, dict[str, Any]] = field(default_factory=dict)
    lull_until: int = 0


@component("sim_event_run", key="name")
@dataclass(slots=True)
class SimEventRun:
    """A sim event under way."""

    name: str
    began_at: int
    # A participant's index and its handle, which is 0 until it has come, for each place filled.
    cast: list[list[int]]
    score: float = 0.0
    # The actor whom the game gave as the subject.
    guest: int = 0
    fought_since: int | None = None
    # The champions' sides, as the fight began.
    sides: Sequence[str] = ()
    pit: str | None = None
    tier: int = 0
    frenzy: int = 0
    hazards_done: int = 0
    # By hazard: when it ends.
    hazards: dict[str, int] = field(default_factory=dict)
    # The column, row and glyph's code of each cell that oil has covered.
    burning: list[Sequence[int]] = field(default_factory=list)
    # Spectators and beasts.
    extras: list[int] = field(default_factory=list)


@component("sim_event_history")
@dataclass(slots=True)
class SimEventHistory:
    # By sim event: when it may start again.
    rests_until: dict[str, int] = field(default_factory=dict)
    # By sim event and then party: the levels that its champion has won.
    levels_won: dict[str, dict[str, int]] = field(default_factory=dict)
    # By pit: the subject's wins in each tier.
    completions: dict[str, list[int]] = field(default_factory=dict)
