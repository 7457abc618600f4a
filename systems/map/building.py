"""Loads a scenario's map into C."""

import math

from ...config import Grid
from ...config.schema.map import Link
from ...native import Point, enumeration, separation, xyz, z_of
from ..core import Game
from .places import add_places

# Metres a second, where a link does not say how long it takes.
LINK_SPEEDS = {"ladder": 1.5, "jump": 5.0, "teleporter": math.inf}
MIN_CROSSING_SECONDS = 0.3
# A link costs a path as much as this walking speed would cover while crossing it.
WALKING_SPEED = 1.5


def build_map(game: Game, grid: Grid) -> None:
    """Loads the terrain, nodes and areas, which a new world and a restored one both need."""
    for index, terrain in enumerate(game.scenario.map.legend.values()):
        fields = terrain.model_dump(exclude={"height", "gap", "door", "tall"})
        tall = math.inf if terrain.tall is None else terrain.tall
        game.core.map.set_terrain(index, fields | {"tall": tall})
    for layer, base in enumerate(grid.bases):
        game.core.map.set_base(layer, base)
    if grid.vertices and grid.triangles:
        game.core.map.set_triangles(grid.vertices, grid.triangles)
    game.core.map.load(grid.terrains, grid.heights)
    add_places(game)


def _height_at(game: Game, grid: Grid, point: Point) -> float:
    column, row = game.scenario.map.cell_of(point)
    return grid.height_of(grid.layer_of(game.scenario.map, point), column, row)


def _add_link(game: Game, grid: Grid, link: Link) -> None:
    span = separation(link.start, link.end)
    seconds = link.seconds
    if seconds is None:
        rise = abs(_height_at(game, grid, link.end) - _height_at(game, grid, link.start))
        seconds = max(max(span, rise) / LINK_SPEEDS[link.kind], MIN_CROSSING_SECONDS)
    cost = max(seconds * WALKING_SPEED, 0 if link.kind == "teleporter" else span)
    kind = enumeration("LINK")[link.kind]
    rule = game.archetypes.link_rules.index(link.rule)
    for start, end in [(link.start, link.end), (link.end, link.start)][: 1 if link.one_way else 2]:
        game.core.map.add_link(*xyz(start), *xyz(end), kind, rule, cost, game.ticks(seconds))


def add_doors_and_links(game: Game, grid: Grid) -> None:
    """Adds the doors and links, which a restored world has in its tables already."""
    spec = game.scenario.map
    for name, door in spec.doors.items():
        state = enumeration("DOOR")[door.state]
        game.core.map.add_door(
            name.encode(), *spec.cell_of(door.at), *door.size, z_of(door.at), state
        )
    for link in spec.links.values():
        _add_link(game, grid, link)
