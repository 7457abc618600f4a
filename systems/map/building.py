"""Loads a scenario's map into C."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ...config import Grid
from ...config.pacing import beside_loop, pause_point
from ...config.schema.map import Door, Link
from ...native import Point, enumeration, separation, xyz, z_of
from ..core import Game
from .places import add_places

# Metres a second, where a link does not say how long it takes.
LINK_SPEEDS = {"ladder": 1.5, "jump": 5.0, "teleporter": math.inf}
MIN_CROSSING_SECONDS = 0.3
# A link costs a path as much as this walking speed would cover while crossing it.
WALKING_SPEED = 1.5
# A pass over this many cells takes about a millisecond.
MANY_CELLS = 100_000


def whole_map_call(game: Game, call: Callable[[], None]) -> None:
    """Makes a call into C that visits every cell of a world that is still being made."""
    if math.prod(game.size) * game.level.layers < MANY_CELLS:
        call()
    else:
        beside_loop(call)


def build_map(game: Game, grid: Grid) -> None:
    """Loads the terrain, nodes and areas, which a new world and a restored one both need."""
    for index, terrain in enumerate(game.scenario.map.legend.values()):
        fields = terrain.model_dump(exclude={"height", "gap", "door", "tall"})
        tall = math.inf if terrain.tall is None else terrain.tall
        game.core.map.set_terrain(index, fields | {"tall": tall})
    for layer, base in enumerate(grid.bases):
        game.core.map.set_base(layer, base)
    if game.level.vertices and game.level.triangles:
        beside_loop(game.core.map.set_triangles, game.level.vertices, game.level.triangles)
    whole_map_call(game, partial(game.core.map.load, grid.terrains, grid.heights))
    game.core.map.share_cells()
    pause_point()
    add_places(game)


class LinkWay(NamedTuple):
    """One direction of a link, as C takes it."""

    start: Point
    end: Point
    kind: int
    rule: int
    cost: float
    ticks: int


def _height_at(game: Game, point: Point) -> float:
    """The height of the point's cell, which its ground has at its centre."""
    spec = game.scenario.map
    return game.core.map.ground(*spec.centre_of(*spec.cell_of(point)), z_of(point))


def link_ways(game: Game, link: Link) -> list[LinkWay]:
    span = separation(link.start, link.end)
    seconds = link.seconds
    if seconds is None:
        rise = abs(_height_at(game, link.end) - _height_at(game, link.start))
        seconds = max(max(span, rise) / LINK_SPEEDS[link.kind], MIN_CROSSING_SECONDS)
    cost = max(seconds * WALKING_SPEED, 0 if link.kind == "teleporter" else span)
    kind = enumeration("LINK")[link.kind]
    rule = game.archetypes.link_rules.index(link.rule)
    ends = [(link.start, link.end), (link.end, link.start)][: 1 if link.one_way else 2]
    return [LinkWay(start, end, kind, rule, cost, game.ticks(seconds)) for start, end in ends]


def add_link(game: Game, way: LinkWay) -> None:
    game.core.map.add_link(*xyz(way.start), *xyz(way.end), way.kind, way.rule, way.cost, way.ticks)


def add_door(game: Game, name: str, door: Door, state: str) -> int:
    """Returns its row."""
    column, row = game.scenario.map.cell_of(door.at)
    return game.core.map.add_door(
        name.encode(), column, row, *door.size, z_of(door.at), enumeration("DOOR")[state]
    )


def add_doors_and_links(game: Game) -> None:
    """Adds the doors and links, which a restored world has in its tables already."""
    for name, door in game.scenario.map.doors.items():
        add_door(game, name, door, door.state)
    for link in game.scenario.map.links.values():
        for way in link_ways(game, link):
            add_link(game, way)
