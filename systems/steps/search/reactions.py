"""The short steps by which an NPC shows that it has noticed something."""

from dataclasses import dataclass

from pydantic import Field

from garrison.systems.steps import (
    Done,
    Is,
    Npc,
    Outcome,
    Point,
    Seconds,
    Step,
    StepTuning,
    Wait,
    Wake,
    step,
)

# The line that the NPC says for each cause. For any other cause, it says "heard".
LINES = {
    "glimpse": "glimpsed",
    "smell": "smelt",
    "trail": "smelt",
    "shot": "shot_at",
    "killing": "man_down",
    "thrower": None,
    "distraction": None,
    "ally_disturbed": None,
}
URGENT_CAUSES = ("melee", "gunfire", "trail", "shot", "killing", "thrower")


class GlimpseTuning(StepTuning):
    seconds: Seconds = Field(
        1.5, description="Seconds that the NPC looks, before it investigates or goes on its way."
    )
    urgent_seconds: Seconds = Field(
        0.3,
        description="Seconds that the NPC looks before it investigates the sound of a fight, or a"
        " trail.",
    )


@dataclass(slots=True)
class GlimpseState:
    looks_until: float = 0.0


@step("react_to_glimpsed", needs=Is.GLIMPSED)
class ReactToGlimpsed(Step[GlimpseTuning, GlimpseState]):
    """Stops, and turns toward something half seen or heard."""

    def start(self, npc: Npc[GlimpseState]) -> Outcome:
        disturbance, tuning = npc.disturbance, self.tuning
        cause = disturbance.cause
        hurries = cause in URGENT_CAUSES and npc.has(Is.DISTURBED)
        seconds = disturbance.seconds or (tuning.urgent_seconds if hurries else tuning.seconds)
        npc.state.looks_until = npc.now + seconds
        disturbance.keep_for(seconds)
        if line := LINES.get(cause, "heard"):
            npc.say(line)
        at = disturbance.at
        if cause in ("shot", "killing"):
            disturbance.alert_allies()
            if cause == "killing" and "body" in npc.type.alarm.when and npc.alarm.nearest_console():
                npc.alarm.run_for(None, at)
            if not disturbance.exists:
                return Done("has more pressing business")
        return self._look(npc, cause, at)

    def _look(self, npc: Npc[GlimpseState], cause: str, at: Point) -> Outcome:
        if npc.has(Is.DISTURBED) or cause == "distraction":
            npc.look_at(at)
        else:
            npc.peer_at(at)
        return Wait(Wake.DISTURBED, npc.state.looks_until - npc.now)

    def resume(self, npc: Npc[GlimpseState], woke: int) -> Outcome:
        disturbance = npc.disturbance
        if not woke & Wake.TIME:
            # A new disturbance ends a long stare at a distraction, and gets a look of its own.
            if npc.state.looks_until > npc.now + self.tuning.seconds:
                return self.start(npc)
            return self._look(npc, disturbance.cause, disturbance.at)
        harmless = disturbance.is_harmless
        if npc.has(Is.DISTURBED) and not harmless:
            npc.set_condition(Is.GLIMPSED, False)
            return Done("will go and see")
        disturbance.dismiss()
        return Done("it was only a friend" if harmless else "it is not worth going to see")


class ChangeTuning(StepTuning):
    calm_seconds: Seconds = Field(1.2, description="Seconds that the NPC takes to stand down.")


@dataclass(slots=True)
class ChangeState:
    startled: bool = False


@step("react_to_alertness_change", needs=Is.ALERTNESS_CHANGED)
class ReactToAlertnessChange(Step[ChangeTuning, ChangeState]):
    """Shows that the NPC is startled, or that it is calming down."""

    def start(self, npc: Npc[ChangeState]) -> Outcome:
        if npc.level != "surprised":
            npc.say("all_clear")
            npc.act("stand_down", self.tuning.calm_seconds)
            return Wait(Wake.DISTURBED, self.tuning.calm_seconds)
        if not npc.has(Is.HAS_TARGET) and (enemy := npc.latest_enemy()):
            npc.look_at(enemy.at)
        npc.state.startled = True
        return npc.act("startle", npc.mood.level_ends_in)

    def resume(self, npc: Npc[ChangeState], woke: int) -> Outcome:
        if npc.state.startled:
            npc.mood.update_level()
            return Done("has got over it")
        if npc.level == "surprised":
            return self.start(npc)
        npc.set_condition(Is.ALERTNESS_CHANGED, False)
        return Done("has stood down")
