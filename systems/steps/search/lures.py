"""The steps that go to a lure, or to bait."""

from dataclasses import dataclass

from pydantic import Field

from garrison.systems.steps import (
    MOVE_ENDS,
    Done,
    Gait,
    Is,
    Metres,
    Npc,
    Outcome,
    Seconds,
    Step,
    StepTuning,
    Wait,
    Wake,
    step,
)


class Tuning(StepTuning):
    seconds: Seconds = Field(6.0, description="Seconds that the NPC stays at the lure.")
    longest: Seconds = Field(
        45.0, description="Seconds after which the NPC gives up getting there."
    )
    near: Metres = Field(
        0.6, description="Metres from the lure or the bait at which the NPC stops."
    )


@dataclass(slots=True)
class State:
    arrived: bool = False


@step("attract", needs=Is.LURED)
class Attract(Step[Tuning, State]):
    """Goes alone to a lure, and inspects it."""

    action = "inspect"
    gait: Gait = "walk"

    def start(self, npc: Npc[State]) -> Outcome:
        npc.disturbance.keep_for(self.tuning.longest + self.tuning.seconds)
        npc.say("lured")
        npc.go_to(npc.disturbance.at, self.gait, within=self.tuning.near)
        return Wait(MOVE_ENDS, self.tuning.longest)

    def resume(self, npc: Npc[State], woke: int) -> Outcome:
        state, lure = npc.state, npc.disturbance
        if woke & Wake.ARRIVED and lure.has_lure:
            state.arrived = True
            npc.look_at(lure.at)
            return npc.act(self.action, self.tuning.seconds)
        lure.remove_lure(taken=state.arrived)
        lure.dismiss()
        return Done("has had its fill of it" if state.arrived else "did not get to it")


class BaitTuning(Tuning):
    seconds: Seconds = Field(12.0, description="Seconds that the NPC feeds.")


@step("bait_attract", needs=Is.BAITED)
class BaitAttract(Attract):
    """Goes to bait, and feeds."""

    tuning_model = BaitTuning
    action = "feed"
    gait = "run"
