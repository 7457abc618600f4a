"""The components of named places on the map."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..config.schema.map import Node as NodeSpec
from ..native import Point, Spot
from .declaring import component


@component("node", key="name", saved=("name", "state", "holder"))
@dataclass(slots=True)
class Node:
    """A named point that one NPC at a time can hold."""

    name: str
    at: Point
    tags: Sequence[str]
    heading: float | None
    # The first by name of the nodes that count as one with it.
    cluster: str
    spec: NodeSpec
    # For a console: "active", "off" or "used".
    state: str
    # The handle of the NPC that has reserved it, or 0.
    holder: int = 0


class AlarmNews(NamedTuple):
    """When an area's last alarm was raised, the enemy that it named, and where that was."""

    tick: int
    enemy: int
    x: float
    y: float
    # On a level with floors.
    z: float | None = None
    # The id of the actor that raised it, or 0.
    by: int = 0

    @property
    def at(self) -> Point:
        return (self.x, self.y) if self.z is None else Spot(self.x, self.y, self.z)


@component("area", key="name", saved=("name", "changed_at", "news"))
@dataclass(slots=True)
class Area:
    """A named polygon of the map."""

    name: str
    corners: Sequence[Point]
    box: tuple[float, float, float, float]
    # Whether the polygon is that very rectangle.
    fills_box: bool
    # Its row in C's table, which has its alarm level.
    zone: int
    # The lowest and the highest z in it, unless it covers every floor.
    heights: tuple[float, float] | None = None
    # When that level last changed.
    changed_at: int = 0
    news: AlarmNews | None = None
