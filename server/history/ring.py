"""Keeps a live world's last minutes in memory: snapshots, and the entries applied between them."""

import asyncio
import struct
import time
from collections import deque
from collections.abc import Awaitable
from dataclasses import dataclass, field
from math import inf
from typing import Any, NamedTuple

import msgpack
import structlog

from ...config.schema.settings import MEGABYTE
from ...systems.core.events import Batch
from .. import platforms
from ..storage.encoder import Encoder
from ..storage.journal import Entry, ServerState
from ..storage.store import StorageError, snapshot_body
from .observer import Observer
from .spans import ITEM_BYTES, Span, compress

# A snapshot is due once the ticks since the last have taken this many times its hold on the loop,
# and this many times the work of the process that compressed it.
TIMES_THE_HOLD, TIMES_THE_WORK = 100, 10
# After a fork the server takes a fault on each page that it writes. This is the whole hold, as a
# multiple of the fork itself.
FORK_AND_FAULTS = 4
# Without fork, in seconds: the longest hold to put up with unasked, and the hold for each actor.
SHORT_HOLD, HOLD_AN_ACTOR = 0.025, 45e-6
# Shares of the bound on memory: the most for a snapshot, and for all else in its stretch.
SNAPSHOT_SHARE, REST_SHARE = 0.75, 0.125
# Seconds of ticks before a snapshot that failed, or did not fit, is tried again.
RETRY_SECONDS = 30.0
JOURNAL_CHUNK_BYTES = 32 * 1024
REMEMBERED_ACTORS = 128
WORK = struct.Struct("d")
TURNED_OFF = "This server keeps no history: --history-seconds is 0."
NO_FORK = (
    "This system cannot fork, and a snapshot of a world this large would hold up its ticks."
    " Give --history-seconds to keep history anyway."
)
log = structlog.get_logger()


class Window(NamedTuple):
    seconds: float
    megabytes: float
    # Whether the user gave either option.
    asked_for: bool


DEFAULT_WINDOW = Window(300.0, 64.0, asked_for=False)


@dataclass(slots=True)
class Stretch:
    """A snapshot, and all that happened until the next."""

    clock: int
    # How many entries came before it.
    after: int
    # None while it is being made, and if that failed.
    body: bytes | None = None
    # Compressed runs of msgpack, a clock and an entry in turn, each with the entries before it.
    journal: list[tuple[int, bytes]] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    # The bytes of the journal and the spans.
    rest: int = 0

    @property
    def size(self) -> int:
        return len(self.body or b"") + self.rest


class Kept(NamedTuple):
    """The history as it was at one moment. `snapshots` have a clock, an `after` and a body."""

    snapshots: list[tuple[int, int, bytes]]
    journal: list[tuple[int, bytes]]
    last: int


def _timed_body(world: bytes, ledger: dict[str, Any]) -> bytes:
    """Ends with the processor time of this process, which a fork starts from 0."""
    return snapshot_body(world, ledger) + WORK.pack(time.process_time())


class History:
    """It takes its first snapshot only when the world is about to change, or is asked for."""

    def __init__(self, state: ServerState, encoder: Encoder, window: Window) -> None:
        self._state, self._encoder, self._window = state, encoder, window
        self._most = int(window.megabytes * MEGABYTE)
        self._ticks = state.world._game.ticks(window.seconds)
        self._observer = Observer(state, REMEMBERED_ACTORS)
        self._stretches = deque[Stretch]()
        # The entries so far, and the last of them that are not yet in a stretch.
        self._rows, self._tail_after, self._tail = 0, 0, bytearray()
        self._pack = msgpack.Packer().pack
        self._making: asyncio.Future[None] | None = None
        # The events of the world's making, which the first snapshot carries as a recording's does.
        self._opening: Batch | None = None
        self._begun, self._long_holds = False, 0
        # Seconds of work since the last snapshot; and how many, or which clock, make the next due.
        self._spent, self._due_spent, self._due_clock = 0.0, 0.0, inf
        # The bytes that the open span and the journal's tail may reach before the next review.
        self._room = 0
        # Why there is no history, if there is none.
        self.lack: str | None = None
        self._check_hold(0)

    # Called by the host

    def begin(self) -> None:
        if not self._begun:
            self._snapshot()

    def before_tick(self) -> None:
        self.begin()
        if self._stretches:
            self._observer.scan()

    def add_events(self, batch: Batch) -> None:
        if not self._begun and self._opening is None:
            self._opening = batch
        if batch.items:
            self._observer.mark(batch)

    def before_entry(self, entry: Entry) -> None:
        self.begin()
        if not self._stretches:
            return
        try:
            self._tail += self._pack(self._state.clock) + self._pack(entry)
        except (TypeError, ValueError, OverflowError):
            self._forget()
        self._rows += 1
        if len(self._tail) > JOURNAL_CHUNK_BYTES:
            self._seal_tail()

    def adopt_world(self) -> None:
        self._end_span()
        self._observer = Observer(self._state, REMEMBERED_ACTORS)

    def spend(self, seconds: float) -> bool:
        """Counts a tick or an entry. If it returns True, hand the events over and call `review`."""
        self._spent += seconds
        span = self._observer.span
        if span.size + len(self._tail) > self._room:
            return self._begun
        due = self._spent >= self._due_spent or span.last + 1 >= self._due_clock
        return due and self._making is None

    def review(self, urgent: bool = False) -> None:
        """Takes a snapshot if one is due or `urgent`, and drops what is too old or too much."""
        if urgent and self._stretches:
            self._due_clock = 0
        self._trim()
        due = self._spent >= self._due_spent or self._state.clock >= self._due_clock
        if self._making is None and (due or self._is_stretch_full()):
            self._snapshot()

    def close(self) -> None:
        if self._making:
            self._making.cancel()

    # Reading

    @property
    def first(self) -> int:
        return self._stretches[0].clock if self._stretches else self._state.clock

    def status(self) -> dict[str, int] | None:
        extent = {"first": self.first, "last": self._state.clock, "bytes": self._size()}
        return None if self.lack else extent

    def spans(self) -> list[Span]:
        self._observer.scan()
        self._trim()
        closed = [span for stretch in self._stretches for span in stretch.spans]
        return [*closed, self._observer.span_so_far()]

    async def kept(self) -> Kept | None:
        """Waits only if no snapshot is ready yet. None if there is no history."""
        if self._making and not self._stretches:  # its stretch has been dropped for lack of room
            await asyncio.shield(self._making)
        if not (self._stretches or self._making or self.lack):
            self._snapshot()
        while self._making and not (self._stretches and self._stretches[0].body):
            await asyncio.shield(self._making)
        if not self._stretches:
            return None
        return Kept(
            [(one.clock, one.after, one.body) for one in self._stretches if one.body],
            [
                *(chunk for one in self._stretches for chunk in one.journal),
                (self._tail_after, compress(self._tail)),
            ],
            self._state.clock,
        )

    # Snapshots

    def _check_hold(self, seconds: float) -> None:
        """One long hold may be chance, so it takes two in a row, or a world that is too large."""
        if not (self._encoder.forks or self._window.asked_for):
            self._long_holds = self._long_holds + 1 if seconds > SHORT_HOLD else 0
            actors = len(self._state.world._game.actors)
            if self._long_holds > 1 or actors * HOLD_AN_ACTOR > SHORT_HOLD:
                self._give_up(NO_FORK, inf)

    def _snapshot(self) -> None:
        if self._encoder.forks and platforms.fork_would_wait():
            if not self._begun:  # the history starts a little later
                self._begun, self._opening = True, None
            return
        state, began = self._state, platforms.thread_time()
        opening, self._opening = self._opening, None
        events = state.world._game.events
        waiting = events.waiting
        if self._begun:
            self._seal_tail()
            self._end_span()
            self._observer.begin_span()
        elif opening and not waiting:
            events.waiting = opening
        self._begun, self._spent, self._due_spent = True, 0.0, inf
        self._due_clock = state.clock + max(self._ticks // 2, 1)
        try:
            body = self._encoder.begin(state.world, _timed_body, state.saved_for_replay, True)
        except StorageError as error:
            self._failed(error)
            return
        finally:
            events.waiting = waiting
        hold = (platforms.thread_time() - began) * (FORK_AND_FAULTS if self._encoder.forks else 1)
        self._stretches.append(stretch := Stretch(state.clock, self._rows))
        self._tail_after = self._rows
        self._making = asyncio.ensure_future(self._receive(stretch, body, hold))
        self._trim()

    async def _receive(self, stretch: Stretch, making: Awaitable[bytes], hold: float) -> None:
        try:
            timed = await making
        except StorageError as error:
            self._failed(error)
            return
        finally:
            self._making = None
        if len(timed) > self._most * SNAPSHOT_SHARE - self._observer.bytes_held:
            self._give_up(
                f"A snapshot of this world takes {len(timed) / MEGABYTE:.2f} MB, which leaves no"
                f" room for history in --history-megabytes ({self._window.megabytes:g}).",
                RETRY_SECONDS,
            )
            return
        work = WORK.unpack(timed[-WORK.size :])[0] if self._encoder.forks else 0
        stretch.body, self.lack = timed[: -WORK.size], None
        if self._stretches:
            self._due_spent = max(hold * TIMES_THE_HOLD, work * TIMES_THE_WORK)
        self._trim()
        self._check_hold(hold)

    def _failed(self, error: StorageError) -> None:
        self._give_up(f"This world has no history, since {error}.", RETRY_SECONDS)

    def _give_up(self, lack: str, retry_seconds: float) -> None:
        if not self.lack:
            log.info("keeping no history", why=lack)
        self._forget()
        self._begun, self._opening = True, None
        self.lack, self._spent, self._due_spent = lack, 0.0, retry_seconds

    # The bounds

    def _seal_tail(self) -> None:
        if self._tail and self._stretches:
            stretch, chunk = self._stretches[-1], compress(self._tail)
            stretch.journal.append((self._tail_after, chunk))
            stretch.rest += len(chunk) + 2 * ITEM_BYTES
        self._tail_after, self._tail, self._room = self._rows, bytearray(), 0

    def _end_span(self) -> None:
        if self._stretches:
            self._stretches[-1].spans.append(span := self._observer.end_span())
            self._stretches[-1].rest += span.size
        self._room = 0

    def _open_bytes(self) -> int:
        return self._observer.span.size + len(self._tail)

    def _size(self) -> int:
        # The tail is a bytearray, which grows by an eighth at a time.
        spare = self._observer.bytes_held + JOURNAL_CHUNK_BYTES // 8
        return sum(one.size for one in self._stretches) + self._open_bytes() + spare

    def _is_stretch_full(self) -> bool:
        stretches, most = self._stretches, self._most * REST_SHARE
        return bool(stretches) and stretches[-1].rest + self._open_bytes() > most

    def _forget(self) -> None:
        """Drops everything. The next review starts again."""
        self._stretches.clear()
        self._tail, self._due_spent, self._due_clock = bytearray(), 0.0, inf
        self._observer.begin_span()
        self._room = int(self._most * REST_SHARE)

    def _trim(self) -> None:
        stretches, oldest = self._stretches, self._state.clock - self._ticks
        while len(stretches) > 1 and stretches[1].body and stretches[1].clock <= oldest:
            stretches.popleft()
        while len(stretches) > 1 and self._size() > self._most:
            stretches.popleft()
        if self.lack and not stretches:
            self._observer.begin_span()
            self._room = int(self._most * REST_SHARE)
        elif self._size() > self._most:
            self._forget()
        else:
            self._room = self._open_bytes() + min(self._most - self._size(), JOURNAL_CHUNK_BYTES)
