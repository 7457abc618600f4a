"""The map while the world runs: its cells, doors, links and obstacles, and its named places."""

from . import commands, line_query, map_query, path_query
from .areas import random_point, spawn_points
from .building import add_doors_and_links, build_map
from .doors import set_door
from .obstacles import Obstacles
from .places import free_nodes, is_free

__all__ = [
    "Obstacles",
    "add_doors_and_links",
    "build_map",
    "commands",
    "free_nodes",
    "is_free",
    "line_query",
    "map_query",
    "path_query",
    "random_point",
    "set_door",
    "spawn_points",
]
