"""Where a load test's players appear, and how they wander over open ground."""

import math
import random
from typing import Any

Point = tuple[float, float]
# Metres a second; and the metres that are kept clear on each side of a player.
WALK, CLEARANCE = 1.5, 0.45
PLACES, TRIES = 5000, 4


class Ground:
    def __init__(self, world_map: dict[str, Any]) -> None:
        (self._x, self._y), self._cell = world_map["origin"], world_map["cell"]
        self._rows, self._width = world_map["rows"], world_map["width"]
        self._plain = {
            glyph
            for glyph, own in world_map["legend"].items()
            if not (own["blocked"] or own["door"] or own["harm"])
        }
        cells = (
            (random.randrange(self._width), random.randrange(len(self._rows)))
            for _ in range(PLACES)
        )
        self.places: list[Point] = [
            (self._x + (column + 0.5) * self._cell, self._y + (row + 0.5) * self._cell)
            for column, row in cells
            if self._rows[row][column] in self._plain
        ] or [(self._x, self._y)]

    def is_open(self, start: Point, end: Point) -> bool:
        """Whether the whole box round a short walk is."""
        (left, right), (top, bottom) = sorted((start[0], end[0])), sorted((start[1], end[1]))
        left, right = left - CLEARANCE - self._x, right + CLEARANCE - self._x
        top, bottom = top - CLEARANCE - self._y, bottom + CLEARANCE - self._y
        cell, rows = self._cell, self._rows
        if min(left, top) < 0 or right >= self._width * cell or bottom >= len(rows) * cell:
            return False
        columns = slice(int(left / cell), int(right / cell) + 1)
        crossed = rows[int(top / cell) : int(bottom / cell) + 1]
        return self._plain.issuperset("".join([row[columns] for row in crossed]))


class Walker:
    """Walks in straight legs."""

    __slots__ = ("_ground", "_leg", "_seconds", "heading", "vx", "vy", "x", "y")

    def __init__(self, ground: Ground, steps_a_second: float, steps_a_leg: int) -> None:
        self._ground, self._seconds = ground, 1 / max(steps_a_second, 1)
        self._leg, self.heading = self._seconds * steps_a_leg, random.uniform(0, 360)
        self.start_anywhere()

    def start_anywhere(self) -> None:
        self.put(random.choice(self._ground.places))

    def put(self, at: Point) -> None:
        self.x, self.y = at[0], at[1]
        self.turn()

    def turn(self) -> None:
        """Starts a leg over open ground. If it finds none, it goes back the way that it came."""
        start, was = (self.x, self.y), self.heading
        for tries in range(TRIES):
            self._face(was + (random.random() - 0.5) * (360 if tries else 115))
            end = self.x + self.vx * self._leg, self.y + self.vy * self._leg
            if self._ground.is_open(start, end):
                return
        self._face(was + 180)

    def _face(self, heading: float) -> None:
        self.heading, angle = heading % 360, math.radians(heading)
        self.vx, self.vy = math.cos(angle) * WALK, math.sin(angle) * WALK

    def step(self) -> None:
        self.x += self.vx * self._seconds
        self.y += self.vy * self._seconds
