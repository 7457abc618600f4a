"""The step that carries out `steer`."""

from ....native import Wake
from ...core import Is
from ...npc import Npc
from ...planner import Done, Outcome, Step, StepTuning, Wait, step


@step("steer", needs=Is.STEERED)
class Steer(Step[StepTuning]):
    """Moves in the direction that it was told, as a stick or keys would move it."""

    def start(self, npc: Npc) -> Outcome:
        errand = npc.job.errand
        assert errand is not None
        npc.stand()
        npc.desire(errand["heading"], gait=errand["gait"])
        return Wait(Wake.ORDERS, errand["seconds"])

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if woke & Wake.ORDERS:
            return self.start(npc)
        npc.job.errand = None
        npc.set_condition(Is.STEERED, False)
        return Done("its time is up")
