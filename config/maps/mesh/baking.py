"""Bakes a level's triangles into a grid, or says why it cannot."""

import math
from typing import NamedTuple

import numpy as np

from ....native import Point, unit_vector
from ....native.baking import MAX_LAYERS, Baked, BakeSettings, BakeStatus, bake
from ...pacing import beside_loop
from ...schema.map import MapSpec
from ...schema.settings import Limits
from ...schema.values import MAX_COORDINATE, MAX_HEIGHT
from ..grid import Grid
from .geometry import other_up, size_text
from .scene import MeshError, Shape

# In cells. A mesh that passes a line between cells by no more than this needs no cell beyond it.
ROUNDING = 1e-3


class TooLargeError(MeshError):
    """Leaving out one of the level's objects may help."""


class BakedLevel(NamedTuple):
    origin: Point
    # Its terrains are 0 for ground, and 1 for a wall.
    grid: Grid


def _too_large(level: Shape, spec: MapSpec, limit: str) -> MeshError:
    return TooLargeError(
        f"is {size_text(level)}, which is past {limit}. If its units are centimetres, set scale ="
        f" {spec.scale / 100:g}. Otherwise use a larger cell, or leave out a sky or a backdrop with"
        " exclude"
    )


def _failure(baked: Baked, level: Shape, spec: MapSpec, limits: Limits) -> MeshError:
    match baked.status:
        case BakeStatus.TOO_MANY_CELLS:
            return _too_large(level, spec, f"limits.mesh_cells ({limits.mesh_cells:,})")
        case BakeStatus.TOO_MUCH_OVERLAP:
            limit = f"limits.mesh_cells ({limits.mesh_cells:,}) with so many faces over each other"
            return _too_large(level, spec, limit)
        case BakeStatus.TOO_MANY_LAYERS:
            return MeshError(
                f"is {size_text(level)}, with {baked.layers} floors and walls above one another;"
                f" the most is {MAX_LAYERS}. Check scale and up, or leave parts out with exclude"
            )
        case BakeStatus.NO_MEMORY:
            return _too_large(level, spec, "the memory that is free")
    return MeshError(
        f"has no walkable ground: it is {size_text(level)}. If it lies on its side, set"
        f" {other_up(spec)}. If it is too small, set scale. Ground is no steeper than max_slope"
        f" ({spec.max_slope:g}), and has headroom ({spec.headroom:g} m) above it"
    )


def bake_level(level: Shape, spec: MapSpec, limits: Limits) -> BakedLevel:
    low, high = level.vertices.min(axis=0), level.vertices.max(axis=0)
    if (np.maximum(-low, high) > (MAX_COORDINATE, MAX_COORDINATE, MAX_HEIGHT)).any():
        limit = f"{MAX_COORDINATE:,} m from the origin, or {MAX_HEIGHT:,} m up or down"
        if (high - low).max() < limits.map_side * spec.cell:
            raise MeshError(f"is {size_text(level)}, and lies past {limit}. Move it to the origin")
        raise _too_large(level, spec, limit)
    # Cells line up with the file's origin, as a level that was built on a grid does.
    left, top = (math.floor(along / spec.cell + ROUNDING) for along in low[:2])
    right, bottom = (math.ceil(along / spec.cell - ROUNDING) for along in high[:2])
    width, height = max(right - left, 1), max(bottom - top, 1)
    if max(width, height) > limits.map_side:
        limit = f"limits.map_side ({limits.map_side} cells of {spec.cell:g} m)"
        raise _too_large(level, spec, limit)
    origin = left * spec.cell, top * spec.cell
    vertices = (level.vertices - (*origin, 0)).astype(np.float32).tobytes()
    triangles = level.triangles.astype(np.uint32).tobytes()
    slope = unit_vector(spec.max_slope)[0]
    settings = BakeSettings(
        width, height, spec.cell, spec.max_step, spec.headroom, slope, limits.mesh_cells
    )
    baked = beside_loop(bake, settings, vertices, triangles)
    if not baked.heights:
        raise _failure(baked, level, spec, limits)
    grid = Grid(width, height, baked.walls, baked.heights, baked.layers, (), vertices, triangles)
    return BakedLevel(origin, grid)
