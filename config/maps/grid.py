"""The cells of a map, ready to hand to the world."""

import random
import re
from array import array
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from weakref import WeakValueDictionary

from ...native import NO_FLOOR, Point, Spot, z_of
from ..loading.faults import Key, ValidationIssue, quote, unknown
from ..schema.map import Blocks, Door, MapSpec, Terrain

FLOOR, WALL = ".", "#"
MAX_ROW_FAULTS = 20


@dataclass(frozen=True)
class Grid:
    width: int
    height: int
    # For each cell, row by row and layer by layer: its glyph's index in the legend, and its height
    # as a 32-bit float. A cell with no floor has the height NO_FLOOR.
    terrains: bytes
    heights: bytes | None
    layers: int = 1
    # The height of each drawn floor, from layer 0; empty for a flat map or a mesh.
    bases: Sequence[float] = ()
    # For a mesh: x, y and z of each vertex as 32-bit floats, with x and y from the map's origin,
    # and three 32-bit indexes for each triangle.
    vertices: bytes | None = None
    triangles: bytes | None = None

    @property
    def has_floors(self) -> bool:
        """Whether the level has floors or is from a mesh, so that its points are given with z."""
        return self.layers > 1 or self.triangles is not None

    def contains(self, column: int, row: int) -> bool:
        return 0 <= column < self.width and 0 <= row < self.height

    def index(self, layer: int, column: int, row: int) -> int:
        return (layer * self.height + row) * self.width + column

    def height_of(self, layer: int, column: int, row: int) -> float:
        if not self.heights:
            return 0.0
        return memoryview(self.heights).cast("f")[self.index(layer, column, row)]

    def surfaces(self, column: int, row: int) -> list[tuple[float, int]]:
        """The height and the layer of each surface in a column, from the lowest up."""
        layers = range(self.layers if self.contains(column, row) else 0)
        found = ((self.height_of(layer, column, row), layer) for layer in layers)
        return sorted(surface for surface in found if surface[0] > NO_FLOOR)

    def layer_of(self, spec: MapSpec, point: Point) -> int:
        """The layer that a point means: the one under its z or within a step above it, or else the
        lowest. `map_layer_under` is the same in C."""
        surfaces, highest = self.surfaces(*spec.cell_of(point)), z_of(point) + spec.max_step
        under = [layer for height, layer in surfaces if height <= highest]
        return under[-1] if under else surfaces[0][1] if surfaces else 0

    def blocked(self, legend: Mapping[str, Terrain]) -> int:
        walls = [index for index, terrain in enumerate(legend.values()) if terrain.blocked]
        return sum(self.terrains.count(index) for index in walls)


_levels: WeakValueDictionary[Hashable, Grid] = WeakValueDictionary()


def without_cells(grid: Grid) -> Grid:
    """The part of a grid that no game can change. Grids that agree in it share one."""
    # As text, since a snapshot tells 1 from 1.0.
    shape = repr((grid.width, grid.height, grid.layers, *grid.bases))
    key = shape, grid.vertices, grid.triangles
    return _levels.setdefault(key, replace(grid, terrains=b"", heights=None, bases=(*grid.bases,)))


def size_fault(width: int, height: int, most: int) -> str | None:
    if max(width, height) <= most:
        return None
    return (
        f"{width} by {height} cells is past limits.map_side ({most}); use larger cells or raise it"
    )


def row_faults(rows: Sequence[str], width: int, glyphs: set[str]) -> Iterator[tuple[int, str]]:
    for number, row in enumerate(rows):
        if len(row) != width:
            yield number, f"ragged row: it has {len(row)} cells, and should have {width}"
        elif unknown_glyphs := set(row) - glyphs:
            column = min(row.index(glyph) for glyph in unknown_glyphs)
            yield (
                number,
                f"unknown glyph {quote(row[column])} in column {column}"
                f" (known: {' '.join(sorted(glyphs)).strip()}; add others to [map.legend])",
            )


def encode_rows(rows: Sequence[str], codes: Mapping[str, int]) -> bytearray:
    table = {ord(glyph): code for glyph, code in codes.items()}
    return bytearray("".join(rows).translate(table), "latin-1")


def scatter_blocks(
    cells: bytearray,
    width: int,
    height: int,
    blocks: Blocks,
    code: int,
    keep_clear: Sequence[tuple[int, int]],
) -> None:
    # Python promises the same numbers from `random` in every version.
    draw = random.Random(blocks.seed).random
    across, down = min(blocks.size, width), min(blocks.size, height)
    for _ in range(blocks.count):
        column, row = int(draw() * (width - across + 1)), int(draw() * (height - down + 1))
        if any(0 <= x - column < across and 0 <= y - row < down for x, y in keep_clear):
            continue
        for start in range(row * width + column, (row + down) * width, width):
            cells[start : start + across] = bytes([code]) * across


def height_faults(spec: MapSpec, width: int, height: int) -> Iterator[ValidationIssue]:
    key: Key = ("map", "heights")
    if spec.heights is not None and len(spec.heights) != height:
        yield key, f"has {len(spec.heights)} rows, and should have {height} as the map does"
    for number, row in enumerate(spec.heights or []):
        if len(row) != width:
            yield (*key, number), f"ragged row: it has {len(row)} cells, and should have {width}"


def encode_heights(spec: MapSpec, cells: bytearray) -> bytes | None:
    by_code = [terrain.height for terrain in spec.legend.values()]
    if spec.heights is not None:
        heights = array("f", (height for row in spec.heights for height in row))
    elif any(height and code in cells for code, height in enumerate(by_code)):
        heights = array("f", (by_code[code] for code in cells))
    else:
        return None
    return heights.tobytes() if any(heights) else None


def glyph_doors(spec: MapSpec, grid: Grid) -> dict[str, Door]:
    """A door for each straight run of a door's glyph, unless a named door is there."""
    doors: dict[str, Door] = {}
    for layer in range(grid.layers):
        doors |= _glyph_doors_of_layer(spec, grid, layer)
    return doors


def _glyph_doors_of_layer(spec: MapSpec, grid: Grid, layer: int) -> dict[str, Door]:
    start, end = grid.index(layer, 0, 0), grid.index(layer + 1, 0, 0)
    taken = {
        (column + across, row + down)
        for door in spec.doors.values()
        if grid.layer_of(spec, door.at) == layer
        for column, row in [spec.cell_of(door.at)]
        for across in range(min(door.size[0], grid.width))
        for down in range(min(door.size[1], grid.height))
    }
    doors = {}
    for code, terrain in enumerate(spec.legend.values()):
        if terrain.door is None:
            continue
        found = re.compile(re.escape(bytes([code]))).finditer(grid.terrains, start, end)
        cells = [divmod(match.start() - start, grid.width)[::-1] for match in found]
        free = {cell for cell in cells if grid.height_of(layer, *cell) > NO_FLOOR} - taken
        for column, row in cells:
            if (column, row) not in free:
                continue
            across, down = (1, 0) if (column + 1, row) in free else (0, 1)
            length = 0
            while (cell := (column + across * length, row + down * length)) in free:
                free.remove(cell)
                length += 1
            at = spec.centre_of(column, row)
            doors[f"door_{column}_{row}" + (f"_floor_{layer}" if layer else "")] = Door(
                at=Spot(*at, grid.height_of(layer, column, row)) if layer else at,
                size=(length, 1) if across else (1, length),
                state=terrain.door,
            )
    return doors


def apply_patches(
    cells: bytearray, width: int, height: int, spec: MapSpec
) -> Iterator[ValidationIssue]:
    codes = {glyph: code for code, glyph in enumerate(spec.legend)}
    for index, patch in enumerate(spec.patches):
        key = ("map", "patches", index)
        left, top = (int(along) for along in (patch.rect or patch.at)[:2])
        wide = int(patch.rect[2]) - left if patch.rect else max(map(len, patch.rows), default=0)
        deep = int(patch.rect[3]) - top if patch.rect else len(patch.rows)
        unknown_glyphs = ({patch.glyph} if patch.rect else set("".join(patch.rows))) - {*codes, " "}
        if bool(patch.rect) == bool(patch.rows):
            yield key, "give either rect or rows"
        elif unknown_glyphs:
            yield key, unknown("glyph", min(unknown_glyphs), codes)
        elif min(left, top) < 0 or left + wide > width or top + deep > height:
            yield key, f"goes off the map, which is {width} by {height} cells"
        else:
            for down, row in enumerate(patch.rows or [patch.glyph * wide] * deep):
                for across, glyph in enumerate(row):
                    if glyph in codes:
                        cells[(top + down) * width + left + across] = codes[glyph]
