"""Writes a running world to its data folder and its recording, without holding it up."""

import asyncio
import contextlib
import os
import signal
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from time import perf_counter

import structlog

from .folder import Folder
from .ledger import Entry, Ledger
from .store import StorageError, Store, freeze

KEPT_SNAPSHOTS = 3
# Seconds between two checkpoints.
CHECKPOINTS = 5.0
log = structlog.get_logger()


def _fork_snapshot(ledger: Ledger) -> tuple[int, int]:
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
        os.nice(10)
        with os.fdopen(3, "wb") as pipe:
            pipe.write(freeze(ledger))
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
    # Why the last write to the data folder failed.
    trouble: str | None = None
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

    def _store(self, tick: int, rows: Sequence[tuple[Store, int]], body: bytes) -> None:
        for store, after in rows:
            try:
                store.add_snapshot(tick, after, body)
                if store is self.data:
                    store.prune(KEPT_SNAPSHOTS)
                    self._note(None)
            except StorageError as error:
                if store is self.data:
                    self._note(str(error))
                    raise
                self._stop_recording(error)

    async def snapshot(self, ledger: Ledger, stores: Sequence[Store]) -> int:
        """Of the world as it is at the call. Returns its tick, or raises StorageError."""
        tick, rows, began = (
            ledger.world.tick,
            [(one, one.last_row) for one in stores],
            perf_counter(),
        )
        try:
            child, pipe = _fork_snapshot(ledger)
        except OSError as error:
            raise StorageError(f"a snapshot could not be begun: {error.strerror}") from None
        forking = perf_counter() - began
        body = await asyncio.to_thread(_collect, child, pipe)
        began = perf_counter()
        if body is None:
            raise StorageError("a snapshot could not be made; see the server's log")
        self._store(tick, [row for row in rows if row[0] in self.stores], body)
        self.longest_pause = max(forking, perf_counter() - began)
        return tick

    def snapshot_now(self, ledger: Ledger, stores: Sequence[Store]) -> None:
        if stores:
            self._store(ledger.world.tick, [(one, one.last_row) for one in stores], freeze(ledger))

    async def keep_checkpointing(self) -> None:
        """The log starts again from its beginning only if a checkpoint has reached its end. The
        second of two has so little to do that it mostly does."""
        while self.stores:
            await asyncio.sleep(CHECKPOINTS)
            for store in self.stores * 2:
                with contextlib.suppress(sqlite3.Error):
                    await asyncio.to_thread(store.checkpoint)

    def close(self) -> None:
        for store in self.stores:
            store.close()
