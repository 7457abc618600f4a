"""Nodes and areas: the named places of a map."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

import esper

from ...components.map import Area, Node
from ...config.maps.city_walls import point_in_polygon
from ...config.schema.map import WHOLE_MAP
from ...native import Point, separation
from ..core import Game

# Nodes this near each other, in metres, are one place to stand.
CLUSTER = 1.2


def _clusters(places: Mapping[str, Point]) -> dict[str, str]:
    squares: dict[tuple[float, float], list[str]] = defaultdict(list)
    for name, (x, y) in places.items():
        squares[x // CLUSTER, y // CLUSTER].append(name)
    found: dict[str, str] = {}
    for first in sorted(places):
        reached = [] if first in found else [first]
        found.setdefault(first, first)
        for name in reached:
            column, row = (along // CLUSTER for along in places[name])
            near = [(column + x, row + y) for x in (-1, 0, 1) for y in (-1, 0, 1)]
            for other in (other for square in near for other in squares.get(square, ())):
                if other not in found and separation(places[name], places[other]) <= CLUSTER:
                    found[other] = first
                    reached.append(other)
    return found


def _add_area(game: Game, name: str, corners: list[Point]) -> None:
    xs, ys = zip(*corners, strict=True)
    box = min(xs), min(ys), max(xs), max(ys)
    spec = game.scenario.map.areas.get(name)
    zone = game.core.perception.add_zone(
        corners, game.sides.index(spec.alarm.side) if spec and spec.alarm else -1
    )
    for side in spec.forgets if spec else ():
        game.core.perception.shelter(zone, game.sides.index(side))
    game.places.areas[name] = Area(name, corners, box, corners == _corners(*box), zone)
    esper.create_entity(game.places.areas[name])


def _corners(x0: float, y0: float, x1: float, y1: float) -> list[Point]:
    return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]


def add_places(game: Game) -> None:
    ground = game.scenario.map
    clusters = _clusters({name: node.at for name, node in ground.nodes.items()})
    for name, node in ground.nodes.items():
        game.places.nodes[name] = Node(
            name, node.at, node.tags, node.heading, clusters[name], node, node.state
        )
        for tag in dict.fromkeys(node.tags):
            game.places.tagged.setdefault(tag, []).append(game.places.nodes[name])
        game.places.clusters.setdefault(clusters[name], []).append(game.places.nodes[name])
        esper.create_entity(game.places.nodes[name])
    (x, y), (width, height) = ground.origin, game.size
    _add_area(game, WHOLE_MAP, _corners(x, y, x + width * ground.cell, y + height * ground.cell))
    for name, area in ground.areas.items():
        _add_area(game, name, _corners(*area.rect) if area.rect else area.polygon or [])


def inside(area: Area, point: Sequence[float]) -> bool:
    return point_in_polygon(area.corners, point)


def random_point(area: Area, draw: Callable[[], float]) -> Point | None:
    """One try: None if it falls outside a polygon."""
    x0, y0, x1, y1 = area.box
    point = x0 + (x1 - x0) * draw(), y0 + (y1 - y0) * draw()
    return point if area.fills_box or inside(area, point) else None


def is_free(game: Game, node: Node) -> bool:
    return not any(near.holder for near in game.places.clusters[node.cluster])


def free_nodes(game: Game, tag: str) -> Iterator[Node]:
    """Those with the tag in whose cluster no node is held."""
    return (node for node in game.places.tagged.get(tag, ()) if is_free(game, node))
