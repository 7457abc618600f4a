"""Character types, and the named parts that they are built from."""

from typing import Any

from pydantic import Field

from .abilities import Abilities
from .alertness import AlarmProfile, AlertnessProfile, Context, Pursuit, Talk, Targeting
from .combat import CombatProfile, Greeting, Morale
from .cover import Cover
from .data import Data
from .dungeon import Creature
from .groups import GroupProfile
from .melee import Melee
from .perception import Hearing, Memory, Sensors, Sight, Smell, Stimuli
from .values import Integer, Metres, Name, Rank, Record, Seconds, Share, Speed, Weight
from .weapons import FISTS, Dodge, Skill, Weapon

HIGHEST_DROP = 100


class Body(Record):
    """An actor's size, and how fast it turns."""

    radius: float = Field(
        0.3,
        ge=0.05,
        le=10_000,
        description="The radius of the actor's collision circle, in metres.",
    )
    height: Metres = Field(
        1.8, gt=0, description="The height of the body that a shot can hit, in metres."
    )
    eye: Metres = Field(
        1.6, gt=0, description="The height that the actor sees from, and is seen at, in metres."
    )
    turn_rate: float = Field(
        360.0, ge=1, le=100_000, description="How fast the body turns, in degrees a second."
    )
    look_rate: float = Field(
        540.0, ge=1, le=100_000, description="How fast the head turns, in degrees a second."
    )
    look_limit: float = Field(
        80.0, ge=0, le=180, description="How far the head turns to either side, in degrees."
    )
    climbs: bool = Field(True, description="Whether the actor can use ladders.")
    opens_doors: bool = Field(
        True,
        description="Whether the actor opens closed doors. If not, its paths take them for walls.",
    )
    drop: float | None = Field(
        None,
        ge=0,
        le=HIGHEST_DROP,
        description="The highest ledge that the actor drops from on its way, in metres. The drop"
        " does it no damage. By default, `movement.safe_fall`.",
    )
    jump: float = Field(
        0.0, ge=0, le=10, description="The widest gap that the actor jumps across, in metres."
    )

    crouch: Share = Field(
        0.6, gt=0, description="Multiplies `height` and `eye` while the actor crouches."
    )
    prone: Share = Field(
        0.25,
        gt=0,
        description="Multiplies `height` and `eye` while the actor lies prone or unconscious.",
    )
    fixed: bool = Field(
        False,
        description="Whether the actor is fixed in place, as a camera or a turret is. It turns, but"
        " nothing moves it, and no ally takes its wreck for a body.",
    )

    def highest_drop(self, safe_fall: float) -> float:
        return min(safe_fall, HIGHEST_DROP) if self.drop is None else self.drop


class Speeds(Record):
    """How fast an actor moves."""

    creep: Speed = Field(0.7, description="The creeping speed, in metres a second.")
    walk: Speed = Field(1.5, description="The walking speed, in metres a second.")
    run: Speed = Field(4.5, description="The running speed, in metres a second.")
    aimed: Share = Field(
        0.6, gt=0, description="Multiplies the actor's speed while it aims a weapon."
    )
    crouched: Share = Field(
        0.6, gt=0, description="Multiplies the actor's speed while it crouches."
    )
    prone: Share = Field(0.3, gt=0, description="Multiplies the actor's speed while it lies prone.")
    laden: Share = Field(
        0.6, gt=0, description="Multiplies the actor's speed while it carries another actor."
    )
    acceleration: Speed = Field(
        12.0, description="How fast the actor gains speed, in metres a second squared."
    )
    braking: Speed = Field(
        24.0,
        description="How fast the actor stops or changes course, in metres a second squared. It is"
        " never less than `acceleration`, and is doubled in a lunge or to avoid a collision.",
    )
    follow_hurry: float = Field(
        1.35,
        ge=1,
        le=10,
        description="Multiplies the leader's speed, or the NPC's `walk` if that is more, to give"
        " the top speed of a follower that is catching up.",
    )
    follow_run_beyond: Metres = Field(
        5.0,
        description="Metres from its place beside a leader at which the NPC starts to run. It"
        " slows down at half of this.",
    )
    formation_hurry: float = Field(
        1.7,
        ge=1,
        le=10,
        description="Multiplies `walk`, to give the top speed of a figure that is catching up with"
        " its place in a battle group.",
    )
    formation_run_beyond: Metres = Field(
        3.0,
        description="Metres from its place in a battle group at which a figure starts to run. It"
        " slows down at half of this.",
    )
    ascent: Speed = Field(
        7.0, description="How fast a flying figure gains or loses height, in metres a second."
    )


class ThreatWeights(Record):
    """Multipliers on an enemy's threat score, by the enemy's rank."""

    player: float = Field(
        1.5,
        ge=0,
        le=10_000,
        description="Multiplies the threat score of a player, whatever its rank.",
    )
    grunt: float = Field(
        1.0,
        ge=0,
        le=10_000,
        description="Multiplies the threat score of an enemy of the rank `grunt`.",
    )
    named: float = Field(
        1.2,
        ge=0,
        le=10_000,
        description="Multiplies the threat score of an enemy of the rank `named`.",
    )
    beast: float = Field(
        1.1,
        ge=0,
        le=10_000,
        description="Multiplies the threat score of an enemy of the rank `beast`.",
    )
    giant: float = Field(
        1.3,
        ge=0,
        le=10_000,
        description="Multiplies the threat score of an enemy of the rank `giant`.",
    )
    flyer: float = Field(
        0.8,
        ge=0,
        le=10_000,
        description="Multiplies the threat score of an enemy of the rank `flyer`.",
    )


class BaseThreat(Record):
    """The base of an enemy's threat score, by how the NPC first detected the enemy."""

    sight: Weight = Field(10.0, description="The base score of an enemy that the NPC first saw.")
    hit: Weight = Field(
        14.0, description="The base score of an enemy that the NPC first noticed by being hit."
    )
    told: Weight = Field(
        8.0, description="The base score of an enemy that the NPC was first told about."
    )


class Threat(Record):
    """How an NPC scores its enemies to choose a target."""

    weights: ThreatWeights = Field(
        ThreatWeights(), description="Multipliers on the whole score, by the enemy's rank."
    )
    first: BaseThreat = Field(
        BaseThreat(), description="The base score, by how the enemy was first detected."
    )
    damage: Weight = Field(
        0.3, description="Score added for each point of damage taken from the enemy."
    )
    distance: Weight = Field(
        40.0, description="Score added for an enemy at no distance. It fades to 0 at `range`."
    )
    range: Metres = Field(
        20.0, gt=0, description="Metres at which the score for `distance` has faded to 0."
    )
    allies_near: Weight = Field(
        -0.5, description="Score added for each of the NPC's allies near the enemy."
    )
    opponents_near: Weight = Field(
        -0.5, description="Score added for each of the enemy's allies near the enemy."
    )
    most_near: Integer = Field(
        4,
        ge=0,
        le=255,
        description="The most actors that the NPC counts for each of `allies_near` and"
        " `opponents_near`.",
    )
    out_of_reach: Share = Field(
        0.25, gt=0, description="Multiplies the score of an enemy that the NPC found no path to."
    )
    crowding: Weight = Field(
        -12.0,
        description="Score added for an enemy that already has all the attackers that it may have.",
    )
    unsure: Share = Field(
        0.3, gt=0, description="Multiplies the score of an enemy that the NPC has lost track of."
    )
    max: Weight = Field(150.0, gt=0, description="The highest score that an enemy can have.")
    threshold: Weight = Field(1.0, gt=0, description="The lowest score that counts as a threat.")
    lapse: Seconds = Field(
        10.0, description="Seconds after an enemy was last sensed until it stops being a threat."
    )
    rival_in_reach: Share = Field(
        0.1,
        description="The share by which another enemy's score must beat the target's to replace"
        " it, while the target is in reach.",
    )
    rival_beyond: Share = Field(
        0.3,
        description="The share by which another enemy's score must beat the target's to replace"
        " it, while the target is out of reach.",
    )


class CharacterType(Record):
    """A character type (archetype).

    Each of its parts is a table, or the name of one in `[parts]`.
    """

    summary: str = Field("", description="One line that `garrison list types` shows.")
    player: bool = Field(
        False, description="Whether this is a player type, which has no AI and only obeys commands."
    )
    rank: Rank = Field(
        "grunt",
        description="The actor's class as a target. Threat scores, crowd limits and weapons use"
        " it.",
    )
    health: float = Field(
        100.0, ge=0.001, le=1e9, description="The actor's full health, which it spawns with."
    )
    may_retreat: bool = Field(
        False, description="Whether low morale makes the NPC retreat and flee."
    )
    combatant: bool = Field(True, description="Whether the NPC fights. If not, it cowers instead.")
    traits: list[Name] = Field([], description="The names of the actor's traits, from `[traits]`.")
    items: list[Name] = Field(
        [], description="The names of the items that the actor carries, from `[items]`."
    )
    data: Data = Field(
        {},
        description="The game's own values that each actor of the type starts with (its"
        " blackboard).",
    )
    greeting: Greeting | None = Field(
        None, description="What the NPC does when it meets a friendly player."
    )
    follower_side: Name | None = Field(
        None,
        description="The side that the NPC joins when a player dominates it. Without one, it"
        " cannot be dominated.",
    )
    rideable: bool = Field(False, description="Whether other actors can ride this type.")
    rides: list[str] = Field(
        [],
        description="The types of mount that the NPC gets on by itself. A fleeing captain may"
        " summon the first.",
    )
    tree: Name | None = Field(
        None, description="The name of the NPC's plan tree (behaviour tree). A player has none."
    )
    body: Body = Field(Body(), description="The actor's size, and how fast it turns.")
    speed: Speeds = Field(Speeds(), description="How fast the actor moves.")
    sight: Sight = Field(Sight(), description="How far and how quickly the NPC sees.")
    hearing: Hearing = Field(Hearing(), description="How well the NPC hears.")
    smell: Smell = Field(Smell(), description="How far the NPC smells.")
    sensors: Sensors = Field(
        Sensors(), description="Which senses the NPC has, and what it reacts to."
    )
    stimuli: Stimuli = Field(
        Stimuli(), description="How easily the actor is seen, heard and smelt."
    )
    memory: Memory = Field(Memory(), description="How long the NPC remembers other actors.")
    threat: Threat = Field(Threat(), description="How the NPC scores its enemies.")
    targeting: Targeting = Field(
        Targeting(), description="How the NPC chooses what to attack or investigate."
    )
    alertness: AlertnessProfile = Field(
        AlertnessProfile(), description="How easily the NPC becomes alert, and how it calms down."
    )
    pursuit: Pursuit = Field(Pursuit(), description="How the NPC investigates and chases.")
    alarm: AlarmProfile = Field(AlarmProfile(), description="When the NPC runs to raise an alarm.")
    talk: Talk = Field(Talk(), description="How often the NPC speaks.")
    context: Context = Field(
        Context(), description="The context actions that a player can do to the NPC."
    )
    weapon: Weapon | None = Field(
        None, description="The actor's main weapon. `false` removes an inherited weapon."
    )
    sidearm: Weapon = Field(
        FISTS,
        description="The melee weapon that the actor uses when its main weapon is ranged or gone."
        " By default, fists.",
    )
    combat: CombatProfile = Field(
        CombatProfile(), description="How the NPC fights at each range, and how it reacts to hits."
    )
    melee: Melee = Field(Melee(), description="The NPC's melee techniques and defence.")
    skill: Skill = Field(Skill(), description="How accurately the NPC shoots.")
    dodge: Dodge = Field(Dodge(), description="How the NPC dodges shots.")
    cover: Cover = Field(Cover(), description="How the NPC uses cover, and hides from fire.")
    abilities: Abilities = Field(Abilities(), description="The NPC's special abilities.")
    morale: Morale = Field(Morale(), description="How the NPC's morale falls and recovers.")
    drill: GroupProfile = Field(
        GroupProfile(), description="How the NPC fights as a figure in a battle group."
    )
    creature: Creature | None = Field(
        None,
        description="How the NPC acts in a dungeon pack. A type needs this part to be in a pack.",
    )
    services: dict[str, dict[str, Any]] = Field(
        {},
        description="The tuning of each service that the NPC runs, by the service's name. `false`"
        " removes an inherited service.",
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
    "alarm": AlarmProfile,
    "talk": Talk,
    "context": Context,
    "weapon": Weapon,
    "combat": CombatProfile,
    "melee": Melee,
    "skill": Skill,
    "dodge": Dodge,
    "cover": Cover,
    "abilities": Abilities,
    "morale": Morale,
    "drill": GroupProfile,
    "creature": Creature,
    "services": None,  # its keys are the declared services
}
