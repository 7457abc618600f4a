"""Cuts polygons into triangles. A concave one, such as an L-shaped floor, keeps its outline."""

import numpy as np

from .scene import Floats, Indexes, MeshError

# Cutting a concave polygon takes time by the square of its corners. This is about ten seconds.
MAX_CONCAVE_WORK = 20_000_000
Flat = list[float]


def _turn(a: Flat, b: Flat, c: Flat) -> float:
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def _is_ear(a: Flat, b: Flat, c: Flat, hollows: list[Flat]) -> bool:
    return _turn(a, b, c) >= 0 and not any(
        _turn(a, b, p) >= 0 and _turn(b, c, p) >= 0 and _turn(c, a, p) >= 0 and p not in (a, b, c)
        for p in hollows
    )


def _clip_ears(points: list[Flat]) -> list[tuple[int, int, int]]:
    """The outline runs counter-clockwise. If it crosses itself, what is left becomes a fan."""
    count = len(points)
    hollows = [
        p for i, p in enumerate(points) if _turn(points[i - 1], p, points[i + 1 - count]) < 0
    ]
    left, triangles, at, misses = list(range(count)), [], 0, 0
    while len(left) > 3 and misses < len(left):
        a, b, c = (left[(at + step) % len(left)] for step in (-1, 0, 1))
        if _is_ear(points[a], points[b], points[c], hollows):
            triangles.append((a, b, c))
            left.remove(b)
            misses = 0
        else:
            misses += 1
        at = (at + 1) % len(left)
    return triangles + [(left[0], left[i], left[i + 1]) for i in range(1, len(left) - 1)]


def triangulate(vertices: Floats, polygons: Indexes) -> Indexes:
    """Takes polygons with the same number of corners. Returns the triangles of each in turn."""
    corners = polygons.shape[1]
    fan = [(0, corner, corner + 1) for corner in range(1, corners - 1)]
    triangles: Indexes = polygons[:, fan]
    if corners == 3:
        return triangles
    spokes = vertices[polygons[:, 1:]] - vertices[polygons[:, :1]]
    normals = np.cross(spokes[:, :-1], spokes[:, 1:])
    whole = normals.sum(axis=1)
    # A fan is right unless one of its triangles is turned over.
    concave = np.flatnonzero(((normals * whole[:, None]).sum(axis=2) < 0).any(axis=1))
    if len(concave) * corners * corners > MAX_CONCAVE_WORK:
        raise MeshError(f"has concave faces of {corners:,} corners; export it triangulated")
    for index in concave:
        axis = int(np.abs(whole[index]).argmax())
        plane = [(axis + 1) % 3, (axis + 2) % 3][:: 1 if whole[index, axis] > 0 else -1]
        triangles[index] = polygons[index][
            _clip_ears(vertices[polygons[index]][:, plane].tolist()),
        ]
    return triangles
