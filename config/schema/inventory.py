"""What an actor may have about it: traits, buffs and items."""

from typing import Literal

from pydantic import Field

from .perception import Factor
from .values import Name, Record, Seconds, Share, Whole

Catalyst = Literal["fire", "beasts", "leader_death"]


class Gang(Record):
    channel: str = Field(description="That it is drawn from.")
    count: Whole = Field(4, ge=1, le=1000, description="How many.")
    summon: str = Field("gang", description="One of `[summons]`.")


class Trait(Record):
    summary: str = Field("", description="One line.")
    enraged_by: list[Catalyst] = Field([], description="These give it the buff `enraged`.")
    terrified_by: list[Catalyst] = Field([], description="These take all its morale, and it flees.")
    items: list[Name] = Field([], description="That come with it.")
    gang: Gang | None = Field(None, description="Summoned when it spawns.")
    mount: str | None = Field(None, description="A type that it spawns riding.")


class Buff(Record):
    seconds: Seconds = Field(10.0, description="How long each stack lasts.")
    stacks: Whole = Field(
        1, ge=1, le=100, description="The most at once. Another renews the oldest."
    )
    speed: Factor = Field(1.0, description="Multiplies its speed, for each stack.")
    damage: Factor = Field(1.0, description="The same for the damage that it deals.")
    harm: Factor = Field(1.0, description="The same for the damage that it takes.")
    interval: Factor = Field(1.0, description="The same for the time between its attacks.")
    visibility: Share = Field(1.0, description="The same for the range at which it is seen.")
    forgets: bool = Field(False, description="Enemies forget it, and cannot sense it meanwhile.")
    fearless: bool = Field(False, description="Its morale does not fall.")


class Item(Record):
    summary: str = Field("", description="One line.")
    buff: Name | None = Field(
        None, description="For whoever is given it, steals it or picks it up."
    )
