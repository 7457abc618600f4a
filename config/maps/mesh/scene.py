"""What a mesh file holds, whatever its format: a tree of named objects, some with triangles."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import translate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...loading.faults import quote
from ...schema.settings import Limits

Floats = NDArray[np.float64]
Indexes = NDArray[np.int64]
# What Blender and Unity put after the name of a copy.
COPY_SUFFIX = re.compile(r"(\.\d{3,}| \(\d+\))$")


class MeshError(ValueError):
    """What is wrong with a mesh file. The caller adds the file's name."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


class Shape(NamedTuple):
    """Triangles in an object's own axes, counter-clockwise as seen from outside."""

    vertices: Floats
    triangles: Indexes


@dataclass(eq=False)
class SceneObject:
    # Its place in the file.
    number: int
    name: str
    # From its own axes to the file's: three rows, each of three factors and an offset.
    transform: Floats = field(default_factory=lambda: np.eye(3, 4))
    shape: Shape | None = None
    # Where the shape is drawn, if not just once at `transform`.
    instances: Floats | None = None
    extras: dict[str, Any] = field(default_factory=dict)
    children: list["SceneObject"] = field(default_factory=list)
    # False for a mesh, a camera, a light, a bone and the like.
    is_empty: bool = False

    @property
    def label(self) -> str:
        return f"object {quote(self.name)}" if self.name else f"object {self.number}"

    def transforms(self) -> Floats:
        return self.transform[None] if self.instances is None else self.instances

    def family(self) -> Iterator["SceneObject"]:
        """The object, and all that are under it."""
        waiting = [self]
        while waiting:
            yield (found := waiting.pop())
            waiting += reversed(found.children)


class Exclusions:
    """The patterns of `map.exclude`, and which of them have matched nothing yet."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._tests = {text: re.compile(translate(text), re.IGNORECASE).match for text in patterns}
        self.unused = dict.fromkeys(patterns)
        self.names: dict[str, None] = {}

    def leave_out(self, *names: str) -> bool:
        self.names |= dict.fromkeys(filter(None, names))
        spellings = {form for name in names if name for form in (name, COPY_SUFFIX.sub("", name))}
        matched = [text for text, test in self._tests.items() if any(map(test, spellings))]
        for text in matched:
            self.unused.pop(text, None)
        return bool(matched)


def check_triangle_count(count: int, limits: Limits) -> None:
    if count > limits.mesh_triangles:
        raise MeshError(
            f"has {count:,} triangles, which is past limits.mesh_triangles"
            f" ({limits.mesh_triangles:,}); leave some out with map.exclude, or raise it"
        )


def used_part(triangles: NDArray[Any]) -> tuple[Indexes, Indexes]:
    """The vertices that the triangles have, and the triangles with indexes into those."""
    used, renumbered = np.unique(triangles, return_inverse=True)
    return used.astype(np.int64), renumbered.reshape(-1, 3).astype(np.int64)


# These two avoid numpy's matrix product, whose last bit depends on the processor.


def compose(outer: Floats, inner: Floats) -> Floats:
    """The transform that does `inner`, then `outer`. Either may be a stack of them."""
    x, y, z = (outer[..., axis, None] * inner[..., None, axis, :] for axis in range(3))
    product: Floats = x + y + z
    product[..., 3] += outer[..., 3]
    return product


def transformed(transforms: Floats, points: Floats) -> Floats:
    """Every point under every one of a stack of transforms, in one list."""
    x, y, z = (transforms[:, None, :, axis] * points[None, :, axis, None] for axis in range(3))
    moved: Floats = x + y + z + transforms[:, None, :, 3]
    return moved.reshape(-1, 3)
