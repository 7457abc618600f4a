"""The map while the world runs: its cells, doors and links, and the places named on it."""

from . import commands, line_query, map_query, path_query
from .building import add_doors_and_links, build_map
from .doors import set_door
from .places import free_nodes, inside, is_free, random_point

__all__ = [
    "add_doors_and_links",
    "build_map",
    "commands",
    "free_nodes",
    "inside",
    "is_free",
    "line_query",
    "map_query",
    "path_query",
    "random_point",
    "set_door",
]
