"""The recent events, from which each frame takes those that its client has yet to get."""

from collections import deque
from collections.abc import Iterator
from itertools import takewhile

from ...systems.stage.events import Batch, Event

Kinds = frozenset[str] | None
# Most clients want the same few batches, so that many are kept unpacked.
MOST_UNPACKED = 64


class EventLog:
    def __init__(self, most_ticks: int, most_events: int, last_seq: int) -> None:
        self._most_ticks, self._most_events = most_ticks, most_events
        self._batches: deque[tuple[int, Batch]] = deque()
        self._unpacked: dict[tuple[int, Kinds], list[Event]] = {}
        self.last_seq = last_seq

    @property
    def _first_seq(self) -> int:
        return self._batches[0][1].first_seq if self._batches else self.last_seq + 1

    def add(self, tick: int, batch: Batch) -> None:
        """The latest batch is kept, however large."""
        batches = self._batches
        if len(batch):
            batches.append((tick, batch))
            self.last_seq = batch.first_seq + len(batch) - 1
        while batches and batches[0][0] < tick - self._most_ticks:
            batches.popleft()
        while len(batches) > 1 and self.last_seq - self._first_seq >= self._most_events:
            batches.popleft()

    def missed_after(self, seq: int) -> int:
        """How many events later than `seq` are no longer kept."""
        return max(self._first_seq - seq - 1, 0)

    def after(self, seq: int, kinds: Kinds) -> Iterator[tuple[Batch, list[Event]]]:
        newest_first = (batch for _, batch in reversed(self._batches))
        wanted = takewhile(lambda batch: batch.first_seq + len(batch) > seq + 1, newest_first)
        for batch in reversed(list(wanted)):
            events = self._unpacked.get((batch.first_seq, kinds))
            if events is None:
                if len(self._unpacked) == MOST_UNPACKED:
                    del self._unpacked[next(iter(self._unpacked))]
                events = self._unpacked[batch.first_seq, kinds] = batch.events(kinds)
            if batch.first_seq <= seq:
                events = [event for event in events if event["seq"] > seq]
            yield batch, events
