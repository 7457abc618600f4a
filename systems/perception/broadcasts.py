"""Spreads a sound or a distraction that has many listeners over several ticks, nearest first."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ...components.perception import Broadcast
from ...native import separation, xyz
from ..core import Game, capped_work

# A broadcast with at most this many listeners reaches all of them at once.
MAX_LISTENERS_AT_ONCE = 200
# Work is counted in rough microseconds.
LISTENER_WORK = 2.0  # for each listener
CELL_WORK = 0.03  # for each cell on the line to a listener
AIR_WORK = 0.15  # for each step of the search for a way round walls
NOTICE_WORK = 50.0  # for each listener that reacts
TICK_BUDGET = 10_000.0
# When more listeners than this are waiting, the oldest broadcasts are dropped unfinished.
MAX_WAITING_LISTENERS = 200_000


def nearest_first(game: Game, slots: Sequence[int], at: Sequence[float]) -> list[int]:
    xs, ys, (x, y) = game.tables.x, game.tables.y, at
    return sorted(
        slots, key=lambda slot: (xs[slot] - x) * (xs[slot] - x) + (ys[slot] - y) * (ys[slot] - y)
    )


def trace_work(game: Game, radius: float) -> float:
    """The average work of tracing a sound to one listener."""
    return CELL_WORK * min(radius / game.scenario.map.cell, max(game.size)) * 2 / 3


def broadcast_work(game: Game, fields: Mapping[str, Any], radius: float) -> float:
    """The work of a command that broadcasts from `at`. `radius` is the default for its field."""
    at, given = game.places.locate(fields["at"]), fields.get("radius")
    radius = radius if given is None else given
    heard = len(game.core.perception.within_hearing(*xyz(at), radius, 0))
    at_once = min(heard, MAX_LISTENERS_AT_ONCE) * (NOTICE_WORK + trace_work(game, radius))
    return capped_work(game, LISTENER_WORK * heard + at_once)


def start_broadcast(game: Game, broadcast: Broadcast, slots: Sequence[int]) -> Broadcast:
    """Records which actors are to hear the broadcast, and returns it."""
    nearest_last = reversed(nearest_first(game, slots, broadcast.at))
    broadcast.left = [game.actors.at(slot).handle for slot in nearest_last]
    return broadcast


def deliver_broadcasts(
    game: Game, waiting: list[Broadcast], deliver: Callable[[int, Broadcast], bool]
) -> None:
    """Spends one tick's budget. `deliver` tells one listener, and returns whether it reacted."""
    spent, done = 0.0, 0
    air_work = game.core.map.air_work
    per_metre = CELL_WORK / game.scenario.map.cell
    excess = sum(len(broadcast.left) for broadcast in waiting) - MAX_WAITING_LISTENERS
    for broadcast in waiting:
        left = broadcast.left
        if excess > 0 and broadcast is not waiting[-1]:
            excess -= len(left)
            left.clear()
        while left and spent < TICK_BUDGET:
            spent += LISTENER_WORK
            if listener := game.actors.get(left.pop()):
                spent += per_metre * separation(listener.position, broadcast.at)
                searched = air_work()
                spent += NOTICE_WORK * deliver(listener.handle, broadcast)
                spent += AIR_WORK * (air_work() - searched)
        if left:
            break
        done += 1
    del waiting[:done]
