"""The parts of a type that say how an NPC fights, and the settings of all fights."""

from typing import Literal, Self

from pydantic import Field, model_validator

from .values import Amount, Angle, Integer, Metres, Name, Rank, Record, Seconds, Share, Span

Behaviour = Literal[
    "none",
    "stare",
    "hold_and_fire",
    "firing_charge",
    "melee",
    "slow_fire",
    "heavy_advance",
    "regenerating_melee",
    "phantom_volley",
    "phantom_advance",
    "phantom_melee",
    "run_for_alarm",
    "shielded_melee",
    "channel_beam",
]
# The keys of CombatProfile that hold a behaviour, in the order of C's ranges.
CASES = ("long", "medium", "short", "medium_retreat", "long_retreat")
# The range cases in which each value of `melee_override` applies.
OVERRIDDEN_RANGES = {
    "always": ("short", "medium", "medium_retreat", "long", "long_retreat"),
    "medium_range": ("short", "medium", "medium_retreat"),
    "short_range": ("short",),
}
NEEDED_ABILITIES = {
    "phantom_volley": ("volley", "cloak", "teleport"),
    "phantom_advance": ("cloak",),
    "phantom_melee": ("teleport",),
    "shielded_melee": ("shield",),
    "channel_beam": ("beam",),
}
REGENERATING = ("slow_fire", "heavy_advance", "regenerating_melee")


class CombatProfile(Record):
    """How an NPC fights at each range, and how it reacts to hits."""

    short_range: Metres = Field(2.5, description="Metres within which an enemy is at short range.")
    medium_range: Metres = Field(
        10.0, description="Metres within which an enemy is at medium range."
    )
    long_range: Metres = Field(
        25.0,
        description="Metres beyond which an enemy has left. If it comes back, that counts as a new"
        " approach.",
    )
    slack: Metres = Field(
        0.5,
        description="Metres by which a retreating enemy must pass a range's limit before the range"
        " changes.",
    )
    close_to: Share = Field(
        0.75,
        gt=0,
        description="The share of its melee weapon's reach that the NPC closes to before it stops.",
    )
    attack_within: Share = Field(
        0.92,
        gt=0,
        description="The share of its melee weapon's reach within which a standing NPC attacks"
        " without moving closer, and of its ranged weapon's reach that it closes to.",
    )
    point_blank: Metres = Field(
        2.0,
        description="Metres from its target at which an NPC with a ranged weapon ends a charge.",
    )
    run_down_turn: Share = Field(
        0.3,
        gt=0,
        description="Multiplies the NPC's `body.turn_rate` while it runs a target down at speed.",
    )
    ally_clearance: float = Field(
        0.2,
        ge=0,
        le=10,
        description="The NPC holds a shot or a lunge that would pass within this many metres of an"
        " actor that is not hostile.",
    )
    lofted_clearance: float = Field(
        2.0,
        ge=0,
        le=50,
        description="The NPC holds a shot with `loft` that would land within this many metres of"
        " an actor that is not hostile.",
    )
    formation_leash: Metres = Field(
        4.5,
        description="Metres from its place in a battle group within which a figure goes after an"
        " enemy in melee.",
    )
    formation_ranks: Integer = Field(
        2,
        ge=0,
        le=1000,
        description="How many front ranks of an attacking battle group leave their places to"
        " fight, in the open.",
    )
    short: Behaviour = Field(
        "hold_and_fire", description="The NPC's behaviour while its enemy is within `short_range`."
    )
    medium: Behaviour = Field(
        "hold_and_fire",
        description="The NPC's behaviour while its enemy is between `short_range` and"
        " `medium_range`.",
    )
    long: Behaviour = Field(
        "hold_and_fire", description="The NPC's behaviour while its enemy is beyond `medium_range`."
    )
    medium_retreat: Behaviour | None = Field(
        None,
        description="The NPC's behaviour once its enemy has backed out of `short_range`; by"
        " default, `medium`.",
    )
    long_retreat: Behaviour | None = Field(
        None,
        description="The NPC's behaviour once its enemy has backed out of `medium_range`; by"
        " default, `long`.",
    )
    melee_override: Literal["none", "if_punched", "short_range", "medium_range", "always"] = Field(
        "none", description="When the NPC fights in melee, whatever else it would do."
    )
    override_seconds: Seconds = Field(
        10.0,
        description="The fewest seconds that the NPC stays in melee once `melee_override` has"
        " stopped it shooting.",
    )
    no_weapon: Literal["melee", "retreat", "run_for_alarm"] = Field(
        "melee", description="What the NPC does when it has no loaded weapon."
    )
    slow_fire_interval: Seconds = Field(
        3.0, description="Seconds between two shots of the behaviour `slow_fire`."
    )
    swap_seconds: Seconds = Field(
        0.4, description="Seconds that the NPC takes to change weapons, or to pick one up."
    )
    pickup_chance: Share = Field(
        0.5,
        description="The chance that the NPC goes for a loaded weapon nearby, each time that it"
        " looks for one.",
    )
    running_pickup: Share = Field(
        0.3, description="The chance that the NPC picks a weapon up without stopping."
    )
    champion: bool = Field(
        False,
        description="Whether enemies take turns (attack tokens) to attack this actor, as they do"
        " with a player.",
    )
    poise: Amount = Field(
        0.0,
        description="The least damage with which a hit can stagger, stun or knock down the actor.",
    )
    human_shield_arc: Angle = Field(
        145.0,
        description="The full angle in front of the actor that a human shield covers, in degrees.",
    )
    recoil_seconds: Seconds = Field(0.45, description="Seconds that the actor is staggered for.")
    stun_seconds: Seconds = Field(1.5, description="Seconds that the actor is stunned for.")
    unconscious_seconds: Seconds = Field(
        120.0,
        description="Seconds that a knockout lasts, unless an ally wakes the actor. With 0, it"
        " cannot be knocked out, and is stunned instead.",
    )
    down_seconds: Span = Field(
        (1.2, 2.2), description="Seconds that the actor stays knocked down, drawn from this range."
    )
    get_up_seconds: Seconds = Field(0.6, description="Seconds that the actor takes to get up.")
    grace: Seconds = Field(
        2.5,
        description="Seconds after a stun or a knockdown in which hits only damage the actor, and"
        " it cannot be thrown or countered.",
    )
    ring_taunt: Share = Field(
        0.2,
        description="The chance that the NPC taunts instead of manoeuvring while it waits in a"
        " fight circle.",
    )
    guard_range: Metres = Field(
        8.0, description="Metres within which a waiting NPC guards an ally that is knocked down."
    )
    check_body: Seconds = Field(
        1.5, description="Seconds that the NPC stands over an enemy that it has killed."
    )
    make_sure: Seconds = Field(
        1.0, description="Seconds that the NPC keeps firing at an enemy that it has shot dead."
    )
    body_taunt: Share = Field(
        0.4,
        description="The chance that the NPC taunts the body of an enemy that it has killed in"
        " melee.",
    )
    tires_after: Integer = Field(
        0, ge=0, description="How many attacks give the actor the buff `fatigue`; 0 for never."
    )

    @property
    def behaviours(self) -> tuple[Behaviour, ...]:
        return (
            self.long,
            self.medium,
            self.short,
            self.medium_retreat or self.medium,
            self.long_retreat or self.long,
        )

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not self.short_range < self.medium_range < self.long_range:
            raise ValueError(
                "short_range, medium_range and long_range must each be more than the one before"
            )
        if self.close_to > self.attack_within:
            raise ValueError("close_to cannot be more than attack_within")
        return self


class Morale(Record):
    """How one NPC's morale, from 0 to 1, falls and recovers."""

    resting: Share = Field(1.0, description="The morale that the NPC starts with, and returns to.")
    recovery: Share = Field(
        0.04, description="How far morale moves back toward `resting` each second."
    )
    wounds: Amount = Field(
        1.0, description="Morale lost for damage equal to the NPC's full health."
    )
    ally_death: Share = Field(
        0.15, description="Morale lost for each ally's death that the NPC sees or hears."
    )
    enemy_death: Share = Field(
        0.1, description="Morale gained for each enemy's death that the NPC sees or hears."
    )
    leader_loss: Share = Field(
        0.45, description="Morale lost when the leader of the NPC's band dies."
    )
    jump: Share = Field(
        0.3,
        gt=0,
        description="The smallest sudden change of morale that the NPC visibly reacts to. Wounds"
        " do not count.",
    )
    retreat_below: Share = Field(
        0.5,
        description="The morale below which an NPC with `may_retreat` retreats, if its side is"
        " losing.",
    )
    flee_below: Share = Field(
        0.3,
        description="The morale below which an NPC with `may_retreat` flees, whatever the odds.",
    )
    steady_above: Share = Field(
        0.7, description="The morale above which the NPC stops retreating or fleeing."
    )
    fire_range: float = Field(
        4.0,
        ge=0,
        le=50,
        description="Metres within which the sight of fire sets off a trait of the NPC. It looks"
        " at most 12 cells away.",
    )
    beast_range: Metres = Field(
        10.0,
        description="Metres within which the sight of a hostile beast sets off a trait of the NPC.",
    )

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not self.flee_below <= self.retreat_below <= self.steady_above <= self.resting:
            raise ValueError(
                "flee_below, retreat_below, steady_above and resting must each be at least the one"
                " before"
            )
        return self


class Greeting(Record):
    """What an NPC does when it meets a friendly player."""

    line: Name = Field(
        "greeting",
        description="The line that the NPC says, once, to a player that is not an enemy.",
    )
    item: Name | None = Field(
        None,
        description="An item that the NPC gives to the player after its line, if it carries one.",
    )
    range: Metres = Field(2.5, description="Metres within which the player must come.")


class CrowdLimit(Record):
    """A limit on the melee attackers of one target. Players and champions use turns instead."""

    capacity: Integer = Field(
        4,
        ge=0,
        le=1_000_000,
        description="The highest total `weight` of the melee attackers on a target of this rank.",
    )
    weight: Integer = Field(
        1,
        ge=0,
        le=10_000,
        description="How much of a target's `capacity` an attacker of this rank takes. The first"
        " attacker is always let in.",
    )


class CombatSettings(Record):
    """The turns (attack tokens), fight circles and crowd limits of all fights."""

    turns: Integer = Field(
        2,
        ge=1,
        le=1000,
        description="How many NPCs may attack one player or champion in melee at once.",
    )
    shot_turns: Integer = Field(
        2, ge=1, le=1000, description="How many NPCs may shoot at one player or champion at once."
    )
    rest: float = Field(
        0.53,
        ge=0,
        le=0.95,
        description="The share of the time in which none of a ring's melee attackers has a turn, at"
        " difficulty 1. With 0, all turns are always in use.",
    )
    together: Share = Field(
        0.45, description="The chance that each turn but the first is used in a wave of attacks."
    )
    harder: float = Field(
        0.35,
        ge=0,
        lt=1,
        description="Rests are divided by 1 plus this for each level of `population.difficulty`"
        " above 1, taking the middle of that range. At 0, they are longer.",
    )
    shared_sight: Metres = Field(
        12.0,
        description="Metres within which a player's or a champion's attackers know where it is, as"
        " long as one of them sees it.",
    )
    turn_seconds: Seconds = Field(
        3.0, description="Seconds after which an unused turn passes to another NPC."
    )
    turn_range: Metres = Field(
        2.5,
        description="Metres outside the ring within which a melee attacker is near enough to be"
        " first in line for a turn.",
    )
    burst_gap: Seconds = Field(
        0.7,
        description="A shooter keeps its turn if its next shot is ready within this many seconds.",
    )
    settle: Seconds = Field(
        1.0,
        description="Seconds for which an NPC that has begun to wait for room at a crowded target,"
        " or has been given room, keeps to that.",
    )
    place_margin: Metres = Field(
        3.0,
        description="Metres by which an NPC must be nearer to a target than another NPC, to take"
        " that NPC's place among the attackers.",
    )
    space_opponents: Integer = Field(
        10,
        ge=1,
        le=100_000,
        description="The most grunts in the ring around one player or champion. The others stand"
        " off.",
    )
    space_allies: Integer = Field(
        10,
        ge=0,
        le=100_000,
        description="The most grunts that may fight beside one player or champion.",
    )
    ring_radius: float = Field(
        2.9,
        ge=0.5,
        le=15,
        description="Metres from the edge of the target to the ring where its attackers wait.",
    )
    ring_spacing: float = Field(
        1.3, ge=0.3, le=10, description="The least room that each NPC has on a ring, in metres."
    )
    stand_off: float = Field(
        3.5,
        ge=0,
        le=10,
        description="Metres outside the ring at which the NPCs that do not fit in it stand.",
    )
    crowd: dict[Rank, CrowdLimit] = Field({}, description="The crowd limit of each rank.")
    near_miss: float = Field(
        0.4,
        ge=0,
        le=10,
        description="NPCs dodge a shot with a `dodge_radius` if it would pass within this many"
        " metres of their bodies.",
    )
    overshoot: float = Field(
        1.5,
        ge=1,
        le=10,
        description="Multiplies a weapon's `reach`, to give how far a shot flies if it hits"
        " nothing. An arcing or homing shot has twice the time.",
    )
    death_radius: Metres = Field(
        10.0, description="Metres within which a death changes an NPC's morale."
    )
    quick_damage: Amount = Field(
        35.0,
        description="The damage in one burst that makes `phantom_melee` and `shielded_melee` break"
        " off.",
    )
    quick_seconds: Seconds = Field(
        1.5,
        description="The longest gap between two hits of one burst of `quick_damage`, in seconds.",
    )
    game_resolves_players: bool = Field(
        False,
        description="Whether hits on players are only reported, for the game to resolve. The"
        " `damage` command still hurts players.",
    )
