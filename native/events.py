"""The handle for the queue of events that C has noticed."""

import struct
from collections.abc import Callable

from ._core import ffi
from .binding import Binding

# The kind, the actor's id, the other's id, and an amount.
EVENT = struct.Struct("QQQd")
# The x and y of the actor, and of the other.
EVENT_PLACES = struct.Struct("4f")
assert (EVENT.size, EVENT_PLACES.size) == (ffi.sizeof("Event"), ffi.sizeof("EventPlaces"))


class Events:
    def __init__(self, binding: Binding) -> None:
        call = binding.call
        self.take: Callable[[], int] = call("events_take")
        self._events, self._places = call("events"), call("event_places")

    def read(self, count: int) -> tuple[bytes, bytes]:
        """Those that `take` has just taken, as EVENT and as EVENT_PLACES."""
        rows = ffi.buffer(self._events(), count * EVENT.size)
        return rows[:], ffi.buffer(self._places(), count * EVENT_PLACES.size)[:]
