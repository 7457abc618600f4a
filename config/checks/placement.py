"""Checks that whatever a scenario puts on its map stands on open ground."""

from collections.abc import Iterator

from ..loading.faults import Key, ValidationIssue, unknown
from ..maps.grid import Grid
from ..schema.map import Area
from ..schema.scenario import Scenario

# How far to search for open ground to suggest in an error.
SUGGESTION_CELLS = 12


class PlacementChecks:
    def __init__(self, scenario: Scenario, grid: Grid) -> None:
        self.scenario, self.map, self.grid = scenario, scenario.map, grid
        self.walls = [terrain.blocked for terrain in self.map.legend.values()]
        self.doors: dict[tuple[int, int], str] = {}

    def all(self) -> Iterator[ValidationIssue]:
        yield from self._doors()
        for name, link in self.map.links.items():
            yield from self._on_open_ground(link.start, ("map", "links", name, "start"))
            yield from self._on_open_ground(link.end, ("map", "links", name, "end"))
        for name, node in self.map.nodes.items():
            # A node with no tags only names a point, so it may be in a wall.
            if node.tags:
                yield from self._on_open_ground(node.at, ("map", "nodes", name, "at"))
        scenario = self.scenario
        for key, spawn_options in scenario.spawn_options():
            if (area := self.map.areas.get(spawn_options.patrol or "")) and self._is_off_the_map(
                area
            ):
                yield (*key, "patrol"), f"that area is off the map ({self._extent()})"
            for field in ("at", "post", "alarm_post"):
                if (place := getattr(spawn_options, field, None)) is not None:
                    yield from self._on_open_ground(place, (*key, field))
            for number, waypoint in enumerate(spawn_options.route):
                yield from self._on_the_map(waypoint.at, (*key, "route", number))
        for table in ("sets", "sim_events", "pits"):
            for name, spec in getattr(scenario, table).items():
                if spec.at is not None:
                    yield from self._on_open_ground(spec.at, (table, name, "at"))

    def _doors(self) -> Iterator[ValidationIssue]:
        for name, door in self.map.doors.items():
            key = ("map", "doors", name)
            (column, row), (columns, rows) = self.map.cell_of(door.at), door.size
            if not self.grid.contains(column + columns - 1, row + rows - 1) or min(column, row) < 0:
                yield key, f"is off the map ({self._extent()})"
                continue
            cells = [(column + x, row + y) for x in range(columns) for y in range(rows)]
            if any(self._is_wall(*cell) for cell in cells):
                yield key, "is in a wall (make its cells floor)"
            elif other := next((self.doors[cell] for cell in cells if cell in self.doors), None):
                yield key, f'overlaps the door "{other}"'
            self.doors |= dict.fromkeys(cells, name)

    def _is_off_the_map(self, area: Area) -> bool:
        corners = [area.rect[:2], area.rect[2:]] if area.rect else area.polygon or []
        cells = [self.map.cell_of(corner) for corner in corners]
        columns, rows = [cell[0] for cell in cells], [cell[1] for cell in cells]
        width, height = self.grid.width, self.grid.height
        return min(max(columns), max(rows)) < 0 or min(columns) >= width or min(rows) >= height

    def _extent(self) -> str:
        (x, y), cell = self.map.origin, self.map.cell
        right, bottom = x + self.grid.width * cell, y + self.grid.height * cell
        return f"x runs from {x:g} to {right:g}, and y from {y:g} to {bottom:g}"

    def _is_wall(self, column: int, row: int) -> bool:
        return self.walls[self.grid.terrains[row * self.grid.width + column]]

    def _is_open(self, column: int, row: int) -> bool:
        door = self.doors.get((column, row))
        shut = door is not None and self.map.doors[door].state != "open"
        return self.grid.contains(column, row) and not shut and not self._is_wall(column, row)

    def _on_the_map(self, place: tuple[float, float] | str, key: Key) -> Iterator[ValidationIssue]:
        if isinstance(place, str):
            if place not in self.map.nodes:
                yield key, unknown("node", place, [*self.map.nodes, *self.map.routes])
        elif not self.grid.contains(*self.map.cell_of(place)):
            yield key, f"[{place[0]:g}, {place[1]:g}] is off the map ({self._extent()})"

    def _on_open_ground(
        self, place: tuple[float, float] | str, key: Key
    ) -> Iterator[ValidationIssue]:
        if isinstance(place, str) and place in self.map.nodes:
            place = self.map.nodes[place].at
        yield from self._on_the_map(place, key)
        if isinstance(place, str):
            return
        column, row = self.map.cell_of(place)
        if not self.grid.contains(column, row) or self._is_open(column, row):
            return
        span = range(-SUGGESTION_CELLS, SUGGESTION_CELLS + 1)
        near = [
            (x * x + y * y, x, y) for y in span for x in span if self._is_open(column + x, row + y)
        ]
        hint = ""
        if near:
            _, across, down = min(near)
            x, y = self.map.centre_of(column + across, row + down)
            hint = f" (the nearest open ground is [{x:g}, {y:g}])"
        what = "wall" if self._is_wall(column, row) else "closed door"
        yield key, f"[{place[0]:g}, {place[1]:g}] is in a {what}{hint}"
