"""Geometry that gives the same bits on every platform."""

import math
from collections.abc import Sequence
from typing import Any, Self

from ._core import lib

Point = tuple[float, float]
# Metres. Surfaces that are farther apart in height are on different floors, as in core/cells.h.
STOREY = 1.7
# The metres of a walk that a metre between floors is taken to cost.
WALK_PER_RISE = 8


class Spot(Point):
    """A point that knows its height. It is still the pair (x, y), and has `z` beside that.

    The height says which of the surfaces above one another is meant.
    """

    z: float

    def __new__(cls, x: Any, y: float | None = None, z: float = math.nan) -> Self:
        # `dataclasses.asdict` makes any tuple again from its items alone.
        self = tuple.__new__(cls, x if y is None else (x, y))
        self.z = z
        return self

    def __reduce__(self) -> tuple[type[Self], tuple[float, float, float]]:
        return type(self), (self[0], self[1], self.z)

    def __repr__(self) -> str:
        return f"Spot({self[0]!r}, {self[1]!r}, {self.z!r})"


def z_of(point: Sequence[float]) -> float:
    """The height of a Spot or of three numbers. NaN for a plain pair, which is how C takes that."""
    if type(point) is Spot:
        return point.z
    return point[2] if len(point) > 2 else math.nan


def xyz(point: Sequence[float]) -> tuple[float, float, float]:
    """The three numbers by which C takes a position."""
    if type(point) is Spot:
        return point[0], point[1], point.z
    return point[0], point[1], point[2] if len(point) > 2 else math.nan


def with_z(x: float, y: float, z: float) -> Point:
    """A Spot, or a plain pair if `z` is NaN."""
    return Spot(x, y, z) if z == z else (x, y)


def unit_vector(heading: float) -> Point:
    return lib.gar_cosine(heading), lib.gar_sine(heading)


def heading_of(x: float, y: float) -> float:
    heading: float = lib.gar_angle_of(x, y)
    return heading


def separation(a: Sequence[float], b: Sequence[float]) -> float:
    """Not math.dist, whose last bit may differ between versions of Python."""
    x, y = a[0] - b[0], a[1] - b[1]
    return math.sqrt(x * x + y * y)


def distance_between(start: Sequence[float], end: Sequence[float]) -> float:
    """Metres from one point to another, as seen from above. Between points on different floors,
    it is the straight line."""
    x, y = start[0] - end[0], start[1] - end[1]
    if type(start) is Spot and type(end) is Spot and abs(rise := start.z - end.z) > STOREY:
        return math.sqrt(x * x + y * y + rise * rise)
    return math.sqrt(x * x + y * y)


def walk_estimate(start: Sequence[float], end: Sequence[float]) -> float:
    """A guess at the metres of a walk, for choosing the nearest of several places. It allows for
    the way round by the stairs to another floor."""
    rise = abs(start.z - end.z) if type(start) is Spot and type(end) is Spot else 0.0
    return separation(start, end) + (WALK_PER_RISE * rise if rise > STOREY else 0.0)


def same_floor(a: Sequence[float], b: Sequence[float]) -> bool:
    """Whether two points that are close, as seen from above, are less than a storey apart in
    height. A point with no z is on every floor."""
    return type(a) is not Spot or type(b) is not Spot or abs(a.z - b.z) <= STOREY


def is_within(a: Sequence[float], b: Sequence[float], distance: float) -> bool:
    """Whether two points are on the same floor, and at most `distance` metres apart."""
    return separation(a, b) <= distance and same_floor(a, b)


def level_with(point: Sequence[float], x: float, y: float) -> Point:
    """The point (x, y) on the floor of `point`, from which it is derived."""
    return Spot(x, y, point.z) if type(point) is Spot else (x, y)


def as_list(point: Sequence[float], digits: int | None = None) -> list[float]:
    """A point as events and queries give it: [x, y], or [x, y, z] if it has a height."""
    numbers = [*point, point.z] if type(point) is Spot else list(point)
    return numbers if digits is None else [round(number, digits) for number in numbers]
