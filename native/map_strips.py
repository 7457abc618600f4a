"""Strips: views of some rows of the map, which a long answer packs one at a time."""

from typing import Any

from ._core import ffi, lib
from .binding import new_struct

_uncleared = ffi.new_allocator(should_clear_after_alloc=False)
# The terrains of some cells, a byte for each, and their heights as 32-bit floats or None.
Cells = tuple[Any, Any]


class Strip:
    """A copy-on-write view of some rows of cells, in every layer. It caches what it packs."""

    def __init__(self, owner: Any, first: int, rows: int) -> None:
        """`owner` is the map's handle, which keeps the memory alive."""
        self._owner, self.rows, self._width = owner, rows, owner.width
        self._cells = cells = rows * owner.width
        terrains, heights = lib.gar_map_terrains(owner._world), lib.gar_map_heights(owner._world)
        self._layers: list[Cells] = [
            (
                ffi.buffer(terrains + start, cells),
                ffi.buffer(heights + start, 4 * cells) if heights else None,
            )
            for layer in range(owner.layers)
            for start in [(layer * owner.height + first) * owner.width]
        ]
        self._packed: bytes | None = None

    def detach(self) -> None:
        self._layers = [(terrains[:], heights and heights[:]) for terrains, heights in self._layers]

    def _stack(self) -> tuple[Any, Any]:
        """A LayerStack, and what must be kept for as long as that is used."""
        terrains = [ffi.from_buffer("u8[]", own) for own, _ in self._layers]
        heights = [ffi.from_buffer("f32[]", own) for _, own in self._layers]
        lists = {"terrains": ffi.new("u8 *[]", terrains), "heights": ffi.new("f32 *[]", heights)}
        sizes = {"layers": len(self._layers), "cells": self._cells}
        return new_struct("LayerStack", lists | sizes), (terrains, heights, lists)

    def _lowest(self, nothing: int) -> Cells:
        if self._layers[0][1] is None:
            return self._layers[0]
        terrains, heights = _uncleared("u8[]", self._cells), _uncleared("f32[]", self._cells)
        stack, _kept = self._stack()
        lib.gar_lowest_surfaces(stack, nothing, terrains, heights)
        return ffi.buffer(terrains), ffi.buffer(heights)

    def lowest_terrains(self, nothing: int) -> bytes:
        """The terrain of each column's lowest surface, or `nothing` if it has none."""
        return bytes(self._lowest(nothing)[0])

    def lowest_heights(self) -> bytes:
        """A msgpack list for each row, one after another. The map must have had heights."""
        if self._packed is None:
            out = _uncleared("u8[]", (9 * self._width + 3) * self.rows)
            heights = ffi.from_buffer("f32[]", self._lowest(0)[1])
            size = lib.gar_pack_heights(heights, self._width, self.rows, out)
            self._packed = ffi.buffer(out, size)[:]
        return self._packed

    def runs(self, layer: int) -> tuple[bytes, bytes | None]:
        """A layer's terrains and heights as runs. The heights are None if the map has none."""
        terrains, heights = self._layers[layer]
        floats = ffi.NULL if heights is None else ffi.from_buffer("f32[]", heights)
        out = _uncleared("u8[]", lib.RUN_BYTES * self._cells)
        size = lib.gar_pack_terrain_runs(
            ffi.from_buffer("u8[]", terrains), floats, self._cells, out
        )
        packed = ffi.buffer(out, size)[:]
        if heights is None:
            return packed, None
        size = lib.gar_pack_height_runs(floats, self._width, self.rows, out)
        return packed, ffi.buffer(out, size)[:]

    def cover(self, walkable: bytes, step: float) -> dict[tuple[int, int | None], int]:
        """Counts surfaces by their height and that of the next above, or None, in `step` metres.
        `walkable` has a byte for each terrain, which is 1 for those to count."""
        if self._layers[0][1] is None:
            return {}
        (stack, _kept), rows = self._stack(), ffi.new("CoverCount[]", lib.COVER_SLOTS)
        count = lib.gar_count_cover(stack, walkable.ljust(lib.MAX_TERRAINS, b"\0"), step, rows)
        return {
            (row.level, None if row.cover == lib.OPEN_SKY else row.cover): row.cells
            for row in rows[0:count]
        }
