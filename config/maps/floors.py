"""Stacks drawn floors above the ground, as the layers of one level."""

import re
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice

from ...native import NO_FLOOR, Spot
from ..loading.faults import Key, ValidationIssue
from ..schema.map import MAX_GLYPHS, MapSpec, Terrain
from .grid import FLOOR, MAX_ROW_FAULTS, Grid, encode_rows, row_faults

NOTHING = " "
# What a surface becomes when there is no room to stand on it. Sight and shots still cross it.
CRAMPED = Terrain(blocked=True)
# Metres that are kept between a surface and the floor above it, so that z tells them apart.
LEAST_GAP = 0.125
# Heights are 32-bit floats, so a room that is exactly `headroom` high may seem a little lower.
ROUNDING = 1e-3
PRESENT = re.compile(b"\x01+")


@dataclass(frozen=True)
class DrawnFloor:
    height: float
    # For each cell: its glyph's index in the legend, and 1 if it has a floor.
    cells: bytearray
    present: bytearray
    # What to blame for a fault in it: a key, and the start of the message.
    key: Key
    label: str = ""


def read_floors(
    spec: MapSpec, width: int, height: int, issues: list[ValidationIssue]
) -> list[DrawnFloor]:
    """The floors of `[[map.floors]]`, without those that have faults."""
    codes = {glyph: code for code, glyph in enumerate(spec.legend)}
    codes[NOTHING] = codes[FLOOR]
    is_floor = {glyph: int(glyph != NOTHING) for glyph in codes}
    floors = []
    for number, floor in enumerate(spec.floors):
        key: Key = ("map", "floors", number)
        faults: list[ValidationIssue] = [
            ((*key, "rows", row), message)
            for row, message in islice(row_faults(floor.rows, width, set(codes)), MAX_ROW_FAULTS)
        ]
        if len(floor.rows) != height:
            message = f"has {len(floor.rows)} rows, and should have {height} as the ground does"
            faults.append(((*key, "rows"), message))
        if number and floor.height <= (before := spec.floors[number - 1].height):
            message = f"should be above the floor before it, at {before:g} (list the lowest first)"
            faults.append(((*key, "height"), message))
        issues += faults
        if not faults:
            cells, present = encode_rows(floor.rows, codes), encode_rows(floor.rows, is_floor)
            floors.append(DrawnFloor(floor.height, cells, present, key))
    return floors


def _indexes(present: bytes | bytearray) -> Iterator[int]:
    for run in PRESENT.finditer(present):
        yield from range(*run.span())


def cut_gaps(spec: MapSpec, cells: bytearray, heights: bytes | None) -> bytes | None:
    """The ground's heights, with no floor where a glyph has `gap`."""
    gaps = bytes(terrain.gap for terrain in spec.legend.values()).ljust(MAX_GLYPHS, b"\0")
    if 1 not in gaps or 1 not in (marks := cells.translate(gaps)):
        return heights
    cut = array("f", heights or bytes(4 * len(cells)))
    for index in _indexes(marks):
        cut[index] = NO_FLOOR
    return cut.tobytes()


def with_grounded_nodes(spec: MapSpec, grid: Grid) -> MapSpec:
    """Gives each node the z of its surface. It is fixed here, so that a world that is restored
    after its cells have changed has the same nodes."""
    nodes = dict(spec.nodes)
    for name, node in spec.nodes.items():
        if grid.surfaces(*(cell := spec.cell_of(node.at))):
            z = grid.height_of(grid.layer_of(spec, node.at), *cell)
            nodes[name] = node.model_copy(update={"at": Spot(*node.at, z)})
    return spec.model_copy(update={"nodes": nodes})


def _with_cramped_glyph(spec: MapSpec) -> tuple[MapSpec, int]:
    terrains = list(spec.legend.values())
    if CRAMPED in terrains:
        return spec, terrains.index(CRAMPED)
    glyph = next(chr(code) for code in count(ord("_")) if chr(code) not in spec.legend)
    return spec.model_copy(update={"legend": spec.legend | {glyph: CRAMPED}}), len(terrains)


class _Stack:
    """The layers so far. `tops` has each column's highest surface, as an index into them."""

    def __init__(self, spec: MapSpec, ground: Grid) -> None:
        self.spec, self.width, self.size = spec, ground.width, len(ground.terrains)
        self.terrains = bytearray(ground.terrains)
        self.heights = array("f", ground.heights or bytes(4 * self.size))
        self.tops = array("I", range(self.size))
        self.cramped: list[int] = []

    def add(self, floor: DrawnFloor) -> str | None:
        """Returns what is wrong with the floor, if anything is."""
        legend, heights, tops = list(self.spec.legend.values()), self.heights, self.tops
        start, least = len(self.terrains), self.spec.headroom - ROUNDING
        self.terrains += floor.cells
        heights += array("f", [NO_FLOOR]) * self.size
        covered = within_a_step = 0
        for index in _indexes(floor.present):
            if (terrain := legend[floor.cells[index]]).gap:
                continue
            below, tops[index] = tops[index], start + index
            heights[start + index] = floor.height + terrain.height
            if heights[below] > heights[start + index]:
                return (
                    f"in column {index % self.width} of row {index // self.width}, it is under"
                    f" the surface of the floor below, which is at {heights[below]:g}"
                    " (leave a space there)"
                )
            ceiling = floor.height + min(terrain.height, 0)
            covered += 1
            if (room := ceiling - heights[below]) < least:
                within_a_step += room <= self.spec.max_step
                heights[below] = min(heights[below], ceiling - LEAST_GAP)
                if not legend[self.terrains[below]].blocked:
                    self.cramped.append(below)
        if not covered:
            return "has no cell of floor"
        if within_a_step == covered:
            return (
                f"is too close to what is below it: all of it is within max_step"
                f" ({self.spec.max_step:g}) of that (raise it, or draw it there with a glyph that"
                " has a height)"
            )
        return None


def stack_floors(
    spec: MapSpec, ground: Grid, floors: Sequence[DrawnFloor], issues: list[ValidationIssue]
) -> tuple[MapSpec, Grid] | None:
    """The level, and a spec whose legend has every glyph in it. The floors are in order."""
    stack = _Stack(spec, ground)
    for floor in floors:
        if fault := stack.add(floor):
            issues.append((floor.key, floor.label + fault))
            return None
    if stack.cramped:
        spec, code = _with_cramped_glyph(spec)
        if code >= MAX_GLYPHS:
            message = "needs a glyph that is only `blocked`, for where there is no headroom"
            issues.append((("map", "legend"), message))
            return None
        for index in stack.cramped:
            stack.terrains[index] = code
    # A bridge at 0 may cross a ditch: the ground floor then counts from the bottom of that.
    lowest = 0.0
    if floors[0].height <= 0:
        lowest = min((z for z in stack.heights[: stack.size] if z > NO_FLOOR), default=0.0)
    bases = [min(lowest, floors[0].height - LEAST_GAP), *(floor.height for floor in floors)]
    terrains, heights = bytes(stack.terrains), stack.heights.tobytes()
    return spec, Grid(ground.width, ground.height, terrains, heights, len(bases), bases)
