"""Finds where `place` puts an actor, when the point that it gives may be blocked."""

from ...native import Cell, Point, Spot, level_with, same_floor, separation, xyz, z_of
from ...native.geometry import STOREY
from ..core import Actor, Game

# Metres. An actor that moves no farther than this has not climbed a storey. It has walked into a
# mesh's wall, where the only surface is the top of that wall.
STRIDE = 2.0
# Metres. From afar, the actor's own side of a wall is chosen only if it is at most so much farther
# from the point than the nearest side is.
MAX_DETOUR = 3.0
# How many half cells are searched for the face of a wall.
MAX_STEPS = 128


def _is_blocked(game: Game, at: Point, level: Point) -> bool:
    """Whether the point is solid, or has no ground as low as the floor of `level`."""
    return not game.places.is_open(at) or z_of(at) - z_of(level) > STOREY


def _way_out(game: Game, wanted: Point, toward: Point) -> Point | None:
    """The first open point on the line from one point to another."""
    length, step = separation(wanted, toward), game.scenario.map.cell / 2
    for number in range(1, MAX_STEPS if length else 0):
        share = min(number * step / length, 1)
        x, y = (wanted[axis] + (toward[axis] - wanted[axis]) * share for axis in (0, 1))
        if not _is_blocked(game, at := game.places.beside(wanted, x, y), wanted):
            return at
        if share == 1:
            break
    return None


def _walk(actor: Actor, to: Point) -> Point:
    """Where the actor would end if it walked straight to a point, sliding along walls."""
    x, y = actor.position
    return actor.game.core.movement.probe(actor.handle, to[0] - x, to[1] - y) or actor.position


def _on_own_side(actor: Actor, wanted: Point, nearest: Point) -> Point:
    """The free point on the actor's side of what blocks `wanted`. The nearest may be beyond it."""
    game, radius = actor.game, actor.type.body.radius
    walked = _walk(actor, nearest)
    if separation(walked, nearest) <= radius and same_floor(walked, nearest):
        return nearest
    stopped = _walk(actor, wanted)
    if (face := _way_out(game, wanted, stopped)) is None:
        return nearest
    if separation(stopped, face) <= radius + game.scenario.map.cell and same_floor(stopped, face):
        face = stopped
    elif separation(wanted, face) > separation(wanted, nearest) + MAX_DETOUR:
        return nearest
    return game.core.navigation.nearest_free(*xyz(face), radius) or nearest


def free_point(actor: Actor, place: Point | str) -> Point | None:
    """Where the actor's body fits, at or near a place; None if the map has no room for it."""
    game = actor.game
    wanted = game.places.locate(place, near=actor)
    x, y, z = xyz(wanted)
    nearest = game.core.navigation.nearest_free(x, y, z, actor.type.body.radius)
    if nearest is None:
        return None
    if game.level.triangles is not None and not isinstance(place, str):
        # The floor that the game has in mind: that of its z, or else the actor's own.
        level = place if isinstance(place, Spot) else actor.position
        if z - z_of(level) > STOREY and separation(actor.position, wanted) <= STRIDE:
            return _on_own_side(actor, level_with(level, x, y), nearest)
    if nearest == wanted or not game.core.map.flags(x, y, z) & Cell.SOLID:
        return nearest
    return _on_own_side(actor, wanted, nearest) if game.places.has(wanted) else nearest
