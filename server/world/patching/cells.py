"""Lays the cells that a game has changed over an edited map."""

import math
from array import array
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from ....config import Grid
from ....native.geometry import STOREY
from ..drawn import DrawnMap


def _heights(grid: Grid) -> "array[float]":
    return array("f", grid.heights or bytes(4 * len(grid.terrains)))


def _changes(drawn: Grid, now: Grid) -> Iterator[tuple[int, int | None, float | None]]:
    """The index of each changed cell, with its terrain and its height where those differ."""
    level = drawn.heights == now.heights
    old, new = (array("f"), array("f")) if level else (_heights(drawn), _heights(now))
    for start in range(0, len(now.terrains), now.width):
        row = slice(start, start + now.width)
        if drawn.terrains[row] == now.terrains[row] and old[row] == new[row]:
            continue
        for index in range(row.start, row.stop):
            terrain = None if now.terrains[index] == drawn.terrains[index] else now.terrains[index]
            height = None if level or old[index] == new[index] else new[index]
            if terrain is not None or height is not None:
                yield index, terrain, height


def _spans(old: DrawnMap, new: DrawnMap, axis: int) -> list[range]:
    """For each old column, or row: the new ones that take its place."""
    count, limit = ((drawn.grid.width, drawn.grid.height)[axis] for drawn in (old, new))
    shift, scale = old.spec.origin[axis] - new.spec.origin[axis], old.spec.cell / new.spec.cell
    spans = []
    for number in range(count):
        low = shift / new.spec.cell + number * scale
        first, end = math.ceil(low - 0.5), math.ceil(low + scale - 0.5)
        if first == end:  # it is smaller than a new cell, and holds the centre of none
            first = math.floor(low + scale / 2)
            end = first + 1
        spans.append(range(max(first, 0), min(end, limit)))
    return spans


def _layer_at(grid: Grid, column: int, row: int, z: float) -> int | None:
    """A mesh's layers are in no order, so a floor is known by its height."""
    away = ((abs(height - z), layer) for height, layer in grid.surfaces(column, row))
    gap, layer = min(away, default=(math.inf, 0))
    return layer if gap < STOREY else None


def keep_changes(old: DrawnMap, now: Grid, new: DrawnMap) -> tuple[Grid, int, int]:
    """The new map with the game's changes, and how many changed cells were kept and lost. A change
    is lost with its glyph, or with the ground that it was on."""
    grid, flat = new.grid, not (old.grid.has_floors or new.grid.has_floors)
    terrains, heights = bytearray(grid.terrains), array("f", grid.heights or b"")
    codes = {glyph: code for code, glyph in enumerate(new.spec.legend)}
    recoded = [codes.get(glyph) for glyph in old.spec.legend]
    columns, rows = _spans(old, new, 0), _spans(old, new, 1)
    kept = lost = 0
    for index, terrain, height in _changes(old.grid, now):
        line, column = divmod(index, now.width)
        layer, row = divmod(line, now.height)
        code = None if terrain is None else recoded[terrain]
        z, placed = 0 if flat else old.grid.height_of(layer, column, row), False
        for cell in product(columns[column], rows[row]):
            new_layer = 0 if flat else _layer_at(grid, *cell, z)
            if new_layer is None or (code is None and height is None):
                continue
            at, placed = grid.index(new_layer, *cell), True
            if code is not None:
                terrains[at] = code
            if height is not None:
                heights = heights or _heights(grid)
                heights[at] = height
        kept, lost = kept + placed, lost + (not placed)
    return replace(grid, terrains=bytes(terrains), heights=heights.tobytes() or None), kept, lost
