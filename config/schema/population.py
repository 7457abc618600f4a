"""How a world fills itself with NPCs: budgets, channels, spawners and summons."""

from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from .jobs import SpawnOptions
from .map import AlarmLevel, NodeTag
from .values import (
    Angle,
    Hour,
    Integer,
    Level,
    Metres,
    Name,
    Place,
    Record,
    Seconds,
    Share,
    Weight,
    named,
    pair,
)

MAX_VARIABLE, MAX_VARIABLE_LENGTH = 1e15, 200


def _one_fault(value: object, validate: ValidatorFunctionWrapHandler) -> object:
    """Pydantic would give a fault for each member of the union, under a name of its own."""
    try:
        return validate(value)
    except ValidationError:
        raise ValueError(
            f"should be true or false, a number within {MAX_VARIABLE:,.0f} of 0, or text of up to"
            f" {MAX_VARIABLE_LENGTH} characters"
        ) from None


Variable = Annotated[
    bool
    | Annotated[float, Field(ge=-MAX_VARIABLE, le=MAX_VARIABLE)]
    | Annotated[str, Field(max_length=MAX_VARIABLE_LENGTH)],
    WrapValidator(_one_fault),
]
Variables = dict[Name, Variable]
Count = Annotated[Integer, Field(ge=0, le=1 << 20)]
Levels = Annotated[tuple[Level, Level], pair()]
Distances = Annotated[tuple[Metres, Metres], pair()]


class BuddySettings(Record):
    """How far a player's buddies go to fight, and how they come back."""

    leash: Metres = Field(
        20.0,
        description="Metres from its player within which a buddy fights, unless it has the order"
        " `attack`.",
    )
    hold_leash: Metres = Field(
        3.0, description="Metres from its spot within which a buddy with the order `hold` fights."
    )
    rejoined: Metres = Field(
        4.0, description="Metres from its player at which a buddy that was called off is back."
    )
    recall_seconds: Seconds = Field(
        8.0,
        description="The most seconds for which a buddy that is on its way back refuses every"
        " fight.",
    )


class Population(Record):
    """The spawn manager, the time of day, and what players have on screen."""

    enabled: bool = Field(True, description="Whether the spawn manager serves requests to spawn.")
    prefill: bool = Field(
        False,
        description="Whether spawners fill up when the world loads, before any player can see it.",
    )
    per_tick: Integer = Field(
        8,
        ge=1,
        le=100_000,
        description="The most NPCs that are spawned in one tick, and the most that are removed.",
    )
    interval: float = Field(
        1.0,
        ge=0.05,
        le=600,
        description="Seconds between two checks of one spawner, and between two checks of the"
        " sets.",
    )
    difficulty: Levels = Field(
        (1, 1),
        description="The world's range of difficulty. It picks a channel's table, and NPCs' levels"
        " are drawn from it.",
    )
    hour: Hour = Field(9.0, description="The time of day at the start, in hours.")
    day_seconds: Seconds = Field(
        1440.0, description="Seconds that a whole day lasts; 0 stops the time of day."
    )
    quest_lull: Seconds = Field(
        30.0, description="Seconds after the `quest_finished` command in which no set starts."
    )
    view_range: Metres = Field(
        50.0, description="Metres that a player's view reaches, for deciding what is on screen."
    )
    view_angle: Angle = Field(
        100.0,
        description="The full width of a player's view around its look direction, in degrees.",
    )
    view_behind: Metres = Field(
        4.0,
        description="Metres from a player within which an NPC is on screen in any direction,"
        " because the camera trails the player.",
    )
    view_height: Metres = Field(
        1.6,
        description="The height above the ground, in metres, that must be in line of sight for an"
        " NPC or a spawner to be on screen.",
    )
    spawn_margin: Metres = Field(
        1.0,
        description="Metres by which a place must be outside every view's range and angle to pass"
        " a predicate's `off_screen`.",
    )
    detour: float = Field(
        1.5,
        ge=1,
        le=1000,
        description="NPCs that spawn round a point appear only where the walk from that point is"
        " at most this many times the straight line.",
    )
    buddies: BuddySettings = Field(BuddySettings(), description="How a player's buddies behave.")
    leash_return: Share = Field(
        0.3,
        gt=0,
        description="The share of its spawner's `leash` within which an NPC that strayed counts as"
        " home again.",
    )


class Budget(Record):
    """Limits on how many NPCs and corpses the world holds."""

    ambient: Count = Field(
        100, description="The most NPCs from spawners, sets and summons at once."
    )
    reserved: Count = Field(
        0,
        description="How many of the `ambient` places are kept for sets, summons and `urgent`"
        " spawners.",
    )
    corpses: Count = Field(10, description="The most corpses at once.")
    high: Count = Field(10, description="How many NPCs are streamed with the `priority` `high`.")
    medium: Count = Field(
        10, description="How many NPCs are streamed with the `priority` `medium`."
    )
    low: Count = Field(30, description="How many NPCs are streamed with the `priority` `low`.")


class Model(Record):
    """A model that a template uses while certain variables hold."""

    model: Name = Field(description="The name to stream as `model`.")
    when: Variables = Field(
        {}, description="The values that variables must have for this model to be used."
    )


class Template(Record):
    """A character type with a model and equipment, for channels to draw from."""

    type: str = Field(description="The character type of the NPC.")
    model: Name | None = Field(
        None, description="The name to stream as `model`, if none of `models` applies."
    )
    models: list[Model] = Field(
        [], description="Models that depend on variables. The first that applies is used."
    )
    side: Name | None = Field(
        None, description="The NPC's side, if neither the request nor the channel gives one."
    )
    weapon: str | None = Field(
        None, description="The name of a weapon part that replaces the type's weapon."
    )
    mount: str | None = Field(None, description="The type of a mount that the NPC spawns riding.")
    locked: bool = Field(
        False, description="Whether the template starts locked, so that channels do not draw it."
    )
    unlocked_by: Name | None = Field(
        None,
        description="A variable that must be true, or above 0, for channels to draw the template.",
    )


class Choice(Record):
    """A template that a channel can draw."""

    template: str = Field(description="The name of the template.")
    priority: Weight = Field(
        0.0,
        description="The channel draws only from its unlocked templates with the highest priority.",
    )


Choices = Annotated[list[Annotated[Choice, named("template")]], Field(max_length=1000)]


class DifficultyTable(Record):
    """The templates that a channel uses at certain alarm levels and difficulties."""

    alarm: list[AlarmLevel] | None = Field(
        None,
        description="The alarm levels of the area at which the table applies; by default, all.",
    )
    difficulty: Levels = Field(
        (0, 1_000_000),
        description="The table applies if this range overlaps the world's `population.difficulty`.",
    )
    templates: Choices = Field(description="The templates to draw from, each a name or a table.")


class Channel(Record):
    """A spawn table: the templates that a request can draw from."""

    templates: Choices = Field(
        [],
        description="The templates to draw from if none of `tables` applies, each a name or a"
        " table.",
    )
    tables: list[DifficultyTable] = Field(
        [],
        description="Templates by alarm level and difficulty. The first table that applies"
        " replaces `templates`.",
    )
    side: Name | None = Field(
        None, description="The side of the channel's NPCs, if the request gives none."
    )
    buffs: list[Name] = Field([], description="Buffs that each of the channel's NPCs spawns with.")
    items: list[Name] = Field([], description="Items that each of the channel's NPCs spawns with.")


class DistanceBand(Record):
    """One range of distance from a player at which a predicate allows spawning."""

    distance: Distances = Field(
        description="The range of distance, in metres, in which at least one player must be."
    )
    weight: Share = Field(
        1.0, gt=0, description="The chance that the band allows spawning, at each check."
    )
    off_screen: bool = Field(
        False, description="Whether the place must be out of every player's and camera's view."
    )
    in_sight: bool = Field(
        False, description="Whether the player in range must have a line of sight to the place."
    )


class Removal(Record):
    """A rule for when spawned NPCs are despawned."""

    off_screen: Seconds | None = Field(
        None, description="Removes an NPC once it has been off screen for this many seconds."
    )
    beyond: Metres | None = Field(
        None, gt=0, description="Removes an NPC once it is this many metres from every player."
    )
    after: Seconds | None = Field(
        None,
        description="Removes an NPC this many seconds after it spawned. It walks out of view"
        " first.",
    )


class SpawnSource(Record):
    type: str | None = Field(
        None, description="The character type to spawn. Give either this or `channel`."
    )
    channel: str | None = Field(
        None, description="The channel to draw NPCs from. Give either this or `type`."
    )
    side: Name | None = Field(None, description="The side of the NPCs; by default, the channel's.")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.type is None) == (self.channel is None):
            raise ValueError("give either type or channel")
        return self


class SpawnerSpec(SpawnSource, SpawnOptions):
    """A place that keeps spawning NPCs. Its NPCs get the job that is given here."""

    name: Name | None = Field(
        None,
        description="The spawner's name; by default, `spawner` and its number in the list. With"
        " `count`, each gets `-1`, `-2` and so on after it.",
    )
    at: Place | None = Field(
        None, description="The position of the spawner. Give either this or `within`."
    )
    within: str | None = Field(
        None, description="An area to scatter the spawners over. Give either this or `at`."
    )
    count: Count = Field(1, description="How many spawners to place. More than one needs `within`.")
    closet: str | None = Field(
        None,
        description="The name of a door that the spawner is behind. The door opens for each NPC"
        " that comes out, even in view.",
    )
    post: Place | None = Field(
        None,
        description="Where the NPCs go after they spawn; by default, they stay at the spawner.",
    )
    max: Count = Field(1, description="The most NPCs from this spawner that are alive at once.")
    delay: Seconds = Field(2.0, description="Seconds between two spawns.")
    urgent: bool = Field(
        False, description="Whether the spawner may use the budget's `reserved` places."
    )
    predicate: str | None = Field(
        None,
        description="The entry of `[predicates]` that says where a player must be. Without one,"
        " the spawner needs no player.",
    )
    removal: str | None = Field(
        None,
        description="The entry of `[removals]` that despawns the NPCs. Without one, they stay.",
    )
    alarm_area: str | None = Field(
        None,
        description="The area whose alarm level counts; by default, the first area with an alarm"
        " that the spawner is in.",
    )
    alarm: list[AlarmLevel] | None = Field(
        None, description="The alarm levels at which the spawner works; by default, all."
    )
    leash: Metres = Field(
        30.0,
        description="Metres from its post beyond which an NPC with no other job walks back; 0 for"
        " no limit.",
    )
    enabled: bool = Field(True, description="Whether the spawner is switched on at the start.")


class SummonSpec(Record):
    """Where summoned NPCs appear, and how they are organised."""

    band: str | Literal[False] = Field(
        "mob",
        description="The formation in which the NPCs follow the summoner, or else the first of"
        " them; `false` for no band.",
    )
    band_size: Integer = Field(
        12, ge=2, le=1000, description="The most NPCs in one band. Any more start another band."
    )
    removal: str | None = Field(
        None,
        description="The entry of `[removals]` that despawns the NPCs. Without one, they stay.",
    )
    tags: list[Name] = Field([], description="Labels on each summoned NPC, for the game's own use.")
    items: list[Name] = Field([], description="Items that each summoned NPC carries.")
    side: Name | None = Field(
        None, description="The side of the NPCs; by default the summoner's, or else the channel's."
    )
    distance: Metres = Field(
        2.0,
        description="Metres from the summoner, or from the given place, at which the NPCs appear.",
    )
    node_tag: NodeTag | None = Field(
        None,
        description="Makes the NPCs appear at the nearest node with this tag, instead of at"
        " `distance`.",
    )
    off_screen: bool = Field(False, description="Whether the NPCs must appear out of every view.")
    finds_mount: bool = Field(False, description="Whether each NPC gets on any free mount nearby.")
    ambush: str | None = Field(
        None,
        description="A set that may start instead of the summon, if nothing holds that set back.",
    )
    ambush_chance: Share = Field(
        1.0, description="The chance that the `ambush` set replaces the summon."
    )
