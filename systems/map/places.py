"""Nodes and areas: the named places of a map."""

import math
from collections import defaultdict
from collections.abc import Iterator

import esper

from ...components.map import Area, Node
from ...config.schema.map import WHOLE_MAP, MapSpec
from ...native import Point, is_within
from ..core import Game

# Nodes this near each other, in metres, are one place to stand.
CLUSTER_DISTANCE = 1.2


def _points(spec: MapSpec, has_floors: bool) -> dict[str, Point]:
    """A flat map has one surface, so there a node's z says nothing."""
    return {
        name: node.at if has_floors else (node.at[0], node.at[1])
        for name, node in spec.nodes.items()
    }


def node_clusters(spec: MapSpec, has_floors: bool) -> dict[str, str]:
    """For each node: the first name among the nodes that a chain of near nodes joins it to."""
    places = _points(spec, has_floors)
    squares: dict[tuple[float, float], list[str]] = defaultdict(list)
    for name, (x, y) in places.items():
        squares[x // CLUSTER_DISTANCE, y // CLUSTER_DISTANCE].append(name)
    found: dict[str, str] = {}
    for first in sorted(places):
        reached = [] if first in found else [first]
        found.setdefault(first, first)
        for name in reached:
            column, row = (along // CLUSTER_DISTANCE for along in places[name])
            near = [(column + x, row + y) for x in (-1, 0, 1) for y in (-1, 0, 1)]
            for other in (other for square in near for other in squares.get(square, ())):
                if other not in found and is_within(places[name], places[other], CLUSTER_DISTANCE):
                    found[other] = first
                    reached.append(other)
    return found


def _add_area(game: Game, name: str, corners: list[Point]) -> None:
    xs, ys = zip(*corners, strict=True)
    box = min(xs), min(ys), max(xs), max(ys)
    spec = game.scenario.map.areas.get(name)
    heights = spec.heights if spec else None
    alarm_side = game.sides.index(spec.alarm.side) if spec and spec.alarm else -1
    zone = game.core.perception.add_zone(corners, alarm_side, heights or (-math.inf, math.inf))
    for side in spec.forgets if spec else ():
        game.core.perception.shelter(zone, game.sides.index(side))
    game.places.areas[name] = Area(name, corners, box, corners == _corners(*box), zone, heights)
    esper.create_entity(game.places.areas[name])


def _corners(x0: float, y0: float, x1: float, y1: float) -> list[Point]:
    return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]


def add_places(game: Game) -> None:
    map_spec = game.scenario.map
    points, clusters = _points(map_spec, game.has_floors), node_clusters(map_spec, game.has_floors)
    for name, node in map_spec.nodes.items():
        game.places.nodes[name] = Node(
            name, points[name], node.tags, node.heading, clusters[name], node, node.state
        )
        for tag in dict.fromkeys(node.tags):
            game.places.tagged.setdefault(tag, []).append(game.places.nodes[name])
        game.places.clusters.setdefault(clusters[name], []).append(game.places.nodes[name])
        esper.create_entity(game.places.nodes[name])
    (x, y), (width, height) = map_spec.origin, game.size
    _add_area(
        game, WHOLE_MAP, _corners(x, y, x + width * map_spec.cell, y + height * map_spec.cell)
    )
    for name, area in map_spec.areas.items():
        _add_area(game, name, _corners(*area.rect) if area.rect else area.polygon or [])


def is_free(game: Game, node: Node) -> bool:
    """Whether no NPC holds the node, or another node of its cluster."""
    return not any(near.holder for near in game.places.clusters[node.cluster])


def free_nodes(game: Game, tag: str) -> Iterator[Node]:
    """The free nodes that have this tag."""
    return (node for node in game.places.tagged.get(tag, ()) if is_free(game, node))
