"""The defender's commander, and its tactics."""

from ...native import Point, separation, unit_vector, xyz
from ..armies import Group, orders
from ..armies.analyser import Situation
from ..armies.groups import ORDER_TYPES
from ..armies.melee import predict_outcome
from ..armies.routs import rally
from ..armies.tactics import shoot_at_will
from ..armies.vectors import along, bearing, total
from ..map import set_door
from .battlements import go_to_wall, man_wall
from .entries import CLIMBED
from .site import Site, Wall

OBJECTIVE = "hold the city"
# Metres behind an entry point at which a group stands to block it.
PLUG_DISTANCE = 3.0
# Metres within which a group attacks an enemy that is inside.
COUNTER_RANGE = 14.0
# Enemy artillery counts as guarded if a melee group is within this many metres.
GUARDED_RANGE = 35.0
# Metres that a sally goes out to reach unguarded artillery.
MAX_SALLY_DISTANCE = 130.0
# The gate opens for a returning sally within this many metres.
GATE_OPEN_DISTANCE = 22.0
# The defender falls back when the enemies inside have this share of its strength.
OVERRUN_SHARE = 0.5
# Degrees from straight ahead of the posts round the victory point.
LAST_STAND_ANGLES = (0, 70, -70)
# The widest formation in a street, in figures.
STREET_FILES = 12


def post_on_wall(site: Site, group: Group, width: float | None = None) -> None:
    """Gives a group a wall's order type. Pass `width` if some figures have not joined yet."""
    half = (width or group.width) / 2
    over_gate = any(
        separation(gate.at, group.at) < half + GATE_OPEN_DISTANCE / 2 for gate in site.gates
    )
    group.order_type = ORDER_TYPES["oil" if over_gate and not group.troops.range else "defend_wall"]


def _assign(group: Group, tactic: str, **state: object) -> None:
    if group.tactic != tactic or any(
        group.unit.state.get(key) != value for key, value in state.items()
    ):
        group.set_tactic(tactic)
        group.unit.state = dict(state)
        if tactic != "man_walls":
            group.order_type = ORDER_TYPES[group.troops.order_type]


def _fight_or_stand(site: Site, group: Group, post: Point, heading: float, reason: str) -> None:
    """Attacks enemies that are inside and near the post. Otherwise holds the post."""
    if group.busy:
        orders.use_ability(group)
    near = [
        foe
        for foe in group.foes_within(COUNTER_RANGE)
        if site.is_inside(foe) or foe.handle == group.locked
    ]
    old = group.resolve(group.foe)
    if group.troops.range and separation(group.at, post) < COUNTER_RANGE and shoot_at_will(group):
        return
    if (
        near
        and not group.troops.range
        and (group.busy or separation(group.at, post) < 2 * COUNTER_RANGE)
    ):
        if old not in near:
            orders.attack(
                group,
                max(
                    near,
                    key=lambda foe: predict_outcome(group, foe) - group.gap_to(foe) / COUNTER_RANGE,
                ),
                reason,
            )
    elif group.can_take_order:
        if group.files > STREET_FILES:
            orders.form(group, "line", STREET_FILES)
        orders.keep_at(group, post, heading, reason, "run")


def _block_entries(site: Site, free: list[Group]) -> None:
    """Sends groups from `free` to block the entry points, and removes them from the list.

    Entry points at ground level come first, and get two groups each.
    """
    entries = [
        entry for entry in site.siege.entries if entry.open and entry.piece not in site.siege.opened
    ]
    entries += [
        entry
        for entry in site.siege.entries
        if not entry.open and entry.kind not in CLIMBED and entry.progress > 0.7
    ]
    entries.sort(key=lambda entry: entry.kind in CLIMBED)
    for second, entry in [(False, other_entry) for other_entry in entries] + [
        (True, other_entry) for other_entry in entries if other_entry.kind not in CLIMBED
    ]:
        wall = site.pieces[entry.piece]
        climbed = entry.kind in CLIMBED
        candidates = [
            group
            for group in free
            if not group.troops.range
            and not (group.busy and group.unit.state.get("entry", entry.id) != entry.id)
        ]
        group = min(
            candidates,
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
            and separation(group.at, wall.at) < group.width / 2 + COUNTER_RANGE / 2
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
            post = wall.inside(
                PLUG_DISTANCE + group.depth * (0.5 + 1.2 * second) + COUNTER_RANGE * climbed
            )
            _fight_or_stand(site, group, post, wall.inward + 180, "plugs an entry point")


def _sally(site: Site, situation: Situation, free: list[Group]) -> None:
    """Runs sallies and their gates. Removes from `free` the groups that are out, or going out."""
    foes = situation.foes
    outside = [foe for foe in situation.foes if not site.is_inside(foe)]
    guards = [foe for foe in foes if foe.can("good_in_melee")]
    targets = [
        gun
        for gun in outside
        if gun.troops.wall_dps and all(gun.gap_to(guard) > GUARDED_RANGE for guard in guards)
    ]
    much_stronger = situation.strength > site.settings.sally * situation.enemy_strength
    targets = outside if much_stronger else targets
    out = [group for group in free if group.tactic == "sally"]
    candidates = [
        group for group in free if group not in out and not group.troops.range and not group.busy
    ]
    if targets and (much_stronger or not out):
        candidates.sort(
            key=lambda one: (not one.can("flanker"), bool(one.cover), one.gap_to(targets[0]))
        )
        out += [
            group
            for group in candidates[: None if much_stronger else 1]
            if much_stronger or group.gap_to(targets[0]) < MAX_SALLY_DISTANCE
        ]
    wanted: list[Wall] = []
    for group in out:
        gate = site.nearest(site.gates, group.at)
        inside = site.is_inside(group)
        if not targets and inside and (gate is None or separation(group.at, gate.at) > group.depth):
            _assign(group, "guard")
            continue
        free.remove(group)
        _assign(group, "sally")
        if (
            gate
            and (
                bool(targets) == inside
                or separation(group.at, gate.at) < group.depth + PLUG_DISTANCE
            )
            and (targets or separation(group.at, gate.at) < GATE_OPEN_DISTANCE + group.depth)
        ):
            wanted.append(gate)
        if targets:
            orders.attack(group, min(targets, key=group.gap_to), "sallies out", "run")
        elif gate:
            post = (
                gate.inside(COUNTER_RANGE + group.depth)
                if gate in wanted
                else gate.outside(COUNTER_RANGE / 2)
            )
            orders.keep_at(group, post, None, "comes back in", "run")
    for gate in site.gates:
        was = gate.index in site.siege.opened
        if gate.stands and (gate in wanted) != was:
            set_door(site.game, gate.door, "locked" if was else "open")
        site.siege.opened = [at for at in site.siege.opened if at != gate.index] + [gate.index] * (
            gate.stands and gate in wanted
        )


def _post_in_street(site: Site, group: Group, allies: list[Group]) -> Point:
    """The graph node that is most worth defending, of those that no ally has taken."""
    siege = site.siege
    taken = [other.goal for other in allies if other is not group]
    values = siege.influence["defend"]
    ranked = sorted(
        range(len(values)),
        key=lambda node: -values[node] - 0.2 * (separation(siege.nodes[node], group.goal) < 5),
    )
    node = next(
        (at for at in ranked if all(separation(siege.nodes[at], other) > 8 for other in taken)), 0
    )
    return siege.nodes[node][0], siege.nodes[node][1]


def steady_near_victory_point(site: Site, situation: Situation) -> None:
    """Steadies the groups near the victory point, and rallies routing groups that reach it."""
    table = situation.table
    reach = site.settings.hold_radius + COUNTER_RANGE
    has_nodes = bool(site.game.places.tagged.get("battle"))
    for group in list(table.by_number.values()):
        if group.owner not in situation.alliance.armies or not group.count:
            continue
        away = separation(group.at, site.victory)
        group.steadied = away < reach or (has_nodes and group.steadied)
        if group.routing and away < reach / 2 and group.unit.rallies < table.settings.rallies:
            rally(group, "turns at bay")


def _last_stand_post(site: Site, group: Group, allies: list[Group], heading: float) -> Point:
    """The first free post: melee groups on the victory point and ahead of it, ranged behind."""
    taken = [one.unit.state["post"] for one in allies if one.tactic == "last_stand"]
    ahead = heading + 180 * bool(group.troops.range)
    places = [site.victory] * (not group.troops.range) + [
        along(site.victory, unit_vector(ahead + turn), site.settings.hold_radius * out)
        for out in (1.2, 2, 2.8)
        for turn in LAST_STAND_ANGLES
    ]
    spots = (site.game.core.navigation.nearest_free(*xyz(place), 2.0) for place in places)
    free = (at for at in spots if at and all(separation(at, other) > 5 for other in taken))
    return next(free, site.victory)


def defend(site: Site, situation: Situation) -> None:
    """Makes one decision for the defender."""
    siege, free = site.siege, list(situation.commanded)
    situation.alliance.objectives = {OBJECTIVE: []}
    for group in situation.commanded:
        group.unit.objective = OBJECTIVE
        outside = not group.tactic and not site.is_inside(group)
        if group.tactic == "relief" or (
            outside and not site.game.core.map.ground(*xyz(group.goal))
        ):
            free.remove(group)
            group.set_tactic("relief")
            if not group.busy and (foe := group.resolve(group.nearest)):
                orders.attack(group, foe, "comes to the city's relief", "run")
    inside = total(foe.strength for foe in situation.foes if site.is_inside(foe))
    overrun = (
        siege.held > 0
        or inside > OVERRUN_SHARE * situation.strength
        or any(group.tactic == "last_stand" for group in free) * inside > 0
    )
    _sally(site, situation, free)
    if not overrun:
        _block_entries(site, free)
    heading = bearing(site.victory, siege.lanes[0].focus)
    manned = [
        group
        for group in free
        if group.cover
        or (group.tactic == "man_walls" and group.order == "move")
        or (not group.tactic and group.order_type >= ORDER_TYPES["oil"])
    ]
    for group in free:
        if overrun and not (group.busy and group in manned):
            if group.tactic != "last_stand":
                _assign(
                    group, "last_stand", post=list(_last_stand_post(site, group, free, heading))
                )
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
            and group.can_take_order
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
