"""Writes a running world to its data folder and its recording, without stalling its ticks."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, field
from time import monotonic, perf_counter

import structlog

from .data_folder import DataFolder
from .encoder import Encoder
from .journal import Entry, ServerState
from .store import (
    WAL_SOFT_LIMIT,
    StorageError,
    Store,
    encode_verified_snapshot,
    snapshot_body,
    verified_snapshot_body,
)

KEPT_SNAPSHOTS = 3
CHECKPOINT_SECONDS = 5.0
log = structlog.get_logger()


@dataclass(slots=True)
class Persistence:
    folder: DataFolder | None = None
    data: Store | None = None
    recording: Store | None = None
    max_recording_bytes: int | None = None
    # Why the last write to the data folder failed, and why its last snapshot did.
    write_error: str | None = None
    snapshot_error: str | None = None
    longest_pause: float = 0.0
    encoder: Encoder = field(default_factory=Encoder)
    # How many ticks with no entry may go to the lock file alone. That outlasts a kill just as well,
    # and a commit costs a small world as much as its tick.
    uncommitted_ticks: int = 0

    @property
    def stores(self) -> list[Store]:
        return [store for store in (self.data, self.recording) if store]

    def _set_write_error(self, write_error: str | None) -> None:
        if write_error and not self.write_error:
            log.error(
                "commands are refused until the data folder can be written", error=write_error
            )
        elif self.write_error and not write_error:
            log.info("the data folder can be written again")
        self.write_error = write_error

    def _stop_recording(self, error: StorageError) -> None:
        log.error("the recording has ended", error=str(error))
        self.recording = None

    def commit(self, tick: int, entries: Sequence[Entry], reached: int) -> str | None:
        """Journals the entries. Returns the error if that failed, and they must then not be
        applied. The world may keep ticking without them."""
        if self.data and self.folder:
            try:
                if entries or not self._wrote_lock_file(self.data, self.folder, reached):
                    self.data.commit(tick, entries, reached)
                self._set_write_error(None if entries else self.write_error)
            except StorageError as error:
                self._set_write_error(str(error))
                self.folder.write_tick(reached)
                entries = []
        try:
            if self.recording:
                self.recording.commit(tick, entries, reached)
        except StorageError as error:
            self._stop_recording(error)
        return self.write_error

    def _wrote_lock_file(self, data: Store, folder: DataFolder, reached: int) -> bool:
        if not data.tick < reached <= data.tick + self.uncommitted_ticks:
            return False
        try:
            folder.write_tick(reached)
        except OSError:
            return False
        return True

    def _add_snapshot(self, store: Store, tick: int, after: int, body: bytes) -> Iterator[None]:
        if tick > store.tick:
            store.commit(tick, [], tick)
        # A newer snapshot may have been stored first. If so, skip this one.
        if (tick, after) >= store.snapshots()[-1][1:]:
            store.add_snapshot(tick, after, body)
        if store is self.data:
            self.snapshot_error = None
            self._set_write_error(None)
            yield from store.prune(KEPT_SNAPSHOTS)
        elif most := self.max_recording_bytes:
            while store.used_bytes() > most and (count := len(store.snapshots())) > 1:
                yield from store.prune(count - 1)

    def _store(self, tick: int, rows: Sequence[tuple[Store, int]], body: bytes) -> Iterator[None]:
        """Writes a snapshot to each store, and yields between pieces of the work."""
        for store, after in rows:
            try:
                if store in self.stores:
                    yield from self._add_snapshot(store, tick, after, body)
            except StorageError as error:
                if store is self.data:
                    self._set_write_error(str(error))
                    raise
                self._stop_recording(error)

    def _failed(self, stores: Sequence[Store], reason: str) -> StorageError:
        if self.data in stores:
            self.snapshot_error = reason
        return StorageError(reason)

    async def snapshot(self, state: ServerState, stores: Sequence[Store]) -> int:
        """Saves the world as it is at the call. Returns its tick, or raises StorageError."""
        tick, clock, rows = state.world.tick, state.clock, [(one, one.last_row) for one in stores]
        finish = verified_snapshot_body if self._prunes(stores) else snapshot_body
        began = perf_counter()
        try:
            encoding = self.encoder.begin(state.world, finish, state.saved)
            pauses = [perf_counter() - began]
            body = await encoding
        except StorageError as error:
            raise self._failed(stores, str(error)) from None
        began = perf_counter()
        for _ in self._store(clock, rows, body):
            pauses.append(perf_counter() - began)
            await asyncio.sleep(0)
            began = perf_counter()
        self.longest_pause = max(*pauses, perf_counter() - began)
        return tick

    def _prunes(self, stores: Sequence[Store]) -> bool:
        return self.data in stores or bool(self.max_recording_bytes)

    def snapshot_now(self, state: ServerState, stores: Sequence[Store]) -> None:
        """Saves the world in this process, and blocks until done. Raises StorageError."""
        if stores:
            rows = [(one, one.last_row) for one in stores]
            for _ in self._store(state.clock, rows, encode_verified_snapshot(state)):
                pass

    async def checkpoint_loop(self, rest: Callable[[], Awaitable[None]]) -> None:
        """Checkpoints the write-ahead logs, mostly on another thread so that ticks need not
        wait. It awaits `rest` between two checks."""
        due_at = monotonic() + CHECKPOINT_SECONDS
        while self.stores:
            await rest()
            if due := monotonic() > due_at:
                due_at = monotonic() + CHECKPOINT_SECONDS
            for store in self.stores:
                long = store.wal_bytes() > WAL_SOFT_LIMIT and store.dirty
                for _ in range(2 if due or long else 0):
                    await asyncio.to_thread(store.checkpoint)
                if long and store in self.stores:
                    store.finish_checkpoint()

    def close(self) -> None:
        for store in self.stores:
            store.close()
        self.data = self.recording = None
