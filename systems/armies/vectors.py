"""Arithmetic on points."""

import math
from collections.abc import Iterable, Sequence

from ...native import Point, heading_of

Pair = Sequence[float]


def along(start: Pair, way: Pair, by: float) -> Point:
    return start[0] + way[0] * by, start[1] + way[1] * by


def toward(start: Pair, end: Pair) -> Point:
    """A unit vector; along x if the two are one."""
    x, y = end[0] - start[0], end[1] - start[1]
    size = math.sqrt(x * x + y * y)
    return (x / size, y / size) if size > 1e-9 else (1.0, 0.0)


def bearing(start: Pair, end: Pair) -> float:
    return heading_of(end[0] - start[0], end[1] - start[1])


def dot(one: Pair, other: Pair) -> float:
    return one[0] * other[0] + one[1] * other[1]


def right_of(way: Pair) -> Point:
    return -way[1], way[0]


def middle(points: Iterable[Pair]) -> Point:
    """Of one or more. Not `sum`, whose last bit differs between versions of Python."""
    x = y = count = 0.0
    for point in points:
        x, y, count = x + point[0], y + point[1], count + 1
    return x / count, y / count


def total(numbers: Iterable[float]) -> float:
    return math.fsum(numbers)


def degrees_apart(one: float, other: float) -> float:
    return abs((one - other + 180) % 360 - 180)
