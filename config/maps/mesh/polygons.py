"""Cuts polygons into triangles. A concave one, such as an L-shaped floor, keeps its outline."""

import numpy as np

from .scene import Floats, Indexes, MeshError

# For all of a file's concave faces, in tests of a corner against a triangle. About ten seconds.
MAX_WORK = 30_000_000
WORK_OF_A_FACE = 100
Flat = list[float]


def _turn(a: Flat, b: Flat, c: Flat) -> float:
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def _is_ear(a: Flat, b: Flat, c: Flat, hollows: list[Flat]) -> bool:
    return _turn(a, b, c) >= 0 and not any(
        _turn(a, b, p) >= 0 and _turn(b, c, p) >= 0 and _turn(c, a, p) >= 0 and p not in (a, b, c)
        for p in hollows
    )


class Triangulator:
    """For the faces of one file."""

    def __init__(self, vertices: Floats) -> None:
        self._vertices, self._work = vertices, 0

    def triangles(self, polygons: Indexes) -> Indexes:
        """Takes polygons with the same number of corners. Returns the triangles of each in turn."""
        corners = polygons.shape[1]
        if corners == 3:
            return polygons
        triangles: Indexes = polygons[:, [(0, at, at + 1) for at in range(1, corners - 1)]]
        spokes = self._vertices[polygons[:, 1:]] - self._vertices[polygons[:, :1]]
        normals = np.cross(spokes[:, :-1], spokes[:, 1:])
        whole = normals.sum(axis=1)
        # A fan is right unless one of its triangles is turned over.
        concave = np.flatnonzero(((normals * whole[:, None]).sum(axis=2) < 0).any(axis=1))
        self._spend(len(concave) * WORK_OF_A_FACE)
        for index in concave:
            axis = int(np.abs(whole[index]).argmax())
            plane = [(axis + 1) % 3, (axis + 2) % 3][:: 1 if whole[index, axis] > 0 else -1]
            points = self._vertices[polygons[index]][:, plane].tolist()
            triangles[index] = polygons[index][np.array(self._clip_ears(points))]
        return triangles.reshape(-1, 3)

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > MAX_WORK:
            raise MeshError("has too many concave faces, or too large ones; export it triangulated")

    def _clip_ears(self, points: list[Flat]) -> list[tuple[int, int, int]]:
        """The outline runs counter-clockwise. If it crosses itself, what is left becomes a fan."""
        count = len(points)
        hollows = [
            p for i, p in enumerate(points) if _turn(points[i - 1], p, points[i + 1 - count]) < 0
        ]
        left, triangles, at, misses = list(range(count)), [], 0, 0
        while len(left) > 3 and misses < len(left):
            self._spend(len(hollows) + 5 + len(left) // 1000)
            a, b, c = (left[(at + step) % len(left)] for step in (-1, 0, 1))
            misses += 1
            if _is_ear(points[a], points[b], points[c], hollows):
                triangles.append((a, b, c))
                del left[at]
                misses = 0
            at = (at + 1) % len(left)
        return triangles + [(left[0], left[i], left[i + 1]) for i in range(1, len(left) - 1)]
