"""Raises alarms, has NPCs respond to them, and raises and lowers each area's alarm level."""

from collections.abc import Sequence

from ...components.causes import Cause
from ...components.map import AlarmNews, Area, Node
from ...components.perception import Disturbance
from ...config.schema.map import Alarm
from ...native import (
    SLOT_BITS,
    Point,
    Spot,
    as_list,
    distance_between,
    enumeration,
    walk_estimate,
    xyz,
)
from ...native.perception import LEARNT
from ..core import NOWHERE, Actor, Game, Is, System, event, system
from ..map import free_nodes
from ..perception.alertness import COMBAT, ELEVATED
from ..planner import Planning
from ..targeting import Targeting

LEVELS = list(enumeration("ALARM"))
EMPTY, LOW, HIGH = range(3)
ALARM_LEVEL = event(
    "alarm_level",
    "An area's alarm level has changed. Every subscriber gets this event.",
    area=(str, "The name of the area."),
    level=(str, "The new level: `empty`, `low`, `high`, `high_wave_2` or `high_wave_3`."),
    elevated=(bool, "Whether the new level is `high` or above."),
)
ALARM = event(
    "alarm",
    "An alarm has been raised; `actor` is the actor that raised it, or nil.",
    area=(str | None, "The name of the alarm's area, or nil."),
    target=(int | None, "The enemy that the alarm is about, or nil."),
    at=(Point, "Where the enemy is believed to be, as [x, y] or [x, y, z] in metres."),
)
CONSOLE = event(
    "console",
    "A console's state has changed; `actor` is the actor that used it, or nil.",
    console=(str, "The name of the console's node."),
    state=(str, "The new state: `active`, `off` or `used`."),
)
CHECK_INTERVAL = 0.5  # seconds
# For how long after the last sign of trouble an area still counts as troubled.
TROUBLE_SECONDS = 2.0
# For how long after an alarm an NPC that learns of it still responds.
NEWS_SECONDS = 10.0
# In metres: how far a console that belongs to no area is heard, unless it has a `radius`.
BELL_RADIUS = 40.0


@system("alarms")
class Alarms(System):
    """Raises the alarm level of each area while trouble goes on there, and lowers it afterwards."""

    def __init__(self, game: Game, planning: Planning, targeting: Targeting) -> None:
        super().__init__(game)
        self._planning = planning
        self._targeting = targeting
        self.specs: dict[str, Alarm] = {
            name: area.alarm for name, area in game.scenario.map.areas.items() if area.alarm
        }
        self._by_zone = {
            game.places.areas[name].zone + 1: game.places.areas[name] for name in self.specs
        }
        self._levels = game.tables.ints("zones.level")
        self._trouble_at = game.tables.ints("zones.trouble_at")
        self._known_zone = game.tables.ints("histories.alarm_zone")
        self._every = game.ticks(CHECK_INTERVAL)

    def on_died(self, actor: Actor) -> None:
        actor.job.report = None

    def level(self, area: Area) -> str:
        return LEVELS[self._levels[area.zone]]

    def process(self) -> None:
        game = self.game
        if game.tick % self._every:
            return
        for name, spec in self.specs.items():
            area = game.places.areas[name]
            level, trouble_at = self._levels[area.zone], self._trouble_at[area.zone]
            if trouble_at and game.tick - trouble_at <= game.ticks(TROUBLE_SECONDS):
                may_climb = game.tick - area.changed_at >= game.ticks(spec.climb_after)
                if level < LEVELS.index(spec.highest) and (
                    level == EMPTY or (may_climb and (level >= HIGH or spec.automatic))
                ):
                    self.set_level(area, level + 1)
            elif level:
                quiet_for = game.tick - max(trouble_at, area.changed_at)
                if quiet_for >= game.ticks(spec.fall_after):
                    self.set_level(area, level - 1)

    def set_level(self, area: Area, level: int) -> None:
        game, changed = self.game, level != self._levels[area.zone]
        game.core.perception.announce(area.zone, level)
        area.changed_at = game.tick
        if level < HIGH:
            area.news = None
        if level == EMPTY:
            self._trouble_at[area.zone] = 0
        if changed:
            game.events.emit(
                ALARM_LEVEL,
                NOWHERE,
                {"area": area.name, "level": LEVELS[level], "elevated": level >= HIGH},
            )

    def _areas_at(self, at: Sequence[float], side: str) -> list[Area]:
        game = self.game
        return [
            game.places.areas[name]
            for name, spec in self.specs.items()
            if game.sides.allied(spec.side, side)
            and game.places.inside(game.places.areas[name], at)
        ]

    def note_trouble(self, npc: Actor) -> None:
        """Records trouble in each area of the NPC's own side that the NPC stands in."""
        for area in self._areas_at(npc.position, npc.side):
            self._trouble_at[area.zone] = self.game.tick

    def areas_of(self, console: Node, user: Actor) -> list[Area] | None:
        """The areas whose alarm the console would raise. None if they are all another side's."""
        game = self.game
        named = (
            [console.spec.area]
            if console.spec.area
            else [
                name
                for name in self.specs
                if game.places.inside(game.places.areas[name], console.at)
            ]
        )
        own = [
            game.places.areas[name]
            for name in named
            if game.sides.allied(self.specs[name].side, user.side)
        ]
        return own if own or not named else None

    def would_help(self, console: Node, user: Actor) -> bool:
        """Whether using the console would raise an alarm that is not high already."""
        areas = self.areas_of(console, user)
        return areas is not None and not (
            areas and all(self.level(area) in ELEVATED for area in areas)
        )

    def nearest_console(self, user: Actor) -> Node | None:
        """The nearest active, free, useful and reachable alarm console in the search distance."""
        game, at = self.game, user.position
        consoles = sorted(
            free_nodes(game, "alarm_console"), key=lambda node: walk_estimate(at, node.at)
        )
        for console in consoles:
            if distance_between(at, console.at) > user.type.alarm.search_distance:
                continue
            if (
                console.state == "active"
                and self.would_help(console, user)
                and user.can_reach(console.at)
            ):
                return console
        return None

    def set_console(self, console: Node, state: str, by: Actor | None = None) -> None:
        if console.state != state:
            console.state = state
            self.game.events.emit(
                CONSOLE,
                console.at,
                {"console": console.name, "state": state},
                by.id if by else None,
            )

    def use(self, console: Node, user: Actor, enemy: int, at: Point) -> None:
        """Uses a console. An alarm console with no area alerts the NPCs that hear it."""
        self.set_console(console, "used", user)
        areas = self.areas_of(console, user) if "alarm_console" in console.tags else None
        for area in areas or ():
            self.trip(area, user, enemy, at)
        if areas == []:
            self._emit_alarm(None, user, enemy, at)
            radius = BELL_RADIUS if console.spec.radius is None else console.spec.radius
            for slot in self.game.core.perception.earshot(*xyz(console.at), radius, 0, user.handle):
                self._respond(self.game.actors.at(slot), enemy, at, self.game.tick, user.id)

    def trip(self, area: Area, by: Actor | None, enemy: int, at: Point) -> None:
        """Raises the area's alarm to at least `high`. `enemy` is a handle, or 0."""
        self._emit_alarm(area, by, enemy, at)
        self.set_level(area, max(self._levels[area.zone], HIGH))
        z = at.z if isinstance(at, Spot) else None
        area.news = AlarmNews(self.game.tick, enemy, at[0], at[1], z, by.id if by else 0)

    def _emit_alarm(self, area: Area | None, by: Actor | None, enemy: int, at: Point) -> None:
        fields = {
            "area": area and area.name,
            "target": enemy >> SLOT_BITS or None,
            "at": as_list(at, 3),
        }
        self.game.events.emit(ALARM, by.position if by else at, fields, by.id if by else None)

    def learn(self, npc: Actor) -> None:
        """Updates the alarm that the NPC knows of, after `area_alarm` has found a change."""
        game, alertness = self.game, npc.alertness
        area = self._by_zone.get(self._known_zone[npc.slot])
        was_elevated = alertness.alarm in ELEVATED
        alertness.area, alertness.alarm = (area.name, self.level(area)) if area else (None, "empty")
        if was_elevated != (alertness.alarm in ELEVATED):
            if not was_elevated and self._planning.has_entry_for(npc, Is.ALARM_POST):
                npc.set_condition(Is.ALARM_POST, True)
            self._planning.give_orders(npc)
        if area and area.news and game.tick - area.news.tick <= game.ticks(NEWS_SECONDS):
            news = area.news
            self._respond(npc, news.enemy, news.at, news.tick, news.by, area.name)
        else:
            self._targeting.review(npc)

    def _respond(
        self, npc: Actor, enemy: int, at: Point, tick: int, by: int, area: str | None = None
    ) -> None:
        """Puts the NPC on combat alert, and sends it to the enemy if its type answers alarms. The
        actor with the id `by`, if any, raised the alarm at `tick`."""
        game = self.game
        targeting = self._targeting
        awareness = enumeration("AWARENESS")
        targeting.alerting.raise_to(npc, COMBAT)
        goes = npc.type.alarm.answers and not (npc.origin and npc.origin.alarm_post)
        known = game.core.perception.fact(npc.handle, enemy)
        # What the NPC has just sensed itself is more exact than the alarm's news.
        if not (known and known.awareness == "definite"):
            grade = awareness["definite" if goes else "strong"]
            told = game.core.perception.tell(
                npc.handle, enemy, *xyz(at), grade, LEARNT["alarm"], by, tick
            )
            if goes and not told:
                source = Cause("alarm", tick, by, 0, at, area)
                targeting.disturbances.offer(
                    npc, Disturbance("told", at, 0, game.tick, ordered=True, source=source)
                )
        targeting.review(npc)
