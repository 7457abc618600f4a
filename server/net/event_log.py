"""The recent events, from which each frame takes those that its client has yet to get."""

import struct
from bisect import bisect_left
from operator import itemgetter

from ...systems.stage.events import NUMBERS_EACH, Event, Whereabouts

# Old events are cut off in batches, since each cut moves all the rest.
SLACK = 8
PLACES = struct.Struct(f"{NUMBERS_EACH}f")


class EventLog:
    def __init__(self, most_ticks: int, most_events: int, last_seq: int) -> None:
        self._most_ticks, self._most_events = most_ticks, most_events
        self._events: list[Event] = []
        self._whereabouts = bytearray()
        self._expired = 0
        self.last_seq = last_seq

    def add(self, tick: int, events: list[Event], whereabouts: Whereabouts) -> None:
        self._events += events
        self._whereabouts += whereabouts
        if events:
            self.last_seq = events[-1]["seq"]
        too_old = bisect_left(self._events, tick - self._most_ticks, key=itemgetter("tick"))
        self._expired = max(too_old, len(self._events) - self._most_events, self._expired)
        if self._expired * SLACK > len(self._events):
            del self._events[: self._expired], self._whereabouts[: self._expired * PLACES.size]
            self._expired = 0

    def after(self, seq: int) -> tuple[list[Event], Whereabouts, int]:
        """Also says how many later than `seq` are no longer kept."""
        wanted = len(self._events) - max(self.last_seq - seq, 0)
        first = max(wanted, self._expired)
        return self._events[first:], bytes(self._whereabouts[first * PLACES.size :]), first - wanted
