"""The influence graphs over a city's settlement graph. Friend and enemy are the attacker's."""

import heapq
from collections.abc import Sequence

from ...native import separation
from ..armies import Group
from .site import Site, Wall

# The share of a value that is left at the next node.
SPREADS = 0.5
# In metres: beyond which a group is at no node, and at which a node has half its worth.
AT_A_NODE, HALF_WORTH = 30.0, 40.0
# What a metre costs the attacker beside itself, at the most of each.
SHUNS = {"exposure": 0.5, "threat": 0.5, "friendly": 1.0}


def node_at(site: Site, at: Sequence[float]) -> int:
    x, y = at[0], at[1]
    aways = [(own[0] - x) * (own[0] - x) + (own[1] - y) * (own[1] - y) for own in site.siege.nodes]
    return aways.index(min(aways))


def _strengths(site: Site, groups: list[Group]) -> list[float]:
    values = [0.0] * len(site.siege.nodes)
    for group in groups:
        if site.point_in_polygon(group) or group.cover:
            node = node_at(site, group.at)
            if separation(site.siege.nodes[node], group.at) < AT_A_NODE:
                values[node] += group.strength
    return values


def _spread(site: Site, values: list[float]) -> list[float]:
    return [
        max(own, SPREADS * max((values[other] for other in near), default=0))
        for own, near in zip(values, site.siege.edges, strict=True)
    ]


def _ways(site: Site, costs: Sequence[float]) -> tuple[list[float], list[int]]:
    """From each node to the victory point: how far, and by which neighbour."""
    nodes, edges = site.siege.nodes, site.siege.edges
    fars, onward, waiting = [0.0] + [1e9] * (len(nodes) - 1), [0] * len(nodes), [(0.0, 0)]
    while waiting:
        far, node = heapq.heappop(waiting)
        for other in edges[node] if far == fars[node] else ():
            if (through := far + separation(nodes[node], nodes[other]) * costs[node]) < fars[other]:
                fars[other], onward[other] = through, node
                heapq.heappush(waiting, (through, other))
    return fars, onward


def weigh_ground(site: Site) -> None:
    """What changes only with the graph and its entry points."""
    siege = site.siege
    capture = [HALF_WORTH / (HALF_WORTH + far) for far in _ways(site, [1.0] * len(siege.nodes))[0]]
    doors = [0.0] * len(capture)
    for entry in siege.entries:
        doors[node_at(site, site.pieces[entry.piece].shape.at)] = 0.9 if entry.open else 0.6
    siege.influence["capture"] = capture
    siege.influence["defend"] = list(map(max, capture, _spread(site, doors)))


def weigh_forces(site: Site, attackers: list[Group], defenders: list[Group]) -> None:
    siege = site.siege
    enemy, exposure = _strengths(site, defenders), [0.0] * len(siege.nodes)
    for group in defenders:
        if reach := group.troops.range:
            (x, y), strength = group.at, group.strength
            for node, (across, down) in enumerate(siege.nodes):
                if (across - x) * (across - x) + (down - y) * (down - y) < reach * reach:
                    exposure[node] += strength
    siege.influence |= {
        "friendly": _strengths(site, attackers),
        "enemy": enemy,
        "threat": _spread(site, enemy),
        "exposure": exposure,
    }


def find_ways(site: Site) -> None:
    costs = [1.0] * len(site.siege.nodes)
    for name, most in SHUNS.items():
        values = site.siege.influence[name]
        scale = most / max(*values, 1e-6)
        costs = [cost + value * scale for cost, value in zip(costs, values, strict=True)]
    site.siege.onward = _ways(site, costs)[1]


def add_breach(site: Site, piece: Wall) -> None:
    siege, at = site.siege, piece.shape.at
    near = sorted(range(len(siege.nodes)), key=lambda node: separation(siege.nodes[node], at))[:2]
    for node in near:
        siege.edges[node].append(len(siege.nodes))
    siege.nodes.append(at)
    siege.edges.append(sorted(near))
    if siege.onward:  # which is empty until the first decision
        siege.onward.append(near[0])
    for values in siege.influence.values():
        values.append(values[near[0]])
