"""The three tactics that make an entry point. Each knows only its own groups."""

from dataclasses import dataclass

from ...components.siege import Assault, EntryPoint
from ...native import separation
from ..armies import Group
from ..armies import orders as field
from ..armies.tactics import shoot_at_will
from ..armies.vectors import total
from . import orders
from .site import Piece, Site, Wall
from .works import SiegeWorks

# In metres from the wall: where a gate assault forms up, and where shooters stand.
STAGING, SHOOTING_LINE = 40.0, 32.0
# In metres: between two parties, within which guards take on an enemy, and to fetch a ram.
ELBOWS, GUARDS, FETCHES = 4.0, 20.0, 60.0
# How many files can get at a gate, and the share of artillery's shots that tell.
AT_THE_GATE, TELLING = 4.5, 0.7
# Guards close up to so many metres when a gate has so many seconds left.
CLOSE_UP, CLOSES_UP_IN = 12.0, 25.0
# The share of its range from which artillery fires.
FIRES_FROM = 0.78


@dataclass(slots=True)
class Work:
    """One assault at one decision."""

    site: Site
    assault: Assault
    entry: EntryPoint
    groups: list[Group]
    # The tick before which ladders should not go up, so that they are not alone.
    zero_hour: int = 0

    @property
    def wall(self) -> Wall:
        return self.site.pieces[self.assault.piece]

    def expect(self, progress: float, seconds: float) -> None:
        self.entry.progress = round(min(max(progress, 0), 0.99), 3)
        self.entry.due_at = self.site.game.tick + self.site.game.ticks(min(seconds, 1e5))


def _pace(group: Group) -> float:
    return group.top_speed or group.troops.archetype.spec.speed.walk


def _support(work: Work, groups: list[Group], out: float) -> None:
    """Shooters shoot back at the wall, and the rest guard the leaders from either side."""
    wall = work.wall
    for number, group in enumerate(groups):
        shoots, wing = bool(group.troops.range), number % 2
        aside = (group.width / 2 + 2 * ELBOWS) * (1 if wing else -1)
        deep = number // 2 * (group.depth + ELBOWS)
        if not group.is_free or (shoots and shoot_at_will(group)):
            continue
        foe = group.other(group.nearest)
        if foe and not shoots and group.gap < GUARDS and work.site.is_outside(foe):
            field.attack(group, foe, "guards the assault")
        else:
            post = wall.outside((SHOOTING_LINE if shoots else out) + deep, aside)
            orders.take_post(group, post, wall.inward, "supports the assault")


def _spare_ram(work: Work) -> Piece | None:
    rams = (one for one in work.site.works.engines() if one.what == "ram" and not one.group)
    return next((ram for ram in rams if separation(ram.at, work.wall.at) < STAGING + FETCHES), None)


def time_to_destruction(group: Group, gate: Wall, ram: Piece | None) -> float:
    """Travel and battering. With `ram`, by way of fetching that."""
    troops, own = group.troops, gate.site.works.engine_of(group)
    files = min(max(gate.shape.width / troops.spacing, 1), AT_THE_GATE)
    rate = troops.breaks * group.count * TELLING or troops.drill.battering * min(
        group.count, files * (troops.ranks + 1)
    )
    travel = separation(group.at, gate.at) / _pace(group)
    if own is None and ram:
        travel = (
            separation(group.at, ram.at) / _pace(group)
            + separation(ram.at, gate.at) / gate.site.settings.ram.speed
        )
    engine = own or ram
    return travel + gate.health / max(
        (rate + (engine.battering if engine else 0)) * group.might, 1e-3
    )


def _ram_crew(works: SiegeWorks, groups: list[Group]) -> Group | None:
    return next(
        (group for group in groups if (own := works.engine_of(group)) and own.what == "ram"), None
    )


def _send(group: Group, gate: Wall, reason: str) -> None:
    if group.piece != gate.handle:
        field.form(group, "line", max(int(gate.shape.width / group.troops.spacing), 1))
    orders.batter(group, gate, reason)


def _should_climb(work: Work, sent: Group) -> bool:
    """Whether time will run out before it has hacked through, with a way over the wall open."""
    site = work.site
    late = work.entry.due_at > site.siege.began_at + site.game.ticks(site.settings.time_limit)
    by_hand = not (sent.engine or sent.can("gate_crusher"))
    return late and by_hand and sent.can("climber") and site.has_way_over


def gate_assault(work: Work) -> bool:
    """Each returns False once it can no longer succeed."""
    assault, gate, ram = work.assault, work.wall, _spare_ram(work)

    def best_way(group: Group) -> tuple[float, bool]:
        bare = time_to_destruction(group, gate, None), False
        fetches = ram is not None and not group.engine and not orders.pick_up_refusal(group, ram)
        return min(bare, (time_to_destruction(group, gate, ram), True)) if fetches else bare

    sent = next((group for group in work.groups if group.handle == assault.sent), None)
    if sent is None or (assault.state == "marching" and sent.is_free):
        sent = min(
            work.groups, key=lambda group: best_way(group)[0] * (0.8 if group is sent else 1)
        )
        assault.sent = sent.handle
    seconds, fetch = best_way(sent)
    work.expect(1 - gate.health / gate.full_health, seconds)
    if _should_climb(work, sent):
        return False
    staging = gate.outside(STAGING)
    if assault.state == "marching" and separation(sent.at, gate.at) < STAGING + sent.depth:
        assault.state = "battering"
    if fetch and ram and not sent.siege_engaged:
        orders.pick_up(sent, ram, "fetches the ram")
    elif assault.state == "marching":
        if field.station(sent, staging, gate.inward, "marches to the staging place"):
            assault.state = "battering"
    else:
        _send(sent, gate, "has the least time to destruction")
    others = [group for group in work.groups if group is not sent]
    if sent.can("gate_crusher") and (crew := _ram_crew(work.site.works, others)):
        others.remove(crew)
        _send(crew, gate, "brings its ram up beside the gate crusher")
    out = CLOSE_UP if seconds < CLOSES_UP_IN else STAGING + ELBOWS
    _support(work, others, out)
    return True


def spare_climbers(work: Work) -> list[Group]:
    """Whom a gate assault with long to go can give up, and still have a guard."""
    game = work.site.game
    guards = [
        group
        for group in work.groups
        if group.handle != work.assault.sent and group.can("good_in_melee")
    ]
    long_to_go = work.entry.due_at - game.tick > game.ticks(CLOSES_UP_IN)
    if work.assault.state != "battering" or len(guards) < 2 or not long_to_go:
        return []
    return [group for group in guards if group.can("climber") and not group.engine][-1:]


def wall_assault(work: Work) -> bool:
    wall, tower = work.wall, work.entry.kind == "tower"
    able = [
        group
        for group in work.groups
        if not orders.dock_refusal(group, wall) and bool(group.engine) == tower
    ]
    leader = min(
        able,
        key=lambda group: (group.handle != work.assault.sent, group.can("avoids_melee")),
        default=None,
    )
    if leader is None or (
        leader.order == "hold" and leader.unit.task and separation(leader.at, wall.at) > STAGING
    ):
        return False
    game, pace = work.site.game, leader.top_speed or leader.troops.archetype.spec.speed.run
    dash = separation(leader.at, wall.at) / pace + work.site.settings.dock
    if not tower and not leader.unit.task and game.tick + game.ticks(dash) < work.zero_hour:
        work.assault.sent, work.assault.state = leader.handle, "waiting"
        work.expect(0, (work.zero_hour - game.tick) / game.rate)
        return True
    if work.assault.sent != leader.handle or not orders.is_on(leader, "dock", wall):
        work.assault.sent = leader.handle
        field.form(leader, "line", min(leader.files, 10))
    orders.dock(leader, wall, f"takes its {'tower' if tower else 'ladders'} to the wall")
    away, lane = separation(leader.at, wall.at), work.site.siege.lanes[work.assault.lane]
    work.assault.state = "docking" if leader.order == "hold" else "marching"
    work.expect(
        1 - away / max(separation(lane.at, wall.at), 1),
        separation(leader.at, leader.goal) / pace + work.site.settings.dock,
    )
    _support(
        work, [group for group in work.groups if group is not leader], max(away + ELBOWS, STAGING)
    )
    return True


def wall_breach(work: Work) -> bool:
    wall, guns = work.wall, [group for group in work.groups if group.troops.breaks]
    if not guns:
        return False
    reach = min(group.troops.range for group in guns)
    posts = {}
    for direct in (True, False):
        line = [group for group in guns if group.can("direct_fire") == direct]
        across = -total(group.width + ELBOWS for group in line) / 2
        for group in line:
            out = reach * FIRES_FROM + 2 * ELBOWS * (not direct and len(line) < len(guns))
            posts[group] = wall.outside(out, across + (group.width + ELBOWS) / 2)
            across += group.width + ELBOWS
    far = max(
        separation(group.at, wall.at) + group.width / 2 - group.troops.range * 0.85
        for group in guns
    )
    if work.assault.state == "marching":
        there = [
            field.station(group, post, wall.inward, "advances into range")
            for group, post in posts.items()
        ]
        if all(there):
            work.assault.state = "bombarding"
    else:
        for group in guns:
            orders.batter(group, wall, "fires on one piece until it falls")
    rate = total(group.troops.breaks * group.count * group.might for group in guns) * TELLING
    work.expect(
        1 - wall.health / wall.full_health, max(far, 0) / _pace(guns[0]) + wall.health / rate
    )
    work.assault.sent = guns[0].handle
    guards = [group for group in work.groups if group not in guns]
    for number, group in enumerate(guards):
        foe = group.other(group.nearest)
        if not group.is_free or (group.troops.range and shoot_at_will(group)):
            continue
        if foe and group.gap < 2 * GUARDS and work.site.is_outside(foe):
            field.attack(group, foe, "guards the artillery")
        else:
            aside = (max(one.width for one in guns) * len(guns) + group.width) / 2 + ELBOWS
            post = wall.outside(
                reach * FIRES_FROM + number // 2 * (group.depth + ELBOWS),
                aside * (1 if number % 2 else -1),
            )
            orders.take_post(group, post, wall.inward, "guards the artillery")
    return True


ASSAULTS = {"gate_assault": gate_assault, "wall_assault": wall_assault, "wall_breach": wall_breach}
