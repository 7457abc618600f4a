"""A live world's history, to be replayed as a recording is."""

from bisect import bisect_right
from typing import Any

import msgpack

from ..storage.journal import Entry, ServerState
from ..storage.store import (
    CORRUPTION_ERRORS,
    SnapshotInfo,
    StorageError,
    encode_snapshot,
    restore_snapshot,
)
from .ring import Kept
from .spans import decompress


class KeptRecording:
    """A `Recording` in memory, with one entry in each row of its journal."""

    def __init__(self, kept: Kept, metadata: dict[str, Any]) -> None:
        self.kept, self.metadata, self.tick = kept, metadata, kept.last
        # The chunk of the journal that was read last, and the clock and the msgpack of its entries.
        self._chunk, self._rows = -1, list[tuple[int, bytes]]()
        self._snapshots = list(kept.snapshots)

    def add_snapshot(self, state: ServerState, after: int) -> SnapshotInfo:
        self._snapshots.append((state.clock, after, encode_snapshot(state)))
        return SnapshotInfo(len(self._snapshots) - 1, state.clock, after)

    def snapshots(self) -> list[SnapshotInfo]:
        return [SnapshotInfo(at, *one[:2]) for at, one in enumerate(self.kept.snapshots)]

    def load_snapshot(self, info: SnapshotInfo) -> ServerState:
        try:
            return restore_snapshot(self._snapshots[info.id][2])
        except CORRUPTION_ERRORS as error:
            raise StorageError(f"the history at tick {info.tick}: {error}") from error

    def row_after(self, row: int) -> tuple[int, int, list[Entry]] | None:
        chunk = bisect_right(self.kept.journal, row, key=lambda one: one[0]) - 1
        after, body = self.kept.journal[chunk]
        if chunk != self._chunk:
            self._chunk, self._rows = chunk, _rows_of(decompress(body))
        if row - after >= len(self._rows):
            return None
        clock, packed = self._rows[row - after]
        return row + 1, clock, [msgpack.unpackb(packed, strict_map_key=False)]


def _rows_of(packed: bytes) -> list[tuple[int, bytes]]:
    reader, rows = msgpack.Unpacker(max_buffer_size=0), []
    reader.feed(packed)
    while reader.tell() < len(packed):
        clock, start = reader.unpack(), reader.tell()
        reader.skip()
        rows.append((clock, packed[start : reader.tell()]))
    return rows
