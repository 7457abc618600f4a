"""The handle for actors: spawning, removing, placing and finding them."""

from collections.abc import Callable

from ._core import ffi, lib
from .binding import Binding


class Actors:
    def __init__(self, binding: Binding) -> None:
        call = binding.call
        self.spawn: Callable[[int, int, float, float, float, bytes], int] = call("spawn")
        self.remove: Callable[[int], bool] = call("remove")
        self.place: Callable[[int, float, float, float, float, float, bool], bool] = call("place")
        self.set_side: Callable[[int, int], bool] = call("set_side")
        self.set_health: Callable[[int, float], bool] = call("set_health")
        self.act: Callable[[int, int, int, bool], bool] = call("act")
        self.random: Callable[[int], float] = call("random")
        self.has_room: Callable[[float, float, float], bool] = call("has_room")
        self.is_vacant: Callable[[float, float, float], bool] = call("is_vacant")
        self.near: Callable[[float, float, float], list[int]] = binding.listing("near")
        self.count_engaged: Callable[[], int] = call("count_engaged")
        self._stream = ffi.new("u64 *")

    def draw(self, stream: int) -> tuple[float, int]:
        """A number from 0 up to 1, and the stream after drawing it."""
        self._stream[0] = stream
        return lib.gar_random_from(self._stream), self._stream[0]
