"""The map as packs see it: a grid of squares, four directions, and paths between squares."""

from collections.abc import Callable, Sequence
from heapq import heappop, heappush

from ...components.dungeon import Square
from ...native import Cell, Point, Spot, enumeration, same_floor, xyz, z_of
from ...native.geometry import STOREY
from ..core import Game

# By direction: east, south, west and north.
STEPS = ((1, 0), (0, 1), (-1, 0), (0, -1))
CELL = enumeration("CELL")
HAZARDS = CELL["solid"] | CELL["harmful"]
SHUT, UNEVEN = CELL["shut"], CELL["uneven"]
NO_GROUND = CELL["solid"] | CELL["barred"]
# What still blocks a pack that can open doors.
PERMANENT_BARRIERS = CELL["harmful"] | CELL["barred"] | CELL["edge"]
BARRIERS = HAZARDS | SHUT | PERMANENT_BARRIERS
# A square's height is a whole number of these parts of a metre.
PER_METRE = 100
# How many squares a change of floor adds to a distance.
FLOOR_DISTANCE = 2


def distance(one: Square, other: Square) -> int:
    """The Manhattan distance, in squares. Squares on different floors are never neighbours."""
    away = abs(one[0] - other[0]) + abs(one[1] - other[1])
    return away if len(one) == 2 or is_level(one, other) else away + FLOOR_DISTANCE


def is_level(one: Square, other: Square) -> bool:
    """Whether two squares are less than a storey apart in height."""
    return len(one) == 2 or abs(one[2] - other[2]) <= STOREY * PER_METRE


def opposite(direction: int) -> int:
    return (direction + 2) % 4


def directions(start: Sequence[float], end: Sequence[float]) -> tuple[int, int]:
    """The two directions toward `end`: along the longer axis, and then along the shorter."""
    across, down = end[0] - start[0], end[1] - start[1]
    along_x, along_y = 0 if across >= 0 else 2, 1 if down >= 0 else 3
    return (along_x, along_y) if abs(across) >= abs(down) else (along_y, along_x)


def in_line(one: Square, other: Square) -> bool:
    return (one[0] == other[0] or one[1] == other[1]) and is_level(one, other)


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
        self._places, self._has_floors = game.places, game.has_floors
        # By column and row: each teleporter's start, its end, and the bit that a user must have.
        self._teleporters: dict[Square, list[tuple[Point, Point, int]]] = {}
        for link in map_spec.links.values():
            if link.kind == "teleporter":
                rule = 1 << game.archetypes.link_rules.index(link.rule)
                ways = [(link.start, link.end), (link.end, link.start)][: 1 if link.one_way else 2]
                for start, end in ways:
                    self._teleporters.setdefault(self.of(start)[:2], []).append((start, end, rule))

    def teleporter(self, square: Square) -> tuple[Square, int] | None:
        """Where the square's teleporter leads, and the bit that a user must have."""
        for start, end, rule in reversed(self._teleporters.get(square[:2], ())):
            if self.of(self._places.locate(start)) == square:
                return self.of(self._places.locate(end)), rule
        return None

    def of(self, point: Sequence[float]) -> Square:
        (left, top), side = self._origin, self.side
        square = int((point[0] - left) // side), int((point[1] - top) // side)
        return self._on_floor(square, z_of(point)) if self._has_floors else square

    def _on_floor(self, square: Square, z: float) -> Square:
        """The square at a column and a row whose surface is nearest to `z`. If that is on another
        floor, the square keeps `z`, and so has no ground."""
        ground = z_of(self._places.on_surface(self.centre(square), z))
        return (*square, round((z if abs(ground - z) > STOREY else ground) * PER_METRE))

    def neighbour(self, square: Square, direction: int) -> Square:
        across, down = STEPS[direction]
        ahead = square[0] + across, square[1] + down
        return self._on_floor(ahead, square[2] / PER_METRE) if self._has_floors else ahead

    def centre(self, square: Square) -> Point:
        (left, top), side = self._origin, self.side
        x, y = left + (square[0] + 0.5) * side, top + (square[1] + 0.5) * side
        return (x, y) if len(square) == 2 else Spot(x, y, square[2] / PER_METRE)

    def _middle_cell(self, square: Square) -> Point:
        x, y = centre = self.centre(square)
        offset = 0 if self._cells % 2 else self.side / self._cells / 2
        return self._places.beside(centre, x + offset, y + offset)

    def _cell_centres(self, square: Square) -> list[Point]:
        x, y = centre = self.centre(square)
        cell = self.side / self._cells
        offsets = [(step + 0.5) * cell - self.side / 2 for step in range(self._cells)]
        beside = self._places.beside
        return [beside(centre, x + across, y + down) for across in offsets for down in offsets]

    def within(self, metres: float) -> int:
        """A range in metres, as a number of whole squares."""
        return int(metres / self.side + 1e-9)

    def _has(self, square: Square, flags: int) -> bool:
        cells = self._cells
        rect = square[0] * cells, square[1] * cells, cells, cells
        if not self._has_floors:
            return self._map.count(0, *rect, flags) > 0
        centre = self.centre(square)
        layer = self._map.layer(*xyz(centre))
        is_even = not self._map.count(layer, *rect, UNEVEN | Cell.VOID)
        if is_even and same_floor(centre, self._places.beside(centre, *centre)):
            return self._map.count(layer, *rect, flags) > 0
        # Its cells may be in several layers, and some may have no ground on its floor.
        return any(
            (self._map.flags(*xyz(at)) if same_floor(centre, at) else NO_GROUND) & flags
            for at in self._cell_centres(square)
        )

    def is_open(self, square: Square) -> bool:
        on_map = 0 <= square[0] < self._size[0] and 0 <= square[1] < self._size[1]
        return on_map and not self._has(square, BARRIERS)

    def is_dangerous(self, square: Square) -> bool:
        return self._has(square, HAZARDS)

    def has_closed_door(self, square: Square) -> bool:
        """Whether a closed door, with no lock, is all that keeps a pack out of the square."""
        return self._has(square, SHUT) and not self._has(square, PERMANENT_BARRIERS)

    def doors_in(self, square: Square) -> list[int]:
        doors = {self._map.door_at(*xyz(at)) for at in self._cell_centres(square)}
        return sorted(doors - {-1})

    def can_walk(self, start: Square, end: Square) -> bool:
        """Whether the ground allows a step to the next square."""
        if not self.is_open(end):
            return False
        if not self._has(end, UNEVEN):
            return True
        ends = self.centre(start), self.centre(end)
        if self._has_floors:
            # A square's centre may be the corner of four cells, and the way from there is longer.
            ends = self._middle_cell(start), self._middle_cell(end)
        length = self._navigation.path_length(*ends, 0.05, 0)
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
                ahead: Square = (square[0] + across, square[1] + down)
                if self._has_floors:
                    ahead = self._on_floor(ahead, square[2] / PER_METRE)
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
