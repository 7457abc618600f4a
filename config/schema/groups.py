"""The part of a type that says how it serves in a battle group."""

from typing import Literal

from pydantic import Field

from .perception import Factor
from .values import Amount, Metres, Name, Record, Seconds, Share

OrderType = Literal["sword", "pike", "missile", "knight", "artillery"]
Usage = Literal[
    "good_in_melee",
    "avoids_melee",
    "flanker",
    "gate_crusher",
    "wall_breaker",
    "climber",
    "direct_fire",
    "indirect_fire",
    "flyer",
    "high_value",
]


class GroupAbility(Record):
    name: Name = Field(description="For the `group_ability` event.")
    seconds: Seconds = Field(8.0, description="How long it lasts.")
    cooldown: Seconds = Field(60.0, description="From one use to the next.")
    damage: Factor = Field(1.0, description="Multiplies the damage that the group deals.")
    harm: Factor = Field(1.0, description="The same for the damage that it takes.")
    morale: Share = Field(0.0, description="Added to its morale at once.")


class Drill(Record):
    order_type: OrderType | None = Field(
        None,
        description="What a group does when left to itself. By default `missile` if its weapon"
        " shoots, and otherwise `sword`.",
    )
    usage: list[Usage] | None = Field(
        None,
        description="How a commander may use it. By default from its weapon and whether it climbs.",
    )
    spacing: float = Field(0.6, ge=0.2, le=50, description="Between two bodies in the ranks.")
    charge: float = Field(
        1.3,
        ge=1,
        le=100,
        description="Multiplies its first blow at a run. With 2 or more, pikes are set against it.",
    )
    charge_range: Metres = Field(12.0, description="From an enemy, at which it breaks into a run.")
    brace: float = Field(
        1.0,
        ge=1,
        le=100,
        description="Above 1 it stops any charge from the front, and this multiplies its blows at"
        " heavy chargers there.",
    )
    nerve: float = Field(1.0, ge=0.01, le=1000, description="Divides its group's losses of morale.")
    battering: Amount = Field(1.5, description="Damage to a gate each second, by hand.")
    altitude: Metres = Field(
        0.0, description="Above 0, its group flies at this height to get about."
    )
    ability: GroupAbility | None = Field(None, description="What `group_ability` sets off.")
