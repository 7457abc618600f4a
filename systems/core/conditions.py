"""The condition bits that gate a tree's entries."""

from typing import Final, NamedTuple

from ...components.registry import Registry, calling_module, is_plugin
from ...native import enumeration

# C has a column for the first 64 bits. Any number more are kept in Python, in `Actor.flags`.
IN_C = (1 << 64) - 1


class Condition(NamedTuple):
    """A declared condition."""

    bit: int
    summary: str
    # The reasons for a refusal: when it is needed and missing, and when it is forbidden.
    lacking: str
    holding: str


CONDITIONS = Registry[Condition]("condition")
BY_BIT: dict[int, Condition] = {}


def condition(name: str, summary: str, *, lacking: str | None = None) -> int:
    """Declares a flag that a tree's `needs` and `forbids` can name, and gives its bit.

    `lacking` is what `why` says of an NPC that needs the flag and has not got it.
    """
    module, in_c = calling_module(), enumeration("IS")
    if CONDITIONS.plugins.get(name) == module:
        bit = CONDITIONS[name].bit
    elif is_plugin(module):
        bit = max((1 << 63, *BY_BIT)) << 1
    else:
        ours = [bit for bit in (*in_c.values(), *BY_BIT) if bit & IN_C]
        bit = in_c.get(name) or (max(ours) << 1) & IN_C or max(BY_BIT) << 1
    if is_plugin(module):
        holding = f'has the condition "{name}"'
    else:
        # Only the first sentence: any later one explains a term for the reference.
        holding = summary.removeprefix("The NPC ").partition(". ")[0].removesuffix(".")
    declared = Condition(bit, summary, lacking or f'lacks the condition "{name}"', holding)
    CONDITIONS.declare(name, declared, module, again=True)
    BY_BIT[bit] = declared
    return bit


class Is:
    """Plain bits: join them with `|`. A data file names them in lower case."""

    HAS_TARGET: Final = condition("has_target", "The NPC has a target.", lacking="has no target")
    AFRAID: Final = condition("afraid", "The NPC is afraid.", lacking="is not afraid")
    OBSTRUCTED: Final = condition(
        "obstructed",
        "The NPC stands where it is blocked or harmed.",
        lacking="stands on safe ground",
    )
    SCRIPTED_TARGET: Final = condition(
        "scripted_target", "The NPC has an order to attack.", lacking="has no order to attack"
    )
    PROVOKED: Final = condition(
        "provoked",
        "The NPC was struck by surprise by its target.",
        lacking="was not struck by surprise",
    )
    ROUSED: Final = condition("roused", "The NPC is on combat alert.", lacking="is calm")
    ANIMATING: Final = condition(
        "animating", "The NPC has an action to play.", lacking="has no action to play"
    )
    PRESENTING: Final = condition(
        "presenting", "The NPC is in a scripted scene.", lacking="is in no scripted scene"
    )
    HAS_ERRAND: Final = condition(
        "has_errand", "The NPC has an order to move.", lacking="has no order to move"
    )
    HAS_ROUTE: Final = condition("has_route", "The NPC has a route.", lacking="has no route")
    HAS_PATROL: Final = condition(
        "has_patrol", "The NPC has an area to patrol.", lacking="has no area to patrol"
    )
    IN_PACK: Final = condition("in_pack", "The NPC is in a pack.", lacking="is in no pack")
    IN_BAND: Final = condition("in_band", "The NPC follows a leader.", lacking="follows no leader")
    STEERED: Final = condition(
        "steered", "The NPC is being steered.", lacking="is not being steered"
    )
    TARGET_LOST: Final = condition(
        "target_lost", "The NPC has lost its target.", lacking="has not lost a target"
    )
    HOPELESS: Final = condition(
        "hopeless", "The NPC has chased its target for too long.", lacking="is in no hopeless chase"
    )
    OUT_OF_BOUNDS: Final = condition(
        "out_of_bounds",
        "The NPC is outside its pursuit area.",
        lacking="is within its pursuit area",
    )
    ALERTNESS_CHANGED: Final = condition(
        "alertness_changed",
        "The NPC is startled, or calming down.",
        lacking="is neither startled nor calming down",
    )
    HUNTING: Final = condition(
        "hunting", "The NPC is after an enemy that it has lost.", lacking="has lost no enemy"
    )
    ALERTED: Final = condition(
        "alerted", "The NPC has been alarmed by an ally.", lacking="has had no alarm from an ally"
    )
    GLIMPSED: Final = condition(
        "glimpsed", "The NPC has just noticed something.", lacking="has noticed nothing new"
    )
    DISTURBED: Final = condition(
        "disturbed", "The NPC has something to look into.", lacking="has nothing to look into"
    )
    FOUND_BODY: Final = condition(
        "found_body", "The NPC has found a body.", lacking="has found no new body"
    )
    PASSING_BODY: Final = condition(
        "passing_body",
        "The NPC sees a body that is known of. It will not go to examine that body.",
        lacking="sees no body that is known of",
    )
    LURED: Final = condition("lured", "The NPC has heard a lure.", lacking="has heard no lure")
    BAITED: Final = condition("baited", "The NPC has found bait.", lacking="has found no bait")
    RAISING_ALARM: Final = condition(
        "raising_alarm", "The NPC has an alarm to raise.", lacking="has no alarm to raise"
    )
    ALARM_POST: Final = condition(
        "alarm_post",
        "The NPC has an alarm post to take or leave.",
        lacking="has no alarm post to take or leave",
    )
    COWERING: Final = condition(
        "cowering", "The NPC is cowed. It cowers instead of fighting.", lacking="is not cowed"
    )
    CONFINED: Final = condition(
        "confined",
        "The NPC is confined. Its spawn options name a `confinement`.",
        lacking="is not confined",
    )
    HAS_WORK: Final = condition(
        "has_work", "The NPC has work. Its spawn options name a `work` area.", lacking="has no work"
    )
    MENACES: Final = condition(
        "menaces", "The NPC has prisoners to menace.", lacking="has nobody to menace"
    )
    HAS_NODE: Final = condition(
        "has_node", "The NPC has a node to use.", lacking="has no node to use"
    )
    WAITING: Final = condition(
        "waiting",
        "The NPC is waiting for a turn, or for room. A turn is an attack token.",
        lacking="need not wait to attack",
    )
    STANDING_OFF: Final = condition(
        "standing_off", "The NPC must keep out of the fight.", lacking="has a place in the fight"
    )
    RECOILING: Final = condition("recoiling", "The NPC is staggering.", lacking="is not staggering")
    FLOORED: Final = condition(
        "floored", "The NPC is stunned or knocked down.", lacking="is on its feet"
    )
    GRAPPLING: Final = condition("grappling", "The NPC is in a throw.", lacking="is in no throw")
    FALLING: Final = condition("falling", "The NPC is falling.", lacking="is not falling")
    SHAKEN: Final = condition("shaken", "The NPC has lost its nerve.", lacking="has its nerve")
    JOLTED: Final = condition(
        "jolted", "The NPC has had a jump in morale.", lacking="has had no jump in morale"
    )
    TAUNTING: Final = condition(
        "taunting", "The NPC has someone to taunt.", lacking="has nobody to taunt"
    )
    FAR: Final = condition(
        "far", "The NPC has its target at long range.", lacking="has no target at long range"
    )
    FETCHING: Final = condition(
        "fetching", "The NPC is after a weapon.", lacking="is after no weapon"
    )
    GUARDING: Final = condition(
        "guarding", "The NPC has an ally to guard.", lacking="has no ally to guard"
    )
    CATALYSED: Final = condition(
        "catalysed",
        "The NPC has met a catalyst. That is something that enrages or terrifies it.",
        lacking="has met no catalyst",
    )
    HAS_ARCHER_POST: Final = condition(
        "has_archer_post", "The NPC has an archer's post.", lacking="has no archer's post"
    )
    STRAYED: Final = condition(
        "strayed", "The NPC is far from its spawner.", lacking="is near enough to its spawner"
    )
    LEAVING: Final = condition(
        "leaving", "The NPC is due to leave the world.", lacking="has time left"
    )
    RIDING: Final = condition("riding", "The NPC is riding.", lacking="is on foot")
    ATTACHED: Final = condition(
        "attached", "The NPC is ridden or carried.", lacking="is neither ridden nor carried"
    )
    WANTS_MOUNT: Final = condition(
        "wants_mount", "The NPC wants a mount.", lacking="wants no mount"
    )
    ASSEMBLING: Final = condition(
        "assembling",
        "The NPC has a muster to go to. That is a place where its band gathers.",
        lacking="has no muster to go to",
    )
    GUIDING: Final = condition(
        "guiding", "The NPC has a player to lead.", lacking="has nobody to lead"
    )
    AWAITING_BAND: Final = condition(
        "awaiting_band",
        "The NPC has a straggler. A member of its band has fallen behind.",
        lacking="knows of no straggler",
    )
    IN_GROUP: Final = condition(
        "in_group", "The NPC is in a battle group.", lacking="is in no battle group"
    )
    BEARER: Final = condition(
        "bearer", "The NPC has a battle node to hold.", lacking="has no battle node to hold"
    )
    HAS_STATION: Final = condition(
        "has_station", "The NPC has a node as its post.", lacking="has no node as its post"
    )
    OUT_OF_PLACE: Final = condition(
        "out_of_place",
        "The NPC has noticed a dark lamp or an open door.",
        lacking="has noticed nothing out of place",
    )
    PINNED: Final = condition(
        "pinned",
        "The NPC is under fire that it cannot return.",
        lacking="is under no fire that it cannot return",
    )
    HAS_COVER: Final = condition(
        "has_cover", "The NPC has found cover to shoot from.", lacking="has no cover to shoot from"
    )
    WARY: Final = condition(
        "wary",
        "The NPC is wary. It has witnessed a killing, or seen through a lure.",
        lacking="is not wary",
    )


# With any of these, the actor cannot control its body.
HIT_REACTION = Is.RECOILING | Is.FLOORED | Is.GRAPPLING | Is.FALLING


def bits_of(names: list[str]) -> int:
    return sum(CONDITIONS[name].bit for name in set(names))


def check_conditions(bits: object) -> None:
    if not isinstance(bits, int) or bits < 0 or bits >= max(BY_BIT) << 1:
        raise TypeError(f"a condition is a bit from `Is` or from `condition`, not {bits!r}")


def names_of(bits: int) -> list[str]:
    return [name for name, declared in CONDITIONS.items() if declared.bit & bits]


def gate_refusal(bits: int, needs: int, forbids: int) -> str | None:
    """The reason for the first condition that fails the gate, or None if the gate is open."""
    wrong = needs & ~bits | forbids & bits
    first = wrong & -wrong
    return None if not wrong else BY_BIT[first].holding if first & bits else BY_BIT[first].lacking
