"""The parts of a type that say how an NPC reacts to what it senses, and the alertness levels."""

from typing import Literal, Self, get_args

from pydantic import Field, model_validator

from .perception import Acuity
from .values import Integer, Metres, Name, Record, Seconds, Share, Span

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
    "out_of_place",
    "shot",
    "killing",
    "thrower",
]
Behaviour = Literal["none", "forget", "go_to", "wait", "look", "glance", "move", "hunt"]
ContextAction = Literal["stealth_kill", "execute", "talk", "counter", "dominate", "mount"]
ALERTS: tuple[Alert, ...] = get_args(Alert)
LEVELS: tuple[LevelName, ...] = get_args(LevelName)


class Level(Record):
    """What one alertness level does to an NPC that is at that level."""

    floor: Alert = Field(
        "lull", description="The lowest grade that the NPC's alert can fall to at this level."
    )
    senses: Acuity = Field(Acuity(), description="Multipliers on the NPC's senses at this level.")
    sneaking_works: bool = Field(
        True, description="Whether a creeping enemy is harder for the NPC to see at this level."
    )
    peripheral: bool = Field(
        True, description="Whether the NPC has peripheral vision at this level."
    )
    weapon_ready: bool = Field(
        False,
        description="Whether the NPC has its weapon drawn at this level. Streamed as"
        " `weapon_ready`.",
    )
    keeps_facts: bool = Field(
        False,
        description="Whether the NPC's awareness of an actor stays `weak` instead of being"
        " forgotten.",
    )
    dismisses: bool = Field(
        False,
        description="Whether the NPC ignores disturbances at this level. They still raise its"
        " alert.",
    )
    restricted_nodes: bool = Field(
        False, description="Whether the NPC may use `restricted` nodes at this level."
    )


class AlertDecay(Record):
    """How long alert stays at each grade before it falls by one, if nothing keeps it up."""

    combat: Seconds = Field(4.0, description="Seconds until alert falls from `combat` to `high`.")
    high: Seconds = Field(8.0, description="Seconds until alert falls from `high` to `medium`.")
    medium: Seconds = Field(8.0, description="Seconds until alert falls from `medium` to `low`.")
    low: Seconds = Field(10.0, description="Seconds until alert falls from `low` to `lull`.")


class AlertnessProfile(Record):
    """How easily an NPC becomes alert, and how it calms down."""

    initial: Alert = Field("lull", description="The NPC's alert when it spawns.")
    least: Alert = Field("lull", description="The lowest grade that the NPC's alert can fall to.")
    job_start: Alert = Field(
        "lull", description="The grade that the NPC's alert rises to when it starts its job."
    )
    investigate: Alert = Field(
        "low",
        description="The lowest alert at which the NPC investigates a disturbance. Below it, the"
        " NPC only glances.",
    )
    sinks: AlertDecay = Field(
        AlertDecay(), description="How long the NPC's alert stays at each grade."
    )
    default: LevelName = Field(
        "inactive", description="The NPC's alertness level when nothing is happening."
    )
    exit: LevelName = Field(
        "suspicious", description="The NPC's alertness level just after a search or a fight."
    )
    exit_seconds: Seconds = Field(
        4.0, description="Seconds that the NPC stays at the `exit` level."
    )
    icons: dict[LevelName, Name] = Field(
        {}, description="The name to stream as `icon` at each alertness level."
    )
    ally_range: Metres = Field(
        15.0, description="Metres within which the NPC can see that an ally is alert or hurt."
    )
    grudge: Seconds = Field(
        60.0,
        description="Seconds for which the NPC treats a neutral as an enemy, after that neutral's"
        " last attack on it or on an ally nearby. With 0, it never does.",
    )
    ally_hurt_seconds: Seconds = Field(
        0.6, description="Seconds after a hit in which the NPC can see that an ally was hurt."
    )
    ally_news_seconds: Seconds = Field(
        2.0,
        description="Seconds by which a hurt or threatened ally's trouble must be newer than the"
        " last that the NPC noticed, for the NPC to react again.",
    )
    ally_noise_interval: Seconds = Field(
        5.0,
        description="The fewest seconds from the last stimulus that the NPC noticed until it"
        " notices an ally's routine noise, such as running.",
    )
    notice_interval: Seconds = Field(
        0.45,
        description="The fewest seconds between two stimuli that the NPC notices, unless the"
        " second is more urgent.",
    )
    body_range: Metres = Field(
        15.0, description="Metres that the NPC's shout carries when it finds a body."
    )
    startle: Seconds = Field(
        0.5,
        description="Seconds that the NPC stands still when it first sees an enemy, if its alert"
        " is below `high`.",
    )
    forewarned_seconds: Seconds = Field(
        5.0,
        description="Seconds after the NPC has heard a fight, or seen an ally in one, in which the"
        " sight of an enemy does not startle it.",
    )
    wary_seconds: Seconds = Field(
        240.0,
        description="Seconds for which the NPC's alert stays at `medium` or above after it has"
        " witnessed a killing, found a second body or seen through a lure. It remembers those for"
        " as long.",
    )
    fooled: Integer = Field(
        2,
        ge=0,
        le=1000,
        description="How many lures, distractions and thrown noises in a row the NPC falls for; 0"
        " for all. The next makes it wary, and any more send it after the thrower.",
    )
    throw_range: float = Field(
        30.0,
        ge=0,
        le=100,
        description="Metres from a lure within which the NPC looks for its thrower, if the game has"
        " not said who that is.",
    )
    strikes_back: bool = Field(
        True, description="Whether a surprise hit gives the NPC the condition `provoked`."
    )
    cowers: bool = Field(
        False, description="Whether the NPC cowers when its alert is `high` or `combat`."
    )


class Pursuit(Record):
    """How an NPC investigates a disturbance, and how long it chases an enemy."""

    range: Metres = Field(
        30.0,
        description="Metres within which the NPC investigates a disturbance. Farther away, it only"
        " glances.",
    )
    look_seconds: Seconds = Field(
        10.0, description="Seconds that the NPC looks around when it reaches a disturbance."
    )
    strong_calm: Behaviour = Field(
        "move", description="How the NPC searches after a sound, when its alert is below `medium`."
    )
    weak_calm: Behaviour = Field(
        "none",
        description="How the NPC searches after a glimpse, when its alert is below `medium`.",
    )
    strong_roused: Behaviour = Field(
        "hunt",
        description="How the NPC searches after a sound, when its alert is `medium` or higher.",
    )
    weak_roused: Behaviour = Field(
        "look",
        description="How the NPC searches after a glimpse, when its alert is `medium` or higher.",
    )
    search_seconds: Seconds = Field(
        12.0, description="Seconds that the search lasts, after the NPC has looked around."
    )
    search_radius: float = Field(
        10.0, ge=0, le=40, description="Metres of walking distance that a `hunt` covers."
    )
    lost: Literal["return_to_job", "keep_looking", "find_alarm"] = Field(
        "keep_looking",
        description="What the NPC does when it loses track of an enemy that it had recognised.",
    )
    give_up_after: Seconds = Field(
        60.0,
        description="Seconds of chasing with no chance to attack before the NPC gives up; 0 for"
        " never.",
    )
    give_up_out_of_reach: Seconds = Field(
        45.0,
        description="Seconds before the NPC gives up on a target that it has no path to; 0 for"
        " never.",
    )
    ignore_seconds: Seconds = Field(
        20.0, description="Seconds that the NPC ignores a target after giving up on it."
    )
    searched_seconds: Seconds = Field(
        30.0, description="Seconds for which a place that the NPC has looked at counts as searched."
    )
    sally: Metres = Field(
        12.0,
        description="Metres outside its pursuit area within which the NPC goes for an enemy that"
        " shoots at it, or at another guard of that area.",
    )
    guess_ahead: float = Field(
        0.7,
        ge=0,
        le=10,
        description="Seconds of movement that the NPC adds to the last seen position of a target"
        " that has gone out of sight.",
    )
    recheck_out_of_reach: Seconds = Field(
        1.0,
        description="Seconds between two reactions of the NPC to the glimpse or smell of an enemy"
        " that it has no path to.",
    )


class AlarmProfile(Record):
    """When an NPC runs to an alarm console, and how it treats enemies on the way."""

    when: list[Literal["unarmed", "spotted", "body"]] = Field(
        [],
        description="When the NPC runs to a console: on meeting an enemy while it has no weapon"
        " (`unarmed`), on meeting any enemy (`spotted`), or on finding a body (`body`).",
    )
    search_distance: Metres = Field(
        40.0, description="Metres within which the NPC looks for a console."
    )
    ignore_distance: Metres = Field(
        8.0, description="Metres beyond which the NPC ignores enemies while it runs to a console."
    )
    attack_distance: Metres = Field(
        2.5,
        description="Metres within which the running NPC stops to fight an enemy that it sees, or"
        " that has just hurt it.",
    )
    hurt_seconds: Seconds = Field(
        3.0, description="Seconds for which an enemy counts as having just hurt the running NPC."
    )
    fight_seconds: Seconds = Field(
        3.0, description="Seconds that the NPC fights when it has stopped on its way to a console."
    )
    run_seconds: Seconds = Field(
        4.0,
        description="Seconds that the NPC runs after such a stop before it may stop to fight"
        " again.",
    )
    answers: bool = Field(
        True, description="Whether the NPC goes after the enemy that an alarm reports."
    )

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.attack_distance > self.ignore_distance:
            raise ValueError("attack_distance cannot be more than ignore_distance")
        return self


class Talk(Record):
    """How often an NPC speaks its lines (barks)."""

    silent: bool = Field(False, description="Whether the NPC never speaks.")
    cooldown: Seconds = Field(
        1.5, description="The fewest seconds between two of the NPC's own lines."
    )
    radius: Metres = Field(
        12.0,
        description="Metres within which an ally's line counts for `same_line` and `any_line`.",
    )
    same_line: Seconds = Field(
        6.0, description="Seconds before the NPC may repeat a line that a nearby ally has said."
    )
    any_line: Seconds = Field(
        0.6, description="Seconds before the NPC may say any line after a nearby ally has spoken."
    )


class Context(Record):
    """The context actions that a player can do to an NPC."""

    actions: list[ContextAction] = Field(
        ["stealth_kill", "execute", "talk", "counter", "dominate", "mount"],
        description="The actions that a player can ever do to the NPC. `dominate` also needs the"
        " type's `follower_side`, and `mount` needs `rideable`.",
    )
    reach: Metres = Field(
        1.5, description="The widest gap between the player and the NPC, in metres."
    )
    execute_below: Share = Field(
        0.25, description="The share of its full health below which the NPC can be executed."
    )
    seconds: Seconds = Field(1.0, description="Seconds that an action takes the player.")


class SelectTuning(Record):
    """Changes to one target select. A key that is left out keeps the select's own value."""

    delay: Span | None = Field(
        None,
        description="Seconds from a stimulus until the select takes effect, drawn from this range.",
    )
    chain_delay: Span | None = Field(
        None,
        description="Seconds added to `delay` when the news came through an ally, drawn from this"
        " range.",
    )
    chain_limit: Integer | None = Field(
        None, ge=0, le=1000, description="The most allies that the news may have passed through."
    )
    stimuli: list[Cause] | None = Field(
        None, description="The kinds of stimulus that the select responds to."
    )
    valid_in: list[LevelName] | None = Field(
        None,
        description="The alertness levels at which the select may take effect; by default, all.",
    )
    keeps: Seconds | None = Field(
        None, description="Seconds that a stimulus is kept while a higher select is in control."
    )
    respects_area: bool | None = Field(
        None, description="Whether the select keeps the NPC inside its `pursuit_area`."
    )


class Targeting(Record):
    """How an NPC chooses what to attack or investigate."""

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
        description="The names of the target selects that the NPC uses.",
    )
    tuning: dict[str, SelectTuning] = Field(
        {}, description="Changes to the settings of each select, by the select's name."
    )
    pause: Seconds = Field(
        1.2,
        description="Seconds that an NPC whose target has died waits for another before it leaves"
        " the fight, if it has met more than one enemy.",
    )
