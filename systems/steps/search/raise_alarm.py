"""The step that runs to a console and raises the alarm."""

from dataclasses import dataclass

from pydantic import Field

from garrison.systems.steps import (
    MOVE_ENDS,
    Done,
    Is,
    Node,
    Npc,
    Outcome,
    Push,
    Recall,
    Seconds,
    Step,
    StepTuning,
    Wait,
    Wake,
    step,
)

# Seconds between two checks on the console and on the enemy.
CHECK = 0.2


class Tuning(StepTuning):
    use_seconds: Seconds = Field(
        2.0, description="Seconds that it takes to use a console with no `seconds` of its own."
    )
    longest: Seconds = Field(
        90.0, description="Seconds after which the NPC gives up getting to the console."
    )


@dataclass(slots=True)
class State:
    console: str = ""
    gives_up_at: float = 0.0
    # The NPC runs and fights by turns. `fights_until` is None while it runs.
    runs_until: float = 0.0
    fights_until: float | None = None
    # None until the NPC has begun to use the console.
    uses_until: float | None = None


@step("elevate_transient_alarm", needs=Is.RAISING_ALARM)
class RaiseAlarm(Step[Tuning, State]):
    """Runs to a console, and raises the alarm."""

    def start(self, npc: Npc[State]) -> Outcome:
        state, alarm = npc.state, npc.alarm
        if not alarm.update_report():
            return self._give_up(npc, "its enemy is no more")
        npc.nodes.release()
        console = alarm.ordered_console or alarm.nearest_console()
        if console is None or not npc.nodes.hold(console):
            return self._give_up(npc, "there is no console for it")
        state.console, state.gives_up_at = console.name, npc.now + self.tuning.longest
        state.runs_until, state.uses_until = 0.0, None
        if not npc.type.player:
            npc.say("raise_alarm")
            npc.ignore_enemies_beyond(npc.type.alarm.ignore_distance)
            alarm.show_report(True)
        return self._run(npc, console)

    def _run(self, npc: Npc[State], console: Node) -> Outcome:
        if npc.is_placed:
            return self._begin_using(npc, console)
        npc.go_to(console, None if npc.type.player else "run", within=0.2)
        return self._fight(npc) or Wait(MOVE_ENDS | Wake.ORDERS, CHECK)

    def _begin_using(self, npc: Npc[State], console: Node) -> Outcome:
        if not npc.alarm.is_at(console):
            return self._give_up(npc, "could not get to the console")
        seconds = self.tuning.use_seconds if console.seconds is None else console.seconds
        npc.state.uses_until = npc.now + seconds
        if console.heading is not None:
            npc.face(console.heading)
        npc.act(console.action or "use_console", seconds)
        return Wait(Wake.ORDERS, min(seconds, CHECK))

    def _fight(self, npc: Npc[State]) -> Push | None:
        """The NPC keeps to a fight, and then to its run, for set times, so it cannot dither."""
        spec = npc.type.alarm
        if not npc.has(Is.HAS_TARGET) or npc.has(Is.TARGET_LOST | Is.WAITING) or npc.type.player:
            return None
        if not npc.combat.prefers_melee:
            if npc.now < npc.state.runs_until or not npc.loaded:
                return None
            noticed = npc.sees_target or npc.combat.hurt_by_target(spec.hurt_seconds)
            if not noticed or npc.distance_to(npc.target_at) > spec.attack_distance:
                return None
        npc.state.fights_until = npc.now + spec.fight_seconds
        return Push("attack", {"cornered": True}, Wait(Wake.TARGET, spec.fight_seconds))

    def resume(self, npc: Npc[State], woke: int) -> Outcome:
        state, alarm = npc.state, npc.alarm
        console = npc.nodes.get(state.console)
        if state.fights_until is not None:
            if not woke & Wake.TIME and npc.has(Is.HAS_TARGET):
                return Wait(Wake.TARGET, state.fights_until - npc.now)
            return Recall("has fought for long enough")
        if not alarm.update_report():
            return self._give_up(npc, "its enemy is no more")
        if alarm.ordered_console not in (None, console):
            return self.start(npc)
        if not alarm.is_of_use(console):
            if alarm.is_ordered:
                return self._give_up(npc, "the console is of no use now")
            return Done("will try another console")
        if state.uses_until is not None:
            return self._keep_using(npc, console, state.uses_until - npc.now)
        if woke & Wake.ARRIVED:
            return self._begin_using(npc, console)
        if woke & Wake.STUCK and not alarm.is_ordered and not npc.can_reach(console.at):
            return Done("will try another console")
        if woke & Wake.STUCK or npc.now >= state.gives_up_at:
            return self._give_up(npc, "could not get to the console")
        return self._fight(npc) or Wait(MOVE_ENDS | Wake.ORDERS, CHECK)

    def _keep_using(self, npc: Npc[State], console: Node, seconds_left: float) -> Outcome:
        if not npc.alarm.is_at(console):
            return self._give_up(npc, "has left the console")
        if seconds_left >= npc.time_step / 2:
            return Wait(Wake.ORDERS, min(seconds_left, CHECK))
        npc.alarm.use(console)
        return Done("has used the console")

    def child_ended(self, npc: Npc[State], done: Done) -> Outcome:
        state = npc.state
        state.fights_until, state.runs_until = None, npc.now + npc.type.alarm.run_seconds
        return self._run(npc, npc.nodes.get(state.console))

    def _give_up(self, npc: Npc[State], reason: str) -> Done:
        npc.alarm.drop_report()
        return Done(reason)

    def stop(self, npc: Npc[State], reason: str) -> None:
        npc.alarm.show_report(False)
