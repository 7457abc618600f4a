"""The steps of one who sees an ally lying dead."""

from pydantic import Field

from ....components.perception import Disturbance
from ....config.schema.values import Metres, Seconds
from ....native import Wake
from ...core import Is, event
from ...npc import JOURNEY_ENDS, Npc
from ...perception.alertness import HIGH
from ...planner import Done, Outcome, Step, StepTuning, Wait, step
from .investigate import search

BODY_FOUND = event("body_found", "An NPC has examined the body of an ally.", target="The dead.")


class Tuning(StepTuning):
    seconds: Seconds = Field(3.0, description="How long it examines the body.")
    near: Metres = Field(1.0, description="How near it goes.")
    longest: Seconds = Field(30.0, description="After which it gives up getting there.")


@step("react_to_dead_body_investigation", needs=Is.FOUND_BODY)
class ExamineBody(Step[Tuning]):
    """Examines a newly found body, rouses those near, and searches about it."""

    def start(self, npc: Npc) -> Outcome:
        npc.keep_at_it(self.tuning.longest + self.tuning.seconds)
        npc.state["body"] = npc.disturbance.who
        npc.go_to(npc.disturbance.at, "run", within=self.tuning.near)
        return Wait(JOURNEY_ENDS | Wake.DISTURBED, self.tuning.longest)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        state, game = npc.state, npc.game
        if "searching" in state or npc.disturbance.who != state["body"]:
            return Done("has noticed something more")
        corpse = game.actors.get(state["body"])
        if corpse is None or corpse.alive or game.tables.examined[corpse.slot]:
            npc.dismiss()
            return Done("there is nothing left to examine")
        if woke == Wake.DISTURBED:
            return self.start(npc)
        if "examining" not in state:
            # One that it cannot get to, it examines from where it is.
            state["examining"] = True
            npc.stand()
            npc.look_at(npc.disturbance.at)
            return npc.act("examine", self.tuning.seconds)
        game.tables.examined[corpse.slot] = True
        game.core.perception.mark_startled(npc.handle, corpse.handle)
        npc.emit(BODY_FOUND, target=corpse.id)
        return self._cry_out(npc)

    def _cry_out(self, npc: Npc) -> Outcome:
        game, at, targeting = npc.game, npc.disturbance.at, npc._systems.targeting
        npc.say("found_body")
        npc._systems.alarms.note_trouble(npc)
        targeting.alerting.raise_to(npc, HIGH)
        for slot in game.core.perception.earshot(
            *npc.position, npc.type.alertness.body_range, 0, npc.handle
        ):
            targeting.alerting.raise_to(game.actors.at(slot), HIGH)
            targeting.offer(game.actors.at(slot), Disturbance("told", at, 0, game.tick, chain=1))
        targeting.review(npc)
        if npc.alertness.disturbance is None or not npc.has(Is.FOUND_BODY):
            return Done("has more pressing business")
        if (
            "body" in npc.type.alarm.when
            and npc._systems.alarms.nearest_console(npc)
            and npc.run_for_alarm(0, at)
        ):
            npc.dismiss()
            return Done("will raise the alarm")
        return search(npc, 0, npc.type.pursuit.strong_roused)

    def child_ended(self, npc: Npc, done: Done) -> Outcome:
        npc.dismiss(calm=True)
        return done


class KnownTuning(StepTuning):
    seconds: Seconds = Field(1.0, description="How long it looks.")


@step("react_to_known_dead_body", needs=Is.PASSING_BODY)
class PassBody(Step[KnownTuning]):
    """Passes a body already examined, with only a look."""

    def start(self, npc: Npc) -> Outcome:
        npc.peer_at(npc.disturbance.at)
        return Wait(0, self.tuning.seconds)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        npc.dismiss()
        return Done("has seen it")
