"""The recent events, from which each frame takes those that its client has yet to get."""

from bisect import bisect_right
from collections import deque
from dataclasses import dataclass, field
from itertools import accumulate, takewhile

import msgpack

from ...native import EventRun, View
from ...native.events import EVENT, EVENT_PLACES
from ...native.replication import LOGGED
from ...systems.core.events import EVENTS, NATIVE_KINDS, NOWHERE, Batch

# Most clients want the same few batches, so that many are kept as msgpack.
MOST_PACKED = 64
# Each event's place, kind and msgpack.
Packed = tuple[list[tuple[float, ...]], list[int], list[bytes]]
# A client that is further behind than this, in batches and in events, is unlikely to have company.
MOST_SHARED_BATCHES, MOST_SHARED = 8, 1000
# For such a client, the events that are looked at, and those that are packed, in one go.
LOOKED_AT, PACKED = 4096, 400
ANYWHERE = NOWHERE * 2
EVERY_KIND = set(range(len(NATIVE_KINDS)))


@dataclass(slots=True)
class Gathered:
    """The events of one client's next frame."""

    index: list[bytes] = field(default_factory=list)
    packed: bytearray = field(default_factory=bytearray)

    def __bool__(self) -> bool:
        return bool(self.index)

    def run(self) -> EventRun:
        return EventRun(b"".join(self.index), bytes(self.packed))


class EventLog:
    def __init__(self, most_ticks: int, most_events: int, last_seq: int) -> None:
        self.limit(most_ticks, most_events)
        self._batches: deque[tuple[int, Batch]] = deque()
        self._packed: dict[int, Packed] = {}
        # By the `seq` that they come after. Clients at one rate ask for the same.
        self._runs: dict[int, EventRun] = {}
        self._pack = msgpack.Packer().pack
        self.kinds = {kind: number for number, kind in enumerate(EVENTS)}
        numbers = bytes(self.kinds[kind] for kind in NATIVE_KINDS)
        self._from_native = numbers.ljust(256, b"\0")
        # By a batch's first `seq`: the kind of each event, and the `seq` that each item begins at.
        self._outlines: dict[int, tuple[bytes, list[int]]] = {}
        self.last_seq = last_seq
        self.first_seq = last_seq + 1

    def limit(self, most_ticks: int, most_events: int) -> None:
        self._most_ticks, self._most_events = most_ticks, most_events

    def add(self, tick: int, batch: Batch) -> None:
        """The latest batch is kept, however large."""
        batches = self._batches
        if len(batch):
            batches.append((tick, batch))
            self.last_seq = batch.first_seq + len(batch) - 1
        while batches and batches[0][0] < tick - self._most_ticks:
            self._outlines.pop(batches.popleft()[1].first_seq, None)
        while len(batches) > 1 and self.last_seq - batches[0][1].first_seq >= self._most_events:
            self._outlines.pop(batches.popleft()[1].first_seq, None)
        self.first_seq = batches[0][1].first_seq if batches else self.last_seq + 1
        self._runs = {}

    def _as_packed(self, batch: Batch) -> Packed:
        if batch.first_seq not in self._packed:
            if len(self._packed) == MOST_PACKED:
                del self._packed[next(iter(self._packed))]
            events, kinds = batch.events(), self.kinds
            self._packed[batch.first_seq] = (
                list(EVENT_PLACES.iter_unpack(batch.event_places)),
                [kinds[event["kind"]] for event in events],
                list(map(self._pack, events)),
            )
        return self._packed[batch.first_seq]

    def shares(self, seq: int) -> bool:
        """Whether `after` is the cheaper way to the events that follow this one."""
        if self.last_seq - seq <= MOST_SHARED or seq in self._runs:
            return True
        batches = self._batches
        return len(batches) > MOST_SHARED_BATCHES and (
            seq + 1 >= batches[-MOST_SHARED_BATCHES][1].first_seq
        )

    def _outline(self, batch: Batch) -> tuple[bytes, list[int]]:
        if batch.first_seq not in self._outlines:
            kinds, firsts = bytearray(), []
            for item in batch.items:
                firsts.append(batch.first_seq + len(kinds))
                if isinstance(item, dict):
                    kinds.append(self.kinds[item["kind"]])
                else:  # the kind is the first byte of a row
                    kinds += item[2][:: EVENT.size].translate(self._from_native)
            self._outlines[batch.first_seq] = bytes(kinds), firsts
        return self._outlines[batch.first_seq]

    def gather(self, seq: int, view: View, into: Gathered) -> int:
        """Adds some of the events after `seq` that a view takes in. Returns how far it has come."""
        at = bisect_right(self._batches, seq + 1, key=lambda logged: logged[1].first_seq) - 1
        batch = self._batches[at][1]
        (kinds, firsts), start = self._outline(batch), seq + 1 - batch.first_seq
        end, size = min(start + LOOKED_AT, len(batch)), EVENT_PLACES.size
        picked = view.pick(batch.event_places[start * size : end * size], kinds[start:end])
        for offset in picked[:PACKED]:
            own = seq + 1 + offset
            event = item = batch.items[bisect_right(firsts, own) - 1]
            if not isinstance(item, dict):
                row = (own - item[1]) * EVENT.size
                (event,) = batch.unpack(item[0], own, item[2][row : row + EVENT.size], EVERY_KIND)
            into.packed += self._pack(event)
            into.index.append(LOGGED.pack(*ANYWHERE, kinds[start + offset], len(into.packed)))
        return seq + (picked[PACKED] if len(picked) > PACKED else end - start)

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
