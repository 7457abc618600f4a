"""The condition bits that gate a tree's entries."""

from typing import Final, NamedTuple

from ...native import enumeration


class Condition(NamedTuple):
    bit: int
    # The reasons for a refusal: when it is needed and missing, and when it is forbidden.
    lacking: str
    holding: str


CONDITIONS: dict[str, Condition] = {}


def _declare(name: str, lacking: str, holding: str) -> int:
    native = enumeration("IS")
    taken = {*native.values(), *(condition.bit for condition in CONDITIONS.values())}
    bit = native.get(name) or max(taken) << 1
    CONDITIONS[name] = Condition(bit, lacking, holding)
    return bit


class Is:
    """Plain bits: join them with `|`. A data file names them in lower case."""

    HAS_TARGET: Final = _declare("has_target", "has no target", "has a target")
    AFRAID: Final = _declare("afraid", "is not afraid", "is afraid")
    OBSTRUCTED: Final = _declare(
        "obstructed", "stands on safe ground", "stands where it is blocked or harmed"
    )
    SCRIPTED_TARGET: Final = _declare(
        "scripted_target", "has no order to attack", "has an order to attack"
    )
    PROVOKED: Final = _declare(
        "provoked", "was not struck by surprise", "was struck by surprise by its target"
    )
    ROUSED: Final = _declare("roused", "is calm", "is on combat alert")
    ANIMATING: Final = _declare("animating", "has no action to play", "has an action to play")
    PRESENTING: Final = _declare("presenting", "is in no scripted scene", "is in a scripted scene")
    HAS_ERRAND: Final = _declare("has_errand", "has no order to move", "has an order to move")
    HAS_ROUTE: Final = _declare("has_route", "has no route", "has a route")
    HAS_PATROL: Final = _declare("has_patrol", "has no area to patrol", "has an area to patrol")
    IN_PACK: Final = _declare("in_pack", "is in no pack", "is in a pack")
    IN_BAND: Final = _declare("in_band", "follows no leader", "follows a leader")
    STEERED: Final = _declare("steered", "is not being steered", "is being steered")
    TARGET_LOST: Final = _declare("target_lost", "has not lost a target", "has lost its target")
    HOPELESS: Final = _declare(
        "hopeless", "is in no hopeless chase", "has chased its target for too long"
    )
    OUT_OF_BOUNDS: Final = _declare(
        "out_of_bounds", "is within its pursuit area", "is outside its pursuit area"
    )
    ALERTNESS_CHANGED: Final = _declare(
        "alertness_changed", "is neither startled nor calming down", "is startled, or calming down"
    )
    HUNTING: Final = _declare("hunting", "has lost no enemy", "is after an enemy that it has lost")
    ALERTED: Final = _declare(
        "alerted", "has had no alarm from an ally", "has been alarmed by an ally"
    )
    GLIMPSED: Final = _declare("glimpsed", "has noticed nothing new", "has just noticed something")
    DISTURBED: Final = _declare(
        "disturbed", "has nothing to look into", "has something to look into"
    )
    FOUND_BODY: Final = _declare("found_body", "has found no new body", "has found a body")
    PASSING_BODY: Final = _declare(
        "passing_body", "sees no body that is known of", "sees a body that is known of"
    )
    LURED: Final = _declare("lured", "has heard no lure", "has heard a lure")
    BAITED: Final = _declare("baited", "has found no bait", "has found bait")
    RAISING_ALARM: Final = _declare(
        "raising_alarm", "has no alarm to raise", "has an alarm to raise"
    )
    ALARM_POST: Final = _declare(
        "alarm_post", "has no alarm post to take or leave", "has an alarm post to take or leave"
    )
    COWERING: Final = _declare("cowering", "is not cowed", "is cowed")
    CONFINED: Final = _declare("confined", "is not confined", "is confined")
    HAS_WORK: Final = _declare("has_work", "has no work", "has work")
    MENACES: Final = _declare("menaces", "has nobody to menace", "has prisoners to menace")
    HAS_NODE: Final = _declare("has_node", "has no node to use", "has a node to use")
    WAITING: Final = _declare(
        "waiting", "need not wait to attack", "is waiting for a turn, or for room"
    )
    STANDING_OFF: Final = _declare(
        "standing_off", "has a place in the fight", "must keep out of the fight"
    )
    RECOILING: Final = _declare("recoiling", "is not staggering", "is staggering")
    FLOORED: Final = _declare("floored", "is on its feet", "is stunned or knocked down")
    GRAPPLING: Final = _declare("grappling", "is in no throw", "is in a throw")
    FALLING: Final = _declare("falling", "is not falling", "is falling")
    SHAKEN: Final = _declare("shaken", "has its nerve", "has lost its nerve")
    JOLTED: Final = _declare("jolted", "has had no jump in morale", "has had a jump in morale")
    TAUNTING: Final = _declare("taunting", "has nobody to taunt", "has someone to taunt")
    FAR: Final = _declare("far", "has no target at long range", "has its target at long range")
    FETCHING: Final = _declare("fetching", "is after no weapon", "is after a weapon")
    GUARDING: Final = _declare("guarding", "has no ally to guard", "has an ally to guard")
    CATALYSED: Final = _declare("catalysed", "has met no catalyst", "has met a catalyst")
    HAS_ARCHER_POST: Final = _declare(
        "has_archer_post", "has no archer's post", "has an archer's post"
    )
    STRAYED: Final = _declare("strayed", "is near enough to its spawner", "is far from its spawner")
    LEAVING: Final = _declare("leaving", "has time left", "is due to leave the world")
    RIDING: Final = _declare("riding", "is on foot", "is riding")
    ATTACHED: Final = _declare("attached", "is neither ridden nor carried", "is ridden or carried")
    WANTS_MOUNT: Final = _declare("wants_mount", "wants no mount", "wants a mount")
    ASSEMBLING: Final = _declare("assembling", "has no muster to go to", "has a muster to go to")
    GUIDING: Final = _declare("guiding", "has nobody to lead", "has a player to lead")
    AWAITING_BAND: Final = _declare("awaiting_band", "knows of no straggler", "has a straggler")
    IN_GROUP: Final = _declare("in_group", "is in no battle group", "is in a battle group")
    BEARER: Final = _declare("bearer", "has no battle node to hold", "has a battle node to hold")


# Any of these, and its body is not its own.
HIT_REACTION = Is.RECOILING | Is.FLOORED | Is.GRAPPLING | Is.FALLING


def bits_of(names: list[str]) -> int:
    return sum(CONDITIONS[name].bit for name in set(names))


BY_BIT = {condition.bit: condition for condition in CONDITIONS.values()}


def shut_because(bits: int, needs: int, forbids: int) -> str | None:
    wrong = needs & ~bits | forbids & bits
    first = wrong & -wrong
    return None if not wrong else BY_BIT[first].holding if first & bits else BY_BIT[first].lacking
