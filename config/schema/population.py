"""How a world fills itself: budgets, channels, spawners, sets and summons."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from .jobs import Duties
from .map import AlarmLevel, NodeTag
from .values import (
    Angle,
    Level,
    Metres,
    Name,
    Place,
    Record,
    Seconds,
    Share,
    Weight,
    Whole,
    named,
    pair,
)

Variable = bool | Annotated[float, Field(ge=-1e15, le=1e15)] | Annotated[str, Field(max_length=200)]
Variables = dict[Name, Variable]
Hour = Annotated[float, Field(ge=0, le=24)]
Count = Annotated[Whole, Field(ge=0, le=1 << 20)]
Hours = Annotated[tuple[Hour, Hour], pair(ordered=False)]
Levels = Annotated[tuple[Level, Level], pair()]
Distances = Annotated[tuple[Metres, Metres], pair()]


class Population(Record):
    enabled: bool = Field(True, description="Whether requests are served.")
    prefill: bool = Field(
        False, description="Whether spawners fill up at load, before anyone can see it."
    )
    per_tick: Whole = Field(
        8, ge=1, le=100_000, description="The most spawned in a tick; and the most removed."
    )
    interval: float = Field(
        1.0, ge=0.05, le=600, description="Between two looks at one spawner, or at the sets."
    )
    difficulty: Levels = Field(
        (1, 1), description="The range that picks tables, and from which levels are drawn."
    )
    hour: Hour = Field(9.0, description="The time of day at the start.")
    day_seconds: Seconds = Field(1440.0, description="How long a day lasts; 0 stops the clock.")
    quest_lull: Seconds = Field(30.0, description="After `quest_finished`, no set starts.")
    view_range: Metres = Field(50.0, description="How far a player's view goes.")
    view_angle: Angle = Field(
        100.0, description="The whole angle of it, about where the player looks."
    )


class Budget(Record):
    ambient: Count = Field(100, description="The most NPCs from spawners, sets and summons.")
    reserved: Count = Field(
        0,
        description="Of those, how many are kept for sets, summons and spawners that are `urgent`.",
    )
    corpses: Count = Field(10, description="The most that lie at once.")
    high: Count = Field(10, description="How many have this `priority`.")
    medium: Count = Field(10, description="The same.")
    low: Count = Field(30, description="The same.")


class Model(Record):
    model: Name = Field(description="Streamed as `model`.")
    when: Variables = Field({}, description="The values that variables must have.")


class Template(Record):
    type: str = Field(description="A character type.")
    model: Name | None = Field(None, description="Streamed as `model`...")
    models: list[Model] = Field([], description="...unless one of these holds: then the first.")
    side: Name | None = Field(None, description="If nothing else gives one.")
    weapon: str | None = Field(None, description="In place of its type's.")
    mount: str | None = Field(None, description="A type that it comes riding.")
    locked: bool = Field(False, description="At the start.")
    unlocked_by: Name | None = Field(None, description="A variable that must be true, or above 0.")


class Choice(Record):
    template: str = Field(description="Its name.")
    priority: Weight = Field(
        0.0, description="Of those that are unlocked, the highest are drawn from."
    )


Choices = Annotated[list[Annotated[Choice, named("template")]], Field(max_length=1000)]


class DifficultyTable(Record):
    alarm: list[AlarmLevel] | None = Field(
        None, description="The area's levels that it is for; by default, all."
    )
    difficulty: Levels = Field((0, 1_000_000), description="Must overlap the world's range.")
    templates: Choices = Field(description="Each a name, or a table.")


class Channel(Record):
    templates: Choices = Field([], description="Each a name, or a table.")
    tables: list[DifficultyTable] = Field(
        [], description="The first that applies is used in place of those."
    )
    side: Name | None = Field(None, description="Its allegiance.")
    buffs: list[Name] = Field([], description="For each who comes of it.")
    items: list[Name] = Field([], description="The same.")


class DistanceBand(Record):
    distance: Distances = Field(description="From any one player.")
    weight: Share = Field(1.0, gt=0, description="The chance of passing, at each look.")
    off_screen: bool = Field(False, description="No view may hold the place.")
    in_sight: bool = Field(False, description="That player must have a line of sight to it.")


class Removal(Record):
    off_screen: Seconds | None = Field(None, description="Once it has been for so long.")
    beyond: Metres | None = Field(None, gt=0, description="Once so far from every player.")
    after: Seconds | None = Field(None, description="Once so old. It walks out of view first.")


class Supply(Record):
    type: str | None = Field(None, description="A character type...")
    channel: str | None = Field(None, description="...or a channel.")
    side: Name | None = Field(None, description="By default, the channel's.")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.type is None) == (self.channel is None):
            raise ValueError("give either type or channel")
        return self


class SpawnerSpec(Supply, Duties):
    name: Name | None = Field(
        None,
        description="By default `spawner` and its place in the list. Several get `-1`, `-2` ..."
        " after it.",
    )
    at: Place | None = Field(None, description="Where it is.")
    within: str | None = Field(None, description="Or an area to scatter it over.")
    count: Count = Field(1, description="How many such spawners, with `within`.")
    closet: str | None = Field(
        None,
        description="A door that it is behind. That opens for each who comes out, seen or not.",
    )
    post: Place | None = Field(None, description="Where its NPCs go; by default, they stay.")
    max: Count = Field(1, description="Of its NPCs alive at once.")
    delay: Seconds = Field(2.0, description="Between two spawns.")
    urgent: bool = Field(False, description="Whether it may take the budget's `reserved` places.")
    predicate: str | None = Field(None, description="With none, it needs no player.")
    removal: str | None = Field(None, description="With none, its NPCs stay.")
    alarm_area: str | None = Field(
        None, description="Whose level counts; by default, the first with an alarm that it is in."
    )
    alarm: list[AlarmLevel] | None = Field(
        None, description="The levels at which it works; by default, all."
    )
    leash: Metres = Field(
        30.0, description="Beyond this, one with no other job drifts home; 0 for never."
    )
    enabled: bool = Field(True, description="At the start.")


class Category(Record):
    enabled: bool = Field(True, description="At the start.")
    max_npcs: Count | None = Field(None, description="Among all the sets of its scenarios.")


class SpawnScenario(Record):
    enabled: bool = Field(True, description="At the start.")
    priority: Weight = Field(
        0.0, description="Of the sets that could start, the highest is tried first."
    )
    frequency: Share = Field(1.0, description="The chance that it then starts.")
    decay: Share = Field(1.0, description="Multiplies that each time that it does.")
    recovery: Seconds = Field(300.0, gt=0, description="After which one such use is forgotten.")
    cooldown: Seconds = Field(0.0, description="After any of its sets starts.")
    instance_cooldown: Seconds = Field(30.0, description="For each set, after it has ended.")
    max_running: Count = Field(1, description="Of its sets at once.")
    max_npcs: Count | None = Field(None, description="Among them.")
    min_distance: Metres = Field(0.0, description="Between two of them.")
    categories: list[Name] = Field([], description="Of `[categories]`.")
    next: str | None = Field(
        None,
        description="A scenario that goes first when one of its sets ends, whatever its frequency"
        " and cooldown.",
    )
    forces_places: bool = Field(False, description="Whether its sets may pass the budget.")


class Adjustment(Record):
    scenario: str | None = Field(None, description="Which to change...")
    category: str | None = Field(None, description="...or which category.")
    enabled: bool | None = Field(None, description="By default, as written.")
    priority: Weight | None = Field(None, description="The same, for a scenario.")
    frequency: Share | None = Field(None, description="The same.")

    @model_validator(mode="after")
    def _one_subject(self) -> Self:
        if (self.scenario is None) == (self.category is None):
            raise ValueError("give either scenario or category")
        if self.category and not (self.priority is self.frequency is None):
            raise ValueError("a category has no priority or frequency")
        return self


class Override(Adjustment):
    area: str = Field(description="It holds while a player is in this.")


class Role(Supply, Duties):
    count: Whole = Field(1, ge=1, le=10_000, description="How many.")
    node: str | None = Field(
        None, description="Where one plays its part, for as long as the set lasts."
    )
    borrow: Metres | None = Field(
        None,
        gt=0,
        description="It is filled by an idle NPC of that type within this range, and not spawned.",
    )


class SetSpec(Record):
    scenario: str = Field(description="One of `[spawn_scenarios]`.")
    at: Place = Field(description="Where it appears.")
    roles: list[Role] = Field(min_length=1, description="With `band`, the first leads.")
    band: str | None = Field(None, description="The formation that they keep.")
    assemble: str | None = Field(
        None, description="A node where the band gathers before it sets out."
    )
    seconds: Seconds | None = Field(
        None, gt=0, description="After which it ends; by default, when nobody is left."
    )
    hours: Hours | None = Field(None, description="From and until, which may pass midnight.")
    when: Variables = Field({}, description="The values that variables must have.")
    alarm_area: str | None = Field(None, description="As for a spawner.")
    alarm: list[AlarmLevel] | None = Field(None, description="The same.")
    predicate: str | None = Field(None, description="The same.")
    removal: str | None = Field(None, description="The same.")
    in_view: bool = Field(False, description="Whether its NPCs may appear on screen.")
    cooldown: Seconds | None = Field(
        None, description="In place of its scenario's `instance_cooldown`."
    )
    stock: Count | None = Field(None, description="How often it can start, until it is restocked.")
    enabled: bool = Field(True, description="At the start.")


class SummonData(Record):
    band: str | Literal[False] = Field(
        "mob",
        description="In which they follow the summoner, or the first of them; `false` for none.",
    )
    band_size: Whole = Field(
        12, ge=2, le=1000, description="When a band has so many, the next starts another."
    )
    removal: str | None = Field(None, description="With none, they stay.")
    tags: list[Name] = Field([], description="For the game's use.")
    items: list[Name] = Field([], description="For each.")
    side: Name | None = Field(None, description="By default the summoner's, or else the channel's.")
    distance: Metres = Field(
        2.0, description="How far from the summoner, or the place, they appear."
    )
    node_tag: NodeTag | None = Field(None, description="Or at the nearest node with this tag.")
    off_screen: bool = Field(False, description="Whether they must appear out of every view.")
    finds_mount: bool = Field(False, description="Whether each gets on any free mount near by.")
    ambush: str | None = Field(
        None, description="A set that takes the summon's place, if nothing holds it back..."
    )
    ambush_chance: Share = Field(1.0, description="...by this chance.")
