"""Geometry for steps. Unlike `math.dist` and `math.sin`, it gives the same bits everywhere."""

from collections.abc import Sequence

from ...native import Point, heading_of, level_with, unit_vector


def heading_between(start: Sequence[float], end: Sequence[float]) -> float:
    """The direction from one point to another, in degrees from +x toward +y."""
    return heading_of(end[0] - start[0], end[1] - start[1])


def point_toward(start: Sequence[float], heading: float, distance: float) -> Point:
    """The point that lies `distance` metres from `start`, along a heading in degrees. It keeps
    the height of `start`."""
    x, y = unit_vector(heading)
    return level_with(start, start[0] + x * distance, start[1] + y * distance)
