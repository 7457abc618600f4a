"""The part of an Npc that knows of its area's alarm, and raises it at a console."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...components.jobs import AlarmReport
from ...components.perception import Disturbance
from ...config.schema.map import CONSOLE_TAGS
from ...native import is_within, level_with
from ..alarms.commands import CONSOLE_REACH
from ..core import Is
from ..perception.alertness import ELEVATED
from .arguments import as_spot, handle_of
from .part import Part
from .views import Node

if TYPE_CHECKING:
    from ..npc import Npc


class Alarm(Part):
    """`npc.alarm`: the alarm that the NPC knows of, and the report that it is taking to a console.
    An NPC has a report while it has the condition `raising_alarm`."""

    __slots__ = ()

    @property
    def _report(self) -> AlarmReport:
        report = self._npc.job.report
        if report is None:
            raise LookupError(f"actor {self._npc.id} has no alarm to raise")
        return report

    @property
    def is_raised(self) -> bool:
        """Whether the NPC knows that its area's alarm level is `high` or above."""
        return self._npc.alertness.alarm in ELEVATED

    def free_posts(self) -> list[Node]:
        """The free `alarm_post` nodes in the area whose alarm the NPC knows of. It leaves out the
        posts that the scenario gives to an actor."""
        npc, area = self._npc, self._npc.alertness.area
        owned = {spec.alarm_post for spec in npc.game.scenario.actors}
        posts = npc.nodes.free("alarm_post", area) if area else []
        return [post for post in posts if post.name not in owned]

    def nearest_console(self) -> Node | None:
        """The nearest alarm console that is active, free, reachable, worth using, and within the
        type's `search_distance`. None if there is none."""
        systems = self._npc._systems
        console = systems.alarms.nearest_console(self._npc)
        return systems.nodes[console.name] if console else None

    def run_for(self, enemy: "Npc | None", at: Sequence[float]) -> bool:
        """Gives the NPC a report of an enemy, or of nobody, at a point. False if it knows that the
        alarm is raised, or if its tree has no entry for `raising_alarm`."""
        npc = self._npc
        who = 0 if enemy is None else handle_of(npc.game, enemy)
        news = Disturbance("told", as_spot(npc, at), who, npc.game.tick)
        return npc._systems.targeting.report(npc, news)

    @property
    def is_ordered(self) -> bool:
        """Whether a command gave the NPC its report. Raises LookupError if it has no report."""
        return self._report.news.ordered

    @property
    def ordered_console(self) -> Node | None:
        """The console that a command named for the report; None if the NPC may choose."""
        console = self._report.console
        return self._npc._systems.nodes[console] if console else None

    def update_report(self) -> bool:
        """If the reported enemy has died or gone, reports the last other enemy that the NPC
        recognised. False if there is nobody left to report, and no command ordered the report."""
        npc, news = self._npc, self._report.news
        if not news.who or self._is_alive(news.who):
            return True
        others = [
            fact
            for fact in npc.game.core.perception.enemies(npc.slot)
            if fact.standing in ("threat", "lost") and self._is_alive(fact.who)
        ]
        if not others:
            news.who = 0
            return news.ordered
        latest = max(others, key=lambda fact: fact.sensed_at)
        news.who, news.at = latest.who, latest.at
        return True

    def _is_alive(self, handle: int) -> bool:
        other = self._npc.game.actors.get(handle)
        return other is not None and other.alive

    def show_report(self, on: bool) -> None:
        """While this is on, allies that see the NPC are disturbed by its report too. A step that
        turns it on turns it off in `stop`."""
        npc = self._npc
        if on:
            npc.game.tables.news_at[npc.slot] = self._report.news.origin
        elif npc.alertness.disturbance is None:
            npc.game.tables.news_at[npc.slot] = 0

    def is_of_use(self, console: Node | str) -> bool:
        """Whether a console is active, and would raise an alarm that is not raised yet. For an
        ordered report, it only has to be active."""
        npc, node = self._npc, self._node(console)
        ordered = npc.job.report is not None and npc.job.report.news.ordered
        return node.state == "active" and (ordered or npc._systems.alarms.would_help(node, npc))

    def is_at(self, console: Node | str) -> bool:
        """Whether the NPC is near enough to a console to use it."""
        return is_within(self._npc.position, self._node(console).at, CONSOLE_REACH)

    def use(self, console: Node | str) -> None:
        """Uses a console at once, to raise the alarm about the NPC's report, which then ends."""
        npc, node, news = self._npc, self._node(console), self._report.news
        if not any(tag in CONSOLE_TAGS for tag in node.tags):
            raise ValueError(f'the node "{node.name}" is not a console')
        fact = npc.game.core.perception.fact(npc.handle, news.who)
        at = fact.at if fact else news.at
        self.drop_report()
        npc._systems.alarms.use(node, npc, news.who if fact else 0, level_with(at, at[0], at[1]))

    def drop_report(self) -> None:
        """Ends any report, without raising the alarm."""
        self._npc.job.report = None
        self._npc.set_condition(Is.RAISING_ALARM, False)
