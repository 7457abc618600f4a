"""Sets (encounters): NPCs that spawn together, and the rules for when they do."""

from typing import Self

from pydantic import Field, model_validator

from .jobs import SpawnOptions
from .map import AlarmLevel
from .population import Count, SpawnSource, Variables
from .values import (
    Hours,
    Integer,
    Metres,
    Name,
    Place,
    Record,
    Seconds,
    Share,
    Weight,
)


class Category(Record):
    """A group of spawn scenarios that share a switch and a limit."""

    enabled: bool = Field(True, description="Whether the category is switched on at the start.")
    max_npcs: Count | None = Field(
        None, description="The most NPCs at once in all the sets of the category's scenarios."
    )


class SpawnScenario(Record):
    """How often the sets of one kind of encounter start."""

    enabled: bool = Field(
        True, description="Whether the spawn scenario is switched on at the start."
    )
    priority: Weight = Field(
        0.0,
        description="Among the sets that could start, those with the highest priority are tried"
        " first.",
    )
    frequency: Share = Field(1.0, description="The chance that a set starts when it is tried.")
    decay: Share = Field(
        1.0,
        description="Multiplies `frequency` once for each recent start of one of the scenario's"
        " sets.",
    )
    recovery: Seconds = Field(
        300.0, gt=0, description="Seconds after which a start no longer counts toward `decay`."
    )
    cooldown: Seconds = Field(
        0.0, description="Seconds after one of the scenario's sets starts before another may start."
    )
    instance_cooldown: Seconds = Field(
        30.0, description="Seconds after a set ends before that set may start again."
    )
    max_running: Count = Field(1, description="The most sets of this scenario that run at once.")
    max_npcs: Count | None = Field(
        None, description="The most NPCs at once in all the scenario's sets."
    )
    min_distance: Metres = Field(
        0.0, description="The least distance between two running sets of this scenario, in metres."
    )
    categories: list[Name] = Field(
        [], description="The entries of `[categories]` that the scenario belongs to."
    )
    next: str | None = Field(
        None,
        description="A spawn scenario that is tried first when one of this scenario's sets ends,"
        " whatever its own frequency and cooldown.",
    )
    forces_places: bool = Field(
        False, description="Whether the scenario's sets may exceed the budget."
    )


class SpawnAdjustment(Record):
    scenario: str | None = Field(
        None, description="The spawn scenario to change. Give either this or `category`."
    )
    category: str | None = Field(
        None, description="The category to change. Give either this or `scenario`."
    )
    enabled: bool | None = Field(
        None,
        description="Switches the spawn scenario or category on or off; by default, it stays as"
        " written.",
    )
    priority: Weight | None = Field(
        None,
        description="Replaces the spawn scenario's `priority`; by default, it stays as written.",
    )
    frequency: Share | None = Field(
        None,
        description="Replaces the spawn scenario's `frequency`; by default, it stays as written.",
    )

    @model_validator(mode="after")
    def _one_subject(self) -> Self:
        if (self.scenario is None) == (self.category is None):
            raise ValueError("give either scenario or category")
        if self.category and not (self.priority is self.frequency is None):
            raise ValueError("a category has no priority or frequency")
        return self


class Override(SpawnAdjustment):
    """A change to a spawn scenario or a category that applies while a player is in an area."""

    area: str = Field(description="The area that a player must be in for the override to apply.")


class Role(SpawnSource, SpawnOptions):
    """One kind of member of a set. Its NPCs get the job that is given here."""

    count: Integer = Field(1, ge=1, le=10_000, description="How many NPCs have this role.")
    node: str | None = Field(
        None, description="A node whose action the NPC plays for as long as the set lasts."
    )
    borrow: Metres | None = Field(
        None,
        gt=0,
        description="Metres within which an idle NPC of the role's type is borrowed, instead of"
        " spawning one.",
    )


class SetSpec(Record):
    """An encounter: NPCs that spawn together."""

    scenario: str = Field(description="The entry of `[spawn_scenarios]` that the set belongs to.")
    at: Place = Field(description="Where the set appears.")
    roles: list[Role] = Field(
        min_length=1, description="The members of the set. With `band`, the first is the leader."
    )
    band: str | None = Field(
        None, description="The name of a formation in which the members move as a band."
    )
    assemble: str | None = Field(
        None, description="A node where the band gathers before it sets out."
    )
    seconds: Seconds | None = Field(
        None,
        gt=0,
        description="Seconds after which the set ends; by default, it ends when no member is left.",
    )
    hours: Hours | None = Field(
        None,
        description="The hours of the day from and until which the set may start. They may span"
        " midnight.",
    )
    when: Variables = Field(
        {}, description="The values that variables must have for the set to start."
    )
    alarm_area: str | None = Field(
        None,
        description="The area whose alarm level counts; by default, the first area with an alarm"
        " that the set is in.",
    )
    alarm: list[AlarmLevel] | None = Field(
        None, description="The alarm levels at which the set may start; by default, all."
    )
    predicate: str | None = Field(
        None,
        description="The entry of `[predicates]` that says where a player must be. Without one,"
        " the set needs no player.",
    )
    removal: str | None = Field(
        None, description="The entry of `[removals]` that despawns the set's NPCs."
    )
    in_view: bool = Field(False, description="Whether the set's NPCs may appear on screen.")
    cooldown: Seconds | None = Field(
        None,
        description="Seconds after the set ends before it may start again; by default, its"
        " scenario's `instance_cooldown`.",
    )
    stock: Count | None = Field(
        None,
        description="How many times the set can start before it must be restocked; by default, no"
        " limit.",
    )
    enabled: bool = Field(True, description="Whether the set is switched on at the start.")
