"""Picks one actor's steps and alerts out of the changes in spans."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...native import enumeration
from ...native.change_log import CHANGE_KINDS, changes_of
from .spans import Span, decompress

MAX_CHANGES, CHANGES_A_SLICE = 2000, 1000
ALERTS = list(enumeration("ALERT"))
ARRIVED, STATE = CHANGE_KINDS["arrived"], CHANGE_KINDS["state"]


@dataclass(slots=True)
class Life:
    """One of the actors that have had an id."""

    identity: tuple[int, int]
    # The counts of loads under which it has been seen.
    loads: set[int] = field(default_factory=set)
    # A clock, a step and an alert. The alert is None while the actor is not in the world.
    changes: list[tuple[int, str | None, str | None]] = field(default_factory=list)

    def note(self, clock: int, step: str | None = None, alert: str | None = None) -> None:
        if self.changes and self.changes[-1][0] >= clock:
            self.changes.pop()
        self.changes.append((clock, step, alert))


def _life_of(lives: list[Life], identity: tuple[int, int], loads: int, from_start: bool) -> Life:
    """An earlier life goes on after a load only if the loaded world already has the actor."""
    for life in reversed(lives):
        if loads in life.loads or (from_start and life.identity == identity):
            break
    else:
        lives.append(life := Life(identity))
    life.identity = identity
    life.loads.add(loads)
    return life


def _lives(spans: Sequence[Span], actor: int) -> Generator[None, None, list[Life]]:
    lives: list[Life] = []
    for span in spans:
        life = None
        for chunk in span.changes:
            for handle, at, step, alert, kind in changes_of(actor, decompress(chunk)):
                if kind == ARRIVED:
                    life = _life_of(lives, (handle, step), span.loads, at == 0)
                elif life and kind == STATE:
                    life.note(span.first + at, span.steps[step] or None, ALERTS[alert])
                elif life:
                    life.note(span.first + at)
                    life = None
            yield
        if life:  # the next span takes this back, if it has the actor
            life.note(span.last + 1)
    return lives


def _append(changes: list[list[Any]], clock: int, value: str | None) -> None:
    if not changes or changes[-1][1] != value:
        changes.append([clock, value])


def _thinned(changes: list[list[Any]]) -> Generator[None, None, list[list[Any]]]:
    """Keeps the first change, and the last in each of a number of equal spans."""
    if len(changes) <= MAX_CHANGES:
        return changes
    first, length = changes[0][0], changes[-1][0] - changes[0][0] + 1
    latest, thinned = {}, changes[:1]
    for number, change in enumerate(changes):
        latest[(change[0] - first) * (MAX_CHANGES - 1) // length] = change
        if number % CHANGES_A_SLICE == 0:
            yield
    for change in latest.values():
        _append(thinned, *change)
    return thinned


def track(
    spans: Sequence[Span], actor: int, loads: int, first: int, last: int
) -> Generator[None, None, dict[str, Any]]:
    """If several actors have had the id, it follows the latest to have it by `loads`."""
    lives = yield from _lives(spans, actor)
    earlier = [
        (count, at) for at, life in enumerate(lives) for count in life.loads if count <= loads
    ]
    changes = lives[max(earlier)[1] if earlier else 0].changes if lives else []
    steps: list[list[Any]] = []
    alerts: list[list[Any]] = []
    to = None
    # The last change is always that the actor is not there.
    for number in range(len(changes) - 1):
        clock, step, alert = changes[number]
        clock, until = max(clock, first), min(changes[number + 1][0] - 1, last)
        if alert and clock <= until:
            if to is not None and to + 1 < clock:
                _append(steps, to + 1, None)
            _append(steps, clock, step)
            _append(alerts, clock, alert)
            to = until
        if number % CHANGES_A_SLICE == 0:
            yield
    return {
        "steps": (yield from _thinned(steps)),
        "alerts": (yield from _thinned(alerts)),
        "from": steps[0][0] if steps else None,
        "to": to,
    }
