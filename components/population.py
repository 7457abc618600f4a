"""The components of the spawn manager, of sets, and of sim events."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from .declaring import component
from .records import Variant


@dataclass(slots=True, frozen=True)
class FromSpawner(Variant):
    """The source of an NPC that a spawner requested."""

    kind: ClassVar[str] = "spawner"
    row: int


@dataclass(slots=True, frozen=True)
class FromSet(Variant):
    """The source of an NPC that is a member of a set."""

    kind: ClassVar[str] = "set"
    # The id of the set's run.
    run: int


@dataclass(slots=True, frozen=True)
class FromSummon(Variant):
    """The source of a summoned NPC, or of an ambient mount."""

    kind: ClassVar[str] = "summon"


@dataclass(slots=True, frozen=True)
class FromSimEvent(Variant):
    """The source of an NPC that takes part in a sim event."""

    kind: ClassVar[str] = "sim_event"
    name: str
    # Its index in the run's `cast`. A spectator or a beast has none.
    place: int | None = None


Source = FromSpawner | FromSet | FromSummon | FromSimEvent


@dataclass(slots=True)
class Request:
    """A spawn request for one NPC, or for several that are spawned one after another."""

    source: Source
    at: Sequence[float]
    count: int = 1
    type: str | None = None
    channel: str | None = None
    side: str | None = None
    # The index of its `SpawnOptions` in `Scenario.spawn_options()`.
    origin: int | None = None
    # The area whose alarm level picks the channel's table.
    area: str | None = None
    removal: str | None = None
    off_screen: bool = False
    # Whether it may go over the budget.
    forced: bool = False
    # The name of an entry of [summons].
    summon: str | None = None
    # The handle of the actor that the NPCs follow, and whether this request spawned that actor.
    leader: int = 0
    leader_summoned: bool = False
    # How many places round `at` have been tried, for one NPC and for a whole band.
    tried: int = 0
    bands_tried: int = 0


@component("census")
@dataclass(slots=True)
class Census:
    """The ambient NPCs: how many there are, which are requested, and which will be removed."""

    enabled: bool = True
    # The name of the budget in force. With None, it is [budget].
    budget: str | None = None
    living: int = 0
    requested: int = 0
    queue: list[Request] = field(default_factory=list)
    # The handles of the NPCs that wait to be removed. Those in `cleared` are removed even on
    # screen.
    going: list[int] = field(default_factory=list)
    cleared: list[int] = field(default_factory=list)
    # The handles of the NPCs that still need the gang or mount that a trait gives them.
    captains: list[int] = field(default_factory=list)
    difficulty: Sequence[int] = (1, 1)
    # By template: whether a command has locked it.
    locks: dict[str, bool] = field(default_factory=dict)
    # By spawner's row: why its last request failed.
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
    # How many members have been requested and have not spawned yet.
    awaited: int = 0
    # The role of each member, as the index of its `SpawnOptions` in `Scenario.spawn_options()`.
    roles: list[int] = field(default_factory=list)


@component("set_history")
@dataclass(slots=True)
class SetHistory:
    """What decides when each set may next start."""

    last_run_id: int = 0
    # By set: whether a command has enabled it, how often it has started, and the tick it last
    # ended.
    switched: dict[str, bool] = field(default_factory=dict)
    used: dict[str, int] = field(default_factory=dict)
    ended_at: dict[str, int] = field(default_factory=dict)
    # By scenario: the ticks of its recent starts.
    starts: dict[str, list[int]] = field(default_factory=dict)
    next_scenario: str | None = None
    # By "scenario NAME" or "category NAME": what commands have changed.
    overrides: dict[str, dict[str, Any]] = field(default_factory=dict)
    # No set starts before this tick, because a quest has just finished.
    lull_until: int = 0


@component("sim_event_run", key="name")
@dataclass(slots=True)
class SimEventRun:
    """A sim event under way."""

    name: str
    began_at: int
    # For each place filled: the participant's index, and its handle, which is 0 until it spawns.
    cast: list[list[int]]
    score: float = 0.0
    # The handle of the NPC that the game gave as the subject's champion, or 0.
    guest: int = 0
    fought_since: int | None = None
    # The champions' sides, as the fight began.
    sides: Sequence[str] = ()
    pit: str | None = None
    tier: int = 0
    frenzy: int = 0
    hazards_done: int = 0
    # By hazard: the tick at which it ends.
    hazards: dict[str, int] = field(default_factory=dict)
    # The column, row and original glyph code of each cell that oil has covered.
    burning: list[Sequence[int]] = field(default_factory=list)
    # The handles of the spectators and beasts.
    extras: list[int] = field(default_factory=list)


@component("sim_event_history")
@dataclass(slots=True)
class SimEventHistory:
    """What is remembered between runs of the sim events."""

    # By sim event: the tick from which it may start again.
    rests_until: dict[str, int] = field(default_factory=dict)
    # By sim event and then party: the levels that its champion has won.
    levels_won: dict[str, dict[str, int]] = field(default_factory=dict)
    # By pit: the subject's wins in each tier.
    completions: dict[str, list[int]] = field(default_factory=dict)
