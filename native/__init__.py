"""The C library, behind thin typed handles. The contract of each call is in its header."""

from .constants import NEVER, NO_FLOOR, SLOT_BITS, SLOT_MASK, Cell, Limit, Wake, enumeration
from .core import Core
from .geometry import (
    Point,
    Spot,
    as_list,
    distance_between,
    heading_of,
    is_within,
    level_with,
    same_floor,
    separation,
    unit_vector,
    walk_estimate,
    with_z,
    xyz,
    z_of,
)
from .workers import set_threads, set_vectors

__all__ = [
    "NEVER",
    "NO_FLOOR",
    "SLOT_BITS",
    "SLOT_MASK",
    "Cell",
    "Core",
    "Limit",
    "Point",
    "Spot",
    "Wake",
    "as_list",
    "distance_between",
    "enumeration",
    "heading_of",
    "is_within",
    "level_with",
    "same_floor",
    "separation",
    "set_threads",
    "set_vectors",
    "unit_vector",
    "walk_estimate",
    "with_z",
    "xyz",
    "z_of",
]
