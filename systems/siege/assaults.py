"""The three tactics that make an entry point. Each knows only its own groups.

Each returns False once it can no longer succeed.
"""

from dataclasses import dataclass

from ...components.siege import Assault, EntryPoint
from ...native import separation
from ..armies import Group
from ..armies import orders as field
from ..armies.tactics import shoot_at_will
from ..armies.vectors import along, dot, right_of, total, toward
from . import orders
from .entries import queue_for
from .site import Piece, Site, Wall
from .storming import form_column
from .works import SiegeWorks

# Metres from the wall at which a gate assault forms up.
STAGING_DISTANCE = 40.0
# Metres from the wall at which ranged groups stand.
SHOOTING_DISTANCE = 32.0
# Metres between two groups.
GROUP_GAP = 4.0
# Metres within which a guard attacks an enemy.
GUARD_RANGE = 20.0
# Metres beyond the staging place within which a free ram is worth fetching.
RAM_FETCH_RANGE = 60.0
# How many files of figures can reach a gate.
MAX_FILES_AT_GATE = 4.5
# The share of artillery shots that hit.
ARTILLERY_HIT_RATE = 0.7
# Guards move up to this many metres from a gate that has less than this many seconds left.
CLOSE_UP_DISTANCE = 12.0
CLOSE_UP_SECONDS = 25.0
# Metres from a wall piece at which the first group to storm it waits for it to fall.
BREACH_DISTANCE = 8.0
# The time that a group loses in turning and getting up to speed.
SETTING_OUT_SECONDS = 2.0
# Artillery fires from this share of its range.
ARTILLERY_RANGE_SHARE = 0.78


@dataclass(slots=True)
class AssaultContext:
    """What an assault's tactic needs for one decision."""

    site: Site
    assault: Assault
    entry: EntryPoint
    groups: list[Group]
    # Ladders wait until this tick, so that they go up together with the other assaults.
    ladders_at: int = 0

    @property
    def wall(self) -> Wall:
        return self.site.pieces[self.assault.piece]

    def set_estimate(self, progress: float, seconds: float) -> None:
        """Records the entry point's progress, and the seconds until it should open."""
        self.entry.progress = round(min(max(progress, 0), 0.99), 3)
        self.entry.due_at = self.site.game.tick + self.site.game.ticks(min(seconds, 1e5))


def _speed_of(group: Group) -> float:
    return group.top_speed or group.troops.archetype.spec.speed.walk


def _support(context: AssaultContext, groups: list[Group], out: float) -> None:
    """Ranged groups shoot at the wall, and the rest guard the leaders from both sides."""
    wall = context.wall
    for number, group in enumerate(groups):
        shoots, wing = bool(group.troops.range), number % 2
        aside = (group.width / 2 + 2 * GROUP_GAP) * (1 if wing else -1)
        deep = number // 2 * (group.depth + GROUP_GAP)
        if not group.can_take_order or (shoots and shoot_at_will(group)):
            continue
        foe = group.resolve(group.nearest)
        if foe and not shoots and group.gap < GUARD_RANGE and context.site.is_outside(foe):
            field.attack(group, foe, "guards the assault")
        else:
            post = wall.outside((SHOOTING_DISTANCE if shoots else out) + deep, aside)
            orders.take_post(group, post, wall.inward, "supports the assault")


def _spare_ram(context: AssaultContext) -> Piece | None:
    rams = (one for one in context.site.works.engines() if one.kind_name == "ram" and not one.group)
    return next(
        (
            ram
            for ram in rams
            if separation(ram.at, context.wall.at) < STAGING_DISTANCE + RAM_FETCH_RANGE
        ),
        None,
    )


def time_to_destruction(group: Group, gate: Wall, ram: Piece | None) -> float:
    """Seconds for a group to reach a gate and break it. With `ram`, it fetches that first."""
    troops = group.troops
    own = gate.site.works.engine_of(group)
    files = min(max(gate.shape.width / troops.spacing, 1), MAX_FILES_AT_GATE)
    rate = troops.wall_dps * group.count * ARTILLERY_HIT_RATE or troops.drill.battering * min(
        group.count, files * (troops.ranks + 1)
    )
    travel = separation(group.at, gate.at) / _speed_of(group)
    if own is None and ram:
        travel = (
            separation(group.at, ram.at) / _speed_of(group)
            + separation(ram.at, gate.at) / gate.site.settings.ram.speed
        )
    engine = own or ram
    return travel + gate.health / max(
        (rate + (engine.battering if engine else 0)) * group.might, 1e-3
    )


def _ram_crew(works: SiegeWorks, groups: list[Group]) -> Group | None:
    return next(
        (group for group in groups if (own := works.engine_of(group)) and own.kind_name == "ram"),
        None,
    )


def _send_to_batter(group: Group, gate: Wall, reason: str) -> None:
    if group.piece != gate.handle:
        field.form(group, "line", max(int(gate.shape.width / group.troops.spacing), 1))
    orders.batter(group, gate, reason)


def _should_climb(context: AssaultContext, sent: Group) -> bool:
    """Whether time will run out before it breaks the gate by hand, and it could climb instead."""
    site = context.site
    late = context.entry.due_at > site.siege.began_at + site.game.ticks(site.settings.time_limit)
    by_hand = not (sent.engine or sent.can("gate_crusher"))
    return late and by_hand and sent.can("climber") and site.has_way_over


def gate_assault(context: AssaultContext) -> bool:
    """Sends the group that would break the gate soonest. The others support it."""
    assault = context.assault
    gate = context.wall
    ram = _spare_ram(context)

    def best_plan(group: Group) -> tuple[float, bool]:
        bare = time_to_destruction(group, gate, None), False
        fetches = ram is not None and not group.engine and not orders.pick_up_refusal(group, ram)
        return min(bare, (time_to_destruction(group, gate, ram), True)) if fetches else bare

    sent = next((group for group in context.groups if group.handle == assault.sent), None)
    if sent is None or (assault.state == "marching" and sent.can_take_order):
        sent = min(
            context.groups, key=lambda group: best_plan(group)[0] * (0.8 if group is sent else 1)
        )
        assault.sent = sent.handle
    seconds, fetch = best_plan(sent)
    context.set_estimate(1 - gate.health / gate.full_health, seconds)
    if _should_climb(context, sent):
        return False
    staging = gate.outside(STAGING_DISTANCE)
    if assault.state == "marching" and separation(sent.at, gate.at) < STAGING_DISTANCE + sent.depth:
        assault.state = "battering"
    if fetch and ram and not sent.siege_engaged:
        orders.pick_up(sent, ram, "fetches the ram")
    elif assault.state == "marching":
        if field.keep_at(sent, staging, gate.inward, "marches to the staging place"):
            assault.state = "battering"
    else:
        _send_to_batter(sent, gate, "has the least time to destruction")
    others = [group for group in context.groups if group is not sent]
    if sent.can("gate_crusher") and (crew := _ram_crew(context.site.works, others)):
        others.remove(crew)
        _send_to_batter(crew, gate, "brings its ram up beside the gate crusher")
    out = CLOSE_UP_DISTANCE if seconds < CLOSE_UP_SECONDS else STAGING_DISTANCE + GROUP_GAP
    _support(context, others, out)
    return True


def spare_climbers(context: AssaultContext) -> list[Group]:
    """The guard, if any, that a slow gate assault can release to climb, while it keeps another."""
    game = context.site.game
    guards = [
        group
        for group in context.groups
        if group.handle != context.assault.sent and group.can("good_in_melee")
    ]
    long_to_go = context.entry.due_at - game.tick > game.ticks(CLOSE_UP_SECONDS)
    if context.assault.state != "battering" or len(guards) < 2 or not long_to_go:
        return []
    return [group for group in guards if group.can("climber") and not group.engine][-1:]


def wall_assault(context: AssaultContext) -> bool:
    """Takes a tower or ladders to the wall."""
    wall = context.wall
    tower = context.entry.kind == "tower"
    candidates = [
        group
        for group in context.groups
        if not orders.dock_refusal(group, wall) and bool(group.engine) == tower
    ]
    leader = min(
        candidates,
        key=lambda group: (group.handle != context.assault.sent, group.can("avoids_melee")),
        default=None,
    )
    if leader is None or (
        leader.order == "hold"
        and leader.unit.task
        and separation(leader.at, wall.at) > STAGING_DISTANCE
    ):
        return False
    game = context.site.game
    pace = leader.top_speed or leader.running_speed
    approach_seconds = (
        separation(leader.at, wall.at) / pace + SETTING_OUT_SECONDS + context.site.settings.dock
    )
    if (
        not tower
        and not leader.unit.task
        and game.tick + game.ticks(approach_seconds) < context.ladders_at
    ):
        context.assault.sent = leader.handle
        context.assault.state = "waiting"
        context.set_estimate(0, (context.ladders_at - game.tick) / game.rate)
        return True
    if context.assault.sent != leader.handle or not orders.has_task(leader, "dock", wall):
        context.assault.sent = leader.handle
        field.form(leader, "line", min(leader.files, 10))
    orders.dock(leader, wall, f"takes its {'tower' if tower else 'ladders'} to the wall")
    away = separation(leader.at, wall.at)
    lane = context.site.siege.lanes[context.assault.lane]
    context.assault.state = "docking" if leader.order == "hold" else "marching"
    context.set_estimate(
        1 - away / max(separation(lane.at, wall.at), 1),
        separation(leader.at, leader.goal) / pace + context.site.settings.dock,
    )
    _support(
        context,
        [group for group in context.groups if group is not leader],
        max(away + GROUP_GAP, STAGING_DISTANCE),
    )
    return True


def _must_set_out(context: AssaultContext, group: Group) -> bool:
    """Whether a group must leave now, to be at the wall before it falls. It does not turn back."""
    game, state = context.site.game, group.unit.state
    seconds = separation(group.at, context.wall.at) / group.running_speed
    seconds += SETTING_OUT_SECONDS + context.site.settings.ready_early
    if game.tick + game.ticks(seconds) >= context.entry.due_at:
        state["closes_up"] = True
    return "closes_up" in state


def _close_up_to_breach(context: AssaultContext, group: Group, turn: int) -> None:
    """Has a group stand ready near the wall piece, clear of the artillery's line of fire."""
    wall, state = context.wall, group.unit.state
    form_column(context.site, context.entry, group)
    across = right_of(wall.shape.out)
    if "wing" not in state:
        state["wing"] = 1 if dot(across, toward(wall.at, group.at)) >= 0 else -1
    post = wall.outside(BREACH_DISTANCE + group.depth / 2 + turn * (group.depth + GROUP_GAP))
    post = along(post, across, state["wing"] * (group.width / 2 + GROUP_GAP))
    field.keep_at(group, post, wall.inward, "closes up to the breach", "run")


def wall_breach(context: AssaultContext) -> bool:
    """Brings artillery into range, and fires at one wall piece until it falls."""
    wall = context.wall
    artillery = [group for group in context.groups if group.troops.wall_dps]
    if not artillery:
        return False
    reach = min(group.troops.range for group in artillery)
    posts = {}
    for direct in (True, False):
        line = [group for group in artillery if group.can("direct_fire") == direct]
        across = -total(group.width + GROUP_GAP for group in line) / 2
        for group in line:
            out = reach * ARTILLERY_RANGE_SHARE + 2 * GROUP_GAP * (
                not direct and len(line) < len(artillery)
            )
            posts[group] = wall.outside(out, across + (group.width + GROUP_GAP) / 2)
            across += group.width + GROUP_GAP
    far = max(
        separation(group.at, wall.at) + group.width / 2 - group.troops.range * 0.85
        for group in artillery
    )
    if context.assault.state == "marching":
        there = [
            field.keep_at(group, post, wall.inward, "advances into range")
            for group, post in posts.items()
        ]
        if all(there):
            context.assault.state = "bombarding"
    else:
        for group in artillery:
            orders.batter(group, wall, "fires on one piece until it falls")
    rate = (
        total(group.troops.wall_dps * group.count * group.might for group in artillery)
        * ARTILLERY_HIT_RATE
    )
    context.set_estimate(
        1 - wall.health / wall.full_health,
        max(far, 0) / _speed_of(artillery[0]) + wall.health / rate,
    )
    context.assault.sent = artillery[0].handle
    guards = [group for group in context.groups if group not in artillery]
    queue = queue_for(context.site, context.entry, guards)
    for number, group in enumerate(guards):
        foe = group.resolve(group.nearest)
        if not group.can_take_order or (group.troops.range and shoot_at_will(group)):
            continue
        if foe and group.gap < 2 * GUARD_RANGE and context.site.is_outside(foe):
            field.attack(group, foe, "guards the artillery")
        elif group in queue and not group.troops.range and _must_set_out(context, group):
            _close_up_to_breach(context, group, queue.index(group))
        else:
            aside = (
                max(one.width for one in artillery) * len(artillery) + group.width
            ) / 2 + GROUP_GAP
            post = wall.outside(
                reach * ARTILLERY_RANGE_SHARE + number // 2 * (group.depth + GROUP_GAP),
                aside * (1 if number % 2 else -1),
            )
            orders.take_post(group, post, wall.inward, "guards the artillery")
    return True


ASSAULTS = {"gate_assault": gate_assault, "wall_assault": wall_assault, "wall_breach": wall_breach}
