"""The orders that a group takes, which are the same from a commander and from a client."""

import math

from ...config.schema.armies import FormationName
from ...config.schema.values import Gait
from ...native import Point, enumeration, separation
from ..core import CommandError, event
from .group import Group
from .groups import ABOUT
from .vectors import along, degrees_apart

ORDERED = event(
    "group_ordered",
    "A group has taken a new order.",
    **ABOUT,
    order="As streamed.",
    reason="Why, in words.",
)
ABILITY = event("group_ability", "A group has used its ability.", **ABOUT, ability="Its name.")
ORDERS, GAITS, FORMATIONS = (
    enumeration("GROUP_ORDER"),
    enumeration("GAIT"),
    enumeration("FORMATION"),
)
# In metres and degrees: how far off its order a commander lets a group be before giving another.
SLACK, SLACK_DEGREES = 5.0, 20.0
FALLS_BACK = 25.0
# Seconds for which a tactic lets an order stand.
STANDS = 1.0


def within_map(group: Group, point: Point) -> Point:
    game = group.game
    ground = game.scenario.map
    x, y = (
        min(max(point[axis], low + ground.cell / 2), low + (cells - 0.5) * ground.cell)
        for axis, (low, cells) in enumerate(zip(ground.origin, game.size, strict=True))
    )
    return x, y


def give(
    group: Group,
    order: str,
    reason: str,
    to: Point = (0.0, 0.0),
    heading: float | None = None,
    gait: Gait | None = None,
    foe: Group | None = None,
    piece: int = 0,
) -> None:
    new = order != group.order or reason != group.unit.reason or (foe and foe.handle != group.foe)
    group.game.core.groups.order(
        group.number,
        ORDERS[order],
        *within_map(group, to),
        math.nan if heading is None else heading,
        GAITS[gait or "auto"],
        foe.number if foe else piece,
    )
    group.unit.reason, group.unit.task = reason, None
    group.unit.stands_until = group.game.tick + group.game.ticks(STANDS)
    if new:
        group.emit(ORDERED, order=order, reason=reason)


def check_obedient(group: Group) -> None:
    if group.routing:
        raise CommandError(f"group: {group.number} is routing, and takes no orders", "refused")


def move(
    group: Group, to: Point, reason: str, heading: float | None = None, gait: Gait | None = None
) -> None:
    give(group, "move", reason, to, heading, gait)


def hold(
    group: Group, reason: str, heading: float | None = None, mark: Group | None = None
) -> None:
    give(group, "hold", reason, heading=heading, foe=mark)


def attack(group: Group, foe: Group, reason: str, gait: Gait | None = None) -> None:
    """The same order again changes nothing."""
    if (group.order, group.foe, group.move_mode) != ("attack", foe.handle, GAITS[gait or "auto"]):
        give(group, "attack", reason, gait=gait, foe=foe)


def fall_back(
    group: Group, reason: str, to: Point | None = None, gait: Gait | None = "run"
) -> None:
    """It breaks off any fight, and keeps its facing."""
    to = to or along(group.at, group.facing, -FALLS_BACK)
    give(group, "fall_back", reason, to, gait=gait)


def form(group: Group, formation: FormationName | None, width: int | None) -> None:
    if formation is not None:
        group.formation = FORMATIONS[formation]
    group.asked_files = width or 0
    group.unsorted = True


def ability_refusal(group: Group) -> str | None:
    game = group.game
    if group.troops.drill.ability is None:
        return "its type has no ability"
    wait = (group.unit.ability_at - game.tick) / game.rate
    return f"its ability is ready in {wait:.1f} s" if wait > 0 else None


def use_ability(group: Group) -> None:
    """Unless it has none ready."""
    game, ability = group.game, group.troops.drill.ability
    if ability is None or ability_refusal(group):
        return
    group.unit.ability_at = game.tick + game.ticks(ability.cooldown)
    group.boost_until = game.tick + game.ticks(ability.seconds)
    group.boost_damage, group.boost_harm = ability.damage, ability.harm
    group.morale = min(group.morale + ability.morale, 1)
    group.emit(ABILITY, ability=ability.name)


def station(
    group: Group, at: Point, heading: float | None, reason: str, gait: Gait | None = None
) -> bool:
    """Has it be at a place, with no new order while the old one will do. True once it is there."""
    at, order = within_map(group, at), group.order
    slack = max(SLACK, separation(group.at, at) / 5)
    if order in ("move", "hold") and separation(group.goal, at) <= slack:
        if order == "move" and group.move_mode != GAITS[gait or "auto"]:
            move(group, at, reason, heading, gait)
        elif order == "hold" and heading is not None:
            face(group, heading, reason)
        return order == "hold"
    # One that could get no nearer waits for its next replan, unless the place moves.
    sent = group.unit.state.get("sent")
    if order == "hold" and group.blocked and sent and separation(sent, at) <= slack:
        return True
    group.unit.state["sent"] = list(at)
    move(group, at, reason, heading, gait)
    return False


def face(group: Group, heading: float, reason: str) -> None:
    """Has it hold, facing about that way."""
    if group.order != "hold" or degrees_apart(group.wanted_heading, heading) > SLACK_DEGREES:
        hold(group, reason, heading)
