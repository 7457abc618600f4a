"""Events as a server keeps them: packed once, in blocks that frames are cut from."""

import struct
from collections.abc import Mapping, Sequence
from typing import Any

from ._core import ffi, lib
from .constants import enumeration
from .events import EVENT, EVENT_PLACES

# A LoggedEvent: the ids of its two actors, its tick, the end of its body, its kind and its shape.
LOGGED = struct.Struct("2Q4I")
assert ffi.sizeof("LoggedEvent") == LOGGED.size


def event_shapes() -> list[dict[str, Any]]:
    """The shapes of the events that C raises, from the shape 1, as a welcome has them."""
    kinds, shapes = list(enumeration("VALUE")), list[dict[str, Any]]()
    while shape := lib.gar_event_shape(len(shapes) + 1):
        fields = [
            {"name": ffi.string(value.name).decode(), "kind": kinds[value.kind]}
            | ({"scale": value.scale} if value.scale else {})
            for value in shape.values
            if value.name
        ]
        shapes.append({"kind": ffi.string(shape.kind).decode(), "fields": fields})
    return shapes


class EventPacker:
    """Packs the events that C raised in one world."""

    def __init__(
        self,
        texts: Mapping[str, Sequence[str]],
        kinds: Sequence[int],
        origin: Sequence[float],
        has_floors: bool,
    ) -> None:
        """`texts` has each list of EventNames, and `kinds` the number to log each EVENT under."""
        names = self._names = ffi.new("EventNames *")
        self._kept: list[object] = []
        for member, words in texts.items():
            strings = [ffi.new("char[]", word.encode()) for word in words]
            pointers = ffi.new("const char *[]", strings)
            setattr(names, member, (pointers, len(strings)))
            names.longest = max([names.longest, *map(len, strings)])
            self._kept += strings, pointers
        names.kinds = numbers = ffi.new("u32[]", list(kinds))
        self._kept.append(numbers)
        (names.origin_x, names.origin_y), names.has_floors = origin, has_floors
        self._body_room, self._room = lib.gar_event_body_room(names), 0

    def pack(
        self, tick: int, rows: bytes, places: bytes, logged: bytearray, bodies: bytearray
    ) -> None:
        """Appends to `logged` and `bodies`."""
        count = len(rows) // EVENT.size
        if len(places) != count * EVENT_PLACES.size:
            raise ValueError("each event has two places")
        if count > self._room:
            self._logged = ffi.new("LoggedEvent[]", count)
            self._bodies, self._room = ffi.new("u8[]", count * self._body_room), count
        sources = ffi.from_buffer("Event[]", rows), ffi.from_buffer("EventPlaces[]", places)
        size = lib.gar_log_events(
            self._names, *sources, count, tick, len(bodies), self._logged, self._bodies
        )
        logged += ffi.buffer(self._logged, count * LOGGED.size)
        bodies += ffi.buffer(self._bodies, size)


class EventBlock:
    """Events with consecutive numbers. Raises ValueError if the parts do not agree."""

    __slots__ = ("_views", "first_seq", "last_seq", "parts", "pointer")

    def __init__(self, first_seq: int, places: bytes, logged: bytes, bodies: bytes) -> None:
        count = len(logged) // LOGGED.size
        self.first_seq, self.last_seq = first_seq, first_seq + count - 1
        self.parts = first_seq, places, logged, bodies
        self._views = (
            ffi.from_buffer("EventPlaces[]", places),
            ffi.from_buffer("LoggedEvent[]", logged),
            ffi.from_buffer("u8[]", bodies),
        )
        self.pointer = ffi.new("EventBlock *", (*self._views, first_seq, count))
        if len(self._views[0]) != count or not lib.gar_event_block_is_sound(
            self.pointer, len(bodies)
        ):
            raise ValueError("a block of events is damaged")


class EventWindow:
    """The blocks that some frames need, and the first and last `seq` of their whole log."""

    __slots__ = ("_pointers", "blocks", "pointer")

    def __init__(self, blocks: Sequence[EventBlock], first_seq: int, last_seq: int) -> None:
        self.blocks = blocks
        self._pointers = ffi.new("const EventBlock *[]", [block.pointer for block in blocks])
        self.pointer = ffi.new("EventWindow *", (self._pointers, len(blocks), first_seq, last_seq))
