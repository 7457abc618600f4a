"""Weapons, and the parts of a type that say how well it shoots and how it dodges."""

from typing import Literal, Self

from pydantic import Field, model_validator

from .perception import Factor, SoundClass
from .values import Amount, Angle, Metres, Name, Rank, Record, Seconds, Share, Span, Speed, Whole

Effect = Literal["none", "stagger", "stun", "knockdown"]


class FireMode(Record):
    damage: Amount = Field(25.0, description="Of one hit.")
    wind_up: Seconds = Field(0.3, description="From the start until the blow lands or shot leaves.")
    duration: Seconds = Field(0.6, description="How long the attack holds the attacker.")
    interval: Seconds = Field(1.0, description="From the start of one attack to the next.")
    speed: Speed = Field(40.0, description="Ranged: of the shot, in metres a second.")
    gravity: float = Field(0.0, ge=0, le=1000, description="Ranged: with any, the shot is lobbed.")
    loft: float = Field(
        0.0,
        ge=0,
        le=80,
        description="Ranged, with gravity: it always leaves at this angle, as fast as it needs to,"
        " and so passes over friends.",
    )
    homing: float = Field(
        0.0,
        ge=0,
        le=10_000,
        description="Ranged: degrees a second that the shot turns after its target.",
    )
    pellets: Whole = Field(
        1, ge=1, le=32, description="Ranged: shots at once, scattered over the spread."
    )
    recoil: float = Field(
        0.0, ge=0, le=45, description="Ranged: degrees that each shot lifts the next."
    )
    spread: Metres = Field(
        0.0, description="Ranged: the width of the line of fire that NPCs dodge out of."
    )
    dodge_radius: Metres = Field(0.0, description="Ranged: how far off NPCs see the shot coming.")
    effect: Effect = Field("none", description="Ranged: what a hit does beside its damage.")

    @model_validator(mode="after")
    def _times_in_order(self) -> Self:
        if not self.wind_up <= self.duration <= self.interval:
            raise ValueError("wind_up, duration and interval must each be at least the one before")
        return self


class Weapon(FireMode):
    name: Name = Field("weapon", description="Streamed as `weapon`. A part has its own name.")
    kind: Literal["melee", "ranged"] = Field("melee", description="Blows, or shots that fly.")
    reach: Metres = Field(
        1.7, gt=0, description="From its centre to the target's edge. Any farther, it closes in."
    )
    arc: Angle = Field(120.0, description="Melee: the whole angle that a blow sweeps.")
    preferred_range: Metres = Field(12.0, description="Ranged: where it takes up its position.")
    least_range: Metres = Field(0.0, description="Ranged: any nearer, it backs away when it can.")
    second: FireMode | None = Field(
        None, description="Ranged: the second fire mode, with the keys from `damage` to `effect`."
    )
    clip: Whole = Field(
        0, ge=0, le=60_000, description="Ranged: shots between reloads; 0 for no end."
    )
    clips: Whole | None = Field(
        None, ge=0, le=60_000, description="Ranged: spare clips; by default, no end."
    )
    reload: Seconds = Field(1.5, description="Ranged: how long that takes.")
    aim_error: float = Field(
        18.0, ge=1, le=180, description="Ranged: facing further off than this, it holds its fire."
    )
    aim_point: Share = Field(
        0.7, description="Ranged: the share of the target's height that it aims at."
    )
    melee_against: list[Literal["stunned", "down"]] = Field(
        [], description="Ranged: such an enemy makes its user fight by hand..."
    )
    melee_seconds: Seconds = Field(4.0, description="...for this long.")
    draw: Seconds = Field(0.0, description="To draw it, after a level at which it was not ready.")
    sound: SoundClass = Field("melee", description="The class of the sound that it makes.")
    loudness: Factor = Field(1.0, description="Multiplies its user's `stimuli.fight`.")
    impact: Metres = Field(
        6.0, description="Ranged: the radius of a shot striking a wall, a `danger`."
    )
    breaks: Amount = Field(
        0.0, description="Ranged: damage to a wall, gate or engine that it hits."
    )
    blast: float = Field(
        0.0,
        ge=0,
        le=50,
        description="Ranged: its damage fades to nothing this far from where it lands.",
    )
    in_ranks: Name | None = Field(
        None, description="The weapon part that a figure in a battle group has in its place."
    )
    drops: bool = Field(True, description="Whether the dead drop it.")
    picked_up: bool = Field(True, description="Whether NPCs pick it up.")
    ranks: list[Rank] | None = Field(None, description="Who can use it; by default, all.")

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


class Marksmanship(Record):
    prediction: Factor = Field(
        1.0, description="How much of its target's motion it allows for; 0 for none."
    )
    delay: Seconds = Field(
        0.3, description="Over which it judges that motion, and so how stale its judgement is."
    )
    compensation: Share = Field(0.5, description="The share of the recoil that it holds down.")
    group: float = Field(
        0.5,
        ge=0,
        le=90,
        description="The most degrees that a shot strays from the centre of its group.",
    )
    centre: float = Field(0.3, ge=0, le=90, description="The same for that centre, from the mark.")
    pause: Span = Field((0.1, 0.5), description="Seconds after a reload.")
    wild_shots: Whole = Field(0, ge=0, le=100, description="After it has been startled...")
    wild: float = Field(12.0, ge=0, le=90, description="...stray by up to this many degrees more.")


class Skill(Marksmanship):
    weapons: dict[Name, Marksmanship] = Field(
        {}, description="By weapon: changes to the keys above."
    )

    def with_weapon(self, name: str) -> Marksmanship:
        return self.weapons.get(name, self)

    @model_validator(mode="before")
    @classmethod
    def _inherit(cls, given: object) -> object:
        if not isinstance(given, dict) or not isinstance(given.get("weapons"), dict):
            return given
        shared = {key: given[key] for key in Marksmanship.model_fields if key in given}
        return given | {
            "weapons": {
                name: shared | own if isinstance(own, dict) else own
                for name, own in given["weapons"].items()
            }
        }


class Dodge(Record):
    weight: Factor = Field(
        1.0, description="Of its desire to leave a line of fire, where 1 is a run; 0 for never."
    )
    delay: Seconds = Field(0.15, description="Before it reacts.")
    seconds: Seconds = Field(0.35, description="How long the desire lasts.")
    rest: Seconds = Field(0.9, description="After that, before it dodges again.")
    closing: bool = Field(True, description="Whether it dodges while closing, or fighting by hand.")
    shooting: Literal["never", "stops", "shoots"] = Field(
        "stops", description="Whether it dodges while shooting, and if it shoots meanwhile."
    )
