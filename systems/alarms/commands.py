"""The commands for consoles and alarms."""

from pydantic import Field

from ...components.jobs import AlarmReport
from ...components.map import Area, Node
from ...components.perception import Disturbance
from ...config.loading.faults import quote
from ...config.schema.map import CONSOLE_TAGS, AlarmLevel, ConsoleState
from ...config.schema.values import MAX_HEIGHT, ActorRef, Place
from ...native import is_within
from ..core import Command, CommandError, Game, Is, command, look_up, names
from ..planner import Planning
from .alarms import LEVELS, Alarms

# In metres: from how far off a console can be used.
CONSOLE_REACH = 1.5


def _console(game: Game, name: str) -> Node:
    consoles = {node.name: node for tag in CONSOLE_TAGS for node in game.places.tagged.get(tag, ())}
    return look_up(consoles, name, "console")


def _area(alarms: Alarms, name: str) -> Area:
    look_up(alarms.specs, name, "area", "area with an alarm")
    return alarms.game.places.areas[name]


@command("console")
class SetConsole(Command):
    """Sets a console's state. It raises no alarm."""

    console: str = names("console", "The name of a node tagged `alarm_console` or `console`.")
    state: ConsoleState = Field(description="The console's new state.")

    def apply(self, game: Game, alarms: Alarms) -> None:
        alarms.set_console(_console(game, self.console), self.state)


@command("use_console")
class UseConsole(Command):
    """Sends an actor to use a console. An alarm console raises the alarm if it belongs to the
    actor's side."""

    WORK = 60
    FOR_PLAYERS = ("actor", "console")

    actor: ActorRef = names(
        "actor", "The actor that uses the console. A placed player must be within 1.5 m of it."
    )
    console: str | None = names(
        "console",
        "The name of any console. By default, the nearest alarm console that the actor can use.",
        None,
    )

    def apply(self, game: Game, planning: Planning, alarms: Alarms) -> None:
        actor = game.actors.find(self.actor, alive=True)
        if not planning.has_entry_for(actor, Is.RAISING_ALARM):
            raise CommandError(
                f"actor: its tree, {quote(actor.archetype.tree)}, has no entry that would use one",
                "refused",
            )
        console = (
            alarms.nearest_console(actor) if self.console is None else _console(game, self.console)
        )
        if console is None:
            raise CommandError("console: it can use none within its search distance", "refused")
        if console.state != "active":
            raise CommandError(f"console: {quote(console.name)} is {console.state}", "refused")
        in_reach = is_within(actor.position, console.at, CONSOLE_REACH)
        if game.tables.placed[actor.slot] and not in_reach:
            raise CommandError(
                f"actor: is more than {CONSOLE_REACH:g} m from {quote(console.name)}", "refused"
            )
        if not actor.can_reach(console.at):
            raise CommandError(f"console: there is no way to {quote(console.name)}", "refused")
        if any(
            node.holder not in (0, actor.handle) for node in game.places.clusters[console.cluster]
        ):
            raise CommandError(
                f"console: someone else is at {quote(console.name)}, or on the way", "refused"
            )
        enemy = game.tables.target[actor.slot]
        news = Disturbance("told", console.at, enemy, game.tick, ordered=True)
        actor.job.report = AlarmReport(news, console.name)
        actor.set_condition(Is.RAISING_ALARM, True)
        planning.give_orders(actor)


@command("trip_alarm")
class TripAlarm(Command):
    """Raises an area's alarm to `high`, as a console would."""

    WORK = 30

    area: str = names("area with an alarm", "The name of an area that has an `alarm`.")
    target: ActorRef | None = names(
        "actor", "The enemy that the responding NPCs are told of.", None
    )
    at: Place | None = names(
        "node",
        "Where the responding NPCs go. By default, to the enemy, or else to the"
        " middle of the area.",
        None,
    )

    def apply(self, game: Game, alarms: Alarms) -> None:
        area = _area(alarms, self.area)
        enemy = None if self.target is None else game.actors.find(self.target, "target", alive=True)
        if enemy and game.tables.concealment[enemy.slot]:
            raise CommandError("target: is hidden", "refused")
        x0, y0, x1, y1 = area.box
        lowest = area.heights[0] if area.heights else -MAX_HEIGHT
        at = (
            game.places.on_the_map(self.at, near=enemy)
            if self.at
            else enemy.position
            if enemy
            else game.places.on_surface(((x0 + x1) / 2, (y0 + y1) / 2), lowest)
        )
        alarms.trip(area, None, enemy.handle if enemy else 0, at)


@command("set_alarm")
class SetAlarm(Command):
    """Sets an area's alarm level, which then climbs and falls as usual. It sends nobody
    anywhere."""

    area: str = names("area with an alarm", "The name of an area that has an `alarm`.")
    level: AlarmLevel = Field(description="The area's new alarm level.")

    def apply(self, game: Game, alarms: Alarms) -> None:
        area = _area(alarms, self.area)
        area.news = None
        alarms.set_level(area, LEVELS.index(self.level))
