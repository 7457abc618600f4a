"""Reads the objects of a Wavefront OBJ file.

trimesh parses the numbers. It is given only the vertices and the faces, tidied and checked, because
it misreads some valid files (tabs, relative indexes) and cannot say which line is wrong. It never
sees `mtllib`, so it opens no other file.
"""

import io
import json
import re
from collections import defaultdict

import numpy as np

from ...loading.faults import quote
from ...pacing import pause_point
from ...schema.settings import Limits
from .files import MeshFiles
from .polygons import Triangulator
from .scene import (
    Exclusions,
    Floats,
    Indexes,
    MeshError,
    SceneObject,
    Shape,
    check_triangle_count,
    used_part,
)

NUMBER = r"[-+]?+(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?+\d++)?+"
VERTEX = re.compile(rf"{NUMBER}\s++{NUMBER}\s++{NUMBER}(?!\S)", re.ASCII)
FACE = re.compile(r"(?:-?+[1-9]\d{0,9}+(?:\s++|$)){3,}+", re.ASCII)
# A corner's texture coordinate and normal.
AFTER_SLASH = re.compile(r"/\S*")


class _Lines:
    """Sorts a file's lines into vertices and faces."""

    def __init__(self, exclusions: Exclusions) -> None:
        self.vertices: list[str] = []
        # By their number of corners: the faces, and the number of the object that each is in.
        self.faces: dict[int, list[str]] = defaultdict(list)
        self.owners: dict[int, list[int]] = defaultdict(list)
        self.names: dict[str, int] = {}
        self._exclusions, self._object = exclusions, ""
        self._owner: int | None = self.names.setdefault("", 0)

    def read(self, text: str) -> None:
        unfinished: list[str] = []
        for number, written in enumerate(io.StringIO(text, None), 1):
            pause_point()
            line = written.strip()
            if line.endswith("\\") and (unfinished or line[0] in "vf"):
                unfinished.append(line[:-1])
                continue
            if unfinished:
                line, unfinished = " ".join([*unfinished, line]), []
            keyword, *rest = line.split(None, 1) or [""]
            if keyword == "v":
                self._vertex(rest[0] if rest else "", number)
            elif keyword == "f" and self._owner is not None:
                self._face(rest[0] if rest else "", number, self._owner)
            elif keyword in ("o", "g"):
                self._begin(keyword, rest[0] if rest else "")

    def _vertex(self, text: str, line: int) -> None:
        if not (found := VERTEX.match(text.partition("#")[0])):
            raise MeshError(f"a vertex should be three finite numbers, not {quote(text)}", line)
        self.vertices.append(" ".join(found[0].split()))

    def _face(self, text: str, line: int, owner: int) -> None:
        bare = AFTER_SLASH.sub("", text.partition("#")[0])
        if not FACE.fullmatch(bare):
            raise MeshError(
                f"a face should be three or more vertices' numbers, not {quote(text)}", line
            )
        corners = bare.split()
        if "-" in bare:
            numbers = [n if n > 0 else len(self.vertices) + 1 + n for n in map(int, corners)]
            if min(numbers) < 1:
                raise MeshError("a face counts back past the first vertex", line)
            corners = list(map(str, numbers))
        self.faces[len(corners)].append(" ".join(corners))
        self.owners[len(corners)].append(owner)

    def _begin(self, keyword: str, name: str) -> None:
        if keyword == "o":
            self._object = name
        left_out = self._exclusions.leave_out(self._object, name, *name.split() * (keyword == "g"))
        self._owner = (
            None if left_out else self.names.setdefault(self._object or name, len(self.names))
        )


def _parse(vertices: list[str], faces: list[str]) -> tuple[Floats, Indexes]:
    """Gives the corners of all faces as one, or trimesh would cut concave faces into fans."""
    # Only now, since it takes longer to import than a small glTF level takes to load.
    from trimesh.exchange.obj import load_obj

    text = "\nv ".join(["", *vertices]) + "\nf " + " ".join(faces)
    try:
        loaded = load_obj(io.StringIO(text), skip_materials=True, maintain_order=True)
    except IndexError:
        highest = max(int(corner) for face in faces for corner in face.split())
        raise MeshError(
            f"a face has vertex {highest:,}, but the file has only {len(vertices):,}"
        ) from None
    (mesh,) = loaded["geometry"].values()
    return mesh["vertices"], mesh["faces"].reshape(-1)


def read_obj(files: MeshFiles, exclusions: Exclusions, limits: Limits) -> SceneObject:
    """Returns an object that stands for the file."""
    data, lines, root = files.read_main(), _Lines(exclusions), SceneObject(-1, "")
    lines.read(data.decode(json.detect_encoding(data), "replace"))
    check_triangle_count(sum((n - 2) * len(faces) for n, faces in lines.faces.items()), limits)
    if not lines.faces:
        return root
    if not lines.vertices:
        raise MeshError("has faces, but no vertices")
    vertices, corners = _parse(lines.vertices, [" ".join(faces) for faces in lines.faces.values()])
    triangulator, pieces, start = Triangulator(vertices), [], 0
    for size, faces in lines.faces.items():
        pause_point()
        polygons = corners[start : start + size * len(faces)].reshape(-1, size)
        pieces.append(triangulator.triangles(polygons))
        start += polygons.size
    owners = np.concatenate([np.repeat(lines.owners[size], size - 2) for size in lines.faces])
    triangles = np.concatenate(pieces)[owners.argsort(kind="stable")]
    ends = np.bincount(owners, minlength=len(lines.names)).cumsum()
    for (name, number), own in zip(lines.names.items(), np.split(triangles, ends), strict=False):
        if len(own):
            pause_point()
            used, renumbered = used_part(own)
            root.children.append(SceneObject(number, name, shape=Shape(vertices[used], renumbered)))
    return root
