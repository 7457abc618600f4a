"""The orders that a group takes. A commander and a client give the same ones."""

import math

from ...config.schema.armies import FormationName
from ...config.schema.values import Gait
from ...native import Point, Spot, enumeration, is_within, separation, xyz
from ..core import CommandError, event
from .group import Group
from .groups import GROUP_EVENT_FIELDS
from .vectors import along, degrees_apart

ORDERED = event(
    "group_ordered",
    "A battle group has taken a new order.",
    **GROUP_EVENT_FIELDS,
    order=(str, "The new order: `hold`, `move`, `attack`, `batter`, `fall_back` or `flee`."),
    reason=(str, "Why the group was given the order, in words."),
)
ABILITY = event(
    "group_ability",
    "A battle group has used its ability.",
    **GROUP_EVENT_FIELDS,
    ability=(str, "The name of the ability."),
)
ORDERS = enumeration("GROUP_ORDER")
GAITS = enumeration("GAIT")
FORMATIONS = enumeration("FORMATION")
# A commander gives no new order while the old one is within this many metres and degrees.
POSITION_TOLERANCE = 5.0
HEADING_TOLERANCE = 20.0
# Metres that a group falls back by default.
FALL_BACK_DISTANCE = 25.0
# A tactic does not replace an order sooner than this.
MIN_ORDER_SECONDS = 1.0


def clamp_to_map(group: Group, point: Point) -> Point:
    """A point with no z is on the surface that is nearest in height to the group."""
    game = group.game
    map_spec = game.scenario.map
    x, y = (
        min(max(point[axis], low + map_spec.cell / 2), low + (cells - 0.5) * map_spec.cell)
        for axis, (low, cells) in enumerate(zip(map_spec.origin, game.size, strict=True))
    )
    return game.places.beside(point if isinstance(point, Spot) else group.at, x, y)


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
    """Sets the group's standing order in C, and emits an event if the order is a new one."""
    new = order != group.order or reason != group.unit.reason or (foe and foe.handle != group.foe)
    group.game.core.groups.order(
        group.number,
        ORDERS[order],
        *xyz(clamp_to_map(group, to)),
        math.nan if heading is None else heading,
        GAITS[gait or "auto"],
        foe.number if foe else piece,
    )
    group.unit.reason, group.unit.task = reason, None
    group.unit.stands_until = group.game.tick + group.game.ticks(MIN_ORDER_SECONDS)
    if new:
        group.unit.ordered_at = group.game.tick
        group.emit(ORDERED, order=order, reason=reason)


def check_not_routing(group: Group) -> None:
    if group.routing:
        raise CommandError(f"group: {group.number} is routing, and takes no orders", "refused")


def move(
    group: Group, to: Point, reason: str, heading: float | None = None, gait: Gait | None = None
) -> None:
    give(group, "move", reason, to, heading, gait)


def hold(
    group: Group, reason: str, heading: float | None = None, target: Group | None = None
) -> None:
    give(group, "hold", reason, heading=heading, foe=target)


def attack(group: Group, foe: Group, reason: str, gait: Gait | None = None) -> None:
    """Orders an attack. Repeating the current order changes nothing."""
    if (group.order, group.foe, group.move_mode) != ("attack", foe.handle, GAITS[gait or "auto"]):
        give(group, "attack", reason, gait=gait, foe=foe)


def fall_back(
    group: Group, reason: str, to: Point | None = None, gait: Gait | None = "run"
) -> None:
    """The group breaks off any fight, and withdraws without turning round."""
    to = to or along(group.at, group.facing, -FALL_BACK_DISTANCE)
    give(group, "fall_back", reason, to, gait=gait)


def form(group: Group, formation: FormationName | None, width: int | None) -> None:
    if formation is not None:
        group.formation = FORMATIONS[formation]
    group.asked_files = width or 0
    group.unsorted = True


def ability_refusal(group: Group) -> str | None:
    """Why the group cannot use its ability now, or None."""
    game = group.game
    if group.troops.drill.ability is None:
        return "its type has no ability"
    wait = (group.unit.ability_at - game.tick) / game.rate
    return f"its ability is ready in {wait:.1f} s" if wait > 0 else None


def use_ability(group: Group) -> None:
    """Uses the group's ability, if it has one that is ready."""
    game = group.game
    ability = group.troops.drill.ability
    if ability is None or ability_refusal(group):
        return
    group.unit.ability_at = game.tick + game.ticks(ability.cooldown)
    group.boost_until = game.tick + game.ticks(ability.seconds)
    group.boost_damage = ability.damage
    group.boost_harm = ability.harm
    group.morale = min(group.morale + ability.morale, 1)
    group.emit(ABILITY, ability=ability.name)


def keep_at(
    group: Group, at: Point, heading: float | None, reason: str, gait: Gait | None = None
) -> bool:
    """Keeps the group at a place, with a new order only when needed. True once it is there."""
    at, order = clamp_to_map(group, at), group.order
    tolerance = max(POSITION_TOLERANCE, separation(group.at, at) / 5)
    if order in ("move", "hold") and is_within(group.goal, at, tolerance):
        if order == "move" and group.move_mode != GAITS[gait or "auto"]:
            move(group, at, reason, heading, gait)
        elif order == "hold" and heading is not None:
            face(group, heading, reason)
        return order == "hold"
    # A blocked group waits for its next replan, unless the place has moved.
    sent = group.unit.state.get("sent")
    if order == "hold" and group.blocked and sent and separation(sent, at) <= tolerance:
        return True
    group.unit.state["sent"] = list(at)
    move(group, at, reason, heading, gait)
    return False


def face(group: Group, heading: float, reason: str) -> None:
    """Makes the group hold, facing roughly this heading."""
    if group.order != "hold" or degrees_apart(group.wanted_heading, heading) > HEADING_TOLERANCE:
        hold(group, reason, heading)
