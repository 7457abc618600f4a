"""Draws one floor of a map as letters, with a block of cells for each letter."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ...config.schema.map import MESH_WALL
from ...protocol import MapMirror
from ..tools.floor_view import box_of, surface_shown
from ..tools.printable import printable

# A character, and its style.
Letter = tuple[str, str]
PLAIN, FAINT = "bright_black", "dim bright_black"
# For a level: where there is no ground, and the open ground of another floor.
NO_GROUND, OTHER_FLOOR = "░", "·"


def _level_row(world_map: MapMirror, floor: int, row: int, columns: list[int]) -> list[Letter]:
    cut, letters = world_map.floors[floor]["cut"], []
    for column in columns:
        if (surface := surface_shown(world_map.column(column, row), cut)) is None:
            letters.append((NO_GROUND, FAINT))
        elif world_map.floor_at(surface.z) == floor:
            letters.append((surface.glyph, PLAIN))
        else:
            letters.append((OTHER_FLOOR, FAINT))
    return letters


def _row(world_map: MapMirror, floor: int, row: int, columns: list[int]) -> list[Letter]:
    if world_map.mesh or world_map.layers > 1:
        return _level_row(world_map, floor, row, columns)
    # This leaves the heights of a flat map packed.
    glyphs = world_map.glyphs(row)
    return [(glyphs[column] or NO_GROUND, PLAIN) for column in columns]


def _main_letter(block: list[Letter]) -> Letter:
    """The block's main terrain, if that covers a quarter of it. Less will do for a mesh's wall,
    which may be one cell thick."""
    if block.count((MESH_WALL, PLAIN)) * 8 >= len(block):
        return MESH_WALL, PLAIN
    marked = Counter(letter for letter in block if letter[0] != ".").most_common(1)
    if not marked or marked[0][1] * 4 < len(block):
        return " ", PLAIN
    glyph, style = marked[0][0]
    return printable(glyph), style


def map_letters(world_map: MapMirror, floor: int, across: int, down: int) -> list[list[Letter]]:
    stride = max(across // 4, down // 4, 1)
    sampled = range(0, across, stride)
    lefts = range(0, world_map.width, across)
    columns = [left + at for left in lefts for at in sampled if left + at < world_map.width]
    lines = []
    for top in range(0, world_map.height, down):
        rows = [
            _row(world_map, floor, row, columns)
            for row in range(top, min(top + down, world_map.height), stride)
        ]
        blocks = (
            [letter for row in rows for letter in row[start : start + len(sampled)]]
            for start in range(0, len(columns), len(sampled))
        )
        lines.append(list(map(_main_letter, blocks)))
    return lines


def covered_letters(
    world_map: MapMirror, record: dict[str, Any], across: int, down: int
) -> Iterator[tuple[int, int]]:
    """The column and row of the letter that an actor or a thing is at, and of each that its box
    covers. They may be off the map."""
    wide, high = world_map.cell * across, world_map.cell * down
    x, y = record["x"] - world_map.origin[0], record["y"] - world_map.origin[1]
    yield int(x / wide), int(y / high)
    if not (box := box_of(record)):
        return
    cos, sin = math.cos(math.radians(record["heading"])), math.sin(math.radians(record["heading"]))
    # A thin box is drawn one letter thick, or it would fall between the letters' middles.
    half_length = max(box[0], abs(cos) * wide, abs(sin) * high) / 2
    half_width = max(box[1], abs(sin) * wide, abs(cos) * high) / 2
    reach_x = abs(cos) * half_length + abs(sin) * half_width
    reach_y = abs(sin) * half_length + abs(cos) * half_width
    columns = range(int((x - reach_x) / wide), int((x + reach_x) / wide) + 1)
    rows = range(int((y - reach_y) / high), int((y + reach_y) / high) + 1)
    for column, row in itertools.product(columns, rows):
        dx, dy = (column + 0.5) * wide - x, (row + 0.5) * high - y
        ahead, aside = round(dx * cos + dy * sin, 6), round(dy * cos - dx * sin, 6)
        if -half_length < ahead <= half_length and -half_width < aside <= half_width:
            yield column, row
