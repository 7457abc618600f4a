"""The step of one who belongs to a band."""

from pydantic import Field

from ...config.values import Seconds
from ...native import Wake
from ..npc import Npc
from ..planner import Outcome, Step, StepTuning, Wait, step
from ..stage import Is

FOLLOWING = Wait(Wake.STUCK | Wake.ORDERS)


class Tuning(StepTuning):
    blocked_pause: Seconds = Field(1.0, description="Before it tries again to reach its place.")


@step("follow_leader", needs=Is.IN_BAND)
class FollowLeader(Step[Tuning]):
    """Keeps its place in the band's formation."""

    def start(self, npc: Npc) -> Outcome:
        band = npc.band
        formation = npc.stage.scenario.formations[band.type or ""]
        rank, place = divmod(band.place, len(formation.places))
        behind, right = formation.places[place]
        if npc.follow(band.leader, behind + rank * formation.repeat, right):
            return FOLLOWING
        return Wait(Wake.ORDERS, self.tuning.blocked_pause)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if woke == Wake.STUCK:
            return Wait(Wake.ORDERS, self.tuning.blocked_pause)
        return self.start(npc)
