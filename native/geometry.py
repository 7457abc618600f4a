"""Geometry that gives the same bits on every platform."""

import math
from collections.abc import Sequence

from ._core import lib

Point = tuple[float, float]


def unit_vector(heading: float) -> Point:
    return lib.gar_cosine(heading), lib.gar_sine(heading)


def heading_of(x: float, y: float) -> float:
    heading: float = lib.gar_angle_of(x, y)
    return heading


def separation(a: Sequence[float], b: Sequence[float]) -> float:
    """Not math.dist, whose last bit may differ between versions of Python."""
    x, y = a[0] - b[0], a[1] - b[1]
    return math.sqrt(x * x + y * y)
