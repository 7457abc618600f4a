"""The part of an Npc that asks about the ground, and finds places to go to."""

from collections.abc import Sequence
from math import nan

from ...native import Cell, Point, enumeration, same_floor, unit_vector, xyz
from ..map import random_point
from .arguments import as_finite, as_point, as_spot
from .geometry import point_toward
from .part import Part

HARMFUL = enumeration("CELL")["harmful"]
RANDOM_POINT_TRIES = 12
FLOOR_TRIES = 4


class Map(Part):
    """`npc.map`: the ground, as the NPC's own body would find it. A point is (x, y) in metres."""

    __slots__ = ()

    def is_open(self, point: Sequence[float]) -> bool:
        """Whether the point is on the map, and not in anything solid."""
        return self._npc.game.places.is_open(as_spot(self._npc, point))

    def is_hiding_place(self, point: Sequence[float]) -> bool:
        """Whether the ground at the point hides an actor, as long grass does."""
        return bool(self._npc.game.core.map.flags(*xyz(as_spot(self._npc, point))) & Cell.HIDING)

    def is_harmful(self, point: Sequence[float]) -> bool:
        """Whether the ground at the point does damage, as fire does."""
        return bool(self._npc.game.core.map.flags(*xyz(as_spot(self._npc, point))) & HARMFUL)

    def is_vacant(self, point: Sequence[float]) -> bool:
        """Whether other bodies leave the NPC room to stand at the point. Walls are ignored."""
        game = self._npc.game
        room = self._npc.type.body.radius + game.scenario.movement.personal_space / 2
        return game.core.actors.is_vacant(*xyz(as_spot(self._npc, point)), room)

    def is_inside(self, area: str, point: Sequence[float]) -> bool:
        """Whether the point lies in the area with this name."""
        return self._npc.game.places.inside(self._area(area), as_spot(self._npc, point))

    def is_on_screen(self, point: Sequence[float], radius: float = 0.0) -> bool:
        """Whether a player's view takes in any part of a circle of `radius` metres there."""
        population = self._npc.game.core.population
        return population.on_screen(*xyz(as_spot(self._npc, point)), as_finite(radius, "radius"))

    def player_distance(self, point: Sequence[float]) -> float:
        """Metres from the point to the nearest player; infinity if there is none."""
        return self._npc.game.core.population.player_distance(*xyz(as_spot(self._npc, point)))

    def path_length(self, start: Sequence[float], end: Sequence[float]) -> float | None:
        """Metres that the NPC would walk between two points; None if there is no way. It searches
        for a path, so it costs far more than `can_reach`."""
        npc = self._npc
        return npc.game.core.navigation.path_length(
            as_spot(self._npc, start),
            as_spot(self._npc, end),
            npc.type.body.radius,
            npc.link_rules,
            npc.type.body.opens_doors,
        )

    def is_within_walk(self, start: Sequence[float], end: Sequence[float], metres: float) -> bool:
        """Whether the NPC would walk between two points in at most so many metres, with no ladder
        or jump. It costs less than `path_length`."""
        npc = self._npc
        game, radius = npc.game, npc.archetype.spec.body.radius
        if game.has_floors:
            ends = *xyz(as_spot(npc, start)), *xyz(as_spot(npc, end))
        else:
            ends = *as_point(start), nan, *as_point(end), nan
        return game.core.population.within_walk(*ends, radius, as_finite(metres, "metres"))

    def would_reach(self, heading: float, distance: float) -> Point:
        """Where the NPC would end if it walked `distance` metres along a heading in degrees,
        sliding along walls."""
        npc, distance = self._npc, as_finite(distance, "distance")
        x, y = unit_vector(as_finite(heading, "heading"))
        return npc.game.core.movement.probe(npc.handle, x * distance, y * distance) or npc.position

    def point_on_floor(self, start: Sequence[float], heading: float, distance: float) -> Point:
        """As `point_toward`, but it stays on the floor of `start`: it comes nearer if it would be
        past the edge of a balcony or over a stairwell."""
        npc, start = self._npc, as_spot(self._npc, start)
        for _ in range(FLOOR_TRIES):
            point = point_toward(start, heading, distance)
            if not npc.game.has_floors or same_floor(start, point := as_spot(npc, point)):
                return point
            distance /= 2
        return start

    def retreat_point(self, heading: float, distance: float) -> Point | None:
        """The point about `distance` metres away that takes the NPC farthest along a heading in
        degrees. None if it is cornered: if no point gains a quarter of that distance."""
        way = unit_vector(as_finite(heading, "heading"))
        place = self._npc.positions.find("retreat", None, way, distance)
        return place.at if place else None

    def safe_point(self) -> Point | None:
        """The nearest point where the NPC is neither blocked nor harmed; None if there is none."""
        return self._npc.game.core.movement.clear_place(self._npc.handle)

    def random_point(self, area: str) -> Point | None:
        """A random point that the NPC can reach in the area with this name. None if a few tries
        find none."""
        npc, within = self._npc, self._area(area)
        for _ in range(RANDOM_POINT_TRIES):
            if point := random_point(npc.game, within, npc.random, npc.can_reach):
                return point
        return None

    def search_point(self, centre: Sequence[float], radius: float) -> Point | None:
        """The nearest point to `centre`, within `radius` metres, that the NPC can reach and that
        no other searcher is going to. None if there is none."""
        place = self._npc.positions.find("search_spot", centre, None, radius)
        return place.at if place else None

    def hiding_point(
        self,
        centre: Sequence[float],
        radius: float,
        direction: Sequence[float] = (0, 0),
        tried: Sequence[Sequence[float]] = (),
    ) -> Point | None:
        """The likeliest point to hide at, within `radius` metres of `centre`; None if there is
        none. It favours points along the vector `direction`, and avoids the points in `tried`."""
        place = self._npc.positions.find("hiding_place", centre, direction, radius, tried)
        return place.at if place else None
