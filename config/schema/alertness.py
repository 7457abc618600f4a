"""The parts of a type that say what it does about what it senses, and the levels of alertness."""

from typing import Literal, Self, get_args

from pydantic import Field, model_validator

from .perception import Acuity
from .values import Metres, Name, Record, Seconds, Share, Span, Whole

Alert = Literal["lull", "low", "medium", "high", "combat"]
LevelName = Literal[
    "inactive",
    "active_buddy",
    "suspicious",
    "surprised",
    "acquiring_target",
    "alert",
    "target_dead",
    "lost_player",
    "base_low_alarm",
    "base_high_alarm",
    "cower",
]
Cause = Literal[
    "glimpse",
    "unimportant",
    "interesting",
    "danger",
    "melee",
    "gunfire",
    "smell",
    "trail",
    "body",
    "ally_disturbed",
    "ally_threatened",
    "ally_damaged",
    "told",
    "lost",
    "lure",
    "bait",
    "distraction",
    "straggler",
]
Behaviour = Literal["none", "forget", "go_to", "wait", "look", "glance", "move", "hunt"]
ContextAction = Literal["stealth_kill", "execute", "talk", "counter", "dominate", "mount"]
ALERTS: tuple[Alert, ...] = get_args(Alert)
LEVELS: tuple[LevelName, ...] = get_args(LevelName)


class Level(Record):
    floor: Alert = Field("lull", description="Alert does not sink below this.")
    senses: Acuity = Field(Acuity(), description="What it does to the senses.")
    sneaking_works: bool = Field(True, description="Whether creeping shortens its sight.")
    peripheral: bool = Field(True, description="Whether it has peripheral vision.")
    weapon_ready: bool = Field(False, description="Streamed as `weapon_ready`.")
    keeps_facts: bool = Field(False, description="Whether awareness stops running out at `weak`.")
    dismisses: bool = Field(False, description="Whether disturbances only raise its alert.")
    restricted_nodes: bool = Field(False, description="Whether it may take restricted nodes.")


class Sinking(Record):
    combat: Seconds = Field(
        4.0, description="With nothing to keep it up, alert stays at this grade so long."
    )
    high: Seconds = Field(8.0, description="The same.")
    medium: Seconds = Field(8.0, description="The same.")
    low: Seconds = Field(10.0, description="The same.")


class AlertnessProfile(Record):
    initial: Alert = Field("lull", description="Its alert at spawn.")
    least: Alert = Field("lull", description="Its alert never sinks below this.")
    job_start: Alert = Field("lull", description="Its alert rises to this as it takes up its job.")
    investigate: Alert = Field("low", description="Below this it only glances at a disturbance.")
    sinks: Sinking = Field(Sinking(), description="By grade.")
    default: LevelName = Field("inactive", description="Its level when nothing is afoot.")
    exit: LevelName = Field("suspicious", description="Its level after a search or a fight...")
    exit_seconds: Seconds = Field(4.0, description="...for this long.")
    icons: dict[LevelName, Name] = Field({}, description="By level: the `icon` to stream.")
    ally_range: Metres = Field(
        15.0, description="At which it can tell that an ally is roused or hurt."
    )
    body_range: Metres = Field(15.0, description="How far its cry carries when it finds a body.")
    startle: Seconds = Field(
        0.5, description="How long it stands, on first seeing an enemy when not on high alert."
    )
    strikes_back: bool = Field(True, description="Whether a surprise hit makes it `provoked`.")
    cowers: bool = Field(False, description="Whether it cowers at high alert and above.")


class Pursuit(Record):
    range: Metres = Field(30.0, description="Beyond this it only glances at a disturbance.")
    look_seconds: Seconds = Field(10.0, description="How long it looks about on getting there.")
    strong_calm: Behaviour = Field(
        "move", description="What it then does after a sound, below medium alert."
    )
    weak_calm: Behaviour = Field("none", description="The same after a glimpse.")
    strong_roused: Behaviour = Field("hunt", description="After a sound, from medium alert up.")
    weak_roused: Behaviour = Field("look", description="The same after a glimpse.")
    search_seconds: Seconds = Field(12.0, description="How long it does that.")
    search_radius: float = Field(
        10.0, ge=0, le=40, description="How far a hunt ranges, as feet go."
    )
    lost: Literal["return_to_job", "keep_looking", "find_alarm"] = Field(
        "keep_looking", description="On losing a definite enemy."
    )
    give_up_after: Seconds = Field(
        60.0, description="Of chasing with no chance to attack; 0 for never."
    )
    give_up_out_of_reach: Seconds = Field(
        45.0, description="The same when there is no way to the target."
    )
    ignore_seconds: Seconds = Field(20.0, description="How long it then ignores that target.")


class AlarmRunning(Record):
    when: list[Literal["unarmed", "spotted", "body"]] = Field(
        [],
        description="It runs for a console on meeting an enemy with no weapon, on meeting one at"
        " all, or on finding a body.",
    )
    search_distance: Metres = Field(40.0, description="How far off a console may be.")
    ignore_distance: Metres = Field(8.0, description="On the way it ignores enemies beyond this.")
    attack_distance: Metres = Field(2.5, description="It turns on one this near...")
    hurt_seconds: Seconds = Field(3.0, description="...whom it sees, or who hurt it this lately...")
    fight_seconds: Seconds = Field(3.0, description="...and fights for this long...")
    run_seconds: Seconds = Field(
        4.0, description="...and then runs for this long, whatever happens."
    )
    answers: bool = Field(True, description="Whether it goes after the enemy that an alarm names.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.attack_distance > self.ignore_distance:
            raise ValueError("attack_distance cannot be more than ignore_distance")
        return self


class Talk(Record):
    silent: bool = Field(False, description="Whether it never speaks.")
    cooldown: Seconds = Field(1.5, description="Between two of its own lines.")
    radius: Metres = Field(12.0, description="Within which it heeds what its allies say:")
    same_line: Seconds = Field(6.0, description="It does not repeat their line within this...")
    any_line: Seconds = Field(0.6, description="...nor speak at all within this.")


class Context(Record):
    actions: list[ContextAction] = Field(
        ["stealth_kill", "execute", "talk", "counter", "dominate", "mount"],
        description="What a player can ever do to it. The last two need `follower_side` and"
        " `rideable`.",
    )
    reach: Metres = Field(1.5, description="The widest gap between the two.")
    execute_below: Share = Field(
        0.25, description="The share of its health under which it can be executed."
    )
    seconds: Seconds = Field(1.0, description="How long the action takes the player.")


class SelectTuning(Record):
    delay: Span | None = Field(None, description="Before it takes effect.")
    chain_delay: Span | None = Field(
        None, description="Added for news that has come through an ally."
    )
    chain_limit: Whole | None = Field(
        None, ge=0, le=1000, description="The most allies that it may have come through."
    )
    stimuli: list[Cause] | None = Field(None, description="The causes that it listens to.")
    valid_in: list[LevelName] | None = Field(
        None, description="The levels at which it may take effect; by default, all."
    )
    keeps: Seconds | None = Field(
        None, description="How long a cause waits its turn behind a higher select."
    )
    respects_area: bool | None = Field(None, description="Whether it keeps to the pursuit area.")


class Targeting(Record):
    selects: list[str] = Field(
        [
            "scripted",
            "combat_threat",
            "defend_player",
            "buddy_command",
            "alertness_source",
            "disturbance",
            "dead_body",
            "lure",
            "bait",
            "wait_for_band_member",
        ],
        description="The target selects that it uses.",
    )
    tuning: dict[str, SelectTuning] = Field({}, description="By select: changes to its settings.")
