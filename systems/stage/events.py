"""The table of events, and the queue that they wait in until the world hands them over."""

import math
from array import array
from collections.abc import Mapping
from typing import Any, NamedTuple

from ...native import Core, Point, enumeration

Event = dict[str, Any]
# For each event, the x and y of the two whom it concerns. All are NaN for one with no place.
Whereabouts = bytes
NUMBERS_EACH = 4
NOWHERE = math.nan, math.nan
HIT, PUSHED = enumeration("EVENT")["hit"], enumeration("EVENT")["pushed"]
NATIVE_KINDS = list(enumeration("EVENT"))


class EventKind(NamedTuple):
    summary: str
    fields: Mapping[str, str]


EVENTS: dict[str, EventKind] = {}


def event(kind: str, summary: str, /, **fields: str) -> str:
    """Declares a kind of event, with a line about each field beyond seq, tick, kind and actor."""
    EVENTS[kind] = EventKind(summary, fields)
    return kind


# C raises these.
event("spotted", "An NPC has become definitely aware of an enemy.", target="The enemy.")
event("lost", "That awareness has stopped being definite.", target="The enemy.")
event("attack", "A blow or a shot begins.", target="Whom it is meant for.")
event("hit", "Someone is hurt; `actor` is the attacker, or nil.", target="Who.", damage="How much.")
event("pushed", "A shove, a new wall or a closing door moves an actor.", to="Where to, as [x, y].")
event("landed", "A fall has ended.", drop="In metres.")


class Events:
    def __init__(self, core: Core) -> None:
        self._count, self._read = core.passes.count_events, core.passes.events
        self._tick = core.tables.tick
        self.last_seq = 0
        self.waiting: list[Event] = []
        self.whereabouts = array("f")

    def _gather(self, count: int) -> None:
        rows, whereabouts = self._read(count)
        self.whereabouts.frombytes(whereabouts)
        tick, kinds, first = self._tick[0], NATIVE_KINDS, self.last_seq + 1
        self.last_seq += count
        self.waiting += [
            {"seq": seq, "tick": tick, "kind": kinds[kind], "actor": actor, "target": other}
            if kind < HIT
            else self._with_amount(seq, kind, actor, other, amount)
            for seq, (kind, actor, other, amount) in enumerate(rows, first)
        ]

    def _with_amount(self, seq: int, kind: int, actor: int, other: int, amount: float) -> Event:
        made: Event = {
            "seq": seq,
            "tick": self._tick[0],
            "kind": NATIVE_KINDS[kind],
            "actor": actor or None,
        }
        if kind == HIT:
            made["target"], made["damage"] = other, amount
        elif kind == PUSHED:
            at = (seq - self.last_seq - 1) * NUMBERS_EACH
            made["to"] = [round(along, 3) for along in self.whereabouts[at : at + 2]]
        else:
            made["drop"] = round(amount, 3)
        return made

    def gather(self) -> None:
        """Takes over what C has raised, so that the order stays that in which things happened."""
        if count := self._count():
            self._gather(count)

    def emit(self, kind: str, at: Point, fields: Event, actor: int | None = None) -> None:
        if kind not in EVENTS:
            raise ValueError(f"the event {kind!r} has not been declared")
        if count := self._count():
            self._gather(count)
        self.last_seq += 1
        made: Event = {"seq": self.last_seq, "tick": self._tick[0], "kind": kind, "actor": actor}
        self.waiting.append(made | fields if fields else made)
        self.whereabouts.extend(at + at)

    def hand_over(self) -> tuple[list[Event], Whereabouts]:
        self.gather()
        handed = self.waiting, self.whereabouts.tobytes()
        self.waiting, self.whereabouts = [], array("f")
        return handed
