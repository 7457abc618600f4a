"""The parts of a type that say what an NPC senses, and how easily others sense it."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from .values import Angle, Integer, Metres, Name, Record, Seconds, Share, Speed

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
    "out_of_place",
]
PERIPHERAL_SHARE = 0.6


class Acuity(Record):
    """Multipliers on the senses."""

    sight: Factor = Field(1.0, description="Multiplies the ranges of sight.")
    delay: Factor = Field(
        1.0, description="Multiplies the time that an NPC takes to recognise an enemy."
    )
    hearing: Factor = Field(1.0, description="Multiplies the distance at which sounds are heard.")
    smell: Factor = Field(
        1.0,
        description="Multiplies the range of smell. For a weather, it also multiplies how long"
        " trails last.",
    )


class Sight(Record):
    """An NPC's vision. Central vision recognises an actor; peripheral vision only glimpses it."""

    range: Metres = Field(20.0, description="The range of central vision, in metres.")
    angle: Angle = Field(120.0, description="The full width of central vision, in degrees.")
    peripheral_range: Metres | None = Field(
        None, description="The range of peripheral vision, in metres; by default, 0.6 of `range`."
    )
    peripheral_angle: Angle = Field(
        200.0, description="The full width of peripheral vision, in degrees."
    )
    vertical_angle: float = Field(
        100.0,
        ge=0,
        le=180,
        description="The full height of central and peripheral vision, in degrees.",
    )
    look_down: float = Field(
        25.0,
        ge=0,
        le=90,
        description="Degrees that the NPC sees below its `vertical_angle`, on a level with floors"
        " or from a mesh. It lets a guard on a balcony watch the ground close below.",
    )
    recognise_range: Metres | None = Field(
        None, description="Metres beyond which central vision only glimpses; by default, `range`."
    )
    delay: Seconds = Field(
        0.5,
        description="Seconds that a calm NPC takes to recognise an enemy at the end of `range`."
        " Closer, it takes less: see `near_delay`.",
    )
    fade: Seconds = Field(4.0, description="Seconds that a full detection meter takes to empty.")
    close_range: Metres = Field(
        1.5,
        description="Metres within which the NPC notices an actor on any side, unless that actor"
        " creeps.",
    )
    hidden_range: Metres = Field(
        2.0, description="Metres within which the NPC sees an actor in a hiding place."
    )
    leader_range: Metres = Field(
        4.0, description="Metres around its leader that a follower watches."
    )
    sneaking_range: Share = Field(
        0.5, description="Multiplies the NPC's ranges of sight against a creeping actor."
    )
    sneaking_delay: Factor = Field(2.0, description="Multiplies `delay` against a creeping actor.")
    near_delay: Share = Field(
        0.25,
        description="Multiplies `delay` against an enemy at no distance. The multiplier rises"
        " evenly to 1 at the end of `range`.",
    )
    running_delay: Factor = Field(0.5, description="Multiplies `delay` against a running enemy.")
    hiding_delay: Factor = Field(
        2.0, description="Multiplies `delay` against an enemy in a hiding place."
    )
    suspect_delay: Factor = Field(
        0.5,
        description="Multiplies `delay` against an enemy that the NPC's awareness of is `strong`."
        " Needs the observer `suspects_target`.",
    )
    gathering_delay: Factor = Field(
        0.5,
        description="Multiplies `delay` against an enemy in a gathering. Needs the observer"
        " `gathering`.",
    )
    gathering_allies: Integer = Field(
        3,
        ge=1,
        le=255,
        description="How many of its allies must be within `world.near_distance` of an enemy for"
        " the NPC to see a gathering.",
    )
    glimpse_detection: Share = Field(
        0.5, description="The share of the detection meter that glimpses alone can fill."
    )
    glimpse_grace: Seconds = Field(
        0.4,
        description="An enemy in clear view does not count as a glimpse if the NPC will recognise"
        " it within this many seconds.",
    )
    dark_range: Share = Field(
        0.15,
        description="Multiplies the NPC's ranges of sight against an actor in utter darkness. The"
        " multiplier rises evenly to 1 in full light. With 1, the NPC sees in the dark.",
    )
    dark_delay: Factor = Field(
        3.0,
        description="Multiplies `delay` against an enemy in utter darkness. The multiplier goes"
        " evenly to 1 in full light.",
    )
    smoke_range: Metres = Field(
        1.8,
        description="Metres within which the NPC sees through smoke and other cells that block"
        " only sight.",
    )

    @property
    def effective_peripheral_range(self) -> float:
        given = self.peripheral_range
        return self.range * PERIPHERAL_SHARE if given is None else given

    @model_validator(mode="after")
    def _recognises_in_range(self) -> Self:
        if self.recognise_range is not None and self.recognise_range > self.range:
            raise ValueError("recognise_range cannot be more than range")
        return self


class Hearing(Record):
    """How well an NPC hears."""

    keenness: Factor = Field(1.0, description="Multiplies the radius of every sound, for this NPC.")
    patience: Seconds = Field(
        2.0, description="Seconds that faint stimuli must go on before they disturb the NPC."
    )
    patience_gap: Seconds = Field(
        1.5,
        description="Seconds without a faint stimulus after which the wait of `patience` starts"
        " again. The gap must also be longer than `patience`.",
    )


class Smell(Record):
    """How far an NPC smells. It needs the observer `smell`."""

    range: float = Field(
        5.0,
        ge=0,
        le=40,
        description="Metres within which the NPC smells an actor, measured around walls.",
    )
    trail_range: float = Field(
        3.5,
        ge=0,
        le=40,
        description="Metres within which the NPC finds a scent trail. A trail's marks lie up to 3"
        " m apart.",
    )


class AllyMemory(Record):
    """How long an NPC remembers an actor that is not hostile, once it stops sensing that actor."""

    definite: Seconds = Field(
        2.0, description="Seconds that awareness stays `definite` before it becomes `strong`."
    )
    strong: Seconds = Field(
        5.0, description="Seconds that awareness stays `strong` before it becomes `weak`."
    )
    weak: Seconds = Field(
        10.0, description="Seconds that awareness stays `weak` before it is forgotten."
    )


class Memory(Record):
    """How long an NPC remembers an actor, once it stops sensing that actor."""

    definite: Seconds = Field(
        3.0,
        description="Seconds that awareness of an enemy stays `definite` before it becomes"
        " `strong`.",
    )
    strong: Seconds = Field(
        10.0,
        description="Seconds that awareness of an enemy stays `strong` before it becomes `weak`.",
    )
    weak: Seconds = Field(
        20.0, description="Seconds that awareness of an enemy stays `weak` before it is forgotten."
    )
    allies: AllyMemory = Field(
        AllyMemory(), description="How long the NPC remembers actors that are not hostile."
    )


class Sensors(Record):
    """A sensor set: which senses an NPC has, and what it reacts to."""

    includes: list[Name] = Field(
        [],
        description="The names of other sensor sets, whose observers and interpreters are added to"
        " this set's.",
    )
    observers: list[Observer] = Field(
        [], description="The ways in which the NPC can sense other actors."
    )
    interpreters: list[Interpreter] = Field(
        [], description="The kinds of observation that the NPC reacts to."
    )


class Stimuli(Record):
    """How easily an actor is seen, heard and smelt."""

    visibility: float = Field(
        1.0, ge=0, le=4, description="Multiplies the range at which the actor is seen."
    )
    creep: Metres = Field(
        0.0,
        description="Metres that the actor's footsteps carry when it creeps. Their sound class is"
        " `unimportant`.",
    )
    walk: Metres = Field(
        4.0,
        description="Metres that the actor's footsteps carry when it walks. Their sound class is"
        " `unimportant`.",
    )
    run: Metres = Field(
        9.0,
        description="Metres that the actor's footsteps carry when it runs. Their sound class is"
        " `interesting`.",
    )
    fight: Metres = Field(
        14.0,
        description="Metres that the sound of the actor's blow or shot carries, before its"
        " weapon's `loudness`.",
    )
    door: Metres = Field(
        8.0,
        description="Metres that the sound of the actor opening a door carries. Its class is"
        " `interesting`, or `unimportant` if the actor creeps.",
    )
    scent: bool = Field(True, description="Whether the actor can be smelt, and leaves a trail.")


class AlertDelays(Record):
    """Multipliers on the time that an NPC takes to recognise an enemy, by the NPC's alert."""

    lull: Factor = Field(
        1.0, description="Multiplies the time to recognise an enemy at the alert `lull`."
    )
    low: Factor = Field(
        0.85, description="Multiplies the time to recognise an enemy at the alert `low`."
    )
    medium: Factor = Field(
        0.65, description="Multiplies the time to recognise an enemy at the alert `medium`."
    )
    high: Factor = Field(
        0.45, description="Multiplies the time to recognise an enemy at the alert `high`."
    )
    combat: Factor = Field(
        0.25, description="Multiplies the time to recognise an enemy at the alert `combat`."
    )


class SenseSettings(Record):
    """How sights, sounds and smells carry in the whole world."""

    weather: Name = Field("clear", description="The weather at the start, from `[weathers]`.")
    wall_muffling: Share = Field(
        0.4,
        description="Multiplies a sound's radius for each wall or floor that it passes through.",
    )
    door_muffling: Share = Field(
        0.6, description="Multiplies a sound's radius for each closed door that it passes through."
    )
    corner_muffling: Share = Field(
        1.0,
        description="Multiplies a sound's radius when the sound goes round walls by the shortest"
        " open way. With 0, sound travels only in a straight line.",
    )
    footstep_interval: float = Field(
        0.5, ge=0, le=10, description="Seconds between two footstep sounds of a moving actor."
    )
    footstep_speed: Speed = Field(
        0.3,
        description="The lowest speed at which an actor makes footstep sounds, in metres a second.",
    )
    sound_height: Metres = Field(
        1.2,
        description="Metres above the ground at which a sound starts. A wall muffles it only if"
        " the line from there to the listener meets the wall.",
    )
    ally_interval: float = Field(
        0.3,
        ge=0,
        le=10,
        description="Seconds between two looks at allies, and between two rankings of threats that"
        " have not changed.",
    )
    body_interval: float = Field(
        0.5, ge=0, le=10, description="Seconds between two checks of whether a body is seen."
    )
    body_range: Metres = Field(20.0, description="Metres within which a body can be seen.")
    exposed_seconds: Seconds = Field(
        20.0,
        description="Seconds after it has hit somebody for which an area that `forgets` its side"
        " does not hide an actor.",
    )
    fall_range: float = Field(
        3.0,
        ge=0,
        le=100,
        description="Metres within which allies hear a body fall, however keen their ears.",
    )
    passing_shot_range: float = Field(
        1.2,
        ge=0,
        le=10,
        description="Metres from its body within which an NPC notices an enemy's shot go by.",
    )
    origin_angle: float = Field(
        8.0,
        ge=0,
        le=180,
        description="The most degrees by which an NPC mistakes the direction of an unseen shooter.",
    )
    origin_share: Share = Field(
        0.2, description="The largest share by which it mistakes that shooter's distance."
    )
    witness_seconds: Seconds = Field(
        2.0,
        description="Seconds after a death in which a fighting ally that sees the body counts as a"
        " witness. NPCs do not go to examine such a body.",
    )
    upkeep_range: float = Field(
        15.0,
        ge=0,
        le=100,
        description="Metres within which an NPC can notice a lamp that has been put out, or an"
        " open door that should be shut.",
    )
    trail_seconds: Seconds = Field(60.0, description="Seconds that a scent trail lasts.")
    crowd: Integer = Field(
        64,
        ge=8,
        le=100_000,
        description="With more than this many actors around it, an NPC checks only some of them in"
        " each look. On a level with floors, it is multiplied by the layers, up to four.",
    )
    alert_delays: AlertDelays = Field(
        AlertDelays(), description="How much faster an alert NPC recognises an enemy."
    )
