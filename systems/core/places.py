"""The named places of a map, and the checks on a place that a command gives."""

import math
import zlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...components.map import Area, Node
from ...config.loading.faults import unknown
from ...config.maps.city_walls import point_in_polygon
from ...config.schema.values import MAX_HEIGHT
from ...native import NO_FLOOR, Cell, Point, Spot, xyz, z_of
from .commands import CommandError

if TYPE_CHECKING:
    from .actor import Actor
    from .game import Game

Column = Sequence[float]
# Metres. Surfaces that are closer in height are one.
LEAST_GAP = 0.01


class Places:
    """A world's nodes and areas, by name."""

    def __init__(self, game: "Game") -> None:
        self._map, self._spec, self._size = game.core.map, game.scenario.map, game.size
        self._has_floors, self._layers = game.has_floors, game.level.layers
        self._z = game.tables.z
        # A checksum of all but the map's cells, which tells a client that the map was edited.
        shape = f"{game.size}{self._layers}{game.level.triangles is None}"
        self.layout = zlib.crc32((shape + self._spec.model_dump_json()).encode())
        self.nodes: dict[str, Node] = {}
        self.tagged: dict[str, list[Node]] = {}
        # Nodes so near each other that only one can be held, under the name of the first.
        self.clusters: dict[str, list[Node]] = {}
        self.areas: dict[str, Area] = {}

    def is_open(self, at: Sequence[float]) -> bool:
        return not self._map.flags(*xyz(at)) & Cell.SOLID

    def has(self, point: Point) -> bool:
        """Whether the point is on the map."""
        column, row = self._spec.cell_of(point)
        return 0 <= column < self._size[0] and 0 <= row < self._size[1]

    def inside(self, area: Area, point: Sequence[float]) -> bool:
        """A point with no z is on the lowest surface."""
        if area.heights is not None:
            z = self._map.nearest_ground(*xyz(point))
            if not area.heights[0] <= z <= area.heights[1]:
                return False
        return point_in_polygon(area.corners, point)

    def surfaces(self, x: float, y: float) -> list[Spot]:
        """The point on each surface there, from the lowest up."""
        centre = self._spec.centre_of(*self._spec.cell_of((x, y)))
        found: list[Spot] = []
        above, step = math.inf, self._spec.max_step
        # At a cell's centre the ground has the cell's own height, whatever its slope.
        for _ in range(self._layers):
            z = self._map.ground(*centre, min(above - step - LEAST_GAP, 2 * MAX_HEIGHT))
            if not NO_FLOOR < z < above - LEAST_GAP:
                break
            found.append(Spot(x, y, above := z))
        return found[::-1]

    def _spot(self, x: float, y: float, ground: float, otherwise: float) -> Point:
        return Spot(
            x, y, ground if ground > NO_FLOOR else 0.0 if math.isnan(otherwise) else otherwise
        )

    def beside(self, point: Sequence[float], x: float, y: float) -> Point:
        """(x, y) on the surface that is nearest in height to `point`, from which it is derived."""
        if not self._has_floors:
            return x, y
        z = z_of(point)
        return self._spot(x, y, self._map.nearest_ground(x, y, z), z)

    def on_surface(self, point: Sequence[float], near: float = math.nan) -> Point:
        """What a point that a user gives means: the surface under its z, or else the one nearest to
        the height `near`, or else the lowest. On a flat map it has no z."""
        x, y, z = xyz(point)
        if not self._has_floors:
            return x, y
        if math.isnan(z):
            return self._spot(x, y, self._map.nearest_ground(x, y, near), near)
        return self._spot(x, y, self._map.ground(x, y, z), z)

    def from_row(self, xs: Column, ys: Column, zs: Column, row: int) -> Point:
        """The position that is kept in three columns of a table."""
        return Spot(xs[row], ys[row], zs[row]) if self._has_floors else (xs[row], ys[row])

    def on_the_map(
        self, place: Point | str, field: str = "at", near: "Actor | None" = None
    ) -> Point:
        """As `locate`, but it also refuses a point that is off the map."""
        point = self.locate(place, field, near)
        if not self.has(point):
            raise CommandError(f"{field}: [{point[0]:g}, {point[1]:g}] is off the map", "refused")
        return point

    def locate(self, place: Point | str, field: str = "at", near: "Actor | None" = None) -> Point:
        """The point on its surface, or that of the node with this name. A point with no z is on the
        surface that is nearest in height to the actor `near`. Raises CommandError."""
        if type(place) is tuple and not self._has_floors:
            return place
        if not isinstance(place, str):
            return self.on_surface(place, self._z[near.slot] if near else math.nan)
        if place not in self.nodes:
            raise CommandError(f"{field}: {unknown('node', place, self.nodes)}", "not_found")
        return self.nodes[place].at
