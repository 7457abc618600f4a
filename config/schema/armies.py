"""Armies as a designer writes them, and the settings of battles."""

from typing import Literal

from pydantic import Field

from .perception import Factor
from .values import Heading, Metres, Name, Place, Point, Record, Seconds, Share, Whole

FormationName = Literal["line", "column", "square", "wedge"]
MOST_SLOTS = 4096
DEFAULT_BATTLE = "battle"


class GroupSpec(Record):
    type: str = Field(description="Of its figures.")
    count: Whole = Field(1, ge=1, le=10_000, description="How many.")
    name: Name | None = Field(None, description="For commands. Unique among groups.")
    at: Place | None = Field(None, description="Its middle. With none, it deploys itself.")
    heading: Heading | None = Field(None, description="By default, its army's.")
    equipment: Literal["ram", "tower"] | None = Field(
        None, description="That it pushes, in a siege."
    )
    formation: FormationName = Field("line", description="Or `column`, `square` or `wedge`.")
    width: Whole | None = Field(
        None, ge=1, le=10_000, description="Figures abreast, in a line or a column."
    )


class ArmySpec(Record):
    side: Name = Field(description="Armies of allied sides make one alliance.")
    groups: list[GroupSpec] = Field(min_length=1, description="Its groups.")
    role: Literal["attacker", "defender"] | None = Field(
        None,
        description="On a map with a city, either makes it a siege. In the field an attacker"
        " always attacks, and a defender waits for one.",
    )
    commander: Literal["ai", "player", "none"] = Field(
        "ai", description="Who orders its groups. With `none`, each is left to itself."
    )
    battle: Name = Field(
        DEFAULT_BATTLE, description="Armies with the same name here fight one battle."
    )
    at: Point | None = Field(
        None,
        description="The middle of its front. By default, a third of the way in from its edge.",
    )
    heading: Heading | None = Field(
        None,
        description="The way that it faces; its edge of the map is behind it. By default that of"
        " its first group, or toward the middle of the map.",
    )
    arrives: Seconds = Field(0.0, description="If later than the start, it comes on at its edge.")
    difficulty: float = Field(
        1.0,
        ge=0.01,
        le=100,
        description="Multiplies the damage that its figures deal, and divides what they take.",
    )


class Shocks(Record):
    front: Factor = Field(1.3, description="To blows from the front.")
    flank: Factor = Field(2.2, description="From a flank.")
    rear: Factor = Field(3.5, description="From the rear.")
    shots: Factor = Field(1.1, description="To shots, and all else.")


class BattleSettings(Record):
    slots: Whole = Field(80, ge=1, le=MOST_SLOTS, description="How many groups there can be.")
    lock_ticks: Whole = Field(50, ge=1, le=100_000, description="That a lock on a group lasts.")
    decision_ticks: Whole = Field(
        200, ge=1, le=100_000, description="Between two decisions of a group left to itself."
    )
    replan_ticks: Whole = Field(600, ge=1, le=100_000, description="Between two of its replans.")
    retreat_ticks: Whole = Field(
        45, ge=0, le=100_000, description="That a group wavers for, before it routs."
    )
    stalk_ticks: Whole = Field(
        300, ge=0, le=100_000, description="Between two moves of a stalking missile group."
    )
    lane_ticks: Whole = Field(
        30, ge=1, le=100_000, description="After it is shot at, when that wait is cleared."
    )
    bogged_ticks: Whole = Field(
        150, ge=1, le=100_000, description="In melee, after which a charge is spent."
    )
    shocks: Shocks = Field(
        Shocks(), description="The morale, out of 1, that a group loses with all its health."
    )
    breaks_below: Share = Field(0.25, description="The morale under which a group wavers.")
    rallies_above: Share = Field(0.64, description="That which a routing one must get back.")
    rallies: Whole = Field(1, ge=0, le=100, description="How many times a group can rally.")
    recovery: Share = Field(0.025, description="Morale regained each second, when left in peace.")
    panic: Share = Field(0.08, description="Morale lost when a neighbour routs...")
    neighbourhood: Metres = Field(
        20.0, description="...this near. Nor does one rally with an enemy so near."
    )
    steadied: Share = Field(
        0.75, description="Multiplies losses of morale that near to a battle node of its alliance."
    )
    collapse: Share = Field(
        0.25,
        description="An alliance routs as a whole below this share of both its first strength and"
        " its enemy's present one.",
    )
    advantage: Factor = Field(1.05, description="The balance of strength over which it attacks.")
    patience: Seconds = Field(
        15.0, description="With no blow struck, after which it attacks anyway."
    )
    stalemate: Seconds = Field(
        240.0, gt=0, description="With no blow struck while a commander attacks: a draw."
    )
    split: Metres = Field(50.0, gt=0, description="Enemies farther apart are separate objectives.")
    engage: Metres = Field(20.0, description="Within which the melee manager takes foot.")
    crowding: Factor = Field(0.35, description="Its penalty for each group already on a target.")
