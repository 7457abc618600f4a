"""The step of one who runs for a console."""

from pydantic import Field

from ....components.map import Node
from ....components.perception import Disturbance
from ....config.schema.values import Seconds
from ....native import Wake
from ...alarms.commands import CONSOLE_REACH
from ...core import Is
from ...npc import JOURNEY_ENDS, Npc
from ...planner import Done, Outcome, Push, Recall, Step, StepTuning, Wait, step
from ..combat.tactics import hurt_by_target, melee_overrides

# Seconds between two looks at the console and at its enemies.
CHECK = 0.2


class Tuning(StepTuning):
    use_seconds: Seconds = Field(2.0, description="To use a console that does not say.")
    longest: Seconds = Field(90.0, description="After which it gives up.")


def _is_alive(npc: Npc, who: int) -> bool:
    other = npc.game.actors.get(who)
    return other is not None and other.alive


def _has_news(npc: Npc, news: Disturbance) -> bool:
    """If its enemy has died or gone, it reports the last other that it has recognised. With none,
    only an order keeps it going."""
    if not news.who or _is_alive(npc, news.who):
        return True
    others = [
        fact
        for fact in npc.game.core.perception.enemies(npc.slot)
        if fact.standing in ("threat", "lost") and _is_alive(npc, fact.who)
    ]
    if not others:
        news.who = 0
        return news.ordered
    latest = max(others, key=lambda fact: fact.sensed_at)
    news.who, news.at = latest.who, latest.at
    return True


@step("elevate_transient_alarm", needs=Is.RAISING_ALARM)
class RaiseAlarm(Step[Tuning]):
    """Runs to a console and raises the alarm."""

    def start(self, npc: Npc) -> Outcome:
        report = npc.job.report
        assert report is not None
        news = report.news
        if not _has_news(npc, news):
            return self._end(npc, "its enemy is no more")
        npc.leave_node()
        console = (
            npc.game.places.nodes[report.console]
            if report.console
            else npc._systems.alarms.nearest_console(npc)
        )
        if console is None or not npc.hold_node(console):
            return self._end(npc, "there is no console for it")
        npc.state.clear()
        npc.state.update(console=console.name, until=npc.now + self.tuning.longest, runs_until=0.0)
        if not npc.type.player:
            npc.say("raise_alarm")
            npc.game.tables.ignores_beyond[npc.slot] = max(npc.type.alarm.ignore_distance, 1e-3)
            npc.game.tables.news_at[npc.slot] = news.origin
        return self._run(npc, console)

    def _run(self, npc: Npc, console: Node) -> Outcome:
        if npc.game.tables.placed[npc.slot]:
            return self._use(npc, console)
        npc.go_to(console.at, None if npc.type.player else "run", within=0.2)
        return self._fight(npc) or Wait(JOURNEY_ENDS | Wake.ORDERS, CHECK)

    def _use(self, npc: Npc, console: Node) -> Outcome:
        if npc.distance_to(console.at) > CONSOLE_REACH:
            return self._end(npc, "could not get to the console")
        seconds = self.tuning.use_seconds if console.spec.seconds is None else console.spec.seconds
        npc.state["used_at"] = npc.now + seconds
        if console.heading is not None:
            npc.face(console.heading)
        npc.act(console.spec.action or "use_console", seconds)
        return Wait(Wake.ORDERS, min(seconds, CHECK))

    def _fight(self, npc: Npc) -> Push | None:
        """It keeps to a fight, and then to its run, for set times: so it cannot dither."""
        alarm = npc.type.alarm
        if not npc.has(Is.HAS_TARGET) or npc.has(Is.TARGET_LOST | Is.WAITING) or npc.type.player:
            return None
        forced = melee_overrides(npc)
        if not forced and (npc.now < npc.state["runs_until"] or not npc.loaded):
            return None
        hurt = hurt_by_target(npc, alarm.hurt_seconds)
        at_hand = (npc.sees_target or hurt) and npc.distance_to(
            npc.target_at
        ) <= alarm.attack_distance
        if not (forced or at_hand):
            return None
        npc.state["fights_until"] = npc.now + alarm.fight_seconds
        return Push("attack", {"cornered": True}, Wait(Wake.TARGET, alarm.fight_seconds))

    def resume(self, npc: Npc, woke: int) -> Outcome:
        state, report = npc.state, npc.job.report
        assert report is not None
        news = report.news
        console = npc.game.places.nodes[state["console"]]
        if "fights_until" in state:
            if not woke & Wake.TIME and npc.has(Is.HAS_TARGET):
                return Wait(Wake.TARGET, state["fights_until"] - npc.now)
            return Recall("has fought for long enough")
        if not _has_news(npc, news):
            return self._end(npc, "its enemy is no more")
        if report.console and report.console != console.name:
            return self.start(npc)
        if console.state != "active" or not (
            news.ordered or npc._systems.alarms.would_help(console, npc)
        ):
            return (
                self._end(npc, "the console is of no use now")
                if news.ordered
                else Done("will try another console")
            )
        if "used_at" in state:
            left = state["used_at"] - npc.now
            if left < 0.5 / npc.game.rate or npc.distance_to(console.at) > CONSOLE_REACH:
                return self._finish(npc, console)
            return Wait(Wake.ORDERS, min(left, CHECK))
        if woke & Wake.ARRIVED:
            return self._use(npc, console)
        if woke & Wake.STUCK and not news.ordered and not npc.can_reach(console.at):
            return Done("will try another console")
        if woke & Wake.STUCK or npc.now >= state["until"]:
            return self._end(npc, "could not get to the console")
        return self._fight(npc) or Wait(JOURNEY_ENDS | Wake.ORDERS, CHECK)

    def child_ended(self, npc: Npc, done: Done) -> Outcome:
        del npc.state["fights_until"]
        npc.state["runs_until"] = npc.now + npc.type.alarm.run_seconds
        return self._run(npc, npc.game.places.nodes[npc.state["console"]])

    def _finish(self, npc: Npc, console: Node) -> Outcome:
        assert npc.job.report is not None
        news = npc.job.report.news
        if npc.distance_to(console.at) > CONSOLE_REACH:
            return self._end(npc, "has left the console")
        fact = npc.fact(news.who)
        x, y = fact.at if fact else news.at
        self._end(npc, "")
        npc._systems.alarms.use(console, npc, news.who if fact else 0, (x, y))
        return Done("has used the console")

    def _end(self, npc: Npc, reason: str) -> Done:
        npc.job.report = None
        npc.set_condition(Is.RAISING_ALARM, False)
        return Done(reason)

    def stop(self, npc: Npc, reason: str) -> None:
        tables = npc.game.tables
        tables.ignores_beyond[npc.slot] = 0
        if npc.alertness.disturbance is None:
            tables.news_at[npc.slot] = 0
