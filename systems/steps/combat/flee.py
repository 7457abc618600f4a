"""The step that runs from a threat."""

from dataclasses import dataclass

from pydantic import Field

from garrison.systems.steps import (
    Done,
    Is,
    Metres,
    Npc,
    Outcome,
    Refusal,
    Seconds,
    Share,
    Step,
    StepTuning,
    Wait,
    Wake,
    distance_between,
    step,
)

FAR_ENOUGH = Refusal("the threat is not close")
WOULD_FIGHT = Refusal("would rather fight by hand")


class Tuning(StepTuning):
    within: Metres = Field(8.0, description="Metres within which a threat makes the NPC run.")
    safe: Metres = Field(15.0, description="Metres from the threat at which the NPC stops running.")
    longest: Seconds = Field(6.0, description="Seconds after which the NPC gives up running.")
    look_ahead: Metres = Field(
        5.0, gt=0, description="Metres that the NPC looks ahead when it compares directions."
    )
    rethink: Seconds = Field(0.8, description="Seconds between two choices of direction.")
    shun: Share = Field(
        0.2,
        description="The strength of the NPC's pull straight away from the threat. The best"
        " direction has a strength of 1.",
    )


@dataclass(slots=True)
class State:
    gives_up_at: float = 0.0


@step("flee", needs=Is.HAS_TARGET | Is.AFRAID)
class Flee(Step[Tuning, State]):
    """Runs from the threat to somewhere safer."""

    def refuse(self, npc: Npc[State]) -> Refusal | None:
        if npc.distance_to(npc.target_at) > self.tuning.within:
            return FAR_ENOUGH
        return WOULD_FIGHT if npc.combat.prefers_melee else None

    def start(self, npc: Npc[State]) -> Outcome:
        npc.state.gives_up_at = npc.now + self.tuning.longest
        return self._look_ahead(npc)

    def resume(self, npc: Npc[State], woke: int) -> Outcome:
        if npc.distance_to(npc.target_at) >= self.tuning.safe:
            return Done("is far enough away")
        if npc.combat.prefers_melee:
            return Done(WOULD_FIGHT.reason)
        if woke & Wake.STUCK or npc.now >= npc.state.gives_up_at:
            return Done("could not get away", False)
        return self._run(npc) if woke & Wake.ANSWERED else self._look_ahead(npc)

    def _look_ahead(self, npc: Npc[State]) -> Outcome:
        return npc.positions.ask("escape", distance=self.tuning.look_ahead) or self._run(npc)

    def _run(self, npc: Npc[State]) -> Outcome:
        tuning, threat, place = self.tuning, npc.target_at, npc.positions.answer
        least = npc.distance_to(threat) + tuning.look_ahead / 10
        if place is None or distance_between(place.at, threat) <= least:
            return Done("is cornered", False)
        npc.stand()
        npc.desire(npc.bearing_to(place.at), 1.0, "run")
        npc.desire(npc.bearing_to(threat) + 180, tuning.shun, "run")
        return Wait(Wake.STUCK, tuning.rethink)
