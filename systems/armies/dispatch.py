"""What a group does when it is left to itself, by its order type."""

from collections.abc import Callable

from ...native import enumeration
from ..core import Game, System, event, system
from . import melee, orders
from .battles import Battles
from .group import Group
from .groups import ABOUT, Groups
from .routs import rout
from .vectors import along, bearing, dot, toward

ARRIVED = event(
    "group_arrived",
    "A group has ended a move.",
    **ABOUT,
    blocked="Whether it could not get there, or form up there.",
)
NOTICE = enumeration("GROUP_WAKE")
DECIDE, REPLAN, STRUCK, SHOT, BOGGED = (
    NOTICE[name] for name in ("decide", "replan", "struck", "shot", "bogged")
)
THERE, BLOCKED, BROKEN = NOTICE["arrived"], NOTICE["blocked"], NOTICE["broken"]
# In metres: how near an enemy makes shooters run, how far knights look for prey, and how far out
# from a flank they ride.
TOO_NEAR, PREY_RANGE, RUN_UP = 14.0, 80.0, 22.0
STALKS = 30.0
# A knight's phases.
SEEKING, RIDING_ROUND, CHARGING, PULLING_OUT = range(4)

Handler = Callable[[Group, int], None]
HANDLERS: dict[str, Handler] = {}


def order_type(name: str) -> Callable[[Handler], Handler]:
    def declare(handler: Handler) -> Handler:
        HANDLERS[name] = handler
        return handler

    return declare


def _assailant(group: Group, notices: int) -> Group | None:
    foe = group.other(group.struck_by) if notices & (STRUCK | SHOT) else None
    return None if foe is None or foe.routing else foe


@order_type("sword")
def _sword(group: Group, notices: int) -> None:
    old = group.other(group.foe)
    if (foe := _assailant(group, notices)) and (notices & STRUCK or not group.busy):
        orders.attack(group, foe, "turns on its attacker")
    elif foe := group.other(group.locked) or group.other(group.nearest):
        if not foe.routing and not (old and not old.routing and group.busy):
            orders.attack(group, foe, "advances on the nearest enemy")
    elif old:
        orders.hold(group, "has no enemy left")


@order_type("pike")
def _pike(group: Group, notices: int) -> None:
    if foe := (notices & STRUCK and _assailant(group, notices)) or group.other(group.nearest):
        orders.face(group, bearing(group.at, foe.at), "faces the threat")


@order_type("missile")
def _missile(group: Group, notices: int) -> None:
    settings, foe = group.table.settings, group.other(group.nearest)
    if foe is None:
        return
    if notices & STRUCK or (group.gap < TOO_NEAR and not foe.troops.range):
        away = along(group.at, toward(foe.at, group.at), orders.FALLS_BACK)
        # With its back to a wall or the edge of the map, it stands until its next decision.
        if notices != THERE:
            orders.fall_back(group, "falls back from melee", away)
    elif shooter := _assailant(group, notices):
        group.lane_timer = settings.lane_ticks
        orders.attack(group, shooter, "returns fire")
    elif group.gap < group.troops.range * 0.7:
        orders.attack(group, foe, "shoots at the nearest enemy")
    elif not group.stalk_timer and not group.foe:
        group.stalk_timer = settings.stalk_ticks
        step = min(STALKS, group.gap - group.troops.range / 2)
        to = along(group.at, toward(group.at, foe.at), step)
        orders.move(group, to, "stalks into range", bearing(group.at, foe.at))


@order_type("knight")
def _knight(group: Group, notices: int) -> None:
    nearest = group.other(group.nearest)
    if nearest is None or (group.order == "fall_back" and not notices & DECIDE):
        return
    if notices & BOGGED:
        if not nearest.can("avoids_melee"):
            group.phase = PULLING_OUT
            orders.fall_back(group, melee.PULLS_OUT)
        return
    soft = [foe for foe in group.foes_within(PREY_RANGE) if foe.can("avoids_melee")]
    open_to = [foe for foe in soft if not group.in_way_to(foe.at, foe)]
    prey = _assailant(group, notices & STRUCK) or min(open_to, key=group.gap_to, default=nearest)
    head_on = dot(prey.facing, toward(prey.at, group.at)) > 0.5
    if head_on and prey not in soft and group.phase == SEEKING and not group.busy:
        group.phase = RIDING_ROUND
        orders.move(group, group.beside(prey, RUN_UP), "seeks a flank", gait="run")
    elif not (group.phase == RIDING_ROUND and group.order == "move") or notices & STRUCK:
        group.phase = CHARGING
        orders.attack(group, prey, "charges", "run")


@system("group_dispatch")
class Dispatch(System):
    """Acts on the notices of the sync: routs the broken, and decides for those left alone."""

    def __init__(self, game: Game, table: Groups, battles: Battles) -> None:
        super().__init__(game)
        self._battles = battles
        self._order_types = list(enumeration("GROUP_ROLE"))
        self._noticed = table.noticed
        # By order type. Sieges adds those of a siege.
        self.handlers = dict(HANDLERS)

    def _is_diverted(self, group: Group) -> bool:
        battles = self._battles
        battle = battles.battles[group.army.battle]
        theatre = None if battle.over else battles.theatre_of(battle)
        return theatre is not None and theatre.diverts(group)

    def process(self) -> None:
        # Every rout comes first, so that no decision depends on the order of the slots.
        for group, notices in self._noticed:
            if notices & BROKEN:
                rout(group, "its morale has broken")
        for group, notices in self._noticed:
            if notices & (THERE | BLOCKED):
                group.emit(ARRIVED, blocked=bool(group.blocked))
            if notices & BOGGED and group.unit.in_melee:
                melee.pull_out(group)
            if group.controlled or group.routing or group.tactic:
                continue
            if notices & REPLAN and not group.busy and group.order == "hold":
                group.phase = SEEKING
            if notices & STRUCK or (
                notices & (DECIDE | SHOT | BOGGED | THERE) and not self._is_diverted(group)
            ):
                self.handlers[self._order_types[group.order_type]](group, notices)
        self._noticed.clear()
