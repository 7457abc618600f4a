"""The mirror: a client's copy of what it has in view, updated by frames."""

import math
import time
from collections import deque
from typing import Any

import msgpack

from .framing import Message
from .interpolation import DrawClock, Pose, Record, Sample, blend, sample

_packer = msgpack.Packer()
AT_ONCE = -math.inf
# How much may wait for a program that has never called `due`, and perhaps never will.
MAX_UNCLAIMED = 4096
# By whether it is a thing, and by id: a pose in an earlier frame, or None if that frame lacked it.
Poses = dict[tuple[bool, int], Sample | None]


def array(*runs: tuple[int, bytes]) -> bytes:
    """Builds one msgpack array from runs, each given as its item count and its msgpack."""
    header: bytes = _packer.pack_array_header(sum(count for count, _ in runs))
    return b"".join([header, *(items for _, items in runs)])


class Mirror:
    """What a subscription has in view, by id, kept up to date by applying each frame in order.

    Each `now` is in seconds, and by default from `time.monotonic`.
    """

    def __init__(self) -> None:
        self.tick = 0
        self.actors: dict[int, dict[str, Any]] = {}
        self.things: dict[int, dict[str, Any]] = {}
        self._clock, self._rate = DrawClock(), 0.0
        # The poses that the latest frame has replaced, and those that the frame before it did.
        self._previous: Poses = {}
        self._oldest: Poses = {}
        self._waiting: deque[tuple[float, str, dict[str, Any]]] = deque()
        self._claimed = False

    def apply(self, frame: Message, rate: float = 0, now: float | None = None) -> None:
        """Applies a plain frame. The clients call this for their own mirror. Without `rate`, which
        is the welcome's, nothing is interpolated or held back."""
        tick, before = frame["tick"], self.tick
        unasked = frame["full"] and frame.get("ref") is None
        cut = unasked or not (rate and self._rate and self._clock.follows(tick, rate))
        if cut:
            self._clock = DrawClock(tick)
            if self._waiting and self._waiting[-1][0] != AT_ONCE:
                self._waiting = deque((AT_ONCE, kind, item) for _, kind, item in self._waiting)
        elif tick > before:
            self._clock.advance(tick, rate, time.monotonic() if now is None else now)
        if cut or tick > before:
            self._oldest, self._previous = self._previous, {}
        self.tick, self._rate = tick, rate

        first, last = (AT_ONCE, AT_ONCE) if cut else (before, tick)
        came, gone = self._update(self.actors, frame, frame["full"])
        self._update(self.things, frame["things"], frame["full"])
        self._waiting += ((first, kind, actor) for kind, actor in came)
        self._waiting += ((min(one["tick"], last), "event", one) for one in frame.get("events", ()))
        self._waiting += ((last, "left", actor) for actor in gone)
        if not self._claimed and len(self._waiting) > MAX_UNCLAIMED + 2 * len(self.actors):
            self._waiting = deque((AT_ONCE, "entered", actor) for actor in self.actors.values())

    def clear(self) -> None:
        """Has everything leave at once, as a move does. The next frame must be full."""
        self._waiting = deque((AT_ONCE, kind, item) for _, kind, item in self._waiting)
        self._waiting += ((AT_ONCE, "left", actor) for actor in self.actors.values())
        self.actors.clear()
        self.things.clear()
        # With no rate, the next frame is a cut.
        self._clock, self._rate = DrawClock(self.tick), 0.0

    def _update(
        self, records: dict[int, Message], changes: Message, full: bool
    ) -> tuple[list[tuple[str, Message]], list[Message]]:
        """Returns what is due before the frame's events, and the records that have left."""
        came, things, previous = [], records is self.things, self._previous
        old = dict(records) if full else {}
        if full:
            records.clear()
        old |= {gone: records.pop(gone) for gone in changes["left"]}
        for entered in changes["entered"]:
            key, record = (things, entered["id"]), old.pop(entered["id"], None)
            if record is not None and record.get("type") == entered.get("type"):
                # The same dict, since a game may hold it.
                previous.setdefault(key, sample(record))
                record.clear()
                record.update(entered)
            else:
                came += [] if record is None else [("left", record)]
                came.append(("entered", record := dict(entered)))
                previous[key] = self._oldest[key] = None
            records[entered["id"]] = record
        for change in changes["changed"]:
            record = records[change["id"]]
            if self._rate:
                previous.setdefault((things, change["id"]), sample(record))
            record.update(change)
        return came, list(old.values())

    def drawn_tick(self, now: float | None = None) -> float:
        """The tick to draw, with a fraction. It runs a little behind `tick`."""
        return self._clock.drawn(time.monotonic() if now is None else now)

    def due(self, now: float | None = None) -> list[tuple[str, dict[str, Any]]]:
        """Takes what the drawn tick has reached, in order: `("entered", actor)`, `("event", event)`
        and `("left", actor)`. Once you have called this, go on calling it, or they pile up."""
        drawn, taken, self._claimed = self.drawn_tick(now), [], True
        while self._waiting and self._waiting[0][0] <= drawn:
            taken.append(self._waiting.popleft()[1:])
        return taken

    def pose(self, record: Record, now: float | None = None) -> Pose:
        """Where to draw one of `actors` or `things`, at the drawn tick."""
        clock, drawn, end = self._clock, self.drawn_tick(now), sample(record)
        if drawn >= clock.latest:
            return Pose(*end[:5])
        key, first, last = ("kind" in record, record["id"]), clock.previous, clock.latest
        start = self._previous.get(key) or end
        if drawn < first:
            start, end, first, last = self._oldest.get(key) or start, start, clock.oldest, first
        return blend(start, end, (drawn - first) / (last - first), (last - first) / self._rate)

    def named(self, name: str) -> dict[str, Any] | None:
        """The actor in view that has this name, or None."""
        return next((actor for actor in self.actors.values() if actor.get("name") == name), None)
