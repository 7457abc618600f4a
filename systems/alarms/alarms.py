"""Raising an alarm, answering it, and how an area's level climbs and falls."""

from collections.abc import Sequence

from ...components import Area, Disturbance, Node
from ...config.maps import Alarm
from ...native import SLOT_BITS, Point, enumeration, separation
from ..planner import Planning
from ..senses.alerting import COMBAT, ELEVATED
from ..stage import NOWHERE, Actor, Is, Stage, System, event
from ..targeting import Targeting
from ..terrain import free_nodes, inside

LEVELS = list(enumeration("ALARM"))
EMPTY, LOW, HIGH = range(3)
ALARM_LEVEL = event(
    "alarm_level",
    "An area's alarm level has changed. Every subscriber gets it.",
    area="Its name.",
    level="The new level.",
    elevated="Whether that is `high` or above.",
)
ALARM = event(
    "alarm",
    "An alarm has been raised; `actor` is who did it, or nil.",
    area="Its area, or nil.",
    target="The enemy that it names, or nil.",
    at="Where that enemy is believed to be, as [x, y].",
)
CONSOLE = event(
    "console",
    "A console's state has changed; `actor` is who used it, or nil.",
    console="Its node.",
    state="`active`, `off` or `used`.",
)
# In seconds: how often levels are looked at, how long trouble counts as going on, and how long
# the news of an alarm is worth acting on.
EVERY, TROUBLE_LASTS, NEWS_KEEPS = 0.5, 2.0, 10.0
BELL_RADIUS = 40.0


class Alarms(System):
    """Raises the level of each area in which trouble goes on, and lowers it after."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.specs: dict[str, Alarm] = {
            name: area.alarm for name, area in stage.scenario.map.areas.items() if area.alarm
        }
        self._by_zone = {stage.areas[name].zone + 1: stage.areas[name] for name in self.specs}
        self._levels, self._trouble_at = (
            stage.tables.ints("zones.level"),
            stage.tables.ints("zones.trouble_at"),
        )
        self._learnt_of = stage.tables.ints("histories.alarm_zone")
        self._every = stage.ticks(EVERY)

    def level(self, area: Area) -> str:
        return LEVELS[self._levels[area.zone]]

    def process(self) -> None:
        stage = self.stage
        if stage.tick % self._every:
            return
        for name, spec in self.specs.items():
            area = stage.areas[name]
            level, trouble_at = self._levels[area.zone], self._trouble_at[area.zone]
            if trouble_at and stage.tick - trouble_at <= stage.ticks(TROUBLE_LASTS):
                ripe = stage.tick - area.changed_at >= stage.ticks(spec.climb_after)
                if level < LEVELS.index(spec.highest) and (
                    level == EMPTY or (ripe and (level >= HIGH or spec.automatic))
                ):
                    self.set_level(area, level + 1)
            elif level and stage.tick - max(trouble_at, area.changed_at) >= stage.ticks(
                spec.fall_after
            ):
                self.set_level(area, level - 1)

    def set_level(self, area: Area, level: int) -> None:
        stage, changed = self.stage, level != self._levels[area.zone]
        stage.core.perception.announce(area.zone, level)
        area.changed_at = stage.tick
        if level < HIGH:
            area.news = None
        if level == EMPTY:
            self._trouble_at[area.zone] = 0
        if changed:
            stage.events.emit(
                ALARM_LEVEL,
                NOWHERE,
                {"area": area.name, "level": LEVELS[level], "elevated": level >= HIGH},
            )

    def _areas_about(self, at: Sequence[float], side: str) -> list[Area]:
        stage = self.stage
        return [
            stage.areas[name]
            for name, spec in self.specs.items()
            if stage.allied(spec.side, side) and inside(stage.areas[name], at)
        ]

    def note_trouble(self, npc: Actor) -> None:
        for area in self._areas_about(npc.position, npc.side):
            self._trouble_at[area.zone] = self.stage.tick

    def areas_of(self, console: Node, user: Actor) -> list[Area] | None:
        """Those whose alarm it would raise. None if it is the console of another side."""
        stage = self.stage
        named = (
            [console.spec.area]
            if console.spec.area
            else [name for name in self.specs if inside(stage.areas[name], console.at)]
        )
        own = [
            stage.areas[name] for name in named if stage.allied(self.specs[name].side, user.side)
        ]
        return own if own or not named else None

    def would_help(self, console: Node, user: Actor) -> bool:
        areas = self.areas_of(console, user)
        return areas is not None and not (
            areas and all(self.level(area) in ELEVATED for area in areas)
        )

    def nearest_console(self, user: Actor) -> Node | None:
        """An alarm console that is active, free, within its search distance and worth using."""
        stage, at = self.stage, user.position
        consoles = sorted(
            free_nodes(stage, "alarm_console"), key=lambda node: separation(at, node.at)
        )
        for console in consoles:
            if separation(at, console.at) > user.type.alarm.search_distance:
                break
            if (
                console.state == "active"
                and self.would_help(console, user)
                and stage.can_reach(user, console.at)
            ):
                return console
        return None

    def set_console(self, console: Node, state: str, by: Actor | None = None) -> None:
        if console.state != state:
            console.state = state
            self.stage.events.emit(
                CONSOLE,
                console.at,
                {"console": console.name, "state": state},
                by.id if by else None,
            )

    def use(self, console: Node, user: Actor, enemy: int, at: Point) -> None:
        self.set_console(console, "used", user)
        areas = self.areas_of(console, user) if "alarm_console" in console.tags else None
        for area in areas or ():
            self.trip(area, user, enemy, at)
        if areas == []:
            self._tell(None, user, enemy, at)
            radius = BELL_RADIUS if console.spec.radius is None else console.spec.radius
            for slot in self.stage.core.perception.earshot(*console.at, radius, 0, user.handle):
                self._answer(self.stage.at(slot), enemy, at)

    def trip(self, area: Area, by: Actor | None, enemy: int, at: Point) -> None:
        self._tell(area, by, enemy, at)
        self.set_level(area, max(self._levels[area.zone], HIGH))
        area.news = self.stage.tick, enemy, *at

    def _tell(self, area: Area | None, by: Actor | None, enemy: int, at: Point) -> None:
        fields = {
            "area": area and area.name,
            "target": enemy >> SLOT_BITS or None,
            "at": [round(along, 3) for along in at],
        }
        self.stage.events.emit(ALARM, by.position if by else at, fields, by.id if by else None)

    def learn(self, npc: Actor) -> None:
        """For one whose service has found something new."""
        stage, alertness = self.stage, npc.alertness
        area, was_elevated = (
            self._by_zone.get(self._learnt_of[npc.slot]),
            alertness.alarm in ELEVATED,
        )
        alertness.area, alertness.alarm = (area.name, self.level(area)) if area else (None, "empty")
        if was_elevated != (alertness.alarm in ELEVATED):
            if not was_elevated and Planning.current().heeds(npc, Is.ALARM_POST):
                npc.set_condition(Is.ALARM_POST, True)
            Planning.current().give_orders(npc)
        if area and area.news and stage.tick - area.news[0] <= stage.ticks(NEWS_KEEPS):
            self._answer(npc, area.news[1], (area.news[2], area.news[3]))
        else:
            Targeting.current().review(npc)

    def _answer(self, npc: Actor, enemy: int, at: Point) -> None:
        stage, targeting, awareness = self.stage, Targeting.current(), enumeration("AWARENESS")
        targeting.alerting.raise_to(npc, COMBAT)
        goes = npc.type.alarm.answers and not (npc.origin and npc.origin.alarm_post)
        known = stage.core.perception.fact(npc.handle, enemy)
        # What it has sensed for itself just now is better than what the runner knew.
        if not (known and known.awareness == "definite"):
            told = stage.core.perception.tell(
                npc.handle, enemy, *at, awareness["definite" if goes else "strong"]
            )
            if goes and not told:
                targeting.leads.offer(npc, Disturbance("told", at, 0, stage.tick, ordered=True))
        targeting.review(npc)
