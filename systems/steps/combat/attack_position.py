"""The step that an attacker pushes when it is badly placed."""

from pydantic import Field

from ....config.schema.values import Gait, Seconds, Share
from ....native import Wake
from ...core import Is
from ...npc import JOURNEY_ENDS, Npc
from ...planner import Done, Outcome, Refusal, Step, StepTuning, Wait, step

# Of its preferred range, in the order that they are tried.
RANGE_SHARES = (1.0, 0.5, 1.35, 0.25)


class Tuning(StepTuning):
    gait: Gait = Field("run", description="At which it goes.")
    longest: Seconds = Field(4.0, description="After which it fights from wherever it has got to.")
    melee_share: Share = Field(0.8, description="Of its reach, at which one who strikes stands.")
    slack: Share = Field(0.25, description="As an entry: by which its range may be off.")


@step("go_to_preferred_attack_position", needs=Is.HAS_TARGET)
class GoToPreferredAttackPosition(Step[Tuning]):
    """Moves to its preferred range, with a clear line."""

    def _preferred(self, npc: Npc) -> float:
        weapon = npc.in_hand
        if weapon.kind != "ranged":
            return weapon.reach * self.tuning.melee_share
        seen_from = npc.type.sight.hidden_range * self.tuning.melee_share
        return (
            min(weapon.preferred_range, seen_from)
            if npc.target_is_hiding
            else weapon.preferred_range
        )

    def refuse(self, npc: Npc) -> Refusal | None:
        preferred = self._preferred(npc)
        if abs(npc.distance_to(npc.target_at) - preferred) <= preferred * self.tuning.slack:
            return Refusal("is at its preferred range")
        return None

    def start(self, npc: Npc) -> Outcome:
        preferred = self._preferred(npc)
        places = (npc.attack_position(preferred * share) for share in RANGE_SHARES)
        place = next(filter(None, places), None)
        if place is None:
            return Done("found no place with a clear line", False)
        npc.go_to(place, self.tuning.gait)
        return Wait(JOURNEY_ENDS, self.tuning.longest)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if woke & Wake.STUCK:
            return Done("found the way blocked", False)
        return Done("is in position" if woke & Wake.ARRIVED else "has moved for long enough")
