"""The short steps by which an NPC shows that it has noticed something."""

from pydantic import Field

from ....config.schema.values import Seconds
from ....native import Wake
from ...core import Is
from ...npc import Npc
from ...planner import Done, Outcome, Step, StepTuning, Wait, step

LINES = {
    "glimpse": "glimpsed",
    "smell": "smelt",
    "trail": "smelt",
    "distraction": None,
    "ally_disturbed": None,
}
URGENT = ("melee", "gunfire", "trail")


def is_only_a_friend(npc: Npc) -> bool:
    """Whether it can see that the noise was made by one who is no enemy, and is not fighting."""
    lead = npc.disturbance
    maker, fact = npc.game.actors.get(lead.who), npc.fact(lead.who)
    if maker is None or fact is None or not fact.visible or fact.awareness != "definite":
        return False
    return (
        maker.alive
        and npc.game.sides.relation(npc, maker) != "hostile"
        and not maker.has(Is.HAS_TARGET)
    )


class GlimpseTuning(StepTuning):
    seconds: Seconds = Field(1.5, description="How long it looks, before it goes there or goes on.")
    urgent_seconds: Seconds = Field(
        0.3, description="The same for the sound of a fight, or a trail."
    )


@step("react_to_glimpsed", needs=Is.GLIMPSED)
class ReactToGlimpsed(Step[GlimpseTuning]):
    """Stops and turns to something half seen or heard."""

    def start(self, npc: Npc) -> Outcome:
        lead, tuning = npc.disturbance, self.tuning
        hurries = lead.cause in URGENT and npc.has(Is.DISTURBED)
        seconds = lead.seconds or (tuning.urgent_seconds if hurries else tuning.seconds)
        npc.state["until"] = npc.now + seconds
        npc.keep_at_it(seconds)
        if line := LINES.get(lead.cause, "heard"):
            npc.say(line)
        return self._look(npc)

    def _look(self, npc: Npc) -> Outcome:
        if npc.has(Is.DISTURBED) or npc.disturbance.cause == "distraction":
            npc.look_at(npc.disturbance.at)
        else:
            npc.peer_at(npc.disturbance.at)
        return Wait(Wake.DISTURBED, npc.state["until"] - npc.now)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if not woke & Wake.TIME:
            # Whatever ends a long stare is looked at afresh.
            return (
                self.start(npc)
                if npc.state["until"] > npc.now + self.tuning.seconds
                else self._look(npc)
            )
        friend = is_only_a_friend(npc)
        if npc.has(Is.DISTURBED) and not friend:
            npc.set_condition(Is.GLIMPSED, False)
            return Done("will go and see")
        npc.dismiss()
        return Done("it was only a friend" if friend else "it is not worth going to see")


class ChangeTuning(StepTuning):
    calm_seconds: Seconds = Field(1.2, description="How long it takes to stand down.")


@step("react_to_alertness_change", needs=Is.ALERTNESS_CHANGED)
class ReactToAlertnessChange(Step[ChangeTuning]):
    """Startles, or calms down."""

    def start(self, npc: Npc) -> Outcome:
        if npc.level != "surprised":
            npc.say("all_clear")
            npc.act("stand_down", self.tuning.calm_seconds)
            return Wait(Wake.DISTURBED, self.tuning.calm_seconds)
        if not npc.has(Is.HAS_TARGET) and (enemy := npc.latest_enemy()):
            npc.look_at(enemy.at)
        npc.state["startled"] = True
        return npc.act("startle", (npc.alertness.lingers_until - npc.game.tick) / npc.game.rate)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if "startled" in npc.state:
            npc._systems.alerting.settle(npc)
            return Done("has got over it")
        if npc.level == "surprised":
            return self.start(npc)
        npc.set_condition(Is.ALERTNESS_CHANGED, False)
        return Done("has stood down")
