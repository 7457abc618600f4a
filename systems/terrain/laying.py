"""Hands a scenario's map over to the world."""

import math

from ...config import Grid
from ...config.maps import Link
from ...native import Point, enumeration, separation
from ..stage import Stage
from .places import add_places

# Metres a second, where a link does not say how long it takes.
LINK_SPEEDS = {"ladder": 1.5, "jump": 5.0, "teleporter": math.inf}
SHORTEST_CROSSING = 0.3
# A link costs a path as much as this walking speed would cover while crossing it.
WALKING_SPEED = 1.5


def lay_out(stage: Stage, grid: Grid) -> None:
    """What a new world and a restored one both need."""
    for index, terrain in enumerate(stage.scenario.map.legend.values()):
        fields = terrain.model_dump(exclude={"height", "door", "tall"})
        tall = math.inf if terrain.tall is None else terrain.tall
        stage.core.map.set_terrain(index, fields | {"tall": tall})
    stage.core.map.load(grid.terrains, grid.heights)
    add_places(stage)


def _height_at(stage: Stage, grid: Grid, point: Point) -> float:
    column, row = stage.scenario.map.cell_of(point)
    return memoryview(grid.heights).cast("f")[row * grid.width + column] if grid.heights else 0.0


def _add_link(stage: Stage, grid: Grid, link: Link) -> None:
    span = separation(link.start, link.end)
    seconds = link.seconds
    if seconds is None:
        rise = abs(_height_at(stage, grid, link.end) - _height_at(stage, grid, link.start))
        seconds = max(max(span, rise) / LINK_SPEEDS[link.kind], SHORTEST_CROSSING)
    cost = max(seconds * WALKING_SPEED, 0 if link.kind == "teleporter" else span)
    kind, rule = enumeration("LINK")[link.kind], stage.link_rules.index(link.rule)
    for start, end in [(link.start, link.end), (link.end, link.start)][: 1 if link.one_way else 2]:
        stage.core.map.add_link(*start, *end, kind, rule, cost, stage.ticks(seconds))


def furnish(stage: Stage, grid: Grid) -> None:
    """Adds the doors and links, which a restored world has in its tables already."""
    ground = stage.scenario.map
    for name, door in ground.doors.items():
        state = enumeration("DOOR")[door.state]
        stage.core.map.add_door(name.encode(), *ground.cell_of(door.at), *door.size, state)
    for link in ground.links.values():
        _add_link(stage, grid, link)
