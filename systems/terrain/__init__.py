"""The map while the world runs: its cells, doors and links, and the places named on it."""

from . import commands
from .doors import set_door
from .laying import furnish, lay_out
from .places import free_nodes, inside, is_free, random_point

__all__ = [
    "commands",
    "free_nodes",
    "furnish",
    "inside",
    "is_free",
    "lay_out",
    "random_point",
    "set_door",
]
