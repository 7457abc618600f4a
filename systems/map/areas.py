"""Which points are in an area, and random points in one."""

from collections.abc import Callable
from functools import partial
from itertools import product

from ...components.map import Area
from ...config.maps.city_walls import point_in_polygon
from ...native import Point, xyz
from ..core import Game

# An area's main ground is found from this many by this many of its columns.
SAMPLES = 12


def _point_in_box(area: Area, across: float, down: float) -> Point | None:
    x0, y0, x1, y1 = area.box
    point = x0 + (x1 - x0) * across, y0 + (y1 - y0) * down
    return point if area.fills_box or point_in_polygon(area.corners, point) else None


def _open_surfaces(game: Game, area: Area, point: Point) -> list[Point]:
    """The open ground of the area at a point, from the lowest up."""
    low, high = area.heights or (-float("inf"), float("inf"))
    return [
        at for at in game.places.surfaces(*point) if low <= at.z <= high and game.places.is_open(at)
    ]


def random_point(
    game: Game,
    area: Area,
    draw: Callable[[], float],
    accepts: Callable[[Point], bool] | None = None,
) -> Point | None:
    """A random point in the area's box, on any of its floors. None if that point is outside the
    area, or if `accepts` takes none of the surfaces there."""
    point = _point_in_box(area, draw(), draw())
    if point is None:
        return None
    if not game.has_floors:
        if area.heights and not game.places.inside(area, point):
            return None
        return point if accepts is None or accepts(point) else None
    found = list(filter(accepts, _open_surfaces(game, area, point)))
    return found[int(draw() * len(found))] if len(found) > 1 else next(iter(found), None)


def _joined(game: Game, radius: float, start: Point, end: Point) -> bool:
    return game.core.navigation.reaches(*xyz(start), *xyz(end), radius, 0)


def main_ground(game: Game, area: Area, radius: float) -> Point | None:
    """A point on the connected ground that is the lowest surface in most of the area. A roof is as
    large as the floor under it, so only the lowest surfaces count."""
    shares = [(number + 0.5) / SAMPLES for number in range(SAMPLES)]
    columns = filter(None, (_point_in_box(area, *share) for share in product(shares, shares)))
    parts: list[list[Point]] = []
    for column in columns:
        for at in _open_surfaces(game, area, column)[:1]:
            part = next((part for part in parts if _joined(game, radius, at, part[0])), None)
            if part:
                part.append(at)
            elif _joined(game, radius, at, at):
                parts.append([at])
    return max(parts, key=len)[0] if parts else None


def spawn_points(
    game: Game, area: Area, draw: Callable[[], float], radius: float
) -> Callable[[], Point | None]:
    """A function that gives `random_point`s at which to spawn a body of this radius.

    A mesh has roofs and ledges that its author never meant anyone to stand on. So unless the area
    has `heights`, the points on a mesh are those from which the body can walk to its main ground.
    """
    is_mesh = game.level.triangles is not None
    main = main_ground(game, area, radius) if is_mesh and area.heights is None else None
    accepts = None if main is None else partial(_joined, game, radius, end=main)
    return partial(random_point, game, area, draw, accepts)
