"""The step of an NPC that has noticed a dark lamp or an open door."""

from dataclasses import dataclass

from pydantic import Field

from garrison.systems.steps import (
    MOVE_ENDS,
    Done,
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

# By what is out of place: the line that the NPC says, and the action that puts it right.
LINES = {"lamp": "lamp_out", "door": "door_open"}
ACTIONS = {"lamp": "light_lamp", "door": "shut_door"}


class Tuning(StepTuning):
    near: Metres = Field(
        0.9, description="Metres from the lamp, or from the door's edge, at which the NPC stops."
    )
    seconds: Seconds = Field(
        1.5, description="Seconds that the NPC takes to light the lamp or shut the door."
    )
    look_seconds: Seconds = Field(
        2.0, description="Seconds for which the NPC then looks behind it."
    )
    longest: Seconds = Field(
        40.0, description="Seconds after which the NPC gives up on getting there."
    )


@dataclass(slots=True)
class State:
    # `walking`, `working` or `looking`.
    phase: str = "walking"


@step("put_right", needs=Is.OUT_OF_PLACE)
class PutRight(Step[Tuning, State]):
    """Goes to light a lamp that has been put out, or to shut a door that should be shut, and then
    looks about."""

    def start(self, npc: Npc[State]) -> Outcome:
        noticed, tuning = npc.disturbance, self.tuning
        if (fixture := noticed.fixture) is None:
            return self._end(npc, "it is as it should be")
        noticed.keep_for(tuning.longest + tuning.seconds + tuning.look_seconds + 1)
        npc.say(LINES[fixture.kind])
        npc.go_to(fixture.at, within=fixture.extent + tuning.near)
        return Wait(MOVE_ENDS, tuning.longest)

    def resume(self, npc: Npc[State], woke: int) -> Outcome:
        state, fixture = npc.state, npc.disturbance.fixture
        if state.phase == "looking" or fixture is None:
            return self._end(npc, "it is as it should be")
        if state.phase == "walking":
            if not woke & Wake.ARRIVED or npc.distance_to(fixture.at) > 2 * (
                fixture.extent + self.tuning.near
            ):
                return self._end(npc, "found no way there")
            state.phase = "working"
            npc.stand()
            npc.look_at(fixture.at)
            return npc.act(ACTIONS[fixture.kind], self.tuning.seconds)
        if not npc.disturbance.put_right():
            return self._end(npc, "someone is in the doorway")
        state.phase = "looking"
        npc.face(npc.heading + 180)
        return Wait(0, self.tuning.look_seconds)

    def _end(self, npc: Npc[State], reason: str) -> Done:
        npc.disturbance.dismiss()
        return Done(reason)
