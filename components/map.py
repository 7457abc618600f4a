"""The components of named places on the map."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..config.schema.map import Node as NodeSpec
from ..native import Point
from .declaring import component


@component("node", key="name", saved=("name", "state", "holder"))
@dataclass(slots=True)
class Node:
    name: str
    at: Point
    tags: Sequence[str]
    heading: float | None
    # The first by name of the nodes that count as one with it.
    cluster: str
    spec: NodeSpec
    # Of a console.
    state: str
    holder: int = 0


class AlarmNews(NamedTuple):
    """When an area's last alarm was raised, the enemy that it named, and where that was."""

    tick: int
    enemy: int
    x: float
    y: float


@component("area", key="name", saved=("name", "changed_at", "news"))
@dataclass(slots=True)
class Area:
    name: str
    corners: Sequence[Point]
    box: tuple[float, float, float, float]
    fills_box: bool
    # Its row in C's table, which has its alarm level.
    zone: int
    # When that level last changed.
    changed_at: int = 0
    news: AlarmNews | None = None
