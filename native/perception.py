"""The handle for perception: the senses, alerts, zones, and what each actor knows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import inf
from typing import NamedTuple

from ._core import ffi
from .binding import Binding, flat_points, new_struct
from .constants import Limit, enumeration
from .geometry import Point
from .tables import Tables

Acuity = Mapping[str, object]

AWARENESS = list(enumeration("AWARENESS"))
SENSES = list(enumeration("SENSE"))
STANDINGS = list(enumeration("STANDING"))
FULL_DETECTION = 0xFFFF
DEFINITE, SMELL = AWARENESS.index("definite"), SENSES.index("smell")


class Fact(NamedTuple):
    who: int
    at: Point
    sensed_at: int
    awareness: str
    sense: str
    standing: str
    visible: bool
    startled: bool
    detection: float
    # The way that it was going when last seen.
    drift: tuple[int, int]
    out_of_reach: bool


class Perception:
    def __init__(self, binding: Binding, tables: Tables, origin: Point) -> None:
        call = self._call = binding.call
        self._answer = binding.answer
        self.sense: Callable[[], None] = call("sense")
        self.alert_changes = binding.listing_with_reasons("alert_changes")
        self.shelter_changes = binding.listing_with_reasons("shelter_changes")
        self.alarm_news: Callable[[], list[int]] = binding.listing("alarm_news")
        self.help_wanted: Callable[[], list[int]] = binding.listing("help_wanted")
        self.sound: Callable[[int, float, float, float, int, bool], bool] = call("sound")
        self.earshot: Callable[[float, float, float, int, int], list[int]] = binding.listing(
            "earshot"
        )
        self.within_hearing: Callable[[float, float, float, int], list[int]]
        self.within_hearing = binding.listing("within_hearing")
        self.in_earshot: Callable[[int, float, float, float], bool] = call("in_earshot")
        self.hear: Callable[[int, int, float, float, float, int], bool] = call("hear")
        self.add_recent_sound: Callable[[int, float, float, float], None] = call("recent_sound_add")
        self.force_attention: Callable[[int, int, int], bool] = call("force_attention")
        self.speak: Callable[[int, int], bool] = call("speak")
        self.set_alertness: Callable[[int, int, int, int, bool], bool] = call("set_alertness")
        self.shelter: Callable[[int, int], bool] = call("zone_shelter")
        self.announce: Callable[[int, int], bool] = call("zone_announce")
        self.keep_revealed: Callable[[int, int], bool] = call("keep_revealed")
        self.tell: Callable[[int, int, float, float, int], bool] = call("tell")
        self.forget: Callable[[int, int], bool] = call("forget")
        self.wipe_facts: Callable[[int], bool] = call("wipe_facts")
        self.tell_allies: Callable[[int, int], list[int]] = binding.listing("tell_allies")
        self._fact_row = call("fact_row")
        self._latest_enemy_row = call("latest_enemy_row")
        self._origin = origin
        self._enemies, self._friends = tables.ints("minds.enemies"), tables.ints("minds.friends")
        self._x, self._y = tables.floats("facts.x"), tables.floats("facts.y")
        self._who, self._sensed_at = tables.ints("facts.who"), tables.ints("facts.sensed_at")
        self._awareness, self._sense = tables.ints("facts.awareness"), tables.ints("facts.sense")
        self._standing, self._visible = (
            tables.ints("facts.standing"),
            tables.ints("facts.visible"),
        )
        self._startled = tables.ints("facts.startled")
        self._out_of_reach = tables.ints("facts.out_of_reach")
        self._detection = tables.ints("facts.detection")
        self._drift = tables.ints("facts.drift_x"), tables.ints("facts.drift_y")

    def _fact(self, row: int) -> Fact:
        return Fact(
            self._who[row],
            (self._origin[0] + self._x[row], self._origin[1] + self._y[row]),
            self._sensed_at[row],
            AWARENESS[self._awareness[row]],
            SENSES[self._sense[row]],
            STANDINGS[self._standing[row]],
            bool(self._visible[row]),
            bool(self._startled[row]),
            self._detection[row] / FULL_DETECTION,
            (self._drift[0][row], self._drift[1][row]),
            bool(self._out_of_reach[row]),
        )

    def fact(self, actor: int, about: int) -> Fact | None:
        row = self._fact_row(actor, about)
        return self._fact(row) if row >= 0 else None

    def latest_enemy(self, actor: int) -> Fact | None:
        row = self._latest_enemy_row(actor)
        return self._fact(row) if row >= 0 else None

    def enemies(self, slot: int) -> list[Fact]:
        """They may still name someone just removed, and so may `friends`."""
        return [self._fact(slot * Limit.FACTS + index) for index in range(self._enemies[slot])]

    def friends(self, slot: int) -> list[Fact]:
        last = (slot + 1) * Limit.FACTS - 1
        return [self._fact(last - index) for index in range(self._friends[slot])]

    def in_sight(self, slot: int) -> list[tuple[int, Point]]:
        """The enemies that it sees and has recognised, and where. Quicker than `enemies`."""
        (left, top), first = self._origin, slot * Limit.FACTS
        return [
            (self._who[row], (left + self._x[row], top + self._y[row]))
            for row in range(first, first + self._enemies[slot])
            if self._visible[row] and self._awareness[row] == DEFINITE
        ]

    def smelt_at(self, slot: int, since: int) -> list[Point]:
        """Where it has smelt enemies, from that tick on."""
        (left, top), first = self._origin, slot * Limit.FACTS
        return [
            (left + self._x[row], top + self._y[row])
            for row in range(first, first + self._enemies[slot])
            if self._sense[row] == SMELL and self._sensed_at[row] >= since
        ]

    def mark_startled(self, actor: int, about: int) -> None:
        if (row := self._fact_row(actor, about)) >= 0:
            self._startled[row] = True

    def mark_out_of_reach(self, actor: int, about: int, out_of_reach: bool) -> None:
        if (row := self._fact_row(actor, about)) >= 0:
            self._out_of_reach[row] = out_of_reach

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
        zone: int = self._call("zone_add")(flat_points(corners), len(corners), alarm_side)
        return zone

    def recent_sounds(self) -> Iterator[tuple[float, ...]]:
        """The x, y, radius, kind and tick of each recent sound, the latest first."""
        sound, index = self._call("recent_sound"), 0
        while sound(index):
            yield tuple(self._answer[:5])
            index += 1

    def scents(self, area: Sequence[float] | None, most: int) -> list[float]:
        """The x, y and freshness of each mark of a trail, one after another."""
        out = ffi.new("f64[]", 3 * most)
        count = self._call("scents")(*(area or (-inf, -inf, inf, inf)), out, most)
        numbers: list[float] = ffi.unpack(out, 3 * count)
        return numbers
