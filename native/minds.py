"""The handle for senses.h, threat.h and combat.h: what actors know, and whom they fight."""

from collections.abc import Callable
from typing import NamedTuple

from .binding import Binding
from .constants import Limit, enumeration
from .geometry import Point
from .tables import Tables

AWARENESS = list(enumeration("AWARENESS"))
SENSES = list(enumeration("SENSE"))


class Fact(NamedTuple):
    who: int
    at: Point
    sensed_at: int
    awareness: str
    sense: str
    visible: bool


class Minds:
    def __init__(self, binding: Binding, tables: Tables, origin: Point) -> None:
        call = binding.call

        self.keep_told: Callable[[int, int], bool] = call("keep_told")
        self.threat_score: Callable[[int, int], float] = call("threat_score")
        self.set_target: Callable[[int, int], bool] = call("set_target")
        self.tell_allies: Callable[[int, int], list[int]] = binding.listing("tell_allies")
        self.strike: Callable[[int], int] = call("strike")
        self.damage: Callable[[int, int, float], bool] = call("damage")
        self.attack_position: Callable[[int, float], Point | None]
        self.attack_position = binding.pointing("attack_position")
        self._fact_row = call("fact_row")
        self._latest_row = call("latest_fact_row")
        self._origin = origin
        self._counts = tables.facts
        self._x, self._y = tables.number("facts.x"), tables.number("facts.y")
        self._who, self._sensed_at, self._awareness, self._sense, self._visible = (
            tables.whole(f"facts.{name}")
            for name in ("who", "sensed_at", "awareness", "sense", "visible")
        )

    def _fact(self, row: int) -> Fact:
        return Fact(
            self._who[row],
            (self._origin[0] + self._x[row], self._origin[1] + self._y[row]),
            self._sensed_at[row],
            AWARENESS[self._awareness[row]],
            SENSES[self._sense[row]],
            bool(self._visible[row]),
        )

    def fact(self, actor: int, about: int) -> Fact | None:
        row = self._fact_row(actor, about)
        return self._fact(row) if row >= 0 else None

    def facts(self, slot: int) -> list[Fact]:
        """An actor's whole row, which may still name someone just removed."""
        return [self._fact(slot * Limit.FACTS + index) for index in range(self._counts[slot])]

    def latest_fact(self, slot: int) -> Fact | None:
        row = self._latest_row(slot)
        return self._fact(row) if row >= 0 else None
