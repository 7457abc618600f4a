"""The log of recent events. Each frame takes the events that its client has not yet been sent."""

from bisect import bisect_right
from collections import deque
from dataclasses import dataclass, field
from itertools import accumulate, takewhile

import msgpack

from ...native import EventRun, View
from ...native.events import EVENT, EVENT_PLACES
from ...native.replication import LOGGED
from ...systems.core.events import EVENTS, NATIVE_KINDS, NOWHERE, Batch

# Most clients want the same few batches, so this many are cached as msgpack.
MAX_CACHED_BATCHES = 64
# The position, the kind and the msgpack of each event.
Packed = tuple[list[tuple[float, ...]], list[int], list[bytes]]
# A client that is behind by more than both of these gets its own events, not the shared cache.
MAX_SHARED_BATCHES, MAX_SHARED_EVENTS = 8, 1000
# For such a client: how many events are scanned, and how many are packed, in one slice.
SCAN_SLICE, PACK_SLICE = 4096, 400
ANYWHERE = NOWHERE * 2
EVERY_KIND = set(range(len(NATIVE_KINDS)))


@dataclass(slots=True)
class PendingEvents:
    """The events of one client's next frame."""

    index: list[bytes] = field(default_factory=list)
    packed: bytearray = field(default_factory=bytearray)

    def __bool__(self) -> bool:
        return bool(self.index)

    def run(self) -> EventRun:
        return EventRun(b"".join(self.index), bytes(self.packed))


class EventLog:
    def __init__(self, max_ticks: int, max_events: int, last_seq: int) -> None:
        self.limit(max_ticks, max_events)
        self._batches: deque[tuple[int, Batch]] = deque()
        self._packed: dict[int, Packed] = {}
        # Cached by the `seq` that they follow. Clients with the same rate ask for the same run.
        self._runs: dict[int, EventRun] = {}
        self._pack = msgpack.Packer().pack
        self.kinds = {kind: number for number, kind in enumerate(EVENTS)}
        numbers = bytes(self.kinds[kind] for kind in NATIVE_KINDS)
        self._from_native = numbers.ljust(256, b"\0")
        # By a batch's first `seq`: the kind of each event, and the first `seq` of each item.
        self._batch_indexes: dict[int, tuple[bytes, list[int]]] = {}
        self.last_seq = last_seq
        self.first_seq = last_seq + 1

    def limit(self, max_ticks: int, max_events: int) -> None:
        self._max_ticks, self._max_events = max_ticks, max_events

    def add(self, tick: int, batch: Batch) -> None:
        """Adds a batch and drops old ones. The latest batch is kept, however large it is."""
        batches = self._batches
        if len(batch):
            batches.append((tick, batch))
            self.last_seq = batch.first_seq + len(batch) - 1
        while batches and batches[0][0] < tick - self._max_ticks:
            self._batch_indexes.pop(batches.popleft()[1].first_seq, None)
        while len(batches) > 1 and self.last_seq - batches[0][1].first_seq >= self._max_events:
            self._batch_indexes.pop(batches.popleft()[1].first_seq, None)
        self.first_seq = batches[0][1].first_seq if batches else self.last_seq + 1
        self._runs = {}

    def _as_packed(self, batch: Batch) -> Packed:
        if batch.first_seq not in self._packed:
            if len(self._packed) == MAX_CACHED_BATCHES:
                del self._packed[next(iter(self._packed))]
            events, kinds = batch.events(), self.kinds
            self._packed[batch.first_seq] = (
                list(EVENT_PLACES.iter_unpack(batch.event_places)),
                [kinds[event["kind"]] for event in events],
                list(map(self._pack, events)),
            )
        return self._packed[batch.first_seq]

    def can_share(self, seq: int) -> bool:
        """Whether `after` is cheaper than `gather` for the events that follow `seq`."""
        if self.last_seq - seq <= MAX_SHARED_EVENTS or seq in self._runs:
            return True
        batches = self._batches
        return len(batches) > MAX_SHARED_BATCHES and (
            seq + 1 >= batches[-MAX_SHARED_BATCHES][1].first_seq
        )

    def _batch_index(self, batch: Batch) -> tuple[bytes, list[int]]:
        if batch.first_seq not in self._batch_indexes:
            kinds, firsts = bytearray(), []
            for item in batch.items:
                firsts.append(batch.first_seq + len(kinds))
                if isinstance(item, dict):
                    kinds.append(self.kinds[item["kind"]])
                else:  # the kind is the first byte of a row
                    kinds += item[2][:: EVENT.size].translate(self._from_native)
            self._batch_indexes[batch.first_seq] = bytes(kinds), firsts
        return self._batch_indexes[batch.first_seq]

    def gather(self, seq: int, view: View, into: PendingEvents) -> int:
        """Adds the next few events after `seq` that the view wants. Returns the `seq` reached."""
        at = bisect_right(self._batches, seq + 1, key=lambda logged: logged[1].first_seq) - 1
        batch = self._batches[at][1]
        (kinds, firsts), start = self._batch_index(batch), seq + 1 - batch.first_seq
        end, size = min(start + SCAN_SLICE, len(batch)), EVENT_PLACES.size
        picked = view.pick(batch.event_places[start * size : end * size], kinds[start:end])
        for offset in picked[:PACK_SLICE]:
            own = seq + 1 + offset
            event = item = batch.items[bisect_right(firsts, own) - 1]
            if not isinstance(item, dict):
                row = (own - item[1]) * EVENT.size
                (event,) = batch.unpack(item[0], own, item[2][row : row + EVENT.size], EVERY_KIND)
            into.packed += self._pack(event)
            into.index.append(LOGGED.pack(*ANYWHERE, kinds[start + offset], len(into.packed)))
        return seq + (picked[PACK_SLICE] if len(picked) > PACK_SLICE else end - start)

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
