"""The log of recent events. Each frame takes the events that its client has not yet been sent."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile

from ...native.logged_events import EventBlock, EventWindow


@dataclass(slots=True)
class _Logged:
    tick: int
    first_seq: int
    last_seq: int
    blocks: list[EventBlock]
    # Blocks are packed when first needed: a log mostly holds events that nobody has subscribed to.
    unpacked: Iterator[EventBlock] | None


class EventLog:
    def __init__(self, last_seq: int) -> None:
        self._logged = deque[_Logged]()
        self.last_seq, self.first_seq = last_seq, last_seq + 1

    def add(self, tick: int, first_seq: int, count: int, blocks: Iterator[EventBlock]) -> None:
        self.last_seq = first_seq + count - 1
        self._logged.append(_Logged(tick, first_seq, self.last_seq, [], blocks))

    def trim(self, oldest_tick: int, max_events: int) -> None:
        """Drops old events. The latest that were added are kept, however many they are."""
        logged = self._logged
        while logged and logged[0].tick < oldest_tick:
            logged.popleft()
        while len(logged) > 1 and self.last_seq - logged[0].first_seq >= max_events:
            logged.popleft()
        self.first_seq = logged[0].first_seq if logged else self.last_seq + 1

    def copy(self, blocks: Iterable[EventBlock], first_seq: int, last_seq: int) -> None:
        """For a gateway: follows another log, which now holds this span, by its newest blocks."""
        logged = self._logged
        logged += (_Logged(0, one.first_seq, one.last_seq, [one], None) for one in blocks)
        while logged and logged[0].last_seq < first_seq:
            logged.popleft()
        self.first_seq, self.last_seq = first_seq, last_seq

    def _after(self, seq: int) -> list[_Logged]:
        return list(takewhile(lambda one: one.last_seq > seq, reversed(self._logged)))[::-1]

    def prepare(self, seq: int) -> Iterator[None]:
        """Packs the events after `seq`, and yields where a tick may run."""
        for logged in self._after(seq):
            for block in logged.unpacked or ():
                logged.blocks.append(block)
                yield
            logged.unpacked = None

    def window(self, seq: int) -> EventWindow:
        """Holds at least those events after `seq` that are still kept."""
        blocks = []
        for logged in self._after(seq):
            if logged.unpacked:
                logged.blocks += logged.unpacked
                logged.unpacked = None
            blocks += logged.blocks
        return EventWindow(blocks, self.first_seq, self.last_seq)
