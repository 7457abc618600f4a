"""Character types, and the named parts that they are put together from."""

from typing import Any

from pydantic import Field

from .alertness import AlarmRunning, AlertnessProfile, Context, Pursuit, Talk, Targeting
from .combat import Abilities, CombatProfile, Greeting, Morale
from .dungeon import Creature
from .groups import Drill
from .melee import Melee
from .perception import Hearing, Memory, Sensors, Sight, Smell, Stimuli
from .values import Metres, Name, Rank, Record, Seconds, Share, Speed, Weight
from .weapons import FISTS, Dodge, Skill, Weapon


class Body(Record):
    radius: float = Field(0.3, ge=0.05, le=10_000, description="Of the circle that it stands on.")
    height: Metres = Field(1.8, gt=0, description="What a shot can hit.")
    eye: Metres = Field(1.6, gt=0, description="The height that it sees from, and is seen at.")
    turn_rate: float = Field(360.0, ge=1, le=100_000, description="Degrees a second.")
    look_rate: float = Field(540.0, ge=1, le=100_000, description="The same for its head.")
    look_limit: float = Field(
        80.0, ge=0, le=180, description="How far its head turns to either side."
    )
    climbs: bool = Field(True, description="Whether it can use ladders.")


class Speeds(Record):
    creep: Speed = Field(0.7, description="Metres a second.")
    walk: Speed = Field(1.5, description="Metres a second.")
    run: Speed = Field(4.5, description="Metres a second.")
    aimed: Share = Field(0.6, gt=0, description="The share of those left with a weapon aimed.")
    laden: Share = Field(0.6, gt=0, description="The same while it carries another.")
    acceleration: Speed = Field(12.0, description="In metres a second, each second.")


class ThreatWeights(Record):
    player: float = Field(1.5, ge=0, le=10_000, description="For a player, whatever its rank.")
    grunt: float = Field(1.0, ge=0, le=10_000, description="For that rank.")
    named: float = Field(1.2, ge=0, le=10_000, description="For that rank.")
    beast: float = Field(1.1, ge=0, le=10_000, description="For that rank.")
    giant: float = Field(1.3, ge=0, le=10_000, description="For that rank.")
    flyer: float = Field(0.8, ge=0, le=10_000, description="For that rank.")


class FirstThreat(Record):
    sight: Weight = Field(10.0, description="For an enemy first seen.")
    hit: Weight = Field(14.0, description="For one first felt.")
    told: Weight = Field(8.0, description="For one first heard of.")


class Threat(Record):
    weights: ThreatWeights = Field(ThreatWeights(), description="Multiply the sum of the rest.")
    first: FirstThreat = Field(FirstThreat(), description="What a score starts from.")
    damage: Weight = Field(0.3, description="For each point of damage taken from the enemy.")
    distance: Weight = Field(40.0, description="Added at no distance, and fading to nothing...")
    range: Metres = Field(20.0, gt=0, description="...at this one.")
    allies_near: Weight = Field(-0.5, description="For each ally by the enemy, up to four.")
    opponents_near: Weight = Field(-0.5, description="For each other enemy by it, up to four.")
    out_of_reach: Share = Field(0.25, gt=0, description="Scales one that it found no way to.")
    crowding: Weight = Field(
        -12.0, description="For one that has all the attackers that it may have."
    )
    unsure: Share = Field(0.3, gt=0, description="Scales one that it has lost.")
    max: Weight = Field(150.0, gt=0, description="The highest score.")
    threshold: Weight = Field(1.0, gt=0, description="A score under this is no threat.")
    lapse: Seconds = Field(10.0, description="After it was last sensed, an enemy is no threat.")
    rival_in_reach: Share = Field(0.1, description="By which a rival must beat a target in reach.")
    rival_beyond: Share = Field(0.3, description="The same for a target beyond reach.")


class CharacterType(Record):
    summary: str = Field("", description="One line for `garrison list types`.")
    player: bool = Field(False, description="It has no brain, and does only what it is told.")
    rank: Rank = Field("grunt", description="What kind of target it is.")
    health: float = Field(100.0, ge=0.001, le=1e9, description="At spawn.")
    may_retreat: bool = Field(False, description="Whether low morale makes it retreat and flee.")
    combatant: bool = Field(True, description="If not, it cowers in place of fighting.")
    traits: list[Name] = Field([], description="Of `[traits]`.")
    items: list[Name] = Field([], description="Of `[items]`: what it carries.")
    greeting: Greeting | None = Field(
        None, description="What it does on meeting a friendly player."
    )
    follower_side: Name | None = Field(
        None, description="That it takes when dominated. With none, it cannot be."
    )
    rideable: bool = Field(False, description="Whether it is a mount.")
    rides: list[str] = Field(
        [],
        description="The types of mount that it gets on by itself. A captain in flight may summon"
        " the first.",
    )
    tree: Name | None = Field(None, description="Its plan tree. A player has none.")
    body: Body = Field(Body(), description="A part.")
    speed: Speeds = Field(Speeds(), description="A part.")
    sight: Sight = Field(Sight(), description="A part.")
    hearing: Hearing = Field(Hearing(), description="A part.")
    smell: Smell = Field(Smell(), description="A part.")
    sensors: Sensors = Field(Sensors(), description="A part.")
    stimuli: Stimuli = Field(Stimuli(), description="A part.")
    memory: Memory = Field(Memory(), description="A part.")
    threat: Threat = Field(Threat(), description="A part.")
    targeting: Targeting = Field(Targeting(), description="A part.")
    alertness: AlertnessProfile = Field(AlertnessProfile(), description="A part.")
    pursuit: Pursuit = Field(Pursuit(), description="A part.")
    alarm: AlarmRunning = Field(AlarmRunning(), description="A part.")
    talk: Talk = Field(Talk(), description="A part.")
    context: Context = Field(Context(), description="A part.")
    weapon: Weapon | None = Field(None, description="A part; `false` takes an inherited one away.")
    sidearm: Weapon = Field(
        FISTS,
        description="A weapon part: what it fights by hand with, if its weapon shoots or is gone."
        " By default, fists.",
    )
    combat: CombatProfile = Field(CombatProfile(), description="A part.")
    melee: Melee = Field(Melee(), description="A part.")
    skill: Skill = Field(Skill(), description="A part.")
    dodge: Dodge = Field(Dodge(), description="A part.")
    abilities: Abilities = Field(Abilities(), description="A part.")
    morale: Morale = Field(Morale(), description="A part.")
    drill: Drill = Field(Drill(), description="A part.")
    creature: Creature | None = Field(None, description="A part, for one that goes in packs.")
    services: dict[str, dict[str, Any]] = Field(
        {}, description="A part: each service's tuning, or `false` to take it away."
    )


PARTS: dict[str, type[Record] | None] = {
    "body": Body,
    "speed": Speeds,
    "sight": Sight,
    "hearing": Hearing,
    "smell": Smell,
    "sensors": Sensors,
    "stimuli": Stimuli,
    "memory": Memory,
    "threat": Threat,
    "targeting": Targeting,
    "alertness": AlertnessProfile,
    "pursuit": Pursuit,
    "alarm": AlarmRunning,
    "talk": Talk,
    "context": Context,
    "weapon": Weapon,
    "combat": CombatProfile,
    "melee": Melee,
    "skill": Skill,
    "dodge": Dodge,
    "abilities": Abilities,
    "morale": Morale,
    "drill": Drill,
    "creature": Creature,
    "services": None,  # its keys are the declared services
}
