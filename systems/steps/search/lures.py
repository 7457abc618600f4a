"""The steps of one who is drawn to a lure or to bait."""

from pydantic import Field

from ....config.schema.values import Gait, Metres, Seconds
from ....native import Wake
from ...core import Is
from ...npc import JOURNEY_ENDS, Npc
from ...planner import Done, Outcome, Step, StepTuning, Wait, step


class Tuning(StepTuning):
    seconds: Seconds = Field(6.0, description="How long it stays there.")
    longest: Seconds = Field(45.0, description="After which it gives up getting there.")
    near: Metres = Field(0.6, description="How near it goes.")


@step("attract", needs=Is.LURED)
class Attract(Step[Tuning]):
    """Goes alone to a lure, and pokes about there."""

    action = "inspect"
    gait: Gait = "walk"

    def start(self, npc: Npc) -> Outcome:
        npc.keep_at_it(self.tuning.longest + self.tuning.seconds)
        npc.say("lured")
        npc.go_to(npc.disturbance.at, self.gait, within=self.tuning.near)
        return Wait(JOURNEY_ENDS, self.tuning.longest)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        lead, lures = npc.disturbance, npc._systems.lures
        if woke & Wake.ARRIVED and lures.find(lead.lure):
            npc.state["there"] = True
            npc.look_at(lead.at)
            return npc.act(self.action, self.tuning.seconds)
        there = "there" in npc.state
        lures.take(lead.lure, npc if there else None)
        npc.dismiss()
        return Done("has had its fill of it" if there else "did not get to it")


class BaitTuning(Tuning):
    seconds: Seconds = Field(12.0, description="How long it feeds.")


@step("bait_attract", needs=Is.BAITED)
class BaitAttract(Attract):
    """Goes to bait and feeds."""

    tuning_model = BaitTuning
    action = "feed"
    gait = "run"
