"""Tells an edit of a level from another level. docs/saves.md states the rule."""

from collections import Counter
from collections.abc import Callable
from itertools import product

from ....config import Grid, Scenario
from ....config.maps.city_walls import lay_out_walls
from ....config.schema.map import MapSpec
from ....native import Point
from ..drawn import Box, DrawnMap

# So many places that are where they were, and this share of all, prove that it is the same level.
MIN_LANDMARKS, LANDMARK_SHARE = 3, 1 / 2
# The least shares of the smaller map, and of the larger, that both must cover.
SMALLER_SHARE, LARGER_SHARE = 1 / 2, 1 / 4
# Of the ground that both cover: the most that may turn into wall or out of it.
CHANGED_SHARE = 1 / 3
# The share of walls that must still stand, unless they are too few to judge by.
WALL_SHARE, FEW_WALLS = 1 / 2, 16
# The ground is compared at no more than this many points each way.
SAMPLES = 128


def _landmarks(spec: MapSpec) -> set[tuple[object, ...]]:
    return {
        *(("node", name, *node.at) for name, node in spec.nodes.items()),
        *(("door", name, *door.at) for name, door in spec.doors.items()),
        *(("link", name, *link.start) for name, link in spec.links.items()),
        *(("area", name, area.rect, *(area.polygon or ())) for name, area in spec.areas.items()),
    }


def _names(scenario: Scenario) -> set[str]:
    actors = (actor.name for actor in scenario.actors if actor.name)
    return {*scenario.map.nodes, *scenario.map.areas, *actors}


def _area(box: Box) -> float:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def _wall_test(drawn: DrawnMap) -> Callable[[Point], bool]:
    """Whether the lowest surface at a point is blocked, or there is none."""
    spec, grid = drawn
    blocked = [terrain.blocked for terrain in spec.legend.values()]

    def is_wall(at: Point) -> bool:
        cell = spec.cell_of(at)
        surfaces = grid.surfaces(*cell)
        return not surfaces or blocked[grid.terrains[grid.index(surfaces[0][1], *cell)]]

    return is_wall


def _samples(low: float, high: float, cell: float) -> list[float]:
    """Leaves out the rim, since most levels have a wall round them."""
    if high - low > 2.5 * cell:
        low, high = low + cell, high - cell
    count = min(max(round((high - low) / cell), 1), SAMPLES)
    return [low + (high - low) * (number + 0.5) / count for number in range(count)]


def _ground_differs(old: DrawnMap, new: DrawnMap) -> str | None:
    one, two = old.box, new.box
    shared = max(one[0], two[0]), max(one[1], two[1]), min(one[2], two[2]), min(one[3], two[3])
    smaller, larger = sorted((_area(one), _area(two)))
    if _area(shared) < max(SMALLER_SHARE * smaller, LARGER_SHARE * larger):
        return "the two cover too little of the same ground"
    cell = max(old.spec.cell, new.spec.cell)
    points = list(product(_samples(*shared[::2], cell), _samples(*shared[1::2], cell)))
    walls = Counter(zip(*(map(_wall_test(drawn), points) for drawn in (old, new)), strict=True))
    standing, pulled_down, built = walls[True, True], walls[True, False], walls[False, True]
    if pulled_down + built > max(CHANGED_SHARE * len(points), FEW_WALLS):
        return "over a third of the ground differs"
    fewer = standing + min(pulled_down, built)
    if fewer > FEW_WALLS and standing < WALL_SHARE * fewer:
        return "most of the walls are elsewhere"
    return None


def _city_walls(spec: MapSpec) -> list[object]:
    return [
        (name, city.height, piece.at, piece.width, piece.depth, piece.door)
        for name, city in spec.cities.items()
        for piece in lay_out_walls(name, city, spec).pieces
    ]


def misfit(old: Scenario, old_grid: Grid, new: Scenario, new_grid: Grid) -> str | None:
    """Why a world that was made for the old map cannot go on in the new one, or None if it can."""
    before, after = DrawnMap(old.map, old_grid), DrawnMap(new.map, new_grid)
    if before.is_same(after):
        return None
    marks = _landmarks(old.map)
    if len(marks & _landmarks(new.map)) < max(MIN_LANDMARKS, LANDMARK_SHARE * len(marks)):
        if (old_grid.triangles is None) != (new_grid.triangles is None):
            return "only one of the two is a mesh"
        names = _names(old), _names(new)
        if before.box != after.box and all(names) and names[0].isdisjoint(names[1]):
            return "the two have different sizes, and no node, area or actor in common"
        if reason := _ground_differs(before, after):
            return reason
    # A siege's lanes, docks and entry points are numbered by the pieces of its walls.
    if _city_walls(old.map) != _city_walls(new.map):
        return "the walls of map.cities differ, and only a new world can change those"
    return None
