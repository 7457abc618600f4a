"""The parts of a type that say what it senses, and what others can sense of it."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from .values import Angle, Metres, Name, Record, Seconds, Share, Whole

Factor = Annotated[float, Field(ge=0, le=10)]
SoundClass = Literal["unimportant", "interesting", "danger", "melee", "gunfire"]
Observer = Literal[
    "field_of_view",
    "sight_range",
    "recognise_range",
    "close_target",
    "obscured",
    "hidden_character",
    "audible",
    "smell",
    "band_mate",
    "near_leader",
    "mounted",
    "gathering",
    "suspects_target",
]
Interpreter = Literal[
    "enemy_disturbance",
    "delayed_disturbance",
    "ally_threatened",
    "ally_damaged",
    "ally_disturbed",
    "dead_body",
    "lure",
    "distraction",
    "bait",
    "morale",
    "defend_player",
]
PERIPHERAL_SHARE = 0.6


class Acuity(Record):
    sight: Factor = Field(1.0, description="Multiplies the ranges of sight.")
    delay: Factor = Field(1.0, description="Multiplies the time taken to recognise.")
    hearing: Factor = Field(1.0, description="Multiplies how far sounds are heard.")
    smell: Factor = Field(
        1.0, description="Multiplies its range; in weather, how long trails last too."
    )


class Sight(Record):
    range: Metres = Field(20.0, description="Of central vision, which recognises.")
    angle: Angle = Field(120.0, description="Its whole width.")
    peripheral_range: Metres | None = Field(
        None, description="Of the vision that only glimpses; by default 0.6 of `range`."
    )
    peripheral_angle: Angle = Field(200.0, description="Its whole width.")
    vertical_angle: float = Field(100.0, ge=0, le=180, description="The whole height of both.")
    recognise_range: Metres | None = Field(
        None, description="Beyond this, central vision only glimpses; by default `range`."
    )
    delay: Seconds = Field(
        0.5,
        description="To recognise someone at the end of `range` when calm; a quarter of it close"
        " by.",
    )
    fade: Seconds = Field(4.0, description="For a full detection meter to empty.")
    close_range: Metres = Field(
        1.5, description="Within this it notices anyone not creeping, from any side."
    )
    hidden_range: Metres = Field(2.0, description="How far it sees into a hiding place.")
    leader_range: Metres = Field(4.0, description="A follower watches so far round its leader.")
    sneaking_range: Share = Field(
        0.5, description="The share of its ranges left against one who creeps."
    )
    sneaking_delay: Factor = Field(2.0, description="Multiplies the delay for one who creeps.")

    @property
    def peripheral_reach(self) -> float:
        given = self.peripheral_range
        return self.range * PERIPHERAL_SHARE if given is None else given

    @model_validator(mode="after")
    def _recognises_in_range(self) -> Self:
        if self.recognise_range is not None and self.recognise_range > self.range:
            raise ValueError("recognise_range cannot be more than range")
        return self


class Hearing(Record):
    keenness: Factor = Field(1.0, description="Multiplies the radius of every sound.")
    patience: Seconds = Field(2.0, description="How long faint signs must keep up to disturb it.")


class Smell(Record):
    range: float = Field(
        5.0, ge=0, le=40, description="At which it smells someone, as the air goes."
    )
    trail_range: float = Field(
        3.5, ge=0, le=40, description="At which it finds a trail. Marks lie up to 3 m apart."
    )


class Timers(Record):
    definite: Seconds = Field(2.0, description="How long awareness stays definite, unrefreshed.")
    strong: Seconds = Field(5.0, description="How long it then stays strong.")
    weak: Seconds = Field(10.0, description="How long it then stays weak.")


class Memory(Record):
    definite: Seconds = Field(
        3.0, description="How long awareness of an enemy stays definite, unrefreshed."
    )
    strong: Seconds = Field(10.0, description="How long it then stays strong.")
    weak: Seconds = Field(20.0, description="How long it then stays weak.")
    allies: Timers = Field(Timers(), description="The same for those who are not hostile.")


class Sensors(Record):
    includes: list[Name] = Field(
        [], description="Other sensor sets, whose lists are added to these."
    )
    observers: list[Observer] = Field([], description="What it can observe.")
    interpreters: list[Interpreter] = Field([], description="What it makes of that.")


class Stimuli(Record):
    visibility: float = Field(
        1.0, ge=0, le=4, description="Multiplies the range at which it is seen."
    )
    creep: Metres = Field(0.0, description="The radius of its footsteps, which are `unimportant`.")
    walk: Metres = Field(4.0, description="The same at a walk.")
    run: Metres = Field(9.0, description="The same at a run, when they are `interesting`.")
    fight: Metres = Field(
        14.0, description="The radius of a blow or shot, before its weapon's `loudness`."
    )
    door: Metres = Field(
        8.0, description="Of a door that it opens: `interesting`, or if it creeps, `unimportant`."
    )
    scent: bool = Field(True, description="Whether it can be smelt, and leaves a trail.")


class AlertDelays(Record):
    lull: Factor = Field(1.0, description="Multiplies the time taken to recognise, at this alert.")
    low: Factor = Field(0.85, description="The same.")
    medium: Factor = Field(0.65, description="The same.")
    high: Factor = Field(0.45, description="The same.")
    combat: Factor = Field(0.25, description="The same.")


class SenseSettings(Record):
    weather: Name = Field("clear", description="At the start: one of `[weathers]`.")
    wall_muffling: Share = Field(
        0.4, description="The share of a sound's radius that passes a wall."
    )
    door_muffling: Share = Field(0.6, description="The same for a shut door.")
    footstep_interval: float = Field(
        0.5, ge=0, le=10, description="Between two sounds of one who moves."
    )
    ally_interval: float = Field(
        0.3,
        ge=0,
        le=10,
        description="Between two looks at friends, and two rankings of unchanged threats.",
    )
    body_interval: float = Field(
        0.5, ge=0, le=10, description="Between two chances of a body being seen."
    )
    body_range: Metres = Field(20.0, description="The farthest that a body is seen from.")
    trail_seconds: Seconds = Field(60.0, description="How long a trail lasts.")
    crowd: Whole = Field(
        64,
        ge=8,
        le=100_000,
        description="With more than this about it, a look takes in only a share of them.",
    )
    alert_delays: AlertDelays = Field(AlertDelays(), description="By grade of alert.")
