"""The part of a type that says how an NPC fights in a battle group."""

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
    """A temporary boost to a whole battle group."""

    name: Name = Field(description="The name that the `group_ability` event reports.")
    seconds: Seconds = Field(8.0, description="Seconds that the ability lasts.")
    cooldown: Seconds = Field(60.0, description="Seconds from one use of the ability to the next.")
    damage: Factor = Field(1.0, description="Multiplies the damage that the group deals.")
    harm: Factor = Field(1.0, description="Multiplies the damage that the group takes.")
    morale: Share = Field(0.0, description="Morale that the group gains when it uses the ability.")


class GroupProfile(Record):
    """How an NPC fights as a figure in a battle group."""

    order_type: OrderType | None = Field(
        None,
        description="How the group acts when it decides for itself. By default `missile` if its"
        " weapon is ranged, and otherwise `sword`.",
    )
    usage: list[Usage] | None = Field(
        None,
        description="What a commander may use the group for. By default, this follows from its"
        " weapon and whether it climbs.",
    )
    spacing: float = Field(
        0.6, ge=0.2, le=50, description="The gap between two figures in formation, in metres."
    )
    charge: float = Field(
        1.3,
        ge=1,
        le=100,
        description="Multiplies the damage of a figure's first blow at a run. With 2 or more it is"
        " a heavy charger, which `brace` punishes.",
    )
    charge_range: Metres = Field(
        12.0, description="Metres from an enemy at which the group starts to run."
    )
    brace: float = Field(
        1.0,
        ge=1,
        le=100,
        description="Above 1, the figure cancels any charge from the front, and this multiplies"
        " its damage to heavy chargers there.",
    )
    nerve: float = Field(
        1.0, ge=0.01, le=1000, description="Divides the morale that the group loses."
    )
    battering: Amount = Field(
        1.5, description="Damage that one figure deals to a gate each second, without a ram."
    )
    altitude: Metres = Field(
        0.0,
        description="The height in metres at which the group flies when it travels; 0 if it cannot"
        " fly.",
    )
    ability: GroupAbility | None = Field(
        None, description="The ability that the `group_ability` command uses."
    )
