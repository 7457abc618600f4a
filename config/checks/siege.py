"""Checks that a city's walls and gates are drawn so that they can be built."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import combinations, pairwise, starmap

from ..loading.faults import ValidationIssue
from ..schema.siege import City

Point = tuple[float, float]
Span = tuple[Point, Point]
# A gate more than this many metres from the face of a wall is an error.
GATE_SLACK = 8.0


def _side_of(start: Point, end: Point, at: Point) -> float:
    return (end[0] - start[0]) * (at[1] - start[1]) - (end[1] - start[1]) * (at[0] - start[0])


def _between(start: Point, end: Point, share: float) -> Point:
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


def _crossing(one: Span, other: Span) -> Point | None:
    """Where two segments cross. Segments that only touch do not count."""
    start, end = (_side_of(*other, at) for at in one)
    if start * end < 0 and _side_of(*one, other[0]) * _side_of(*one, other[1]) < 0:
        return _between(*one, start / (start - end))
    return None


def _nearest_on(start: Point, end: Point, at: Point) -> Point:
    ahead = (at[0] - start[0]) * (end[0] - start[0]) + (at[1] - start[1]) * (end[1] - start[1])
    return _between(start, end, min(max(ahead / max(math.dist(start, end) ** 2, 1e-9), 0), 1))


def check_city_layout(city: City) -> Iterator[ValidationIssue]:
    """Finds crossing walls and misplaced gates. The keys are relative to the city's own key."""
    spans = [span for wall in city.walls for span in pairwise(wall)]
    if at := next(filter(None, starmap(_crossing, combinations(spans, 2))), None):
        yield ("walls",), f"cross at [{at[0]:.0f}, {at[1]:.0f}] (list the corners in order)"
    for index, gate in enumerate(city.gates):
        x, y = min((_nearest_on(*span, gate.at) for span in spans), key=partial(math.dist, gate.at))
        if math.dist((x, y), gate.at) > city.thickness / 2 + GATE_SLACK:
            yield ("gates", index, "at"), f"is on no wall (the nearest is at [{x:.0f}, {y:.0f}])"
