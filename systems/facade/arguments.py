"""Checks on what a step passes to its NPC. Each error says what would be right."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from ...config.schema.values import MAX_COORDINATE
from ...native import Point, Spot, z_of
from ..core import Actor, Game

T = TypeVar("T")
LONGEST_SECONDS = 100_000_000


class Choices(dict[str | None, T]):
    """What each allowed name stands for. Any other name raises ValueError."""

    def __init__(self, kind: str, choices: Mapping[str, T]) -> None:
        self.update(choices.items())
        self._kind = kind

    def __missing__(self, name: object) -> T:
        names = ", ".join(known for known in self if known)
        raise ValueError(f"unknown {self._kind} {name!r}: it should be one of {names}")


def as_point(point: Sequence[float]) -> Point:
    try:
        x, y = point[0], point[1]
        if abs(x) <= 2 * MAX_COORDINATE and abs(y) <= 2 * MAX_COORDINATE:
            return float(x), float(y)
    except (TypeError, LookupError):
        pass
    raise ValueError(f"a point should be two finite numbers, (x, y), not {point!r}")


def as_spot(npc: Actor, point: Sequence[float]) -> Point:
    """As `as_point`, but on a level with floors it gives the point on its surface."""
    at, game = as_point(point), npc.game
    if not game.has_floors:
        return at
    if isinstance(point, Spot) or len(point) > 2:
        as_finite(z_of(point), "a point's z")
    if isinstance(point, Spot):
        # It may have been moved along a slope, so its surface may be above it.
        return game.places.beside(point, *at)
    return game.places.on_surface((*at, z_of(point)), npc.z)


def as_finite(number: float, name: str) -> float:
    if not abs(number) <= MAX_COORDINATE:
        raise ValueError(f"{name} should be finite, and within a million of 0, not {number!r}")
    return float(number)


def as_ticks(game: Game, seconds: float) -> int:
    """As `Game.ticks`, which this does not call because it is on the hot path."""
    if not -LONGEST_SECONDS < seconds < LONGEST_SECONDS:
        raise ValueError(f"seconds should be finite, and below 1e8, not {seconds!r}")
    ticks = int(seconds * game.rate + 0.5)
    return ticks if ticks > 0 else 1


def gone(actor: Actor) -> LookupError:
    return LookupError(f"actor {actor.id} has left the world")


def handle_of(game: Game, other: object) -> int:
    if not isinstance(other, Actor):
        raise TypeError(f"an actor should be an Npc, not {type(other).__name__}")
    if other.game is not game or game.tables.handle[other.slot] != other.handle:
        raise gone(other)
    return other.handle
