"""The handle for facts.h, threat.h and combat.h: what actors know, and whom they fight."""

from collections.abc import Callable
from typing import NamedTuple

from .binding import Binding
from .constants import Limit, enumeration
from .geometry import Point
from .tables import Tables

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


class Minds:
    def __init__(self, binding: Binding, tables: Tables, origin: Point) -> None:
        call = binding.call
        self.keep_told: Callable[[int, int], bool] = call("keep_told")
        self.tell: Callable[[int, int, float, float, int], bool] = call("tell")
        self.let_go: Callable[[int, int], bool] = call("let_go")
        self.wipe: Callable[[int], bool] = call("wipe_facts")
        self.sweep_pursuers: Callable[[int], list[int]] = binding.listing("sweep_pursuers")
        self.sweep_knowledge: Callable[[int, bool], list[int]] = binding.listing("sweep_knowledge")
        self.threat_score: Callable[[int, int], float] = call("threat_score")
        self.set_target: Callable[[int, int], bool] = call("set_target")
        self.set_standing: Callable[[int, int, int, int], bool] = call("set_standing")
        self.tell_allies: Callable[[int, int], list[int]] = binding.listing("tell_allies")
        self.attack_position: Callable[[int, float], Point | None]
        self.attack_position = binding.pointing("attack_position")
        self.sees_target_from: Callable[[int, float, float], bool] = call("sees_target_from")
        self._fact_row = call("fact_row")
        self._latest_enemy_row = call("latest_enemy_row")
        self._origin = origin
        self._enemies, self._friends = tables.whole("minds.enemies"), tables.whole("minds.friends")
        self._x, self._y = tables.number("facts.x"), tables.number("facts.y")
        self._who, self._sensed_at = tables.whole("facts.who"), tables.whole("facts.sensed_at")
        self._awareness, self._sense = tables.whole("facts.awareness"), tables.whole("facts.sense")
        self._standing, self._visible = (
            tables.whole("facts.standing"),
            tables.whole("facts.visible"),
        )
        self._startled = tables.whole("facts.startled")
        self._out_of_reach = tables.whole("facts.out_of_reach")
        self._detection = tables.whole("facts.detection")
        self._drift = tables.whole("facts.drift_x"), tables.whole("facts.drift_y")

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

    def scents(self, slot: int, since: int) -> list[Point]:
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
