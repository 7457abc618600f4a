"""The handle for replication: streamed fields, string tables, views and frames."""

import struct
from collections.abc import Sequence
from typing import Any

from ._core import ffi, lib
from .binding import Handle, c_function
from .change_log import ChangeLog
from .constants import enumeration
from .tables import COLUMNS, TABLES

FIELD_KINDS = enumeration("FIELD")
# A LoggedEvent.
LOGGED = struct.Struct("4f2I")


class EventRun:
    """Events in a row, ready for any number of frames to pick from."""

    __slots__ = ("bytes", "count", "index")

    def __init__(self, index: bytes, packed: bytes) -> None:
        self.count = len(index) // LOGGED.size
        self.index: Any = ffi.from_buffer("LoggedEvent[]", index)
        self.bytes = packed


class View:
    """What one subscriber has been shown. It starts with the whole world, and nothing seen."""

    def __init__(self, world: Any, packed: bool, fields: int, kinds: bytes | None) -> None:
        high, low = divmod(fields, 1 << 64)
        pointer = lib.gar_view_new(packed, {"low": low, "high": high})
        if not pointer:
            raise MemoryError
        self._view, self._world = ffi.gc(pointer, lib.gar_view_free), world
        self._kinds = ffi.NULL if kinds is None else kinds

    def reset(self) -> None:
        lib.gar_view_reset(self._view)

    def limit(self, area: Sequence[float] | None) -> None:
        lib.gar_view_limit(self._view)
        if area:
            lib.gar_view_add_area(self._view, *area)

    def follow(self, actor: int, at: Sequence[float], radius: float) -> None:
        lib.gar_view_follow(self._view, actor, at[0], at[1], radius)

    def pick(self, places: bytes | bytearray, kinds: bytes) -> list[int]:
        """The indexes of those events that a frame would hold."""
        picked, floats = ffi.new("u32[]", len(kinds)), ffi.from_buffer("f32[]", places)
        if len(floats) != 4 * len(kinds):
            raise ValueError("each event has two places")
        count = lib.gar_pick_events(
            self._world, self._view, floats, kinds, len(kinds), self._kinds, picked
        )
        indexes: list[int] = ffi.unpack(picked, count)
        return indexes

    def frame(self, seq: int, events: EventRun, extra: bytes, keys: int) -> bytes:
        """With its length before it."""
        world = self._world
        size = lib.gar_write_frame(
            world,
            self._view,
            seq,
            events.index,
            events.count,
            events.bytes,
            self._kinds,
            extra,
            len(extra),
            keys,
        )
        if not size:
            raise MemoryError
        frame: bytes = ffi.buffer(lib.gar_stream_bytes(world), size)[:]
        return frame


class Replication(Handle):
    @c_function("gar_stream_scan")
    def scan(self, /) -> None:
        """Finds which fields have changed. Call it once before writing the frames of a tick."""

    def set_data(self, actor: int, packed: bytes, text: bytes) -> None:
        """Sets what frames show of an actor's data: its msgpack and its JSON, or nothing."""
        lib.gar_set_data(self._world, actor, packed, len(packed), text, len(text))

    def set_word(self, word_list: int, index: int, word: str) -> None:
        if not lib.gar_word_set(self._world, word_list, index, word.encode()):
            raise ValueError(f"no room for the word {word!r}")

    def clear_word(self, word_list: int, index: int) -> None:
        lib.gar_word_clear(self._world, word_list, index)

    def numbers_used(self, kind: str, *arguments: int) -> bytearray:
        """A byte for each number of the `sides`, `actions` or `lines`: 1 if some row holds it."""
        used = bytearray(lib.MAX_WORDS)
        getattr(lib, f"gar_mark_{kind}")(self._world, ffi.from_buffer("u8[]", used), *arguments)
        return used

    def add_field(
        self,
        table: str,
        name: str,
        kind: str,
        column: str | None,
        word_list: int,
        word: int,
        bit: int,
        on_request: bool = False,
    ) -> None:
        if bit >= lib.MAX_FIELDS:
            raise ValueError(f"no room for the field {name}: a table has at most {lib.MAX_FIELDS}")
        world, source = self._world, COLUMNS[column] if column else ffi.NULL
        if not lib.gar_field_add(
            world, TABLES[table], name.encode(), FIELD_KINDS[kind], source, word_list, word, bit
        ):
            raise ValueError(f"the field {name} cannot be read from {column}")
        if on_request:
            lib.gar_field_on_request(world, TABLES[table])
        if name == "x":
            lib.gar_stream_set_places(world, TABLES[table], source)

    def rows(self, table: str, row: int = -1) -> tuple[int, bytes]:
        """How many whole records, and their msgpack: one row's, or every row's."""
        return self._written(lib.gar_stream_rows(self._world, TABLES[table], row))

    def listing(self, tables: Sequence[str], area: Sequence[float] | None) -> tuple[int, bytes]:
        """The same for all of some tables, or all that are in an area, by id."""
        mask, box = sum(1 << TABLES[table] for table in tables), list(area) if area else ffi.NULL
        return self._written(lib.gar_stream_listing(self._world, mask, box))

    def _written(self, count: int) -> tuple[int, bytes]:
        world = self._world
        if not count:
            return 0, b""
        return count, ffi.buffer(lib.gar_stream_bytes(world), lib.gar_stream_size(world))[:]

    def change_log(self) -> ChangeLog:
        return ChangeLog(self._world)

    def view(self, packed: bool, fields: int, kinds: bytes | None) -> View:
        return View(self._world, packed, fields, kinds)
