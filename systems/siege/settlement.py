"""The settlement AI: leads the attackers who are inside, by the influence graphs."""

from ...native import Point, separation
from ..armies import Group, orders
from ..armies.melee import predict
from ..armies.tactics import shoot_at_will
from .influence import node_at
from .site import Site

# In metres: within which it takes on an enemy, how far off a gate is worth capturing, and how far
# ahead it is sent.
CLEARS, GATE_RANGE, STRIDE = 18.0, 60.0, 30.0
# So many groups are enough on the victory point, and on one enemy.
GARRISON, GANG = 2, 2
COMMITS = 2.5


def _next_place(site: Site, group: Group) -> Point:
    siege, node = site.siege, node_at(site, group.at)
    while node and separation(siege.nodes[node], group.at) < STRIDE:
        node = siege.onward[node]
    return siege.nodes[node][0], siege.nodes[node][1]


def _worst_threat(site: Site) -> Point | None:
    influence = site.siege.influence
    value, node = max(
        (threat * worth, node)
        for node, (threat, worth) in enumerate(
            zip(influence["threat"], influence["capture"], strict=True)
        )
    )
    return (site.siege.nodes[node][0], site.siege.nodes[node][1]) if value else None


def _prey(site: Site, group: Group, groups: list[Group]) -> Group | None:
    """One on a wall is left alone, unless it is at hand."""
    near = [
        foe
        for foe in group.foes_within(CLEARS)
        if (foe.handle in (group.locked, group.foe) or not foe.cover)
        and (foe.cover or site.point_in_polygon(foe))
        and (
            group.gap_to(foe) < CLEARS / 3
            or sum(other.foe == foe.handle for other in groups if other is not group) < GANG
        )
    ]
    group.unit.outcomes = {
        foe.number: round(
            predict(group, foe) - group.gap_to(foe) / CLEARS + 0.3 * (foe.handle == group.foe), 3
        )
        for foe in near
    }
    return max(near, key=lambda foe: group.unit.outcomes[foe.number], default=None)


def settle(site: Site, groups: list[Group], others_wait: bool) -> None:
    """`others_wait` says that a gate would let more in."""
    game, victory = site.game, site.victory
    foot = [group for group in groups if not group.can("avoids_melee")] or groups
    holders = sorted(foot, key=lambda group: separation(group.at, victory))[:GARRISON]
    gates = [
        gate
        for gate in site.gates
        if gate.stands and any(entry.piece == gate.index for entry in site.siege.entries)
    ]
    captor = (
        min(foot, key=lambda group: separation(group.at, gates[0].at))
        if gates and others_wait
        else None
    )
    for group in groups:
        if group.busy:
            orders.use_ability(group)
        old = group.other(group.foe)
        if game.tick < group.unit.committed_until or (group.busy and old and not old.routing):
            continue
        if group.troops.range and group not in holders and shoot_at_will(group):
            continue
        group.unit.committed_until = game.tick + game.ticks(COMMITS)
        if not group.troops.range and (prey := _prey(site, group, groups)):
            group.unit.state["phase"] = "clearing"
            orders.attack(group, prey, "clears a threat", "run")
        elif group is captor and separation(group.at, gates[0].at) < GATE_RANGE:
            group.unit.state["phase"] = "capturing"
            orders.station(
                group,
                gates[0].inside(group.depth / 2),
                gates[0].inward + 180,
                "takes the gate from inside",
                "run",
            )
        elif group not in holders and separation(group.at, victory) < STRIDE:
            group.unit.state["phase"] = "guarding"
            if threat := _worst_threat(site):
                orders.station(group, threat, None, "goes where the threat is worst", "run")
            elif group.order != "hold":
                orders.hold(group, "guards the victory point")
        else:
            group.unit.state["phase"] = "advancing"
            orders.station(
                group, _next_place(site, group), None, "makes for the victory point", "run"
            )
