"""The steps of an NPC that sees the body of an ally."""

from dataclasses import dataclass

from pydantic import Field

from garrison.systems.steps import (
    MOVE_ENDS,
    Done,
    Is,
    Metres,
    Npc,
    Outcome,
    Push,
    Seconds,
    Step,
    StepTuning,
    Wait,
    Wake,
    step,
)


class Tuning(StepTuning):
    seconds: Seconds = Field(3.0, description="Seconds that the NPC examines the body.")
    near: Metres = Field(1.0, description="Metres from the body at which the NPC stops.")
    wake_within: Metres = Field(
        2.5,
        description="Metres within which the NPC wakes an unconscious ally that it has examined.",
    )
    longest: Seconds = Field(
        30.0,
        description="Seconds after which the NPC examines the body from wherever it has got to.",
    )


@dataclass(slots=True)
class State:
    body_id: int | None = None
    examining: bool = False
    searching: bool = False


@step("react_to_dead_body_investigation", needs=Is.FOUND_BODY)
class ExamineBody(Step[Tuning, State]):
    """Examines a newly found body, wakes it if it lives, alerts the allies nearby, and searches
    around the body."""

    def start(self, npc: Npc[State]) -> Outcome:
        body = npc.disturbance
        body.keep_for(self.tuning.longest + self.tuning.seconds)
        npc.state.body_id = body.actor_id
        npc.go_to(body.at, "run", within=self.tuning.near)
        return Wait(MOVE_ENDS | Wake.DISTURBED, self.tuning.longest)

    def resume(self, npc: Npc[State], woke: int) -> Outcome:
        state, body = npc.state, npc.disturbance
        if state.searching or body.actor_id != state.body_id:
            return Done("has noticed something more")
        if not body.is_new_body:
            body.dismiss()
            return Done("there is nothing left to examine")
        if woke == Wake.DISTURBED:
            return self.start(npc)
        if not state.examining:
            # If the NPC cannot get to the body, it examines the body from where it is.
            state.examining = True
            npc.stand()
            npc.look_at(body.at)
            return npc.act("examine", self.tuning.seconds)
        body.examine_body()
        if (found := body.actor) and npc.distance_to(found.position) <= self.tuning.wake_within:
            body.wake_body()
        return self._cry_out(npc)

    def _cry_out(self, npc: Npc[State]) -> Outcome:
        at, alarm = npc.disturbance.at, npc.alarm
        npc.say("found_body")
        npc.disturbance.alert_allies()
        if not npc.disturbance.exists or not npc.has(Is.FOUND_BODY):
            return Done("has more pressing business")
        if "body" in npc.type.alarm.when and alarm.nearest_console() and alarm.run_for(None, at):
            npc.disturbance.dismiss()
            return Done("will raise the alarm")
        npc.state.searching = True
        search = {"look": 0.0, "behaviour": npc.type.pursuit.strong_roused}
        return Push("investigating", search, meanwhile=Wait(Wake.DISTURBED))

    def child_ended(self, npc: Npc[State], done: Done) -> Outcome:
        npc.disturbance.dismiss(calm=True)
        return done


class KnownTuning(StepTuning):
    seconds: Seconds = Field(1.0, description="Seconds that the NPC looks at the body.")


@step("react_to_known_dead_body", needs=Is.PASSING_BODY)
class PassBody(Step[KnownTuning]):
    """Glances at a body that has already been examined."""

    def start(self, npc: Npc) -> Outcome:
        npc.peer_at(npc.disturbance.at)
        return Wait(0, self.tuning.seconds)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        npc.disturbance.dismiss()
        return Done("has seen it")
