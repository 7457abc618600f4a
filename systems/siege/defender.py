"""The defender's detachment, and its tactics."""

from ...native import Point, separation, unit_vector
from ..armies import Group, orders
from ..armies.analyser import Situation
from ..armies.groups import DRILLS
from ..armies.melee import predict
from ..armies.routs import rally
from ..armies.tactics import shoot_at_will
from ..armies.vectors import along, bearing, total
from ..map import set_door
from .battlements import go_to_wall, man_wall
from .entries import CLIMBED
from .site import Site, Wall

OBJECTIVE = "hold the city"
# In metres: behind an entry point where it is plugged, within which an enemy inside is attacked,
# within which artillery is guarded, how far a sally goes, and how near it has the gate open.
PLUGS_AT, COUNTERS, GUARDED, SALLIES, AT_THE_GATE = 3.0, 14.0, 35.0, 130.0, 22.0
# It falls back when those inside have this share of its strength.
OVERRUN = 0.5
# In degrees from straight ahead: the places round the victory point.
RING = (0, 70, -70)
STREET_FILES = 12


def post_on_wall(site: Site, group: Group, width: float | None = None) -> None:
    """`width` is for one whose figures have not all come."""
    half = (width or group.width) / 2
    over_gate = any(separation(gate.at, group.at) < half + AT_THE_GATE / 2 for gate in site.gates)
    group.order_type = DRILLS["oil" if over_gate and not group.troops.range else "defend_wall"]


def _assign(group: Group, tactic: str, **state: object) -> None:
    if group.tactic != tactic or any(
        group.unit.state.get(key) != value for key, value in state.items()
    ):
        group.hand_to(tactic)
        group.unit.state = dict(state)
        if tactic != "man_walls":
            group.order_type = DRILLS[group.troops.order_type]


def _fight_or_stand(site: Site, group: Group, post: Point, heading: float, reason: str) -> None:
    """It takes on those inside who come near its post, and goes no farther."""
    if group.busy:
        orders.use_ability(group)
    near = [
        foe
        for foe in group.foes_within(COUNTERS)
        if site.point_in_polygon(foe) or foe.handle == group.locked
    ]
    old = group.other(group.foe)
    if group.troops.range and separation(group.at, post) < COUNTERS and shoot_at_will(group):
        return
    if (
        near
        and not group.troops.range
        and (group.busy or separation(group.at, post) < 2 * COUNTERS)
    ):
        if old not in near:
            orders.attack(
                group,
                max(near, key=lambda foe: predict(group, foe) - group.gap_to(foe) / COUNTERS),
                reason,
            )
    elif group.is_free:
        if group.files > STREET_FILES:
            orders.form(group, "line", STREET_FILES)
        orders.station(group, post, heading, reason, "run")


def _plug(site: Site, free: list[Group]) -> None:
    """Takes those who plug out of `free`. A way in on the ground is first, and gets two."""
    ways = [
        entry for entry in site.siege.entries if entry.open and entry.piece not in site.siege.opened
    ]
    ways += [
        entry
        for entry in site.siege.entries
        if not entry.open and entry.kind not in CLIMBED and entry.progress > 0.7
    ]
    ways.sort(key=lambda entry: entry.kind in CLIMBED)
    for second, entry in [(False, way) for way in ways] + [
        (True, way) for way in ways if way.kind not in CLIMBED
    ]:
        wall, climbed = site.pieces[entry.piece], entry.kind in CLIMBED
        able = [
            group
            for group in free
            if not group.troops.range
            and not (group.busy and group.unit.state.get("entry", entry.id) != entry.id)
        ]
        group = min(
            able,
            key=lambda one: (
                one.unit.state.get("entry") != entry.id,
                separation(one.at, wall.at) + 30 * (bool(one.cover) != climbed),
            ),
            default=None,
        )
        if group is None:
            return
        free.remove(group)
        _assign(group, "plug", entry=entry.id)
        if (
            climbed
            and group.cover
            and separation(group.at, wall.at) < group.width / 2 + COUNTERS / 2
        ):
            post_on_wall(site, group)
            man_wall(site, group, ())
        elif not (
            climbed
            and group.can("climber")
            and (
                group.order == "move"
                or (not group.busy and go_to_wall(site, group, wall.at, (), "plugs an entry point"))
            )
        ):
            post = wall.inside(PLUGS_AT + group.depth * (0.5 + 1.2 * second) + COUNTERS * climbed)
            _fight_or_stand(site, group, post, wall.inward + 180, "plugs an entry point")


def _sally(site: Site, situation: Situation, free: list[Group]) -> None:
    """Takes those who are out, or are to go, out of `free`."""
    foes, outside = (
        situation.foes,
        [foe for foe in situation.foes if not site.point_in_polygon(foe)],
    )
    guards = [foe for foe in foes if foe.can("good_in_melee")]
    prey = [
        gun
        for gun in outside
        if gun.troops.breaks and all(gun.gap_to(guard) > GUARDED for guard in guards)
    ]
    routs_them = situation.strength > site.settings.sally * situation.against
    prey = outside if routs_them else prey
    out = [group for group in free if group.tactic == "sally"]
    able = [
        group for group in free if group not in out and not group.troops.range and not group.busy
    ]
    if prey and (routs_them or not out):
        able.sort(key=lambda one: (not one.can("flanker"), bool(one.cover), one.gap_to(prey[0])))
        out += [
            group
            for group in able[: None if routs_them else 1]
            if routs_them or group.gap_to(prey[0]) < SALLIES
        ]
    wanted: list[Wall] = []
    for group in out:
        gate, inside = site.nearest(site.gates, group.at), site.point_in_polygon(group)
        if not prey and inside and (gate is None or separation(group.at, gate.at) > group.depth):
            _assign(group, "guard")
            continue
        free.remove(group)
        _assign(group, "sally")
        if (
            gate
            and (bool(prey) == inside or separation(group.at, gate.at) < group.depth + PLUGS_AT)
            and (prey or separation(group.at, gate.at) < AT_THE_GATE + group.depth)
        ):
            wanted.append(gate)
        if prey:
            orders.attack(group, min(prey, key=group.gap_to), "sallies out", "run")
        elif gate:
            post = (
                gate.inside(COUNTERS + group.depth)
                if gate in wanted
                else gate.outside(COUNTERS / 2)
            )
            orders.station(group, post, None, "comes back in", "run")
    for gate in site.gates:
        was = gate.index in site.siege.opened
        if gate.stands and (gate in wanted) != was:
            set_door(site.game, gate.door, "locked" if was else "open")
        site.siege.opened = [at for at in site.siege.opened if at != gate.index] + [gate.index] * (
            gate.stands and gate in wanted
        )


def _post_in_street(site: Site, group: Group, comrades: list[Group]) -> Point:
    """The node most worth defending that no other has."""
    siege = site.siege
    taken = [other.goal for other in comrades if other is not group]
    worth = siege.influence["defend"]
    ranked = sorted(
        range(len(worth)),
        key=lambda node: -worth[node] - 0.2 * (separation(siege.nodes[node], group.goal) < 5),
    )
    node = next(
        (at for at in ranked if all(separation(siege.nodes[at], other) > 8 for other in taken)), 0
    )
    return siege.nodes[node][0], siege.nodes[node][1]


def hearten(site: Site, situation: Situation) -> None:
    """The victory point steadies those near it, and there the routed turn at bay."""
    table, reach = situation.table, site.settings.hold_radius + COUNTERS
    has_nodes = bool(site.game.places.tagged.get("battle"))
    for group in list(table.by_number.values()):
        if group.owner not in situation.alliance.armies or not group.count:
            continue
        away = separation(group.at, site.victory)
        group.steadied = away < reach or (has_nodes and group.steadied)
        if group.routing and away < reach / 2 and group.unit.rallies < table.settings.rallies:
            rally(group, "turns at bay")


def _last_post(site: Site, group: Group, comrades: list[Group], heading: float) -> Point:
    """The first free place: foot on the victory point and then ahead of it, shooters behind."""
    taken = [one.unit.state["post"] for one in comrades if one.tactic == "last_stand"]
    ahead = heading + 180 * bool(group.troops.range)
    places = [site.victory] * (not group.troops.range) + [
        along(site.victory, unit_vector(ahead + turn), site.settings.hold_radius * out)
        for out in (1.2, 2, 2.8)
        for turn in RING
    ]
    spots = (site.game.core.navigation.nearest_free(*place, 2.0) for place in places)
    free = (at for at in spots if at and all(separation(at, other) > 5 for other in taken))
    return next(free, site.victory)


def defend(site: Site, situation: Situation) -> None:
    siege, free = site.siege, list(situation.led)
    situation.alliance.objectives = {OBJECTIVE: []}
    for group in situation.led:
        group.unit.objective = OBJECTIVE
        outside = not group.tactic and not site.point_in_polygon(group)
        if group.tactic == "relief" or (outside and not site.game.core.map.ground(*group.goal)):
            free.remove(group)
            group.hand_to("relief")
            if not group.busy and (foe := group.other(group.nearest)):
                orders.attack(group, foe, "comes to the city's relief", "run")
    inside = total(foe.strength for foe in situation.foes if site.point_in_polygon(foe))
    overrun = (
        siege.held > 0
        or inside > OVERRUN * situation.strength
        or any(group.tactic == "last_stand" for group in free) * inside > 0
    )
    _sally(site, situation, free)
    if not overrun:
        _plug(site, free)
    heading = bearing(site.victory, siege.lanes[0].focus)
    manned = [
        group
        for group in free
        if group.cover
        or (group.tactic == "man_walls" and group.order == "move")
        or (not group.tactic and group.order_type >= DRILLS["oil"])
    ]
    for group in free:
        if overrun and not (group.busy and group in manned):
            if group.tactic != "last_stand":
                _assign(group, "last_stand", post=list(_last_post(site, group, free, heading)))
            x, y = group.unit.state["post"]
            facing = (
                heading
                if group.troops.range or (x, y) == site.victory
                else bearing(site.victory, (x, y))
            )
            _fight_or_stand(site, group, (x, y), facing, "falls back on the victory point")
        elif group in manned:
            _assign(group, "man_walls")
            post_on_wall(site, group)
            man_wall(site, group, manned)
        elif (
            group.troops.range
            and group.can("climber")
            and group.is_free
            and not (inside or group.blocked)
            and go_to_wall(site, group, siege.lanes[0].focus, manned, "mans the wall")
        ):
            _assign(group, "man_walls")
            manned.append(group)
        else:
            if group.tactic != "guard":
                _assign(
                    group,
                    "guard",
                    post=list(_post_in_street(site, group, free) if group.tactic else group.goal),
                )
            x, y = group.unit.state.setdefault("post", list(group.goal))
            _fight_or_stand(site, group, (x, y), heading, "guards the streets")
