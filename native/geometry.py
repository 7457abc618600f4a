"""Geometry that gives the same bits on every platform."""

import math
from collections.abc import Sequence
from typing import Self

from ._core import lib

Point = tuple[float, float]


class Spot(Point):
    """A point that knows its height. It is still the pair (x, y), and has `z` beside that.

    The height says which of the surfaces above one another is meant.
    """

    z: float

    def __new__(cls, x: float, y: float, z: float) -> Self:
        self = tuple.__new__(cls, (x, y))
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
