"""The parts of a type that say how it conducts a fight, and the settings of all fights."""

from typing import Literal, Self

from pydantic import Field, model_validator

from .values import Amount, Metres, Name, Rank, Record, Seconds, Share, Span, Whole
from .weapons import Weapon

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
# In the order of C's range cases.
CASES = ("long", "medium", "short", "medium_retreat", "long_retreat")
NEEDED_ABILITIES = {
    "phantom_volley": ("volley", "cloak", "teleport"),
    "phantom_advance": ("cloak",),
    "phantom_melee": ("teleport",),
    "shielded_melee": ("shield",),
    "channel_beam": ("beam",),
}
REGENERATING = ("slow_fire", "heavy_advance", "regenerating_melee")


class CombatProfile(Record):
    short_range: Metres = Field(2.5, description="The innermost radius.")
    medium_range: Metres = Field(10.0, description="The next.")
    long_range: Metres = Field(
        25.0, description="Beyond this, an enemy who comes back counts as a new approach."
    )
    slack: Metres = Field(0.5, description="By which an enemy must pass a radius, going outward.")
    short: Behaviour = Field("hold_and_fire", description="Within the short radius.")
    medium: Behaviour = Field("hold_and_fire", description="Within the medium one.")
    long: Behaviour = Field("hold_and_fire", description="Beyond it.")
    medium_retreat: Behaviour | None = Field(
        None, description="When the enemy has come out of the short radius; by default `medium`."
    )
    long_retreat: Behaviour | None = Field(
        None, description="When it has come out of the medium one; by default `long`."
    )
    melee_override: Literal["none", "if_punched", "short_range", "medium_range", "always"] = Field(
        "none", description="When it fights by hand, whatever else it would do."
    )
    override_seconds: Seconds = Field(
        10.0, description="For at least this long, in place of shooting."
    )
    no_weapon: Literal["melee", "retreat", "run_for_alarm"] = Field(
        "melee", description="With no loaded weapon."
    )
    slow_fire_interval: Seconds = Field(3.0, description="Between two shots of `slow_fire`.")
    swap_seconds: Seconds = Field(0.4, description="To change weapons, or pick one up.")
    pickup_chance: Share = Field(
        0.5, description="That it goes for a loaded weapon near by, each time that it looks."
    )
    running_pickup: Share = Field(0.3, description="That it takes it on the run.")
    champion: bool = Field(
        False, description="Whether those who attack it take turns, as round a player."
    )
    poise: Amount = Field(0.0, description="A hit of less damage has no effect beside it.")
    recoil_seconds: Seconds = Field(0.45, description="How long a stagger lasts.")
    stun_seconds: Seconds = Field(1.5, description="How long a stun does.")
    down_seconds: Span = Field((1.2, 2.2), description="How long it stays down.")
    get_up_seconds: Seconds = Field(0.6, description="How long it takes to get up.")
    grace: Seconds = Field(
        2.5,
        description="Once it is over a stun or a fall, for which no hit has an effect, and it"
        " cannot be thrown or countered.",
    )
    ring_taunt: Share = Field(
        0.2, description="The chance that it taunts from the ring, in place of a manoeuvre."
    )
    guard_range: Metres = Field(
        8.0, description="While it waits, it guards an ally this near who is floored."
    )
    check_body: Seconds = Field(1.5, description="How long it stands over one whom it has killed.")
    make_sure: Seconds = Field(1.0, description="How long it first goes on shooting.")
    body_taunt: Share = Field(0.4, description="The chance that it taunts, after a melee.")
    tires_after: Whole = Field(
        0, ge=0, description="So many attacks give it the buff `fatigue`; 0 for never."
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
        return self


class Cloak(Record):
    seconds: Seconds = Field(10.0, description="How long it lasts.")
    cooldown: Seconds = Field(20.0, description="From one to the next.")
    visibility: Share = Field(
        0.12, description="The share of their range at which NPCs still see it."
    )
    beyond: Metres = Field(
        5.0, description="It cloaks only when its enemy is farther off than this."
    )


class Teleport(Record):
    distance: Metres = Field(
        10.0, description="How far off it escapes to; and beyond this, it goes behind its enemy."
    )
    cooldown: Seconds = Field(6.0, description="From one to the next.")


class Shield(Record):
    absorbs: Share = Field(
        1.0, gt=0, description="The share of damage that it stops. A throw passes it."
    )
    down_seconds: Seconds = Field(10.0, description="After a move that drops it.")


class Regenerate(Record):
    rate: Amount = Field(10.0, description="Health a second.")
    after: Seconds = Field(4.0, description="How long it must have been left unhurt.")
    up_to: Share = Field(1.0, description="The share of its health that it can get back to.")


class Beam(Record):
    damage: Amount = Field(20.0, description="A second.")
    range: Metres = Field(20.0, description="How far it carries.")
    seconds: Seconds = Field(10.0, description="How long it channels.")
    rest: Seconds = Field(5.0, description="How long it then advances.")


class Volley(Record):
    shot: Weapon = Field(description="A ranged weapon that it need not hold.")
    cooldown: Seconds = Field(20.0, description="From one to the next.")

    @model_validator(mode="after")
    def _flies(self) -> Self:
        if self.shot.kind != "ranged":
            raise ValueError('shot.kind should be "ranged"')
        return self


class Abilities(Record):
    cloak: Cloak | None = Field(None, description="An ability.")
    teleport: Teleport | None = Field(None, description="An ability.")
    shield: Shield | None = Field(None, description="An ability.")
    regenerate: Regenerate | None = Field(None, description="An ability.")
    beam: Beam | None = Field(None, description="An ability.")
    volley: Volley | None = Field(None, description="An ability.")


class Morale(Record):
    resting: Share = Field(1.0, description="What it starts at, and comes back to.")
    recovery: Share = Field(0.04, description="A second.")
    wounds: Amount = Field(1.0, description="Lost for damage of its whole health.")
    ally_death: Share = Field(0.15, description="Lost for each that it sees or hears.")
    enemy_death: Share = Field(0.1, description="Gained for each.")
    leader_loss: Share = Field(0.45, description="Lost when the leader of its band dies.")
    jump: Share = Field(
        0.3, gt=0, description="A change this large at once, other than a wound, shows."
    )
    retreat_below: Share = Field(
        0.5, description="One that `may_retreat` does so, if its side is losing."
    )
    flee_below: Share = Field(0.3, description="It flees, whatever the odds.")
    steady_above: Share = Field(0.7, description="Its nerve has come back.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not self.flee_below <= self.retreat_below <= self.steady_above <= self.resting:
            raise ValueError(
                "flee_below, retreat_below, steady_above and resting must each be at least the one"
                " before"
            )
        return self


class Greeting(Record):
    line: Name = Field("greeting", description="What it says, once, to a player who is no enemy.")
    item: Name | None = Field(None, description="What it then hands over, if it has one.")
    range: Metres = Field(2.5, description="How near the player must come.")


class CrowdLimit(Record):
    capacity: Whole = Field(
        4, ge=0, le=1_000_000, description="The most weight that may attack one by hand."
    )
    weight: Whole = Field(
        1, ge=0, le=10_000, description="Of one as an attacker. The first is always let in."
    )


class CombatSettings(Record):
    turns: Whole = Field(
        2, ge=1, le=1000, description="How many may attack a player or a champion by hand at once."
    )
    shot_turns: Whole = Field(2, ge=1, le=1000, description="How many may shoot at one.")
    turn_seconds: Seconds = Field(
        3.0, description="After which a turn that has not been used is handed on."
    )
    space_opponents: Whole = Field(
        10, ge=1, le=100_000, description="The most grunts who may be in the ring round one."
    )
    space_allies: Whole = Field(
        10, ge=0, le=100_000, description="The most who may fight beside it."
    )
    ring_radius: float = Field(2.9, ge=0.5, le=15, description="From the edge of the target.")
    ring_spacing: float = Field(
        1.3, ge=0.3, le=10, description="The least room that each has on a ring."
    )
    stand_off: float = Field(3.5, ge=0, le=10, description="How much farther out the rest stand.")
    crowd: dict[Rank, CrowdLimit] = Field({}, description="By rank.")
    death_radius: Metres = Field(10.0, description="Within which a death tells on morale.")
    quick_damage: Amount = Field(35.0, description="So much...")
    quick_seconds: Seconds = Field(
        1.5, description="...with no longer gap than this, makes some behaviours break off."
    )
    game_resolves_players: bool = Field(
        False,
        description="Hits on players are only reported; the `damage` command still hurts them.",
    )
