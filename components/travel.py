"""The components of actors that go to other worlds."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ..native import Point
from .declaring import component


class Departure(NamedTuple):
    """Actors that have left, and that no other world is known to have taken yet."""

    world: str
    # A packed `Party`.
    party: bytes
    # Of each traveller, in this world.
    ids: list[int]
    names: list[str | None]


@component("departures")
@dataclass(slots=True)
class Departures:
    """A world has this only once an actor has left it. Numbers are never used twice."""

    last: int = 0
    waiting: dict[int, Departure] = field(default_factory=dict)


@component("arrivals")
@dataclass(slots=True)
class Arrivals:
    """The handles of the latest to arrive, by the world and the id that they had, for chasers."""

    handles: dict[str, int] = field(default_factory=dict)


@dataclass(slots=True)
class Chase:
    """An NPC is on its way to the exit that its target has taken."""

    exit: str
    to: Point
    target: int
    until: int


@component("exit_state")
@dataclass(slots=True)
class ExitState:
    # The handles of those that came into the world within an exit, and have not stepped out of it.
    spared: list[int] = field(default_factory=list)
    # By the chaser's handle.
    chases: dict[int, Chase] = field(default_factory=dict)
