"""The recent events, from which each frame takes those that its client has yet to get."""

from collections import deque
from itertools import accumulate, takewhile

import msgpack

from ...native import EventRun
from ...native.passes import WHEREABOUTS
from ...native.stream import LOGGED
from ...systems.stage.events import EVENTS, Batch

# Most clients want the same few batches, so that many are kept as msgpack.
MOST_PACKED = 64
# Each event's place, kind and msgpack.
Packed = tuple[list[tuple[float, ...]], list[int], list[bytes]]


class EventLog:
    def __init__(self, most_ticks: int, most_events: int, last_seq: int) -> None:
        self._most_ticks, self._most_events = most_ticks, most_events
        self._batches: deque[tuple[int, Batch]] = deque()
        self._packed: dict[int, Packed] = {}
        # By the `seq` that they come after. Clients at one rate ask for the same.
        self._runs: dict[int, EventRun] = {}
        self._pack = msgpack.Packer().pack
        self.kinds = {kind: number for number, kind in enumerate(EVENTS)}
        self.last_seq = last_seq
        self.first_seq = last_seq + 1

    def add(self, tick: int, batch: Batch) -> None:
        """The latest batch is kept, however large."""
        batches = self._batches
        if len(batch):
            batches.append((tick, batch))
            self.last_seq = batch.first_seq + len(batch) - 1
        while batches and batches[0][0] < tick - self._most_ticks:
            batches.popleft()
        while len(batches) > 1 and self.last_seq - batches[0][1].first_seq >= self._most_events:
            batches.popleft()
        self.first_seq = batches[0][1].first_seq if batches else self.last_seq + 1
        self._runs = {}

    def _as_packed(self, batch: Batch) -> Packed:
        if batch.first_seq not in self._packed:
            if len(self._packed) == MOST_PACKED:
                del self._packed[next(iter(self._packed))]
            events, kinds = batch.events(), self.kinds
            self._packed[batch.first_seq] = (
                list(WHEREABOUTS.iter_unpack(batch.whereabouts)),
                [kinds[event["kind"]] for event in events],
                list(map(self._pack, events)),
            )
        return self._packed[batch.first_seq]

    def after(self, seq: int) -> EventRun:
        if seq not in self._runs:
            newest_first = (batch for _, batch in reversed(self._batches))
            wanted = takewhile(lambda batch: batch.first_seq + len(batch) > seq + 1, newest_first)
            run: Packed = [], [], []
            places, kinds, packed = run
            for batch in reversed(list(wanted)):
                unsent = slice(max(seq + 1 - batch.first_seq, 0), None)
                more = self._as_packed(batch)
                places += more[0][unsent]
                kinds += more[1][unsent]
                packed += more[2][unsent]
            rows = zip(places, kinds, accumulate(map(len, packed)), strict=True)
            index = b"".join([LOGGED.pack(*place, kind, end) for place, kind, end in rows])
            self._runs[seq] = EventRun(index, b"".join(packed))
        return self._runs[seq]
