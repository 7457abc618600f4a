"""A whole scenario: the tables at the top of a file, and who is in the world at the start."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from ..loading.faults import Key
from .alertness import Level as AlertnessLevel
from .alertness import LevelName
from .armies import DEFAULT_BATTLE, ArmySpec, BattleSettings
from .characters import CharacterType
from .combat import CombatSettings
from .dungeon import DungeonSettings, PlacedPacks
from .inventory import Buff, Item, Trait
from .jobs import Duties
from .map import MapSpec
from .perception import Acuity, SenseSettings
from .population import (
    Budget,
    Category,
    Channel,
    DistanceBand,
    Override,
    Population,
    Removal,
    SetSpec,
    SpawnerSpec,
    SpawnScenario,
    SummonData,
    Template,
    Variables,
)
from .settings import Limits, MovementSettings, WorldSettings
from .siege import City, SiegeSettings
from .sim_events import Pit, SimEvent
from .trees import Tree
from .values import Metres, Name, Place, Point, Record, Seconds, Share, Whole


class ActorSpec(Duties):
    type: str = Field(description="A character type.")
    side: Name = Field(description="Any name.")
    name: Name | None = Field(None, description="Unique. Several get `-1`, `-2` ... after it.")
    at: Place | None = Field(None, description="Where it starts, which is also its post.")
    within: str | None = Field(None, description="Or an area, such as `map`, to scatter over.")
    count: Whole = Field(1, ge=0, description="How many, spread round the point.")
    leader: str | None = Field(None, description="The actor whose band it joins.")
    band: str = Field("mob", description="That band's formation.")
    band_size: Whole = Field(
        1, ge=1, le=64, description="Makes bands of so many, each together and led by its first."
    )
    respawn: Seconds | None = Field(None, description="After which one who dies is replaced.")

    def names(self) -> list[str | None]:
        if self.name is None or self.count == 1:
            return [self.name] * self.count
        return [f"{self.name}-{number}" for number in range(1, self.count + 1)]


class Side(Record):
    allied: list[Name] = Field([], description="The sides that it helps.")
    neutral: list[Name] = Field([], description="The sides that it leaves alone.")
    senses: Acuity = Field(Acuity(), description="What multiplies its members' senses.")


class Formation(Record):
    places: list[Point] = Field(min_length=1, description="Metres behind and right of the leader.")
    repeat: Metres = Field(gt=0, description="How much farther back each further set of them is.")
    delay: Seconds = Field(0.3, description="Before members follow a leader who sets off.")
    slack: Metres = Field(
        6.0, description="One this much farther off than its place is a straggler."
    )
    waits: bool = Field(True, description="Whether the leader waits for stragglers.")
    succession: Literal["promote", "disband"] = Field(
        "promote", description="When the leader is lost."
    )


class Cue(Record):
    time: Seconds | None = Field(None, description="When the command runs.")
    event: str | None = Field(
        None, description="Or the kind of event that it runs on, at the start of the next tick."
    )
    when: dict[str, str | float | bool] = Field(
        {},
        description="Fields that the event must have. Actors go by name; `side` and `type` are"
        " those of its actor, and `target_type` that of its target.",
    )
    after: Seconds = Field(0.0, description="How long after the event.")
    once: bool = Field(False, description="Whether only the first such event counts.")
    optional: bool = Field(False, description="Whether a refusal passes in silence.")

    @model_validator(mode="after")
    def _one_cue(self) -> Self:
        if (self.time is None) == (self.event is None):
            raise ValueError("give either time or event")
        if self.event is None and (self.when or self.after or self.once):
            raise ValueError("when, after and once go with event, and not with time")
        return self


def split_cue(entry: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """An entry of the script as its cue and its command."""
    cue = {key: value for key, value in entry.items() if key in Cue.model_fields}
    return cue, {key: value for key, value in entry.items() if key not in cue}


def borrowed(value: object) -> str | None:
    """For a value such as "$actor": the field of the event that it stands for."""
    return value[1:] if isinstance(value, str) and value.startswith("$") else None


class Scale(Record):
    grows: list[Literal["actors", "armies", "map", "packs", "places", "players", "spawners"]] = (
        Field(
            min_length=1,
            description="What `--npcs` resizes: every `count` of NPCs, of figures, of packs, of"
            " players, or of spawners and with that the budget; a map's `size` and blocks, and with"
            " that the places of armies, cities and nodes; and with `places`, those of areas, pits,"
            " actors and spawners too.",
        )
    )
    engaged: Share = Field(
        0.0, description="`bench` runs on until this share of the NPCs is in melee, and then times."
    )


class Scenario(Record):
    summary: str = Field("", description="One line for `garrison list scenarios`.")
    world: WorldSettings = Field(WorldSettings(), description="The clock and the like.")
    movement: MovementSettings = Field(MovementSettings(), description="How bodies get about.")
    senses: SenseSettings = Field(SenseSettings(), description="How sights and sounds carry.")
    weathers: dict[Name, Acuity] = Field({}, description="By name: what each does to the senses.")
    levels: dict[LevelName, AlertnessLevel] = Field({}, description="The levels of alertness.")
    combat: CombatSettings = Field(CombatSettings(), description="Turns, rings and crowds.")
    traits: dict[Name, Trait] = Field({}, description="By name.")
    buffs: dict[Name, Buff] = Field({}, description="By name.")
    items: dict[Name, Item] = Field({}, max_length=2048, description="By name.")
    limits: Limits = Field(Limits(), description="What is refused.")
    map: MapSpec = Field(description="The ground.")
    sides: dict[Name, Side] = Field({}, description="Sides that are not hostile to all others.")
    parts: dict[str, dict[Name, dict[str, Any]]] = Field(
        {}, description="By kind and then by name: records that types share."
    )
    types: dict[Name, CharacterType] = Field({}, max_length=1024, description="By name.")
    trees: dict[Name, Tree] = Field({}, description="By name.")
    steps: dict[str, dict[str, Any]] = Field({}, description="Each step's tuning in every tree.")
    formations: dict[Name, Formation] = Field({}, description="By name.")
    actors: list[ActorSpec] = Field([], description="Who is there at the start.")
    armies: list[ArmySpec] = Field([], description="Those that are there at the start.")
    battles: BattleSettings = Field(BattleSettings(), description="Groups, morale and commanders.")
    sieges: SiegeSettings = Field(SiegeSettings(), description="Engines, oil and the clock.")
    prefabs: dict[Name, City] = Field({}, description="By name: layouts for `map.cities`.")
    dungeon: DungeonSettings = Field(DungeonSettings(), description="How packs get about.")
    packs: list[PlacedPacks] = Field(
        [], description="The dungeon packs that are there at the start."
    )
    population: Population = Field(Population(), description="The spawn manager, and views.")
    variables: Variables = Field({}, description="By name: what each is at the start.")
    budget: Budget = Field(Budget(), description="The one in force at the start.")
    budgets: dict[Name, Budget] = Field({}, description="By name: others to switch to.")
    templates: dict[Name, Template] = Field({}, description="By name.")
    channels: dict[Name, Channel] = Field({}, description="By name.")
    predicates: dict[Name, Annotated[list[DistanceBand], Field(min_length=1, max_length=8)]] = (
        Field({}, max_length=4000, description="By name: a list of distance bands.")
    )
    removals: dict[Name, Removal] = Field({}, description="By name.")
    spawners: list[SpawnerSpec] = Field([], description="Places that keep sending NPCs.")
    categories: dict[Name, Category] = Field({}, description="By name.")
    spawn_scenarios: dict[Name, SpawnScenario] = Field({}, description="By name.")
    overrides: list[Override] = Field([], description="Of those, while a player is in an area.")
    sets: dict[Name, SetSpec] = Field({}, description="By name.")
    summons: dict[Name, SummonData] = Field({}, description="By name.")
    sim_events: dict[Name, SimEvent] = Field({}, description="By name.")
    pits: dict[Name, Pit] = Field({}, description="By name.")
    script: list[dict[str, Any]] = Field(
        [], description="Commands, each with its `time` or `event`."
    )
    scale: Scale | None = Field(None, description="Lets `--npcs` resize the scenario.")

    def duties(self) -> list[tuple[Key, Duties]]:
        """Every entry that an NPC may come from, and where it is written."""
        return [
            *((("actors", index), spec) for index, spec in enumerate(self.actors)),
            *((("spawners", index), spec) for index, spec in enumerate(self.spawners)),
            *(
                (("sets", name, "roles", index), role)
                for name, spec in self.sets.items()
                for index, role in enumerate(spec.roles)
            ),
        ]

    def city_of(self, army: ArmySpec) -> str | None:
        """That it besieges or defends: the one with its battle's name, or else the only one."""
        cities = self.map.cities
        lone = next(iter(cities)) if len(cities) == 1 and army.battle == DEFAULT_BATTLE else None
        return None if army.role is None else army.battle if army.battle in cities else lone

    def side_names(self) -> list[str]:
        sided = [
            *(spec for _, spec in self.duties()),
            *self.armies,
            *self.packs,
            *self.templates.values(),
            *self.channels.values(),
            *self.summons.values(),
            *(pit.spectators for pit in self.pits.values()),
        ]
        named = [side for spec in sided if (side := getattr(spec, "side", None))]
        named += [side for contest in self.sim_events.values() for side in contest.sides]
        named += [pit.third_side for pit in self.pits.values()]
        for name, side in self.sides.items():
            named += [name, *side.allied, *side.neutral]
        for area in self.map.areas.values():
            named += [*area.forgets, *([area.alarm.side] if area.alarm else [])]
        return list(dict.fromkeys(named))
