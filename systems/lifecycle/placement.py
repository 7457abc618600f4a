"""Places round a point for a crowd to spawn at. They are near that point on foot."""

import math
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import count

from ...native import Point, separation, unit_vector, xyz, z_of
from ...native.geometry import STOREY
from ..core import Game

# Actors are placed around a point on a sunflower spiral, each this many degrees after the last.
GOLDEN_ANGLE = 137.50776405003785
# With that angle, the nth place lies at this share of the spacing, times the root of n.
SUNFLOWER_SPREAD = 0.66
# The rise for each metre of the steepest ground that a spiral spreads over.
STEEPEST_SPREAD = 0.3
# After this many places in a row that are not near, a crowd has filled its room.
MISSES_WHEN_FULL = 100


def is_near_on_foot(game: Game, centre: Sequence[float], at: Point, radius: float) -> bool:
    """Whether a body of this radius gets from the centre to a place with no long detour."""
    metres = separation(centre, at) * game.scenario.population.detour
    return game.core.population.within_walk(*xyz(centre), *xyz(at), radius, metres)


def _reachable_place(
    game: Game, centre: Sequence[float], radius: float, number: int, bodies: int = 1
) -> Point | None:
    spacing = 2 * radius + game.scenario.movement.personal_space
    away = spacing * SUNFLOWER_SPREAD * math.sqrt((number + 1.3) * bodies) if number else 0.0
    x, y = unit_vector(number * GOLDEN_ANGLE)
    at = game.places.beside(centre, centre[0] + x * away, centre[1] + y * away)
    # Past the edge of a balcony is the ground, which is no place for a crowd on the balcony.
    if game.has_floors and abs(z_of(at) - z_of(centre)) > max(STOREY, away * STEEPEST_SPREAD):
        return None
    return at if game.core.navigation.reaches(*xyz(centre), *xyz(at), radius, 0) else None


def spiral(
    game: Game, centre: Sequence[float], radius: float, number: int, bodies: int = 1
) -> Point | None:
    """The place with this number on a spiral around a point, where each place has room for so many
    bodies. None if it is not near the centre on foot."""
    at = _reachable_place(game, centre, radius, number, bodies)
    return at if at and is_near_on_foot(game, centre, at, radius) else None


def crowd_places(game: Game, centre: Point, radius: float) -> Iterator[Point | None]:
    """The places of a spiral in turn, with None for a miss. A crowd that has filled its room spills
    over to the places that are nearest on foot."""
    detours: list[tuple[float, int, Point]] = []
    misses = 0
    for number in count():
        at = _reachable_place(game, centre, radius, number)
        if at and is_near_on_foot(game, centre, at, radius):
            misses = 0
            yield at
            continue
        misses += 1
        if at and (walk := game.core.navigation.path_length(centre, at, radius, 0)) is not None:
            heappush(detours, (walk, number, at))
        yield heappop(detours)[2] if detours and misses > MISSES_WHEN_FULL else None
