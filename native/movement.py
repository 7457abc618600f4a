"""The handle for movement: standing orders, steering and avoidance."""

from collections.abc import Callable

from .binding import Binding
from .geometry import Point


class Movement:
    def __init__(self, binding: Binding) -> None:
        call = binding.call
        self.stand: Callable[[int], bool] = call("stand")
        self.relax: Callable[[int, bool], bool] = call("relax")
        self.go: Callable[[int, float, float, float, int, bool], bool] = call("go")
        self.approach: Callable[[int, int, float, int, bool], bool] = call("approach")
        self.engage: Callable[[int, int, int], bool] = call("engage")
        self.circle: Callable[[int, bool], bool] = call("circle")
        self.follow: Callable[[int, int, float, float, float, float], bool] = call("follow")
        self.keep_formation: Callable[[int], bool] = call("keep_formation")
        self.desire: Callable[[int, float, float, int, bool], bool] = call("desire")
        self.aim: Callable[[int, int, float, float, int, bool], bool] = call("aim")
        self.push: Callable[[int, float, float, int], bool] = call("push")
        self.clear_place: Callable[[int], Point | None] = binding.pointing("clear_place")
        self.probe: Callable[[int, float, float], Point | None] = binding.pointing("probe")
        self.update_aim: Callable[[], None] = call("update_aim")
        self.steer = binding.listing_with_reasons("steer")
        self.avoid: Callable[[], None] = call("avoid")
        self._way_point = binding.pointing("way_point")

    def way(self, actor: int) -> list[Point]:
        """The points that an actor has yet to walk to."""
        points: list[Point] = []
        while point := self._way_point(actor, len(points)):
            points.append(point)
        return points
