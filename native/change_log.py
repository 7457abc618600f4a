"""The log of changes to actors' steps and alerts, which a timeline's tracks are made from."""

import struct
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from ._core import ffi, lib
from .constants import enumeration
from .tables import TABLES

# An ActorChange: the handle, the stamp, the step, the alert and the kind.
CHANGE = struct.Struct("QIHBB")
CHANGE_KINDS = enumeration("CHANGE")
ROWS = 2048
assert CHANGE.size == ffi.sizeof("ActorChange")


class ChangeLog:
    """Its first scan logs every actor as having arrived."""

    def __init__(self, world: Any) -> None:
        self._world = world
        self._rows, self._seen = ffi.new("ActorChange[]", ROWS), ffi.new("ActorChange[]", 0)
        self._log = ffi.new("ChangeLog *", {"rows": self._rows, "rows_room": ROWS})
        # Takes the stamp. If it returns False, call `make_room` and then this again.
        self.scan: Callable[[int], bool] = partial(lib.gar_log_changes, world, self._log)
        self.make_room()

    @property
    def bytes_held(self) -> int:
        return (ROWS + len(self._seen)) * CHANGE.size

    def rows(self) -> bytes:
        rows: bytes = ffi.buffer(self._rows, self._log.count * CHANGE.size)[:]
        return rows

    def make_room(self) -> bytes:
        """Returns the rows that it has taken out of the log, if any."""
        slots = lib.gar_table_used(self._world, TABLES["actors"])
        if slots <= len(self._seen):
            rows, self._log.count = self.rows(), 0
            return rows
        seen = ffi.new("ActorChange[]", slots + slots // 4)
        ffi.memmove(seen, self._seen, ffi.sizeof(self._seen))
        self._log.seen, self._log.seen_room, self._seen = seen, len(seen), seen
        return b""


def changes_of(actor: int, rows: bytes) -> Iterator[tuple[int, int, int, int, int]]:
    """The rows of the actor with this id, unpacked."""
    copy, count = bytearray(rows), len(rows) // CHANGE.size
    kept = lib.gar_filter_changes(ffi.from_buffer("ActorChange[]", copy), count, actor)
    return CHANGE.iter_unpack(copy[: kept * CHANGE.size])
