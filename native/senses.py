"""The handle for hearing.h, smell.h, acuity.h, zones.h and spots.h."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import inf

from ._core import ffi
from .binding import Binding, new_struct
from .geometry import Point

Acuity = Mapping[str, object]


def _flat(points: Sequence[Sequence[float]]) -> object:
    return ffi.new("f64[]", [along for point in points for along in point])


class Senses:
    def __init__(self, binding: Binding) -> None:
        call = self._call = binding.call
        self._answer = binding.answer
        self.sound: Callable[[int, float, float, float, int, bool], bool] = call("sound")
        self.earshot: Callable[[float, float, float, int, int], list[int]] = binding.listing(
            "earshot"
        )
        self.within_hearing: Callable[[float, float, float, int], list[int]]
        self.within_hearing = binding.listing("within_hearing")
        self.in_earshot: Callable[[int, float, float, float], bool] = call("in_earshot")
        self.hear: Callable[[int, int, float, float, float, int], bool] = call("hear")
        self.add_echo: Callable[[int, float, float, float], None] = call("echo_add")
        self.attend: Callable[[int, int, int], bool] = call("attend")
        self.speak: Callable[[int, int], bool] = call("speak")
        self.show_level: Callable[[int, int, int, int, bool], bool] = call("show_level")
        self.context: Callable[[int], int] = call("context")
        self.shelter: Callable[[int, int], bool] = call("zone_shelter")
        self.announce: Callable[[int, int], bool] = call("zone_announce")
        self.nearest_way: Callable[[int, float, float], Point | None] = binding.pointing(
            "nearest_way"
        )
        self._spot = binding.pointing("search_spot")

    def set_level(
        self, level: int, acuity: Acuity, sneaking_works: bool, keeps_facts: bool, peripheral: bool
    ) -> None:
        self._call("level_set")(
            level, new_struct("Acuity", acuity), sneaking_works, keeps_facts, peripheral
        )

    def set_side_acuity(self, side: int, acuity: Acuity) -> None:
        self._call("side_set_acuity")(side, new_struct("Acuity", acuity))

    def set_weather(self, acuity: Acuity) -> None:
        self._call("weather_set")(new_struct("Acuity", acuity))

    def add_zone(self, corners: Sequence[Point], alarm_side: int) -> int:
        zone: int = self._call("zone_add")(_flat(corners), len(corners), alarm_side)
        return zone

    def search_spot(
        self,
        actor: int,
        centre: Sequence[float],
        radius: float,
        hunt: bool,
        ahead: Sequence[float],
        seen: Sequence[Sequence[float]],
    ) -> Point | None:
        return self._spot(actor, *centre, radius, hunt, *ahead, _flat(seen), len(seen))

    def echoes(self) -> Iterator[tuple[float, ...]]:
        """The x, y, radius, kind and tick of each recent sound, the latest first."""
        echo, index = self._call("echo"), 0
        while echo(index):
            yield tuple(self._answer[:5])
            index += 1

    def scents(self, area: Sequence[float] | None, most: int) -> list[float]:
        """The x, y and freshness of each mark of a trail, one after another."""
        out = ffi.new("f64[]", 3 * most)
        count = self._call("scents")(*(area or (-inf, -inf, inf, inf)), out, most)
        numbers: list[float] = ffi.unpack(out, 3 * count)
        return numbers
