"""Writes a running world to its data folder and its recording, without holding it up."""

import asyncio
import os
import signal
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from time import monotonic, perf_counter

import structlog

from .folder import Folder
from .ledger import Entry, Ledger
from .store import LONG_LOG, StorageError, Store, freeze, freeze_checked

KEPT_SNAPSHOTS = 3
# Seconds: between two looks at the write-ahead logs, and at most between two checkpoints.
LOOKS, CHECKPOINTS = 0.25, 5.0
# Seconds after which a process that is making a snapshot is taken to be stuck.
LONGEST_SNAPSHOT = 600
log = structlog.get_logger()


def _fork_snapshot(ledger: Ledger, checked: bool) -> tuple[int, int]:
    """Returns the child and the pipe that it writes to."""
    ours, theirs = os.pipe()
    child = os.fork()
    if child:
        os.close(theirs)
        return child, ours
    status = 1
    try:
        # It must not keep a port or a client's socket open, should the server be killed.
        os.dup2(theirs, 3)
        os.closerange(4, os.sysconf("SC_OPEN_MAX"))
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.SIG_IGN)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(LONGEST_SNAPSHOT)
        with os.fdopen(3, "wb") as pipe:
            pipe.write(freeze_checked(ledger) if checked else freeze(ledger))
        status = 0
    except BrokenPipeError:
        pass
    except Exception:
        log.exception("a snapshot could not be made")
    finally:
        os._exit(status)


def _collect(child: int, pipe: int) -> bytes | None:
    with os.fdopen(pipe, "rb") as stream:
        body = stream.read()
    return None if os.waitpid(child, 0)[1] else body


@dataclass(slots=True)
class Keeper:
    folder: Folder | None = None
    data: Store | None = None
    recording: Store | None = None
    most_recorded_bytes: int | None = None
    # Why the last write to the data folder failed, and why its last snapshot did.
    trouble: str | None = None
    unsaved: str | None = None
    longest_pause: float = 0.0

    @property
    def stores(self) -> list[Store]:
        return [store for store in (self.data, self.recording) if store]

    def _note(self, trouble: str | None) -> None:
        if trouble and not self.trouble:
            log.error("commands are refused until the data folder can be written", error=trouble)
        elif self.trouble and not trouble:
            log.info("the data folder can be written again")
        self.trouble = trouble

    def _stop_recording(self, error: StorageError) -> None:
        log.error("the recording has ended", error=str(error))
        self.recording = None

    def commit(self, tick: int, entries: Sequence[Entry], reached: int) -> str | None:
        """Returns why the entries must not be applied. The world may go on without them."""
        if self.data and self.folder:
            try:
                self.data.commit(tick, entries, reached)
                self._note(None if entries else self.trouble)
            except StorageError as error:
                self._note(str(error))
                self.folder.note_tick(reached)
                entries = []
        try:
            if self.recording:
                self.recording.commit(tick, entries, reached)
        except StorageError as error:
            self._stop_recording(error)
        return self.trouble

    def _keep_in(self, store: Store, tick: int, after: int, body: bytes) -> Iterator[None]:
        # One that was begun later may have been stored first.
        if (tick, after) >= store.marks()[-1][1:]:
            store.add_snapshot(tick, after, body)
        if store is self.data:
            self.unsaved = None
            self._note(None)
            yield from store.prune(KEPT_SNAPSHOTS)
        elif most := self.most_recorded_bytes:
            while store.used_bytes() > most and (count := len(store.marks())) > 1:
                yield from store.prune(count - 1)

    def _store(self, tick: int, rows: Sequence[tuple[Store, int]], body: bytes) -> Iterator[None]:
        """Yields between pieces of the work."""
        for store, after in rows:
            try:
                if store in self.stores:
                    yield from self._keep_in(store, tick, after, body)
            except StorageError as error:
                if store is self.data:
                    self._note(str(error))
                    raise
                self._stop_recording(error)

    def _failed(self, stores: Sequence[Store], reason: str) -> StorageError:
        if self.data in stores:
            self.unsaved = reason
        return StorageError(reason)

    async def snapshot(self, ledger: Ledger, stores: Sequence[Store]) -> int:
        """Of the world as it is at the call. Returns its tick, or raises StorageError."""
        tick, rows = ledger.world.tick, [(one, one.last_row) for one in stores]
        began = perf_counter()
        try:
            child, pipe = _fork_snapshot(ledger, self._prunes(stores))
        except OSError as error:
            raise self._failed(stores, f"a snapshot could not be begun: {error.strerror}") from None
        pauses = [perf_counter() - began]
        body = await asyncio.to_thread(_collect, child, pipe)
        if body is None:
            raise self._failed(stores, "a snapshot could not be made; see the server's log")
        began = perf_counter()
        for _ in self._store(tick, rows, body):
            pauses.append(perf_counter() - began)
            await asyncio.sleep(0)
            began = perf_counter()
        self.longest_pause = max(*pauses, perf_counter() - began)
        return tick

    def _prunes(self, stores: Sequence[Store]) -> bool:
        return self.data in stores or bool(self.most_recorded_bytes)

    def snapshot_now(self, ledger: Ledger, stores: Sequence[Store]) -> None:
        """Raises StorageError."""
        if stores:
            rows = [(one, one.last_row) for one in stores]
            for _ in self._store(ledger.world.tick, rows, freeze_checked(ledger)):
                pass

    async def keep_checkpointing(self) -> None:
        """Another thread does the bulk of each, so that this one has little to wait for."""
        due_at = monotonic() + CHECKPOINTS
        while self.stores:
            await asyncio.sleep(LOOKS)
            if due := monotonic() > due_at:
                due_at = monotonic() + CHECKPOINTS
            for store in self.stores:
                long = store.log_bytes() > LONG_LOG and store.grown
                for _ in range(2 if due or long else 0):
                    await asyncio.to_thread(store.checkpoint)
                if long and store in self.stores:
                    store.finish_checkpoint()

    def close(self) -> None:
        for store in self.stores:
            store.close()
