"""The components of named places on the map."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..native import Point


@dataclass(slots=True)
class Node:
    name: str
    at: Point
    tags: Sequence[str]
    heading: float | None
    # The first by name of the nodes that count as one with it.
    cluster: str
    holder: int = 0


@dataclass(slots=True)
class Area:
    name: str
    corners: Sequence[Point]
    box: tuple[float, float, float, float]
    fills_box: bool
