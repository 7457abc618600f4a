"""2D vector arithmetic."""

import math
from collections.abc import Iterable, Sequence

from ...native import Point, Spot, heading_of

Pair = Sequence[float]


def along(start: Pair, direction: Pair, distance: float) -> Point:
    """The point `start + direction * distance`, at the height of `start`."""
    x, y = start[0] + direction[0] * distance, start[1] + direction[1] * distance
    return Spot(x, y, start.z) if type(start) is Spot else (x, y)


def toward(start: Pair, end: Pair) -> Point:
    """The unit vector from start to end, or +x if they are the same point."""
    x, y = end[0] - start[0], end[1] - start[1]
    size = math.sqrt(x * x + y * y)
    return (x / size, y / size) if size > 1e-9 else (1.0, 0.0)


def bearing(start: Pair, end: Pair) -> float:
    return heading_of(end[0] - start[0], end[1] - start[1])


def dot(one: Pair, other: Pair) -> float:
    return one[0] * other[0] + one[1] * other[1]


def right_of(direction: Pair) -> Point:
    return -direction[1], direction[0]


def centroid(points: Iterable[Pair]) -> Point:
    """The mean of one or more points. It avoids `sum`, whose rounding varies by Python version.

    It has their middle height, since the mean of two floors is on neither.
    """
    x = y = count = 0.0
    heights = []
    for point in points:
        x = x + point[0]
        y = y + point[1]
        count = count + 1
        if type(point) is Spot:
            heights.append(point.z)
    x, y = x / count, y / count
    return Spot(x, y, sorted(heights)[len(heights) // 2]) if heights else (x, y)


def total(numbers: Iterable[float]) -> float:
    """A sum that is the same in every version of Python."""
    return math.fsum(numbers)


def degrees_apart(one: float, other: float) -> float:
    return abs((one - other + 180) % 360 - 180)
