"""Weapons, and the parts of a type that say how well an NPC shoots and how it dodges."""

from typing import Literal, Self

from pydantic import Field, model_validator

from .perception import Factor, SoundClass
from .values import Amount, Angle, Integer, Metres, Name, Rank, Record, Seconds, Share, Span, Speed

Effect = Literal["none", "stagger", "stun", "knockdown", "knockout"]


class FireMode(Record):
    """The damage and timing of one way to attack with a weapon."""

    damage: Amount = Field(25.0, description="The damage of one hit.")
    wind_up: Seconds = Field(
        0.3,
        description="Seconds from the start of an attack until the blow lands or the shot leaves.",
    )
    duration: Seconds = Field(0.6, description="Seconds that an attack keeps the attacker busy.")
    interval: Seconds = Field(
        1.0, description="Seconds from the start of one attack to the start of the next."
    )
    speed: Speed = Field(40.0, description="Ranged: the speed of the shot, in metres a second.")
    gravity: float = Field(
        0.0,
        ge=0,
        le=1000,
        description="Ranged: the gravity on the shot, in metres a second squared. Above 0, the"
        " shot flies in an arc.",
    )
    loft: float = Field(
        0.0,
        ge=0,
        le=80,
        description="Ranged, with `gravity`: a fixed launch angle in degrees, so that the shot"
        " passes over allies. The shot's speed is then chosen to reach the target.",
    )
    homing: float = Field(
        0.0,
        ge=0,
        le=10_000,
        description="Ranged: how fast the shot turns toward its target, in degrees a second.",
    )
    pellets: Integer = Field(
        1,
        ge=1,
        le=32,
        description="Ranged: how many shots are fired at once, scattered over `spread`.",
    )
    recoil: float = Field(
        0.0,
        ge=0,
        le=45,
        description="Ranged: degrees by which each shot lifts the aim of the next.",
    )
    spread: Metres = Field(
        0.0, description="Ranged: the width of the line of fire that NPCs dodge out of, in metres."
    )
    dodge_radius: Metres = Field(
        0.0, description="Ranged: metres within which NPCs see the shot coming and can dodge it."
    )
    effect: Effect = Field("none", description="Ranged: what a hit does in addition to its damage.")

    @model_validator(mode="after")
    def _times_in_order(self) -> Self:
        if not self.wind_up <= self.duration <= self.interval:
            raise ValueError("wind_up, duration and interval must each be at least the one before")
        return self


class Weapon(FireMode):
    """A melee or ranged weapon."""

    name: Name = Field(
        "weapon",
        description="The name to stream as `weapon`. A weapon in `[parts.weapon]` has its part's"
        " name by default.",
    )
    kind: Literal["melee", "ranged"] = Field(
        "melee", description="Whether the weapon strikes blows or fires shots."
    )
    reach: Metres = Field(
        1.7,
        gt=0,
        description="The weapon's range in metres, from the attacker's centre to the target's"
        " edge. An NPC that is farther away moves closer.",
    )
    arc: Angle = Field(120.0, description="Melee: the full angle that a blow sweeps, in degrees.")
    preferred_range: Metres = Field(
        12.0, description="Ranged: metres from the target at which the NPC stands, if it must move."
    )
    least_range: Metres = Field(
        0.0,
        description="Ranged: metres from the target within which the NPC backs away, if it can.",
    )
    second: FireMode | None = Field(None, description="Ranged: the weapon's second fire mode.")
    clip: Integer = Field(
        0,
        ge=0,
        le=60_000,
        description="Ranged: how many shots there are between reloads; 0 if the weapon never"
        " reloads.",
    )
    clips: Integer | None = Field(
        None,
        ge=0,
        le=60_000,
        description="Ranged: how many spare clips there are; by default, no limit.",
    )
    reload: Seconds = Field(1.5, description="Ranged: seconds that a reload takes.")
    aim_error: float = Field(
        18.0,
        ge=1,
        le=180,
        description="Ranged: the NPC holds its fire while it faces more than this many degrees off"
        " its target.",
    )
    aim_point: Share = Field(
        0.7, description="Ranged: where the NPC aims, as a share of the target's height."
    )
    melee_against: list[Literal["stunned", "down"]] = Field(
        [], description="Ranged: the states of an enemy that make the NPC switch to melee."
    )
    melee_seconds: Seconds = Field(
        4.0, description="Ranged: seconds that the NPC stays in melee because of `melee_against`."
    )
    draw: Seconds = Field(
        0.0,
        description="Seconds that the NPC takes to draw the weapon, after an alertness level"
        " without `weapon_ready`.",
    )
    sound: SoundClass = Field("melee", description="The class of the sound that an attack makes.")
    loudness: Factor = Field(
        1.0,
        description="Multiplies the attacker's `stimuli.fight`, which is how far an attack is"
        " heard.",
    )
    impact: Metres = Field(
        6.0,
        description="Ranged: metres that the sound of a shot carries from where it lands. Its"
        " class is `danger`.",
    )
    breaks: Amount = Field(
        0.0,
        description="Ranged: damage that a shot deals to a wall piece, a gate or a siege engine.",
    )
    damage_kind: Name | None = Field(
        None,
        description="The `damage_kind` of the weapon's hits, such as `fire`. By default `melee`,"
        " `shot` or `blast`.",
    )
    blast: float = Field(
        0.0,
        ge=0,
        le=50,
        description="Ranged: the radius of a shot's splash damage, in metres. The damage fades to"
        " 0 at the edge.",
    )
    in_ranks: Name | None = Field(
        None,
        description="The name of a weapon part that replaces this weapon for a figure in a battle"
        " group.",
    )
    drops: bool = Field(True, description="Whether an actor drops the weapon when it dies.")
    picked_up: bool = Field(True, description="Whether NPCs pick the weapon up from the ground.")
    ranks: list[Rank] | None = Field(
        None, description="The ranks that can use the weapon; by default, all."
    )

    @model_validator(mode="after")
    def _ranges_in_order(self) -> Self:
        if self.kind != "ranged":
            return self
        if not self.least_range <= self.preferred_range <= self.reach:
            raise ValueError(
                "least_range, preferred_range and reach must each be at least the one before"
            )
        for mode in (self, self.second or self):
            if mode.loft and not mode.gravity:
                raise ValueError("loft needs gravity")
            if mode.gravity and (carry := mode.speed**2 / mode.gravity) < self.reach:
                raise ValueError(
                    f"at a speed of {mode.speed:g} a shot carries only {carry:.1f} m, and reach is"
                    f" {self.reach:g}"
                )
        return self


FISTS = Weapon(
    name="fists",
    damage=8,
    reach=1.1,
    wind_up=0.25,
    duration=0.5,
    interval=0.8,
    loudness=0.6,
    drops=False,
)


class Accuracy(Record):
    """How accurately an NPC shoots."""

    prediction: Factor = Field(
        1.0,
        description="How much of its target's motion the NPC leads its shots by: 1 for all, and 0"
        " for none.",
    )
    delay: Seconds = Field(
        0.3,
        description="Seconds over which the NPC measures its target's motion. A longer time makes"
        " it slower to notice a turn.",
    )
    compensation: Share = Field(
        0.5, description="The share of a weapon's `recoil` that the NPC cancels."
    )
    settle_seconds: Seconds = Field(
        1.0,
        description="Seconds between two shots after which the recoil is gone, and a new group of"
        " shots starts.",
    )
    group: float = Field(
        0.5,
        ge=0,
        le=90,
        description="The most degrees that a shot strays from the centre of its group of shots.",
    )
    centre: float = Field(
        0.3,
        ge=0,
        le=90,
        description="The most degrees that the centre of a group of shots strays from the aim"
        " point.",
    )
    pause: Span = Field(
        (0.1, 0.5), description="Seconds that the NPC waits after a reload, drawn from this range."
    )
    wild_shots: Integer = Field(
        0, ge=0, le=100, description="How many wild shots the NPC fires after it has been startled."
    )
    wild: float = Field(
        12.0,
        ge=0,
        le=90,
        description="The most degrees that a wild shot strays, in addition to `group`.",
    )


class Skill(Accuracy):
    """How accurately an NPC shoots, with all weapons or with particular ones."""

    weapons: dict[Name, Accuracy] = Field(
        {},
        description="Changes to the other keys of `skill` for particular weapons, by the weapon's"
        " name.",
    )

    def with_weapon(self, name: str) -> Accuracy:
        return self.weapons.get(name, self)

    @model_validator(mode="before")
    @classmethod
    def _inherit(cls, given: object) -> object:
        if not isinstance(given, dict) or not isinstance(given.get("weapons"), dict):
            return given
        shared = {key: given[key] for key in Accuracy.model_fields if key in given}
        return given | {
            "weapons": {
                name: shared | own if isinstance(own, dict) else own
                for name, own in given["weapons"].items()
            }
        }


class Dodge(Record):
    """How an NPC dodges shots."""

    weight: Factor = Field(
        1.0,
        description="How strongly the NPC moves out of a line of fire: 1 is a run, and 0 is never.",
    )
    delay: Seconds = Field(0.15, description="Seconds before the NPC reacts.")
    seconds: Seconds = Field(0.35, description="Seconds that a dodge lasts.")
    rest: Seconds = Field(0.9, description="Seconds after a dodge before the NPC can dodge again.")
    room: float = Field(
        0.8,
        ge=0,
        le=10,
        description="Metres of free ground that the NPC wants beside a line of fire. With less, it"
        " dodges to the other side if that has more.",
    )
    closing: bool = Field(
        True,
        description="Whether the NPC dodges when it is not shooting, as when it closes in or"
        " fights in melee.",
    )
    shooting: Literal["never", "stops", "shoots"] = Field(
        "stops",
        description="Whether the NPC dodges while it shoots: it `never` does, it `stops` firing to"
        " dodge, or it `shoots` as it dodges.",
    )
