"""Influence maps over a city's settlement graph. Friend and enemy are as the attacker sees them."""

import heapq
from collections.abc import Sequence

from ...native import separation
from ..armies import Group
from .site import Site, Wall

# The share of a value that spreads to the next node.
FALLOFF = 0.5
# A group farther than this many metres from every node adds no influence.
MAX_NODE_DISTANCE = 30.0
# Metres from the victory point at which a node has half the capture value.
HALF_VALUE_DISTANCE = 40.0
# The extra cost of a metre to the attacker, at the node where each influence is highest.
PATH_PENALTIES = {"exposure": 0.5, "threat": 0.5, "friendly": 1.0}


def node_at(site: Site, at: Sequence[float]) -> int:
    x, y = at[0], at[1]
    squared_distances = [
        (own[0] - x) * (own[0] - x) + (own[1] - y) * (own[1] - y) for own in site.siege.nodes
    ]
    return squared_distances.index(min(squared_distances))


def _strengths(site: Site, groups: list[Group]) -> list[float]:
    values = [0.0] * len(site.siege.nodes)
    for group in groups:
        if site.is_inside(group) or group.cover:
            node = node_at(site, group.at)
            if separation(site.siege.nodes[node], group.at) < MAX_NODE_DISTANCE:
                values[node] += group.strength
    return values


def _spread(site: Site, values: list[float]) -> list[float]:
    return [
        max(own, FALLOFF * max((values[other] for other in near), default=0))
        for own, near in zip(values, site.siege.edges, strict=True)
    ]


def _shortest_paths(site: Site, costs: Sequence[float]) -> tuple[list[float], list[int]]:
    """Dijkstra from the victory point: each node's distance to it, and the next node on the way."""
    nodes, edges = site.siege.nodes, site.siege.edges
    distances = [0.0] + [1e9] * (len(nodes) - 1)
    onward = [0] * len(nodes)
    frontier = [(0.0, 0)]
    while frontier:
        distance, node = heapq.heappop(frontier)
        for other in edges[node] if distance == distances[node] else ():
            if (
                through := distance + separation(nodes[node], nodes[other]) * costs[node]
            ) < distances[other]:
                distances[other], onward[other] = through, node
                heapq.heappush(frontier, (through, other))
    return distances, onward


def update_static_influence(site: Site) -> None:
    """Updates the maps that change only with the graph and its entry points."""
    siege = site.siege
    capture = [
        HALF_VALUE_DISTANCE / (HALF_VALUE_DISTANCE + distance)
        for distance in _shortest_paths(site, [1.0] * len(siege.nodes))[0]
    ]
    doors = [0.0] * len(capture)
    for entry in siege.entries:
        doors[node_at(site, site.pieces[entry.piece].shape.at)] = 0.9 if entry.open else 0.6
    siege.influence["capture"] = capture
    siege.influence["defend"] = list(map(max, capture, _spread(site, doors)))


def update_force_influence(site: Site, attackers: list[Group], defenders: list[Group]) -> None:
    """Updates the maps that depend on where the groups are."""
    siege = site.siege
    enemy = _strengths(site, defenders)
    exposure = [0.0] * len(siege.nodes)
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


def update_routes(site: Site) -> None:
    """Updates the attacker's best route from each node to the victory point."""
    costs = [1.0] * len(site.siege.nodes)
    for name, penalty in PATH_PENALTIES.items():
        values = site.siege.influence[name]
        scale = penalty / max(*values, 1e-6)
        costs = [cost + value * scale for cost, value in zip(costs, values, strict=True)]
    site.siege.onward = _shortest_paths(site, costs)[1]


def add_breach(site: Site, piece: Wall) -> None:
    """Adds a node for a fallen wall piece, joined to the two nearest nodes."""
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
