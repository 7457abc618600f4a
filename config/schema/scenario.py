"""A whole scenario: the top-level tables of a file, and the actors present at the start."""

from collections.abc import Mapping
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
from .jobs import SpawnOptions
from .map import MapSpec
from .perception import Acuity, SenseSettings
from .players import PlayerSettings
from .population import (
    Budget,
    Channel,
    DistanceBand,
    Population,
    Removal,
    SpawnerSpec,
    SummonSpec,
    Template,
    Variables,
)
from .positions import PositionQuery
from .sets import Category, Override, SetSpec, SpawnScenario
from .settings import Limits, MovementSettings, WorldSettings
from .siege import City, SiegeSettings
from .sim_events import Pit, SimEvent
from .trees import Expression, Tree
from .values import Hour, Integer, Metres, Name, Pair, Place, Record, Seconds, Share


class ActorSpec(SpawnOptions):
    """One or more actors that are present at the start."""

    type: str = Field(description="The actor's character type.")
    side: Name = Field(description="The side (faction) that the actor is on. Any name will do.")
    name: Name | None = Field(
        None,
        description="A name that is unique among actors. With `count`, each gets `-1`, `-2` and so"
        " on after it.",
    )
    at: Place | None = Field(
        None,
        description="Where the actor starts, which is also its post. Give either this or `within`.",
    )
    within: str | None = Field(
        None,
        description="An area, such as `map`, to scatter the actors over. Give either this or `at`.",
    )
    count: Integer = Field(
        1, ge=0, description="How many actors to place, spread around `at` or over `within`."
    )
    leader: str | None = Field(
        None, description="The name of the actor whose band this actor joins."
    )
    band: str = Field("mob", description="The name of the formation that the actor's band keeps.")
    band_size: Integer = Field(
        1,
        ge=1,
        le=64,
        description="Splits the actors into bands of this size. Each band starts together, led by"
        " its first member.",
    )
    respawn: Seconds | None = Field(
        None,
        description="Seconds after which an actor that has died is replaced; by default, never.",
    )

    def names(self) -> list[str | None]:
        if self.name is None or self.count == 1:
            return [self.name] * self.count
        return [f"{self.name}-{number}" for number in range(1, self.count + 1)]


class Side(Record):
    """A side (faction). It is hostile to every side that is not allied or neutral to it."""

    allied: list[Name] = Field([], description="The sides that this side helps.")
    neutral: list[Name] = Field([], description="The sides that this side leaves alone.")
    senses: Acuity = Field(Acuity(), description="Multipliers on the senses of the side's members.")


class Formation(Record):
    """The shape that a band keeps behind its leader."""

    places: list[Pair] = Field(
        min_length=1,
        description="Each follower's place, as metres behind the leader and metres to its right.",
    )
    repeat: Metres = Field(
        gt=0,
        description="Metres farther back at which `places` repeats, when there are more followers"
        " than places.",
    )
    delay: Seconds = Field(
        0.3, description="Seconds before the followers set off after their leader."
    )
    slack: Metres = Field(
        6.0,
        description="Metres beyond its place's distance from the leader at which a follower counts"
        " as a straggler.",
    )
    waits: bool = Field(True, description="Whether the leader waits for stragglers.")
    succession: Literal["promote", "disband"] = Field(
        "promote",
        description="What happens when the leader is lost: a follower is promoted, or the band"
        " breaks up.",
    )


class ScriptTrigger(Record):
    """When a command of the script runs. These keys go beside `do` and the command's own keys."""

    time: Seconds | None = Field(
        None, description="Seconds from the start at which the command runs."
    )
    event: str | None = Field(
        None,
        description="The kind of event that triggers the command, at the start of the next tick.",
    )
    hour: Hour | None = Field(
        None, description="The time of day at which the command runs, on every day."
    )
    every: Seconds | None = Field(
        None,
        gt=0,
        description="Seconds between two runs of the command. The first is at `time`, or else"
        " after one such interval.",
    )
    condition: Expression | None = Field(
        None,
        alias="if",
        description="What must be true for the command to run, written as a tree's `when`. `data`"
        " and `health` are those of the event's actor. With no other trigger, the command runs"
        " each time that this becomes true.",
    )
    when: dict[str, str | float | bool] = Field(
        {},
        description="The values that the event's fields must have. Actors are given by name."
        " `side` and `type` are those of the event's actor, and `target_type` is its target's"
        " type.",
    )
    after: Seconds = Field(0.0, description="Seconds from the event until the command runs.")
    once: bool = Field(
        False, description="Whether the command runs only the first time that it is triggered."
    )
    optional: bool = Field(
        False, description="Whether a refusal of the command is ignored instead of reported."
    )

    @model_validator(mode="after")
    def _one_cue(self) -> Self:
        timed = self.time is not None or self.every is not None
        cues = timed + (self.event is not None) + (self.hour is not None)
        if cues > 1 or not (cues or self.condition):
            raise ValueError("give either time or event, or else hour, every or if")
        if self.event is None and (self.when or self.after):
            raise ValueError("when and after go with event, and not with time")
        if self.once and timed and self.every is None:
            raise ValueError("once goes with event, hour, every or if, and not with time")
        return self


_TRIGGER_KEYS = {field.alias or name for name, field in ScriptTrigger.model_fields.items()}
# A command that has one of these keys itself keeps it, as `set_hour` keeps `hour`.
_YIELDING_KEYS = {"hour", "every", "if"}


def split_trigger(
    entry: dict[str, Any], commands: Mapping[str, type[Record]]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Splits an entry of the script into its trigger's keys and its command's keys."""
    model = commands.get(verb) if isinstance(verb := entry.get("do"), str) else None
    own = {field.alias or name for name, field in model.model_fields.items()} if model else set()
    keys = _TRIGGER_KEYS - (own & _YIELDING_KEYS)
    cue = {key: value for key, value in entry.items() if key in keys}
    return cue, {key: value for key, value in entry.items() if key not in cue}


def borrowed(value: object) -> str | None:
    """For a value such as "$actor": the field of the event that it stands for."""
    return value[1:] if isinstance(value, str) and value.startswith("$") else None


class Scale(Record):
    """How `--npcs` resizes the scenario."""

    grows: list[Literal["actors", "armies", "map", "packs", "places", "players", "spawners"]] = (
        Field(
            min_length=1,
            description="What `--npcs` resizes. `actors`, `armies`, `packs` and `players` scale"
            " each `count` of that kind. `spawners` scales their `count` and the budget. `map`"
            " scales the map's `size` and `blocks`, and with `armies` moves the armies, cities and"
            " nodes. `places` moves the areas, pits, sim events, sets, actors and spawners.",
        )
    )
    engaged: Share = Field(
        0.0,
        description="The share of the NPCs that must be in melee before `garrison bench` starts"
        " timing.",
    )


class Scenario(Record):
    """The keys at the top of a scenario file."""

    summary: str = Field("", description="One line that `garrison list scenarios` shows.")
    world: WorldSettings = Field(
        WorldSettings(), description="The tick rate, the random seed and other general settings."
    )
    movement: MovementSettings = Field(
        MovementSettings(), description="Avoidance, pathfinding and falling."
    )
    senses: SenseSettings = Field(
        SenseSettings(), description="How sights, sounds and smells carry."
    )
    weathers: dict[Name, Acuity] = Field(
        {}, description="What each weather does to the senses, by the weather's name."
    )
    levels: dict[LevelName, AlertnessLevel] = Field(
        {}, description="What each alertness level does to an NPC."
    )
    combat: CombatSettings = Field(
        CombatSettings(), description="The turns, fight circles and crowd limits of all fights."
    )
    traits: dict[Name, Trait] = Field({}, description="The traits that actors can have, by name.")
    buffs: dict[Name, Buff] = Field({}, description="The buffs that actors can have, by name.")
    items: dict[Name, Item] = Field(
        {}, max_length=2048, description="The items that actors can carry, by name."
    )
    limits: Limits = Field(
        Limits(), description="The limits on files, actors, clients and requests."
    )
    players: PlayerSettings = Field(
        PlayerSettings(), description="What a client with a player's token may see and do."
    )
    map: MapSpec = Field(description="The map, with its doors, links, nodes and areas.")
    sides: dict[Name, Side] = Field(
        {},
        description="The alliances and senses of sides, by name. A side that is named nowhere here"
        " is hostile to all others.",
    )
    parts: dict[str, dict[Name, dict[str, Any]]] = Field(
        {},
        description="Parts that types can share, by kind and then by name, as in"
        " `[parts.weapon.bow]`.",
    )
    types: dict[Name, CharacterType] = Field(
        {}, max_length=1024, description="The character types, by name."
    )
    trees: dict[Name, Tree] = Field({}, description="The plan trees (behaviour trees), by name.")
    steps: dict[str, dict[str, Any]] = Field(
        {}, description="The tuning of each step in every tree, by the step's name."
    )
    position_queries: dict[Name, PositionQuery] = Field(
        {}, description="The position queries that steps, plugins and clients run, by name."
    )
    formations: dict[Name, Formation] = Field(
        {}, description="The formations that bands can keep, by name."
    )
    actors: list[ActorSpec] = Field([], description="The actors that are present at the start.")
    armies: list[ArmySpec] = Field(
        [], description="The armies that are present at the start, or that arrive later."
    )
    battles: BattleSettings = Field(
        BattleSettings(), description="The timers, morale and commanders of all battles."
    )
    sieges: SiegeSettings = Field(
        SiegeSettings(), description="The engines, oil and time limits of all sieges."
    )
    prefabs: dict[Name, City] = Field(
        {}, description="City layouts that `map.cities` can use, by name."
    )
    dungeon: DungeonSettings = Field(DungeonSettings(), description="How all dungeon packs move.")
    packs: list[PlacedPacks] = Field(
        [], description="The dungeon packs that are present at the start."
    )
    population: Population = Field(
        Population(), description="The spawn manager, the time of day, and players' views."
    )
    variables: Variables = Field(
        {}, description="The value of each variable at the start, by name."
    )
    budget: Budget = Field(Budget(), description="The population budget in force at the start.")
    budgets: dict[Name, Budget] = Field(
        {}, description="Other budgets that a command can switch to, by name."
    )
    templates: dict[Name, Template] = Field(
        {}, description="The templates that channels draw from, by name."
    )
    channels: dict[Name, Channel] = Field({}, description="The channels (spawn tables), by name.")
    predicates: dict[Name, Annotated[list[DistanceBand], Field(min_length=1, max_length=8)]] = (
        Field(
            {},
            max_length=4000,
            description="Rules for where a player must be for NPCs to spawn, by name. Each is a"
            " list of distance bands.",
        )
    )
    removals: dict[Name, Removal] = Field(
        {}, description="Rules for when spawned NPCs are despawned, by name."
    )
    spawners: list[SpawnerSpec] = Field([], description="The places that keep spawning NPCs.")
    categories: dict[Name, Category] = Field(
        {}, description="The categories of spawn scenarios, by name."
    )
    spawn_scenarios: dict[Name, SpawnScenario] = Field(
        {}, description="The spawn scenarios, which say how often sets start, by name."
    )
    overrides: list[Override] = Field(
        [],
        description="Changes to spawn scenarios and categories that apply while a player is in an"
        " area.",
    )
    sets: dict[Name, SetSpec] = Field({}, description="The sets (encounters), by name.")
    summons: dict[Name, SummonSpec] = Field(
        {}, description="The ways in which NPCs can be summoned, by name."
    )
    sim_events: dict[Name, SimEvent] = Field(
        {},
        description="The sim events (fights that are simulated when no player is near), by name.",
    )
    pits: dict[Name, Pit] = Field({}, description="The fight pits, by name.")
    script: list[dict[str, Any]] = Field(
        [],
        description="Commands to run, each at a `time` or an `hour`, `every` so often, on an"
        " `event`, or `if` something is true.",
    )
    scale: Scale | None = Field(None, description="Lets `--npcs` resize the scenario.")

    def spawn_options(self) -> list[tuple[Key, SpawnOptions]]:
        """Every actor entry, spawner and role of a set, each with its key in the scenario."""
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
        """The city that the army attacks or defends: the one named by `battle`, or the only one."""
        cities = self.map.cities
        lone = next(iter(cities)) if len(cities) == 1 and army.battle == DEFAULT_BATTLE else None
        return None if army.role is None else army.battle if army.battle in cities else lone

    def side_names(self) -> list[str]:
        sided = [
            *(spec for _, spec in self.spawn_options()),
            *self.armies,
            *self.packs,
            *self.templates.values(),
            *self.channels.values(),
            *self.summons.values(),
            *(pit.spectators for pit in self.pits.values()),
        ]
        named = [side for spec in sided if (side := getattr(spec, "side", None))]
        named += [side for sim_event in self.sim_events.values() for side in sim_event.sides]
        named += [pit.third_side for pit in self.pits.values()]
        for name, side in self.sides.items():
            named += [name, *side.allied, *side.neutral]
        for area in self.map.areas.values():
            named += [*area.forgets, *([area.alarm.side] if area.alarm else [])]
        return list(dict.fromkeys(named))
