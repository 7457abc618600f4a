"""Bakes a level's triangles into layers of cells. The contract is in `map/bake.h`."""

from enum import IntEnum
from typing import NamedTuple

from ._core import ffi, lib
from .binding import new_struct

MAX_LAYERS: int = lib.MAX_LAYERS


class BakeStatus(IntEnum):
    DONE = lib.BAKE_DONE
    NO_MEMORY = lib.BAKE_NO_MEMORY
    TOO_MUCH_OVERLAP = lib.BAKE_TOO_MUCH_OVERLAP
    TOO_MANY_LAYERS = lib.BAKE_TOO_MANY_LAYERS
    TOO_MANY_CELLS = lib.BAKE_TOO_MANY_CELLS


class BakeSettings(NamedTuple):
    width: int
    height: int
    cell: float
    max_step: float
    headroom: float
    min_normal_z: float
    max_cells: int


class Baked(NamedTuple):
    status: BakeStatus
    layers: int
    # For each cell of each layer: 1 for a wall and else 0, and its height as a 32-bit float.
    walls: bytes
    heights: bytes


def bake(settings: BakeSettings, vertices: bytes, triangles: bytes) -> Baked:
    """Takes three 32-bit floats for each vertex, and three valid indexes for each triangle."""
    made = lib.gar_bake(
        new_struct("BakeSettings", settings._asdict()),
        ffi.from_buffer("f32[]", vertices),
        ffi.from_buffer("u32[]", triangles),
        len(triangles) // 12,
    )
    try:
        status, cells = BakeStatus(made.status), settings.width * settings.height * made.layers
        if status != BakeStatus.DONE or not cells:
            return Baked(status, made.layers, b"", b"")
        walls, heights = ffi.buffer(made.kinds, cells), ffi.buffer(made.heights, 4 * cells)
        return Baked(status, made.layers, walls[:], heights[:])
    finally:
        lib.gar_bake_free(ffi.addressof(made))
