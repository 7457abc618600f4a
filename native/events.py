"""The handle for the queue of events that C has noticed."""

import struct

from ._core import ffi, lib
from .binding import Handle, c_function

# The kind, the actor's id, the other's id, and an amount.
EVENT = struct.Struct("H6xQQd24x")
# The same row's kind of damage, its weapon, its point from the map's origin, and its way.
EVENT_DETAILS = struct.Struct("2xHI24x6f")
# The x and y of the actor, and of the other.
EVENT_PLACES = struct.Struct("4f")
assert (EVENT.size, EVENT_PLACES.size) == (ffi.sizeof("Event"), ffi.sizeof("EventPlaces"))


class Events(Handle):
    @c_function("gar_events_take")
    def take(self, /) -> int:
        """Empties the queue, and returns how many events there are to `read`."""

    def read(self, count: int) -> tuple[bytes, bytes]:
        """The events that `take` has just taken, as EVENT and as EVENT_PLACES."""
        rows = ffi.buffer(lib.gar_events(self._world), count * EVENT.size)
        places = ffi.buffer(lib.gar_event_places(self._world), count * EVENT_PLACES.size)
        return rows[:], places[:]
