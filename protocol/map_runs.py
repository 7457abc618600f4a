"""Decodes the strips of the compact `map` query."""

from array import array
from itertools import accumulate, repeat
from operator import add

from .packed import Reader


def _values(packed: bytes, cells: int) -> list[int]:
    reader, values = Reader(packed), list[int]()
    while reader.at < len(packed):
        head = reader.varint()
        if head & 1:
            values += repeat(head >> 1, min(reader.varint(), cells + 1 - len(values)))
        else:
            values.append(head >> 1)
    if len(values) != cells:
        raise ValueError(f"a strip of the map should have {cells} cells")
    return values


def decode_terrains(packed: bytes, cells: int) -> "array[int]":
    """For each cell: 0 if it has no floor, or else 1 more than its glyph's index in `glyphs`."""
    return array("H", _values(packed, cells))


def decode_heights(packed: bytes | None, width: int, rows: int) -> "array[int]":
    """Each cell's height, in millimetres."""
    if packed is None:
        return array("i", [0]) * (width * rows)
    changes = [
        -(value >> 1) - 1 if value & 1 else value >> 1 for value in _values(packed, width * rows)
    ]
    heights, row = array("i"), [0] * width
    for start in range(0, len(changes), width):
        row = list(map(add, row, accumulate(changes[start : start + width])))
        heights.fromlist(row)
    return heights
