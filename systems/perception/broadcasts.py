"""Calls that reach too many for one tick. They spread outward, over the ticks that follow."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ...native import separation
from ..core import Game, capped_work

# One that reaches no more than so many is heard by all of them at once.
AT_ONCE = 200
# Work, in about microseconds: for a listener, for each cell on the way to it, for one who takes
# notice, and what a tick may spend.
LISTENER, CELL, NOTICE, SHARE = 2.0, 0.03, 50.0, 10_000.0
# Past so many listeners in all, the oldest call dies away before it has reached its farthest.
MOST_WAITING = 200_000
# Plain data with `at`, and the handles that are `left` to hear it, the nearest last.
Call = dict[str, Any]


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


class Broadcasts:
    def __init__(self, game: Game, reach: Callable[[int, Call], bool]) -> None:
        """`reach` has an actor hear a call, and returns whether it took notice."""
        self._game, self._reach = game, reach
        self.waiting: list[Call] = []

    def add(self, slots: Sequence[int], at: Sequence[float], **details: Any) -> None:
        game = self._game
        left = [game.actors.at(slot).handle for slot in reversed(nearest_first(game, slots, at))]
        self.waiting.append({"at": list(at), "left": left, **details})

    def fill(self, saved: Any) -> None:
        self.waiting = [dict(call, left=[int(handle) for handle in call["left"]]) for call in saved]

    def go_on(self) -> None:
        game, spent, waiting = self._game, 0.0, self.waiting
        per_metre, done = CELL / game.scenario.map.cell, 0
        excess = sum(len(call["left"]) for call in waiting) - MOST_WAITING
        for call in waiting:
            left = call["left"]
            if excess > 0 and call is not waiting[-1]:
                excess -= len(left)
                left.clear()
            while left and spent < SHARE:
                spent += LISTENER
                if listener := game.actors.get(left.pop()):
                    spent += per_metre * separation(listener.position, call["at"])
                    spent += NOTICE * self._reach(listener.handle, call)
            if left:
                break
            done += 1
        del waiting[:done]
