"""Moves a scene's triangles into Garrison's axes, and says when its axes or units look wrong."""

from collections.abc import Sequence

import numpy as np

from ...schema.map import MapSpec
from .scene import Floats, MeshError, SceneObject, Shape, compose, transformed

# By `up`: from the file's axes, which are right-handed, to x east, y south and z up.
AXES = {"y": [[1, 0, 0], [0, 0, 1], [0, 1, 0]], "z": [[1, 0, 0], [0, -1, 0], [0, 0, 1]]}
# Metres. A level this tall, whose edges are mostly this long, is probably in centimetres.
GIANT_HEIGHT, GIANT_WIDTH, GIANT_EDGE = 100, 500, 50
# How many triangles are enough to judge a level's axes and units by.
SAMPLE = 50_000


def to_world(spec: MapSpec) -> Floats:
    return np.column_stack((np.array(AXES[spec.up]) * spec.scale, np.zeros(3)))


def world_shape(drawn: Sequence[SceneObject], shape: Shape, axes: Floats) -> Shape:
    """A shape wherever these objects draw it, wound so that (b - a) x (c - a) points outward."""
    transforms = compose(axes, np.concatenate([one.transforms() for one in drawn]))
    vertices = transformed(transforms, shape.vertices)
    if not np.isfinite(vertices).all():
        wrong = np.isfinite(vertices).all(axis=1).argmin() // len(shape.vertices)
        ends = np.cumsum([len(one.transforms()) for one in drawn])
        label = drawn[int(ends.searchsorted(wrong, "right"))].label
        raise MeshError(f"{label} has a vertex that is not a finite number (NaN or infinity)")
    x, y, z = (transforms[:, axis, :3] for axis in range(3))
    mirrored = (x * (y[:, [1, 2, 0]] * z[:, [2, 0, 1]] - y[:, [2, 0, 1]] * z[:, [1, 2, 0]])).sum(
        1
    ) < 0
    triangles = np.where(mirrored[:, None, None], shape.triangles[:, ::-1], shape.triangles)
    triangles += np.arange(len(transforms))[:, None, None] * len(shape.vertices)
    return Shape(vertices, triangles.reshape(-1, 3))


def whole_level(solids: Sequence[SceneObject], axes: Floats) -> Shape:
    users: dict[int, tuple[Shape, list[SceneObject]]] = {}
    for solid in solids:
        if solid.shape:
            users.setdefault(id(solid.shape), (solid.shape, []))[1].append(solid)
    shapes = [world_shape(drawn, shape, axes) for shape, drawn in users.values()]
    starts = np.cumsum([0] + [len(shape.vertices) for shape in shapes])
    return Shape(
        np.concatenate([shape.vertices for shape in shapes]),
        np.concatenate([shape.triangles + at for shape, at in zip(shapes, starts, strict=False)]),
    )


def widest_of(solids: Sequence[SceneObject], axes: Floats) -> SceneObject:
    return max(solids, key=lambda one: np.ptp(whole_level([one], axes).vertices, axis=0)[:2].max())


def size_text(shape: Shape) -> str:
    x, y, z = np.ptp(shape.vertices, axis=0)
    return f"{x:,.6g} by {y:,.6g} m, and {z:,.6g} m high"


def other_up(spec: MapSpec) -> str:
    return f'up = "{"z" if spec.up == "y" else "y"}"'


def doubts(level: Shape, spec: MapSpec) -> list[str]:
    """Warnings about a level that bakes, but seems to lie on its side or to be far too large."""
    a, b, c = level.vertices[level.triangles[:: len(level.triangles) // SAMPLE + 1].T]
    across, down, up = np.abs(np.cross(b - a, c - a)).sum(axis=0)
    width, depth, height = np.ptp(level.vertices, axis=0)
    found = []
    if height > depth and down > 1.5 * max(across, up):
        found.append(f"is {size_text(level)}, and seems to lie on its side; try {other_up(spec)}")
    edges = np.abs(b - a).max(axis=1)
    is_tall = height > GIANT_HEIGHT and np.median(edges) > GIANT_EDGE
    if is_tall or (max(width, depth) > GIANT_WIDTH and edges.min() > GIANT_EDGE):
        found.append(
            f"is {size_text(level)}; if its units are centimetres, set scale = {spec.scale / 100:g}"
        )
    return found
