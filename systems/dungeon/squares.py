"""The map as packs see it: a grid of squares, four directions, and paths between squares."""

from collections.abc import Callable, Sequence
from heapq import heappop, heappush
from math import nan

from ...components.dungeon import Square
from ...native import Point, enumeration
from ..core import Game

# By direction: east, south, west and north.
STEPS = ((1, 0), (0, 1), (-1, 0), (0, -1))
CELL = enumeration("CELL")
HAZARDS = CELL["solid"] | CELL["harmful"]
SHUT, UNEVEN = CELL["shut"], CELL["uneven"]
# What still blocks a pack that can open doors.
PERMANENT_BARRIERS = CELL["harmful"] | CELL["barred"] | CELL["edge"]
BARRIERS = HAZARDS | SHUT | PERMANENT_BARRIERS


def distance(one: Square, other: Square) -> int:
    """The Manhattan distance, in squares."""
    return abs(one[0] - other[0]) + abs(one[1] - other[1])


def neighbour(square: Square, direction: int) -> Square:
    across, down = STEPS[direction]
    return square[0] + across, square[1] + down


def opposite(direction: int) -> int:
    return (direction + 2) % 4


def directions(start: Sequence[float], end: Sequence[float]) -> tuple[int, int]:
    """The two directions toward `end`: along the longer axis, and then along the shorter."""
    across, down = end[0] - start[0], end[1] - start[1]
    along_x, along_y = 0 if across >= 0 else 2, 1 if down >= 0 else 3
    return (along_x, along_y) if abs(across) >= abs(down) else (along_y, along_x)


def in_line(one: Square, other: Square) -> bool:
    return one[0] == other[0] or one[1] == other[1]


class Squares:
    """The grid of squares over the map's cells."""

    def __init__(self, game: Game) -> None:
        map_spec = game.scenario.map
        self._map = game.core.map
        self._origin = map_spec.origin
        self._navigation = game.core.navigation
        self._cells = max(round(game.scenario.dungeon.square / map_spec.cell), 1)
        self._size = game.size[0] // self._cells, game.size[1] // self._cells
        self._max_expansions = game.scenario.dungeon.search
        self.side = self._cells * map_spec.cell
        # By square: where its teleporter leads, and the bit that a user must have.
        self.teleporters: dict[Square, tuple[Square, int]] = {}
        for link in map_spec.links.values():
            if link.kind == "teleporter":
                start, end = self.of(link.start), self.of(link.end)
                rule = 1 << game.archetypes.link_rules.index(link.rule)
                self.teleporters[start] = end, rule
                if not link.one_way:
                    self.teleporters[end] = start, rule

    def of(self, point: Sequence[float]) -> Square:
        (left, top), side = self._origin, self.side
        return int((point[0] - left) // side), int((point[1] - top) // side)

    def centre(self, square: Square) -> Point:
        (left, top), side = self._origin, self.side
        return left + (square[0] + 0.5) * side, top + (square[1] + 0.5) * side

    def within(self, metres: float) -> int:
        """A range in metres, as a number of whole squares."""
        return int(metres / self.side + 1e-9)

    def _has(self, square: Square, flags: int) -> bool:
        cells = self._cells
        return self._map.count(0, square[0] * cells, square[1] * cells, cells, cells, flags) > 0

    def is_open(self, square: Square) -> bool:
        on_map = 0 <= square[0] < self._size[0] and 0 <= square[1] < self._size[1]
        return on_map and not self._has(square, BARRIERS)

    def is_dangerous(self, square: Square) -> bool:
        return self._has(square, HAZARDS)

    def has_closed_door(self, square: Square) -> bool:
        """Whether a closed door, with no lock, is all that keeps a pack out of the square."""
        return self._has(square, SHUT) and not self._has(square, PERMANENT_BARRIERS)

    def doors_in(self, square: Square) -> list[int]:
        x, y = self.centre(square)
        cell = self.side / self._cells
        offsets = [(step + 0.5) * cell - self.side / 2 for step in range(self._cells)]
        doors = {
            self._map.door_at(x + across, y + down, nan) for across in offsets for down in offsets
        }
        return sorted(doors - {-1})

    def can_walk(self, start: Square, end: Square) -> bool:
        """Whether the ground allows a step to the next square."""
        if not self.is_open(end):
            return False
        if not self._has(end, UNEVEN):
            return True
        length = self._navigation.path_length(self.centre(start), self.centre(end), 0.05, 0)
        return length is not None and length < 1.5 * self.side

    def find_path(
        self,
        start: Square,
        goal: Square,
        extra_cost: Callable[[Square], int | None],
        lines_up: bool,
        opens_doors: bool,
    ) -> list[Square]:
        """Finds a path with A*. It has the goal first, and is empty if none is found in the budget.

        `extra_cost` gives None for a square to avoid. With `lines_up`, ties go to the path that is
        soonest in the goal's row or column.
        """
        came_from, costs = {start: start}, {start: 0}
        frontier = [(0, 0, 0, start)]
        for _ in range(self._max_expansions):
            if not frontier:
                break
            square = heappop(frontier)[3]
            if distance(square, goal) == 1:
                path = [goal]
                while square != start:
                    path.append(square)
                    square = came_from[square]
                return path
            for across, down in STEPS:
                ahead = (square[0] + across, square[1] + down)
                cost = costs[square] + 1
                if cost >= costs.get(ahead, cost + 1):
                    continue
                if not (
                    self.can_walk(square, ahead) or (opens_doors and self.has_closed_door(ahead))
                ):
                    continue
                extra = extra_cost(ahead)
                if extra is None or cost + extra >= costs.get(ahead, cost + extra + 1):
                    continue
                came_from[ahead], costs[ahead] = square, cost + extra
                columns = abs(goal[0] - ahead[0])
                rows = abs(goal[1] - ahead[1])
                leg = min(columns, rows) if lines_up else max(columns, rows)
                heappush(frontier, (cost + extra + columns + rows, columns + rows, leg, ahead))
        return []
