"""The step that carries out `steer`."""

from ....components.jobs import SteerOrder
from ....native import Wake
from ...core import Is
from ...npc import Npc
from ...planner import Done, Outcome, Step, StepTuning, Wait, step


@step("steer", needs=Is.STEERED)
class Steer(Step[StepTuning]):
    """Moves in the direction that it was told, as a stick or keys would move it."""

    def start(self, npc: Npc) -> Outcome:
        order = npc.job.order
        assert isinstance(order, SteerOrder)
        npc.stand()
        npc.desire(order.heading, gait=order.gait)
        return Wait(Wake.ORDERS, order.seconds)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if woke & Wake.ORDERS:
            return self.start(npc)
        npc.job.order = None
        npc.set_condition(Is.STEERED, False)
        return Done("its time is up")
