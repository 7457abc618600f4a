"""Where a group goes to get out of an enemy's fire."""

from ...native import Point, separation, unit_vector, xyz
from ..core import Actor
from .group import Group
from .orders import clamp_to_map
from .vectors import along, bearing, right_of, toward

# Degrees from straight away from the shooter, in the order that they are tried.
TURNS = (0, 30, -30, 60, -60, 90, -90, 125, -125)
# Shares of the way out of the shooter's range. A nearer place will do only if it is hidden.
SHARES = (0.35, 0.7, 1.0, 1.5)
# Metres that are worth a march.
LEAST_MOVE = 6.0


def _is_hidden(group: Group, place: Point, shooter: Actor) -> bool:
    """Whether walls cover the middle and both ends of the group, if it stood at a place."""
    game, origin = group.game, group.shooter_at
    across = right_of(toward(origin, place))
    ends = (along(place, across, side * group.width / 2) for side in (0, -1, 1))
    return not any(
        game.core.map.clear_of_walls(
            *xyz(origin), *xyz(game.places.beside(place, *end)), shooter.type.body.eye
        )
        for end in ends
    )


def find_shelter(group: Group, shooter: Actor) -> Point | None:
    """The nearest place that is hidden from the shooter or out of its range, or else the farthest
    from it. None if the group is cornered."""
    game, start, origin = group.game, group.at, group.shooter_at
    away, radius = separation(start, origin), group.troops.archetype.spec.body.radius
    reach = max(shooter.in_hand.reach, away)
    safe = reach + group.table.settings.under_fire.margin + group.depth / 2
    best, farthest = None, away + LEAST_MOVE
    for share in SHARES:
        metres = max((safe - away) * share, LEAST_MOVE)
        for turn in TURNS:
            place = clamp_to_map(
                group, along(start, unit_vector(bearing(origin, start) + turn), metres)
            )
            gap = separation(place, origin)
            will_do = gap >= safe - 1 or _is_hidden(group, place, shooter)
            if (will_do or gap > farthest) and game.core.population.within_walk(
                *xyz(start), *xyz(place), radius, 2 * metres
            ):
                if will_do:
                    return place
                best, farthest = place, gap
    return best
