"""Checks that whatever a scenario puts on its map stands on open ground."""

from collections.abc import Iterator

from ...native import NO_FLOOR, Point, Spot
from ..loading.faults import Key, ValidationIssue, point_text, unknown
from ..maps.grid import Grid
from ..schema.jobs import Shift
from ..schema.map import Area
from ..schema.scenario import Scenario

# How far to search for open ground to suggest in an error.
SUGGESTION_CELLS = 12


class PlacementChecks:
    def __init__(self, scenario: Scenario, grid: Grid) -> None:
        self.scenario, self.map, self.grid = scenario, scenario.map, grid
        self.walls = [terrain.blocked for terrain in self.map.legend.values()]
        # By layer, column and row.
        self.doors: dict[tuple[int, int, int], str] = {}
        # Warnings that `all` has found.
        self.doubts: list[ValidationIssue] = []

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
            for index, shift in enumerate(spawn_options.schedule):
                yield from self._shift(shift, (*key, "schedule", index))
        for name, light in self.map.lights.items():
            yield from self._lamp(light.at, ("map", "lights", name, "at"))
        for table in ("sets", "sim_events", "pits"):
            for name, spec in getattr(scenario, table).items():
                if spec.at is not None:
                    yield from self._on_open_ground(spec.at, (table, name, "at"))
        for name, area in self.map.areas.items():
            if area.heights and not self._has_surface(area, *area.heights):
                self.doubts.append((("map", "areas", name, "heights"), "hold no floor of the area"))

    def _shift(self, shift: Shift, key: Key) -> Iterator[ValidationIssue]:
        if shift.node is not None and shift.node not in self.map.nodes:
            yield (*key, "node"), unknown("node", shift.node, self.map.nodes)
        for number, waypoint in enumerate(shift.route):
            if waypoint.at not in self.map.routes:
                yield from self._on_the_map(waypoint.at, (*key, "route", number))

    def _lamp(self, at: Point, key: Key) -> Iterator[ValidationIssue]:
        yield from self._on_the_map(at, key)
        column, row = self.map.cell_of(at)
        cell = self.grid.layer_of(self.map, at), column, row
        if self.grid.contains(column, row) and self._is_wall(*cell):
            message = f"{point_text(at)} is in a wall, which may block its light"
            self.doubts.append((key, message + self._hint(at, *cell)))

    def _doors(self) -> Iterator[ValidationIssue]:
        for name, door in self.map.doors.items():
            key = ("map", "doors", name)
            (column, row), (columns, rows) = self.map.cell_of(door.at), door.size
            if not self.grid.contains(column + columns - 1, row + rows - 1) or min(column, row) < 0:
                yield key, f"is off the map ({self._extent()})"
                continue
            self._check_height(door.at, (*key, "at"))
            z = self.grid.height_of(self.grid.layer_of(self.map, door.at), column, row)
            cells = [
                self._cell_near(column + x, row + y, z) for x in range(columns) for y in range(rows)
            ]
            if any(self._is_gap(*cell) for cell in cells):
                yield key, "has a cell with no floor"
            elif any(self._is_wall(*cell) for cell in cells):
                yield key, "is in a wall (make its cells floor)"
            elif other := next((self.doors[cell] for cell in cells if cell in self.doors), None):
                yield key, f'overlaps the door "{other}"'
            self.doors |= dict.fromkeys(cells, name)

    def _cells_of(self, area: Area) -> tuple[range, range]:
        """The columns and rows of the map that the area's box touches."""
        corners = [area.rect[:2], area.rect[2:]] if area.rect else area.polygon or []
        columns, rows = zip(*map(self.map.cell_of, corners), strict=True)
        return (
            range(max(min(columns), 0), min(max(columns) + 1, self.grid.width)),
            range(max(min(rows), 0), min(max(rows) + 1, self.grid.height)),
        )

    def _is_off_the_map(self, area: Area) -> bool:
        return not all(self._cells_of(area))

    def _has_surface(self, area: Area, low: float, high: float) -> bool:
        (columns, rows), grid = self._cells_of(area), self.grid
        if not grid.heights:
            return low <= 0 <= high
        heights = memoryview(grid.heights).cast("f")
        starts = (grid.index(layer, 0, row) for row in rows for layer in range(grid.layers))
        return any(
            low <= z <= high
            for start in starts
            for z in heights[start + columns.start : start + max(columns.stop, 0)]
        )

    def _extent(self) -> str:
        (x, y), cell = self.map.origin, self.map.cell
        right, bottom = x + self.grid.width * cell, y + self.grid.height * cell
        return f"x runs from {x:g} to {right:g}, and y from {y:g} to {bottom:g}"

    def _cell_near(self, column: int, row: int, z: float) -> tuple[int, int, int]:
        """The layer, column and row of the surface that is nearest in height."""
        surfaces = self.grid.surfaces(column, row) if self.grid.layers > 1 else []
        return min(surfaces, key=lambda one: abs(one[0] - z), default=(0, 0))[1], column, row

    def _is_gap(self, layer: int, column: int, row: int) -> bool:
        return self.grid.height_of(layer, column, row) == NO_FLOOR

    def _is_wall(self, layer: int, column: int, row: int) -> bool:
        return self.walls[self.grid.terrains[self.grid.index(layer, column, row)]]

    def _is_open(self, layer: int, column: int, row: int) -> bool:
        cell = layer, column, row
        if (door := self.doors.get(cell)) is not None and self.map.doors[door].state != "open":
            return False
        return self.grid.contains(column, row) and not (self._is_wall(*cell) or self._is_gap(*cell))

    def _check_height(self, point: Point, key: Key) -> None:
        """Such a z still means a surface, but most often not the one that its author meant."""
        if not isinstance(point, Spot):
            return
        column, row = self.map.cell_of(point)
        heights = [height for height, _ in self.grid.surfaces(column, row)]
        meant = self.grid.height_of(self.grid.layer_of(self.map, point), column, row)
        if heights and not -self.map.max_step <= point.z - meant <= self.map.headroom:
            listed = ", ".join(f"{height:.4g}" for height in heights)
            message = f"has no surface near its z, so it means the one at {meant:.4g}"
            self.doubts.append(
                (key, f"{point_text(point)} {message} (the surfaces there: {listed})")
            )

    def _on_the_map(self, place: tuple[float, float] | str, key: Key) -> Iterator[ValidationIssue]:
        if isinstance(place, str):
            if place not in self.map.nodes:
                yield key, unknown("node", place, [*self.map.nodes, *self.map.routes])
        elif not self.grid.contains(*self.map.cell_of(place)):
            yield key, f"{point_text(place)} is off the map ({self._extent()})"
        else:
            self._check_height(place, key)

    def _on_open_ground(
        self, place: tuple[float, float] | str, key: Key
    ) -> Iterator[ValidationIssue]:
        if isinstance(place, str) and place in self.map.nodes:
            place = self.map.nodes[place].at
        yield from self._on_the_map(place, key)
        if isinstance(place, str):
            return
        column, row = self.map.cell_of(place)
        cell = self.grid.layer_of(self.map, place), column, row
        if self.grid.contains(column, row) and not self._is_open(*cell):
            yield key, f"{point_text(place)} {self._why_not_open(*cell)}{self._hint(place, *cell)}"

    def _why_not_open(self, layer: int, column: int, row: int) -> str:
        if self._is_gap(layer, column, row):
            return "has no floor"
        z, headroom = self.grid.height_of(layer, column, row), self.map.headroom
        if any(0 < height - z < headroom for height, _ in self.grid.surfaces(column, row)):
            return f"has less than map.headroom ({headroom:g}) above it"
        return "is in a wall" if self._is_wall(layer, column, row) else "is in a closed door"

    def _hint(self, point: Point, layer: int, column: int, row: int) -> str:
        """Names open ground on another floor of this cell, or else the nearest on this floor."""
        for height, other in self.grid.surfaces(column, row):
            if not isinstance(point, Spot) and self._is_open(other, column, row):
                return (
                    f" (for the floor above it, give {point_text(Spot(*point, round(height, 2)))})"
                )
        z = self.grid.height_of(layer, column, row)
        span = range(-SUGGESTION_CELLS, SUGGESTION_CELLS + 1)
        for _, x, y in sorted((x * x + y * y, x, y) for y in span for x in span):
            if self._is_open(*(cell := self._cell_near(column + x, row + y, z))):
                at = self.map.centre_of(*cell[1:])
                if self.grid.has_floors:
                    at = Spot(*at, round(self.grid.height_of(*cell), 2))
                return f" (the nearest open ground is {point_text(at)})"
        return ""
