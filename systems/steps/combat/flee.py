"""The step of one who is afraid."""

from pydantic import Field

from ....config.schema.values import Metres, Seconds, Share
from ....native import Wake, separation
from ...core import Is
from ...npc import Npc
from ...planner import Done, Outcome, Refusal, Step, StepTuning, Wait, step
from .tactics import melee_overrides

# Straight away first, and then ever more to the side, in degrees.
TURNS = (0, 30, -30, 60, -60, 90, -90, 125, -125)
FAR_ENOUGH = Refusal("the threat is not close")
WOULD_FIGHT = Refusal("would rather fight by hand")


class Tuning(StepTuning):
    within: Metres = Field(8.0, description="It runs once the threat is this close...")
    safe: Metres = Field(15.0, description="...until it is this far.")
    longest: Seconds = Field(6.0, description="After which it gives up running.")
    look_ahead: Metres = Field(5.0, gt=0, description="How far ahead it judges each way.")
    rethink: Seconds = Field(0.8, description="Between two such judgements.")
    shun: Share = Field(0.2, description="Its desire to be straight away, beside the best way's 1.")


@step("flee", needs=Is.HAS_TARGET | Is.AFRAID)
class Flee(Step[Tuning]):
    """Runs from the threat to somewhere safer."""

    def refuse(self, npc: Npc) -> Refusal | None:
        if npc.distance_to(npc.target_at) > self.tuning.within:
            return FAR_ENOUGH
        return WOULD_FIGHT if melee_overrides(npc) else None

    def start(self, npc: Npc) -> Outcome:
        npc.state["until"] = npc.now + self.tuning.longest
        return self._run(npc)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if npc.distance_to(npc.target_at) >= self.tuning.safe:
            return Done("is far enough away")
        if melee_overrides(npc):
            return Done(WOULD_FIGHT.reason)
        if woke & Wake.STUCK or npc.now >= npc.state["until"]:
            return Done("could not get away", False)
        return self._run(npc)

    def _run(self, npc: Npc) -> Outcome:
        tuning, threat = self.tuning, npc.target_at
        away, now = npc.bearing_to(threat) + 180, npc.distance_to(threat)
        best, most = None, tuning.look_ahead / 10
        for turn in TURNS:
            gain = separation(npc.would_reach(away + turn, tuning.look_ahead), threat) - now
            if gain > most:
                best, most = away + turn, gain
            if most > tuning.look_ahead * 0.9:
                break
        if best is None:
            return Done("is cornered", False)
        npc.stand()
        npc.desire(best, 1.0, "run")
        npc.desire(away, tuning.shun, "run")
        return Wait(Wake.STUCK, tuning.rethink)
