"""Traits, buffs and items."""

from typing import Literal

from pydantic import Field

from .perception import Factor
from .values import Integer, Name, Record, Seconds, Share

TraitTrigger = Literal["fire", "beasts", "leader_death"]


class Gang(Record):
    """Followers that are summoned with an actor."""

    channel: str = Field(description="The channel that the gang's members are drawn from.")
    count: Integer = Field(4, ge=1, le=1000, description="How many members the gang has.")
    summon: str = Field(
        "gang", description="The entry of `[summons]` that says how the gang appears."
    )


class Trait(Record):
    """A lasting quality of an actor. Entries of a plan tree can require it."""

    summary: str = Field("", description="One line that describes the trait.")
    enraged_by: list[TraitTrigger] = Field(
        [], description="What gives the actor the buff `enraged`."
    )
    terrified_by: list[TraitTrigger] = Field(
        [], description="What takes all the actor's morale, so that it flees."
    )
    items: list[Name] = Field([], description="The items that an actor with this trait carries.")
    gang: Gang | None = Field(None, description="A gang that is summoned when the actor spawns.")
    mount: str | None = Field(None, description="The type of a mount that the actor spawns riding.")


class Buff(Record):
    """A temporary status effect."""

    seconds: Seconds = Field(10.0, description="Seconds that each stack of the buff lasts.")
    stacks: Integer = Field(
        1,
        ge=1,
        le=100,
        description="The most stacks that an actor can have at once. One more renews the oldest.",
    )
    speed: Factor = Field(1.0, description="Multiplies the actor's speed, for each stack.")
    damage: Factor = Field(
        1.0, description="Multiplies the damage that the actor deals, for each stack."
    )
    harm: Factor = Field(
        1.0, description="Multiplies the damage that the actor takes, for each stack."
    )
    interval: Factor = Field(
        1.0, description="Multiplies the time between the actor's attacks, for each stack."
    )
    visibility: Share = Field(
        1.0, description="Multiplies the range at which the actor is seen, for each stack."
    )
    forgets: bool = Field(
        False,
        description="Whether enemies forget the actor, and cannot sense it while the buff lasts.",
    )
    fearless: bool = Field(
        False, description="Whether the buff stops the actor's morale from falling."
    )


class Item(Record):
    """Something that an actor can carry, give, steal or drop."""

    summary: str = Field("", description="One line that describes the item.")
    buff: Name | None = Field(
        None, description="A buff for the actor that is given the item, steals it or picks it up."
    )
