"""Armies as a designer writes them, and the settings of battles."""

from typing import Literal, Self

from pydantic import Field, model_validator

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


class March(Record):
    """How a battle group moves as one formation."""

    acceleration: float = Field(
        3.0, ge=0.01, le=1000, description="How fast a group speeds up, in metres a second squared."
    )
    run_speed: Share = Field(
        0.85,
        gt=0,
        description="The share of its figures' running speed at which a group runs. The rest lets"
        " figures catch up with their places.",
    )
    square_speed: Share = Field(
        0.6, gt=0, description="Multiplies the speed of a group that is in a `square`."
    )
    wheel_speed: Share = Field(
        0.6,
        gt=0,
        description="The share of its figures' running speed at which a group's corners move when"
        " it turns.",
    )
    lag_allowed: Metres = Field(
        1.0,
        description="Metres that figures may be from their places, on average, before the group"
        " slows down for them.",
    )
    lag_limit: Metres = Field(
        4.0,
        description="Metres that figures are from their places, on average, when the group is at"
        " its slowest. It must be more than `lag_allowed`.",
    )
    short_move: Metres = Field(
        12.0,
        description="Metres, plus half its width, within which a group that was given a heading"
        " keeps it while it moves. A flying group walks a clear way of up to this length.",
    )
    corner_clearance: Metres = Field(
        6.0,
        description="The most metres by which a group's path swings out round a corner. It never"
        " swings out by more than half the group's width.",
    )
    room_needed: Share = Field(
        0.7,
        description="The share of its places that must be on open, level ground when a group"
        " arrives. With fewer, it is `blocked`.",
    )
    contact: Share = Field(
        0.45,
        gt=0,
        description="The share of its front rank that must be in melee for an attacking group to"
        " stop advancing.",
    )
    shoot_from: float = Field(
        0.75,
        gt=0,
        le=0.9,
        description="The share of its weapon's range at which a group that shoots stops advancing"
        " on its enemy.",
    )
    queue_gap: float = Field(
        0.3,
        ge=0.05,
        le=10,
        description="Metres between two bodies in a queue at a ladder, a tower or a gap.",
    )
    headway: float = Field(
        0.25,
        ge=0.05,
        le=10,
        description="Seconds that a figure out of its place keeps behind a friend, on top of"
        " `queue_gap`.",
    )
    give_way_range: Metres = Field(
        8.0,
        description="Metres ahead of its front within which a marching group goes round a friendly"
        " group, or waits for it. With 0, it marches through its friends.",
    )
    give_way_seconds: Seconds = Field(
        20.0,
        description="The most seconds that a group waits for a friendly group, before it marches"
        " through it.",
    )
    widest_detour: Metres = Field(
        30.0, description="The most metres that a group swings aside to get round friendly groups."
    )

    @model_validator(mode="after")
    def _limit_beyond_allowed(self) -> Self:
        if self.lag_limit <= self.lag_allowed:
            raise ValueError("lag_limit should be more than lag_allowed")
        return self


class UnderFire(Record):
    """How a battle group answers an enemy that shoots it from out of its reach."""

    memory: Seconds = Field(
        8.0, gt=0, description="Seconds after a hit for which the group counts as under fire."
    )
    patience: Seconds = Field(
        10.0,
        description="Seconds, beyond the time to run there, after which a group gives up an attack"
        " that has not hurt the shooter.",
    )
    pursuit: Metres = Field(
        60.0, description="The most metres that a group goes on foot to get at a shooter."
    )
    margin: Metres = Field(
        8.0, description="Metres beyond the reach of the shooter's weapon that a group withdraws."
    )
    wary: Seconds = Field(
        20.0,
        description="Seconds for which a group that has withdrawn stays there, and charges only a"
        " shooter within its `drill.charge_range`.",
    )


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
    march: March = Field(March(), description="How groups move in formation.")
    under_fire: UnderFire = Field(
        UnderFire(), description="How groups answer fire that they cannot return."
    )
    line_ratio: float = Field(
        4.0,
        ge=0.01,
        le=100,
        description="How many times wider than deep a `line` is, if it is given no `width`.",
    )
    column_ratio: float = Field(
        0.25,
        ge=0.01,
        le=100,
        description="How many times wider than deep a `column` is, if it is given no `width`.",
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
    recovery_delay: Seconds = Field(
        3.0, description="Seconds after a group was last struck or shot before `recovery` starts."
    )
    depleted_morale: Share = Field(
        0.2,
        description="A group's morale is capped by its losses. The cap is 1 at full strength, and"
        " falls toward this as its last figure dies.",
    )
    rout_scatter: float = Field(
        7.0,
        ge=0,
        le=1000,
        description="The most metres by which a routing figure strays ahead of or behind its place."
        " To either side, it strays half as far.",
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
