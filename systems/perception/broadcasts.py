"""Calls that reach too many for one tick. They spread outward, over the ticks that follow."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ...components.perception import Broadcast
from ...native import separation
from ..core import Game, capped_work

# One that reaches no more than so many is heard by all of them at once.
AT_ONCE = 200
# Work, in about microseconds: for a listener, for each cell on the way to it, for one who takes
# notice, and what a tick may spend.
LISTENER, CELL, NOTICE, SHARE = 2.0, 0.03, 50.0, 10_000.0
# Past so many listeners in all, the oldest call dies away before it has reached its farthest.
MOST_WAITING = 200_000


def nearest_first(game: Game, slots: Sequence[int], at: Sequence[float]) -> list[int]:
    xs, ys, (x, y) = game.tables.x, game.tables.y, at
    return sorted(
        slots, key=lambda slot: (xs[slot] - x) * (xs[slot] - x) + (ys[slot] - y) * (ys[slot] - y)
    )


def line_work(game: Game, radius: float) -> float:
    """For tracing a sound to one listener, on average."""
    return CELL * min(radius / game.scenario.map.cell, max(game.size)) * 2 / 3


def call_work(game: Game, fields: Mapping[str, Any], radius: float) -> float:
    """For a command with `at`, whose `radius` has this default."""
    at, given = game.places.locate(fields["at"]), fields.get("radius")
    radius = radius if given is None else given
    heard = len(game.core.perception.within_hearing(*at, radius, 0))
    at_once = min(heard, AT_ONCE) * (NOTICE + line_work(game, radius))
    return capped_work(game, LISTENER * heard + at_once)


def start_broadcast(game: Game, broadcast: Broadcast, slots: Sequence[int]) -> Broadcast:
    """Notes who is to hear it."""
    nearest_last = reversed(nearest_first(game, slots, broadcast.at))
    broadcast.left = [game.actors.at(slot).handle for slot in nearest_last]
    return broadcast


def spread(game: Game, waiting: list[Broadcast], reach: Callable[[int, Broadcast], bool]) -> None:
    """Does one tick's share. `reach` has an actor hear one, and says whether it took notice."""
    spent, done, per_metre = 0.0, 0, CELL / game.scenario.map.cell
    excess = sum(len(broadcast.left) for broadcast in waiting) - MOST_WAITING
    for broadcast in waiting:
        left = broadcast.left
        if excess > 0 and broadcast is not waiting[-1]:
            excess -= len(left)
            left.clear()
        while left and spent < SHARE:
            spent += LISTENER
            if listener := game.actors.get(left.pop()):
                spent += per_metre * separation(listener.position, broadcast.at)
                spent += NOTICE * reach(listener.handle, broadcast)
        if left:
            break
        done += 1
    del waiting[:done]
