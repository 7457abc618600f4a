"""Armies as a designer writes them, and the settings of battles."""

from typing import Literal

from pydantic import Field

from .perception import Factor
from .values import Heading, Integer, Metres, Name, Place, Point, Record, Seconds, Share

FormationName = Literal["line", "column", "square", "wedge"]
MAX_GROUPS = 4096
DEFAULT_BATTLE = "battle"


class GroupSpec(Record):
    """One battle group: NPCs of one type, called figures, that move in formation."""

    type: str = Field(description="The character type of the group's figures.")
    count: Integer = Field(1, ge=1, le=10_000, description="How many figures the group has.")
    name: Name | None = Field(
        None, description="A name for commands to use. It must be unique among groups."
    )
    at: Place | None = Field(
        None,
        description="The centre of the group. By default, the group is deployed with the rest of"
        " its army.",
    )
    heading: Heading | None = Field(
        None, description="The direction that the group faces, in degrees; by default, its army's."
    )
    equipment: Literal["ram", "tower"] | None = Field(
        None, description="The siege engine that the group pushes."
    )
    formation: FormationName = Field("line", description="The shape that the group stands in.")
    width: Integer | None = Field(
        None,
        ge=1,
        le=10_000,
        description="How many figures stand side by side, in a `line` or a `column`.",
    )


class ArmySpec(Record):
    """An army: battle groups under one commander."""

    side: Name = Field(description="The army's side. Armies of allied sides form one alliance.")
    groups: list[GroupSpec] = Field(min_length=1, description="The army's battle groups.")
    role: Literal["attacker", "defender"] | None = Field(
        None,
        description="On a map with a city, either role makes the battle a siege. In the field, an"
        " attacker always attacks, and a defender waits for an attacker.",
    )
    commander: Literal["ai", "player", "none"] = Field(
        "ai",
        description="What gives orders to the army's groups. With `none`, each group decides for"
        " itself.",
    )
    battle: Name = Field(
        DEFAULT_BATTLE,
        description="The name of the army's battle. Armies with the same name here fight one"
        " battle.",
    )
    at: Point | None = Field(
        None,
        description="The middle of the army's front. By default, a third of the way in from its"
        " edge of the map.",
    )
    heading: Heading | None = Field(
        None,
        description="The direction that the army faces, in degrees; its edge of the map is behind"
        " it. By default, the heading of its first group, or toward the middle of the map.",
    )
    arrives: Seconds = Field(
        0.0,
        description="Seconds from the start until the army arrives. If above 0, it enters at its"
        " edge of the map.",
    )
    difficulty: float = Field(
        1.0,
        ge=0.01,
        le=100,
        description="Multiplies the damage that the army's figures deal, and divides the damage"
        " that they take.",
    )


class MoraleDamage(Record):
    """The morale that a group would lose with all its health, by where the damage comes from.

    Full morale is 1.
    """

    front: Factor = Field(1.3, description="Morale lost to melee damage from the front.")
    flank: Factor = Field(2.2, description="Morale lost to melee damage from a flank.")
    rear: Factor = Field(3.5, description="Morale lost to melee damage from the rear.")
    shots: Factor = Field(1.1, description="Morale lost to shots, and to all other damage.")


class BattleSettings(Record):
    """The timers, morale and commanders of all battles."""

    slots: Integer = Field(
        80, ge=1, le=MAX_GROUPS, description="The most battle groups that can exist at once."
    )
    lock_ticks: Integer = Field(
        50,
        ge=1,
        le=100_000,
        description="Ticks that a group stays locked on to the enemy group that its figures last"
        " took on.",
    )
    decision_ticks: Integer = Field(
        200,
        ge=1,
        le=100_000,
        description="Ticks between two decisions of a group that decides for itself.",
    )
    replan_ticks: Integer = Field(
        600,
        ge=1,
        le=100_000,
        description="Ticks between two replans of a group that decides for itself.",
    )
    retreat_ticks: Integer = Field(
        45, ge=0, le=100_000, description="Ticks that a group wavers before it routs."
    )
    stalk_ticks: Integer = Field(
        300,
        ge=0,
        le=100_000,
        description="Ticks that a `missile` group waits between two moves toward its enemy.",
    )
    lane_ticks: Integer = Field(
        30,
        ge=1,
        le=100_000,
        description="Ticks after a `missile` group returns fire until its `stalk_ticks` wait is"
        " cancelled.",
    )
    bogged_ticks: Integer = Field(
        150, ge=1, le=100_000, description="Ticks in melee after which a group's charge is spent."
    )
    shocks: MoraleDamage = Field(
        MoraleDamage(), description="How much morale a group loses when it takes damage."
    )
    breaks_below: Share = Field(
        0.25, description="The morale below which a group wavers, and then routs."
    )
    rallies_above: Share = Field(
        0.64, description="The morale that a routing group must regain to rally."
    )
    rallies: Integer = Field(1, ge=0, le=100, description="How many times one group can rally.")
    recovery: Share = Field(
        0.025, description="Morale that a group regains each second while it is not under attack."
    )
    panic: Share = Field(
        0.08,
        description="Morale that a group loses when a friendly group within `neighbourhood` routs.",
    )
    neighbourhood: Metres = Field(
        20.0,
        description="Metres within which a rout causes `panic`. A group also cannot rally with an"
        " enemy this near.",
    )
    steadied: Share = Field(
        0.75,
        description="Multiplies the morale lost by a group within `neighbourhood` of a `battle`"
        " node that its alliance holds.",
    )
    collapse: Share = Field(
        0.25,
        description="A whole alliance routs when its strength falls to this share of both its"
        " starting strength and its enemy's present strength.",
    )
    advantage: Factor = Field(
        1.05,
        description="A commander attacks when its strength is more than this many times its"
        " enemy's.",
    )
    patience: Seconds = Field(
        15.0,
        description="Seconds with no blow struck after which a commander attacks even without an"
        " advantage.",
    )
    stalemate: Seconds = Field(
        240.0,
        gt=0,
        description="Seconds with no blow struck, while a commander attacks, after which the"
        " battle is a draw.",
    )
    split: Metres = Field(
        50.0,
        gt=0,
        description="Metres between enemy groups beyond which a commander treats them as separate"
        " objectives.",
    )
    engage: Metres = Field(
        20.0,
        description="Metres from an enemy within which the melee manager takes a foot group over"
        " from its tactic.",
    )
    crowding: Factor = Field(
        0.35,
        description="The melee manager's penalty on a target for each friendly group that already"
        " attacks it.",
    )
