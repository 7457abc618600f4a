"""The handle for perception: the senses, alerts, zones, and what each actor knows."""

from collections.abc import Iterator, Mapping, Sequence
from math import inf
from typing import NamedTuple

from ._core import ffi
from .binding import Binding, Handle, c_function, flat_points, new_struct
from .constants import Limit, enumeration
from .geometry import Point, Spot
from .map import Map
from .tables import Tables

Acuity = Mapping[str, object]

AWARENESS = list(enumeration("AWARENESS"))
SENSES = list(enumeration("SENSE"))
STANDINGS = list(enumeration("STANDING"))
LEARNT = enumeration("LEARNT")
WAYS_TO_LEARN = list(LEARNT)
FULL_DETECTION = 0xFFFF
TOLD, BY_SIGHT = SENSES.index("told"), LEARNT["sight"]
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
    # The other's velocity when last seen, in quarters of a metre a second.
    drift: tuple[int, int]
    out_of_reach: bool


class RecentSound(NamedTuple):
    x: float
    y: float
    z: float
    radius: float
    kind: int
    tick: int


class Perception(Handle):
    def __init__(self, binding: Binding, tables: Tables, origin: Point, map_handle: Map) -> None:
        super().__init__(binding)
        self._origin, self._map = origin, map_handle
        self._has_floors = binding.has_floors
        self._z = tables.floats("fact_heights.z")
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
        self._how, self._by = tables.ints("fact_sources.how"), tables.ints("fact_sources.by")
        self._learnt_at = tables.ints("fact_sources.tick")

    # The passes of a tick

    @c_function("gar_sense")
    def sense(self, /) -> None:
        """Spreads the queued sounds, and lets the actors that are due look and smell."""

    @c_function("gar_alert_changes")
    def alert_changes(self, /) -> list[tuple[int, int]]:
        """The slots whose alert Python must decide, each with its `TRIGGER` bits."""

    @c_function("gar_zone_occupants")
    def zone_occupants(self, zone: int, /) -> list[int]:
        """The slots of the living actors in a zone, in order."""

    @c_function("gar_shelter_changes")
    def shelter_changes(self, /) -> list[tuple[int, int]]:
        """The slots that have entered a shelter (with 1) or left one (with 0)."""

    @c_function("gar_alarm_news")
    def alarm_news(self, /) -> list[int]:
        """The slots of the NPCs that have not yet learnt of a change of alarm."""

    @c_function("gar_help_wanted")
    def help_wanted(self, /) -> list[int]:
        """The slots of the NPCs that see their target, and have an idle ally within call."""

    # Sounds

    @c_function("gar_sound")
    def sound(
        self, kind: int, x: float, y: float, z: float, radius: float, maker: int, routine: bool, /
    ) -> bool:
        """Queues a sound for the next `sense`. False if it is off the map or the queue is full."""

    @c_function("gar_earshot")
    def earshot(
        self, x: float, y: float, z: float, radius: float, interpreters: int, friend: int, /
    ) -> list[int]:
        """The slots of the idle NPCs that would hear a sound. With a `friend`, only its allies."""

    @c_function("gar_within_hearing")
    def within_hearing(
        self, x: float, y: float, z: float, radius: float, interpreters: int, /
    ) -> list[int]:
        """The slots of the NPCs that would hear a sound if there were no walls."""

    @c_function("gar_in_earshot")
    def in_earshot(self, actor: int, x: float, y: float, z: float, radius: float, /) -> bool:
        """Whether the actor is idle and would hear a sound."""

    @c_function("gar_hear")
    def hear(
        self, actor: int, kind: int, x: float, y: float, z: float, radius: float, maker: int, /
    ) -> bool:
        """Lets one actor hear a sound at once. Returns whether the actor noticed it."""

    @c_function("gar_recent_sound_add")
    def add_recent_sound(self, kind: int, x: float, y: float, z: float, radius: float, /) -> None:
        """Records a sound for `recent_sounds`. No actor hears it."""

    @c_function("gar_recent_sound_count")
    def _recent_sound_count(self, /) -> int:
        """How many recent sounds are recorded."""

    @c_function("gar_recent_sound")
    def _recent_sound(self, index: int, /) -> RecentSound:
        """One recent sound. The latest has the index 0."""

    # Alertness, talk and zones

    @c_function("gar_force_attention")
    def force_attention(self, actor: int, other: int, ticks: int, /) -> bool:
        """Makes the actor watch another for `ticks`, in any direction. 0 ends that."""

    @c_function("gar_guess_origin")
    def guess_origin(self, actor: int, x: float, y: float, z: float, /) -> Point | None:
        """Where the actor believes that a thing came from, which was thrown from (x, y, z)."""

    @c_function("gar_speak")
    def speak(self, actor: int, line: int, /) -> bool:
        """Claims the turn to say a line, unless it or a nearby ally has just spoken."""

    @c_function("gar_greetings_due")
    def greetings_due(self, /) -> list[tuple[int, int]]:
        """The slots of the NPCs that should greet a player, each with the player's slot."""

    @c_function("gar_update_markers")
    def update_markers(self, /) -> None:
        """Updates the streamed icon and detection meter."""

    @c_function("gar_set_alertness")
    def set_alertness(
        self, actor: int, level: int, least_alert: int, weapon_ready: bool, /
    ) -> bool:
        """Sets the alertness level. Returns whether the alert is now below `least_alert`."""

    @c_function("gar_zone_shelter")
    def shelter(self, zone: int, side: int, /) -> bool:
        """Hides the actors of a side from all senses while they are in the zone."""

    @c_function("gar_zone_announce")
    def announce(self, zone: int, level: int, /) -> bool:
        """Sets a zone's alarm level, for `alarm_news` to pass on."""

    @c_function("gar_zone_add")
    def _zone_add(
        self, corners: object, count: int, low_z: float, high_z: float, alarm_side: int, /
    ) -> int:
        """Takes the x and y of each corner. Returns the zone's index, or -1."""

    @c_function("gar_level_set")
    def _level_set(
        self,
        level: int,
        acuity: object,
        sneaking_works: bool,
        keeps_facts: bool,
        peripheral: bool,
        /,
    ) -> bool:
        """Takes an `Acuity`."""

    @c_function("gar_side_set_acuity")
    def _side_set_acuity(self, side: int, acuity: object, /) -> None:
        """Takes an `Acuity`."""

    @c_function("gar_weather_set")
    def _weather_set(self, acuity: object, /) -> None:
        """Takes an `Acuity`."""

    @c_function("gar_scents")
    def _scents(self, x0: float, y0: float, x1: float, y1: float, out: object, most: int, /) -> int:
        """Writes four numbers to `out` for each scent mark in a box. Returns how many marks."""

    # Facts

    @c_function("gar_keep_revealed")
    def keep_revealed(self, actor: int, about: int, /) -> bool:
        """Keeps the actor told where another is. 0 ends that."""

    @c_function("gar_tell")
    def tell(
        self,
        actor: int,
        about: int,
        x: float,
        y: float,
        z: float,
        awareness: int,
        how: int,
        by: int,
        tick: int,
        /,
    ) -> bool:
        """Tells the actor once that another is at a point. The last three are the fact's source:
        one of `LEARNT`, the id of the actor that it came from or 0, and when."""

    @c_function("gar_tell_allies")
    def tell_allies(self, actor: int, about: int, /) -> list[int]:
        """Passes what the actor knows of another to its idle allies, and lists their slots."""

    @c_function("gar_forget")
    def forget(self, actor: int, about: int, /) -> bool:
        """Ends the actor's awareness of another at once."""

    @c_function("gar_wipe_facts")
    def wipe_facts(self, actor: int, /) -> bool:
        """Makes the actor forget every other actor."""

    @c_function("gar_fact_row")
    def _fact_row(self, actor: int, about: int, /) -> int:
        """The row that holds what the actor knows of another, or -1."""

    @c_function("gar_latest_enemy_row")
    def _latest_enemy_row(self, actor: int, /) -> int:
        """The row for the living enemy that the actor sensed last, or -1."""

    def _place(self, row: int) -> Point:
        x, y = self._origin[0] + self._x[row], self._origin[1] + self._y[row]
        if not self._has_floors:
            return x, y
        # C keeps a fact's height only where there is more than one layer.
        return Spot(x, y, self._z[row] if self._map.layers > 1 else self._map.ground(x, y, 0))

    def _fact(self, row: int) -> Fact:
        return Fact(
            self._who[row],
            self._place(row),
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

    def source(self, actor: int, about: int) -> tuple[str, int, int, Point | None] | None:
        """How the actor came to know of another, the id of the actor that this came from or 0, the
        tick, and the place if the actor has learnt no other since. None if that is not known."""
        row = self._fact_row(actor, about)
        if row < 0 or not self._how[row]:
            return None
        slot, index = divmod(row, Limit.FACTS)
        if index >= self._enemies[slot] and self._sense[row] != TOLD:
            return None
        tick = self._learnt_at[row]
        at = self._place(row) if self._sensed_at[row] == tick else None
        return WAYS_TO_LEARN[self._how[row]], self._by[row], tick, at

    def sighted_at(self, actor: int, enemy: int) -> int:
        """The tick of `source` if that is sight, and otherwise 0. Quicker than `source`."""
        row = self._fact_row(actor, enemy)
        return self._learnt_at[row] if row >= 0 and self._how[row] == BY_SIGHT else 0

    def latest_enemy(self, actor: int) -> Fact | None:
        row = self._latest_enemy_row(actor)
        return self._fact(row) if row >= 0 else None

    def enemies(self, slot: int) -> list[Fact]:
        """A fact here or in `friends` may still name an actor that was just removed."""
        return [self._fact(slot * Limit.FACTS + index) for index in range(self._enemies[slot])]

    def friends(self, slot: int) -> list[Fact]:
        last = (slot + 1) * Limit.FACTS - 1
        return [self._fact(last - index) for index in range(self._friends[slot])]

    def in_sight(self, slot: int) -> list[tuple[int, Point]]:
        """The recognised enemies that the NPC sees, and where. Quicker than `enemies`."""
        first = slot * Limit.FACTS
        return [
            (self._who[row], self._place(row))
            for row in range(first, first + self._enemies[slot])
            if self._visible[row] and self._awareness[row] == DEFINITE
        ]

    def smelt_at(self, slot: int, since: int) -> list[Point]:
        """Where the NPC has smelt enemies, from the tick `since` on."""
        first = slot * Limit.FACTS
        return [
            self._place(row)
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
        self._level_set(
            level, new_struct("Acuity", acuity), sneaking_works, keeps_facts, peripheral
        )

    def set_side_acuity(self, side: int, acuity: Acuity) -> None:
        self._side_set_acuity(side, new_struct("Acuity", acuity))

    def set_weather(self, acuity: Acuity) -> None:
        self._weather_set(new_struct("Acuity", acuity))

    def add_zone(
        self, corners: Sequence[Point], alarm_side: int, heights: tuple[float, float] = (-inf, inf)
    ) -> int:
        return self._zone_add(flat_points(corners), len(corners), *heights, alarm_side)

    def recent_sounds(self) -> Iterator[RecentSound]:
        """The latest comes first."""
        return map(self._recent_sound, range(self._recent_sound_count()))

    def scents(self, area: Sequence[float] | None, most: int) -> list[float]:
        """The x, y, freshness and z of each mark of a trail, one after another."""
        out = ffi.new("f64[]", 4 * most)
        x0, y0, x1, y1 = area or (-inf, -inf, inf, inf)
        count = self._scents(x0, y0, x1, y1, out, most)
        numbers: list[float] = ffi.unpack(out, 4 * count)
        return numbers
