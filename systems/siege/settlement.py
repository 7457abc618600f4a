"""The settlement AI: leads the attackers that are inside the city, by the influence maps."""

from ...native import Point, separation
from ..armies import Group, orders
from ..armies.melee import predict_outcome
from ..armies.tactics import shoot_at_will
from .influence import node_at
from .site import Site

# Metres within which a group attacks an enemy.
ENGAGE_RANGE = 18.0
# Metres within which a gate is worth capturing.
GATE_RANGE = 60.0
# Metres ahead that a group is sent by one order.
ADVANCE_STEP = 30.0
# How many groups are enough to hold the victory point.
VICTORY_POINT_GROUPS = 2
MAX_GROUPS_PER_TARGET = 2
# How long a group keeps its choice.
COMMIT_SECONDS = 2.5


def _next_place(site: Site, group: Group) -> Point:
    siege, node = site.siege, node_at(site, group.at)
    while node and separation(siege.nodes[node], group.at) < ADVANCE_STEP:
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


def _choose_target(site: Site, group: Group, groups: list[Group]) -> Group | None:
    """The best enemy to attack. One on a wall is ignored, unless the group is already fighting
    it."""
    near = [
        foe
        for foe in group.foes_within(ENGAGE_RANGE)
        if (foe.handle in (group.locked, group.foe) or not foe.cover)
        and (foe.cover or site.is_inside(foe))
        and (
            group.gap_to(foe) < ENGAGE_RANGE / 3
            or sum(other.foe == foe.handle for other in groups if other is not group)
            < MAX_GROUPS_PER_TARGET
        )
    ]
    group.unit.outcomes = {
        foe.number: round(
            predict_outcome(group, foe)
            - group.gap_to(foe) / ENGAGE_RANGE
            + 0.3 * (foe.handle == group.foe),
            3,
        )
        for foe in near
    }
    return max(near, key=lambda foe: group.unit.outcomes[foe.number], default=None)


def command_inside(site: Site, groups: list[Group], others_wait: bool) -> None:
    """Orders the groups inside. `others_wait` means that an open gate would let more groups in."""
    game, victory = site.game, site.victory
    infantry = [group for group in groups if not group.can("avoids_melee")] or groups
    holders = sorted(infantry, key=lambda group: separation(group.at, victory))[
        :VICTORY_POINT_GROUPS
    ]
    gates = [
        gate
        for gate in site.gates
        if gate.stands and any(entry.piece == gate.index for entry in site.siege.entries)
    ]
    captor = (
        min(infantry, key=lambda group: separation(group.at, gates[0].at))
        if gates and others_wait
        else None
    )
    for group in groups:
        if group.busy:
            orders.use_ability(group)
        current = group.resolve(group.foe)
        if game.tick < group.unit.committed_until or (
            group.busy and current and not current.routing
        ):
            continue
        if group.troops.range and group not in holders and shoot_at_will(group):
            continue
        group.unit.committed_until = game.tick + game.ticks(COMMIT_SECONDS)
        if not group.troops.range and (target := _choose_target(site, group, groups)):
            group.unit.state["phase"] = "clearing"
            orders.attack(group, target, "clears a threat", "run")
        elif group is captor and separation(group.at, gates[0].at) < GATE_RANGE:
            group.unit.state["phase"] = "capturing"
            orders.keep_at(
                group,
                gates[0].inside(group.depth / 2),
                gates[0].inward + 180,
                "takes the gate from inside",
                "run",
            )
        elif group not in holders and separation(group.at, victory) < ADVANCE_STEP:
            group.unit.state["phase"] = "guarding"
            if threat := _worst_threat(site):
                orders.keep_at(group, threat, None, "goes where the threat is worst", "run")
            elif group.order != "hold":
                orders.hold(group, "guards the victory point")
        else:
            group.unit.state["phase"] = "advancing"
            orders.keep_at(
                group, _next_place(site, group), None, "makes for the victory point", "run"
            )
