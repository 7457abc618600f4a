"""Handles for actors.h, orders.h and motion.h: bodies, and what they are told to do."""

from collections.abc import Callable

from ._core import ffi, lib
from .binding import Binding
from .geometry import Point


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
        self.push: Callable[[int, float, float, int], bool] = call("push")
        self.clear_place: Callable[[int], Point | None] = binding.pointing("clear_place")
        self.probe: Callable[[int, float, float], Point | None] = binding.pointing("probe")
        self.count_engaged: Callable[[], int] = call("count_engaged")
        self._stream = ffi.new("u64 *")

    def draw(self, stream: int) -> tuple[float, int]:
        """A number from 0 up to 1, and the stream after drawing it."""
        self._stream[0] = stream
        return lib.gar_random_from(self._stream), self._stream[0]


class Orders:
    def __init__(self, binding: Binding) -> None:
        call = binding.call
        self.stand: Callable[[int], bool] = call("stand")
        self.relax: Callable[[int, bool], bool] = call("relax")
        self.go: Callable[[int, float, float, float, int, bool], bool] = call("go")
        self.approach: Callable[[int, int, float, int, bool], bool] = call("approach")
        self.engage: Callable[[int, int, int], bool] = call("engage")
        self.circle: Callable[[int, bool], bool] = call("circle")
        self.follow: Callable[[int, int, float, float, float, float], bool] = call("follow")
        self.keep_rank: Callable[[int], bool] = call("keep_rank")
        self.desire: Callable[[int, float, float, int, bool], bool] = call("desire")
        self.aim: Callable[[int, int, float, float, int, bool], bool] = call("aim")
        self._way_point = binding.pointing("way_point")

    def way(self, actor: int) -> list[Point]:
        """The points that an actor has yet to walk to."""
        points: list[Point] = []
        while point := self._way_point(actor, len(points)):
            points.append(point)
        return points
