"""The records of position queries."""

from dataclasses import dataclass, field

from ..native import Point
from .declaring import component


@dataclass(slots=True)
class Position:
    """The answer to a position query."""

    at: Point
    """The best place, as (x, y) in metres."""
    fire_from: Point
    """Where the NPC stands to fire from there. It is `at`, unless the NPC must lean out."""
    score: float
    """What the query's tests gave it."""
    node: str | None = None
    """The name of the node there; None if the place is not a node."""


@dataclass(slots=True)
class PositionRequest:
    """What an NPC has last asked, and the answer."""

    query: str
    point: Point | None = None
    direction: Point | None = None
    distance: float = 1.0
    avoid: list[Point] = field(default_factory=list)
    waiting: bool = False
    answer: Position | None = None


@component("position_queue")
@dataclass(slots=True)
class PositionQueue:
    """The handles of the NPCs that wait for an answer, the longest waiting first."""

    waiting: list[int] = field(default_factory=list)
    # The work that has been done, and that no tick's budget has paid for yet.
    spent: float = 0.0
