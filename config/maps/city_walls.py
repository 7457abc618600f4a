"""Turns a city's lines into wall pieces and gates, and those into cells."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from ..checks.siege import check_city_layout
from ..loading.faults import Key, ValidationIssue, unknown
from ..schema.map import Door, MapSpec
from ..schema.siege import City

Point = tuple[float, float]
Cell = tuple[int, int]
# In metres: the width of a ramp, and of the block on either side of a gate.
RAMP_WIDTH, GATEHOUSE_WIDTH = 4.0, 3.0
# In metres. A piece that a gatehouse cuts narrower than this cannot be docked at or destroyed.
MIN_PIECE_WIDTH = 5.0
# A ramp's rise for each cell, as a share of `max_step`. It is low enough for diagonal steps too.
RAMP_RISE = 0.68
# Ramps do not shrink with a city, so below this scale they would block its drawn streets.
MIN_STREET_SCALE = 0.5


@dataclass(slots=True)
class WallPiece:
    """One wall piece or gate. Pieces with the same `run` stand in one straight, unbroken row."""

    at: Point
    out: Point
    depth: float
    width: float
    health: float
    run: int
    door: str | None = None
    dockable: bool = True
    destroyable: bool = True
    # The piece's cells and their heights. They are levelled when the piece is destroyed.
    cells: dict[Cell, float] = field(default_factory=dict)

    def point(self, out: float, across: float = 0.0) -> Point:
        (x, y), (out_x, out_y) = self.at, self.out
        return x + out_x * out - out_y * across, y + out_y * out + out_x * across


def point_in_polygon(corners: Sequence[Sequence[float]], point: Sequence[float]) -> bool:
    x, y, inside = point[0], point[1], False
    for (x0, y0), (x1, y1) in pairwise([*corners, corners[0]]):
        inside ^= (y0 > y) != (y1 > y) and x < x0 + (y - y0) * (x1 - x0) / (y1 - y0)
    return inside


def outline(city: City) -> list[Point]:
    """The polygon along the centre of the city's walls, with no corner repeated."""
    corners = [corner for wall in city.walls for corner in wall]
    return [corner for before, corner in pairwise([corners[-1], *corners]) if before != corner]


def transform_city(city: City, move: Callable[[Point], Point], turn: int = 0) -> City:
    """The city with every point moved. If it shrinks too far, its drawn streets are dropped."""
    cramped = _distance_squared(move((0, 0)), move((1, 0))) < MIN_STREET_SCALE * MIN_STREET_SCALE

    def box(rect: Sequence[float]) -> tuple[float, ...]:
        (x0, y0), (x1, y1) = move((rect[0], rect[1])), move((rect[2], rect[3]))
        return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)

    changes: dict[str, Any] = {
        "walls": [list(map(move, wall)) for wall in city.walls],
        "streets": [] if cramped else [list(map(move, street)) for street in city.streets],
        "gates": [gate.model_copy(update={"at": move(gate.at)}) for gate in city.gates],
        "stretches": [one.model_copy(update={"rect": box(one.rect)}) for one in city.stretches],
        "buildings": list(map(box, city.buildings)),
        "perimeter": city.perimeter and list(map(move, city.perimeter)),
        "victory": city.victory and move(city.victory),
        "lines": [
            line.model_copy(
                update={
                    "at": move(line.at),
                    "heading": None if line.heading is None else line.heading + turn,
                }
            )
            for line in city.lines
        ],
    }
    return city.model_copy(update=changes)


def place_city(
    city: City, prefabs: Mapping[str, City], key: Key, issues: list[ValidationIssue]
) -> City:
    """The city with its prefab filled in, and its points in map coordinates."""
    if city.prefab is not None and city.prefab in prefabs:
        own = {name: getattr(city, name) for name in city.model_fields_set}
        city = prefabs[city.prefab].model_copy(update=own)
    elif city.prefab is not None:
        issues.append(((*key, "prefab"), unknown("prefab", city.prefab, prefabs)))
    (x, y), (cos, sin) = city.at, [(1, 0), (0, 1), (-1, 0), (0, -1)][city.turn // 90]
    city = transform_city(
        city, lambda at: (x + at[0] * cos - at[1] * sin, y + at[0] * sin + at[1] * cos), city.turn
    )
    return city.model_copy(update={"prefab": None, "at": (0.0, 0.0), "turn": 0})


def _covered_cells(
    ground: MapSpec, piece: WallPiece, outs: Point, half: float
) -> Iterator[tuple[Cell, float]]:
    """The cells of a rectangle on the piece, each with its distance outward from the piece.

    The rectangle spans `outs` outward, and `half` to either side.
    """
    corners = [ground.cell_of(piece.point(out, across)) for out in outs for across in (-half, half)]
    columns, rows = zip(*corners, strict=True)
    for row in range(min(rows), max(rows) + 1):
        for column in range(min(columns), max(columns) + 1):
            x, y = ground.centre_of(column, row)
            x, y = x - piece.at[0], y - piece.at[1]
            out, across = x * piece.out[0] + y * piece.out[1], y * piece.out[0] - x * piece.out[1]
            if outs[0] <= out <= outs[1] and abs(across) <= half:
                yield (column, row), out


def _wall_pieces(city: City) -> list[WallPiece]:
    pieces, ring = [], outline(city)
    for run, ((x0, y0), (x1, y1)) in enumerate(
        span for wall in city.walls for span in pairwise(wall)
    ):
        length = math.sqrt((x1 - x0) * (x1 - x0) + (y1 - y0) * (y1 - y0))
        count = math.ceil(length / city.piece - 0.25) if length > 1 else 0
        for number in range(count):
            share, out = (number + 0.5) / count, ((y1 - y0) / length, (x0 - x1) / length)
            at = x0 + (x1 - x0) * share, y0 + (y1 - y0) * share
            piece = WallPiece(at, out, city.thickness, length / count, city.health, run)
            if point_in_polygon(ring, piece.point(0.1)):
                piece.out = -out[0], -out[1]
            for stretch in city.stretches:
                if all(stretch.rect[axis] <= at[axis] <= stretch.rect[axis + 2] for axis in (0, 1)):
                    piece.dockable, piece.destroyable = stretch.dockable, stretch.destroyable
                    piece.health = stretch.health or city.health
            pieces.append(piece)
    return pieces


def _distance_squared(one: Point, other: Point) -> float:
    return (one[0] - other[0]) * (one[0] - other[0]) + (one[1] - other[1]) * (one[1] - other[1])


@dataclass(slots=True)
class WallLayout:
    pieces: list[WallPiece]
    # The heights of cells that cannot be destroyed: corners, gatehouses, and gateways at 0.
    fixed: dict[Cell, float]
    doors: dict[str, Door]


def _cut_gatehouse(walls: list[WallPiece], cut: WallPiece, gate: WallPiece) -> list[WallPiece]:
    """Cuts a gatehouse out of the pieces that it stands in, and ends their run there."""
    left, half, run = [], gate.width / 2 + GATEHOUSE_WIDTH, cut.run
    fresh = max(wall.run for wall in walls) + 1
    for wall in walls:
        if wall.run != run:
            left.append(wall)
            continue
        x, y = wall.at[0] - gate.at[0], wall.at[1] - gate.at[1]
        across = y * wall.out[0] - x * wall.out[1]
        for side in (-1, 1):
            near, far = max(side * across - wall.width / 2, half), side * across + wall.width / 2
            if far <= near:
                continue
            part = replace(wall, run=fresh + (side > 0), cells={})
            if near == half:
                part.at, part.width = wall.point(0, side * (near + far) / 2 - across), far - near
                if part.width < MIN_PIECE_WIDTH:
                    part.dockable = part.destroyable = False
            left.append(part)
    return left


def _cut_gates(name: str, city: City, ground: MapSpec, made: WallLayout) -> None:
    """A door is a rectangle of cells, so a gate faces along x or y, whatever its wall does."""
    walls, gates, cell = made.pieces, [], ground.cell
    for number, gate in enumerate(city.gates, 1):
        if not walls:
            break
        wall = min(walls, key=lambda piece: _distance_squared(piece.at, gate.at))
        (out_x, out_y), x, y = wall.out, gate.at[0] - wall.at[0], gate.at[1] - wall.at[1]
        at = wall.point(0, min(max(y * out_x - x * out_y, -wall.width / 2), wall.width / 2))
        across = max(round(gate.width / cell), 1)
        size = (1, across) if abs(out_x) >= abs(out_y) else (across, 1)
        out = (
            (math.copysign(1, out_x), 0.0)
            if abs(out_x) >= abs(out_y)
            else (0.0, math.copysign(1, out_y))
        )
        corner = ground.centre_of(
            *ground.cell_of((at[0] - (size[0] - 1) * cell / 2, at[1] - (size[1] - 1) * cell / 2))
        )
        at = corner[0] + (size[0] - 1) * cell / 2, corner[1] + (size[1] - 1) * cell / 2
        door = gate.name or f"{name}_gate_{number}"
        piece = WallPiece(at, out, cell, across * cell, gate.health, -number, door, dockable=False)
        skew = min(abs(out_x), abs(out_y)) / max(abs(out_x), abs(out_y))
        deep = city.thickness / 2 + skew * (piece.width / 2 + GATEHOUSE_WIDTH)
        house = _covered_cells(ground, piece, (-deep, deep), piece.width / 2 + GATEHOUSE_WIDTH)
        made.fixed |= {spot: city.height for spot, _ in house}
        way = _covered_cells(
            ground, piece, (-deep - 2 * cell, deep + 2 * cell), piece.width / 2 - cell / 4
        )
        made.fixed |= {spot: 0.0 for spot, _ in way}
        made.doors[door] = Door(at=corner, size=size, state="locked")
        walls = _cut_gatehouse(walls, wall, piece)
        gates.append(piece)
    made.pieces = walls + gates


def lay_out_walls(name: str, city: City, ground: MapSpec) -> WallLayout:
    made, half = WallLayout(_wall_pieces(city), {}, {}), city.thickness / 2
    for corner in (corner for wall in city.walls for corner in wall):
        block = WallPiece(corner, (1.0, 0.0), 0, 0, 0, 0)
        made.fixed |= {
            spot: city.height for spot, _ in _covered_cells(ground, block, (-half, half), half)
        }
    _cut_gates(name, city, ground, made)
    walls, taken = [piece for piece in made.pieces if not piece.door], set(made.fixed)
    for piece in walls:
        body = _covered_cells(ground, piece, (-half, half), piece.width / 2 + 1e-6)
        piece.cells = {spot: city.height for spot, _ in body if spot not in taken}
        taken |= set(piece.cells)
    # Every second piece has a ramp down into the city. A short run has one on its first piece.
    slope = ground.max_step * RAMP_RISE / ground.cell
    runs: dict[int, list[WallPiece]] = {}
    for piece in walls:
        runs.setdefault(piece.run, []).append(piece)
    for row in runs.values():
        for piece in row[1:-1:2] or row[:1]:
            ramp = _covered_cells(
                ground, piece, (-half - city.height / max(slope, 0.1), 0), RAMP_WIDTH / 2
            )
            piece.cells |= {
                spot: round(min(city.height + (out + half) * slope, city.height), 3)
                for spot, out in ramp
                if spot not in taken
            }
            taken |= set(piece.cells)
    return made


def build_cities(
    ground: MapSpec,
    size: Cell,
    cells: bytearray,
    heights: "memoryview[float]",
    issues: list[ValidationIssue],
) -> dict[str, Door]:
    """Draws the cities into `cells` and `heights`, and returns the doors of their gates."""
    glyphs, doors, (width, height) = list(ground.legend), dict[str, Door](), size
    for name, city in ground.cities.items():
        key = ("map", "cities", name)
        corners = [ground.cell_of(corner) for wall in city.walls for corner in wall]
        if len(set(corners)) < 3 or not all(
            0 <= x <= width and 0 <= y <= height for x, y in corners
        ):
            issues.append(((*key, "walls"), "should have three corners or more, all on the map"))
            continue
        if faults := [((*key, *where), text) for where, text in check_city_layout(city)]:
            issues += faults
            continue
        for x0, y0, x1, y1 in city.buildings:
            (left, top), (right, bottom) = ground.cell_of((x0, y0)), ground.cell_of((x1, y1))
            for row in range(max(top, 0), min(bottom, height)):
                for column in range(max(left, 0), min(right, width)):
                    cells[row * width + column] = glyphs.index("#")
        made = lay_out_walls(name, city, ground)
        for part in (*(piece.cells for piece in made.pieces), made.fixed):
            for (column, row), level in part.items():
                if 0 <= column < width and 0 <= row < height:
                    cells[row * width + column] = glyphs.index(".")
                    heights[row * width + column] = level
        doors |= made.doors
    return doors
