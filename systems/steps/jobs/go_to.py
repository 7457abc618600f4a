"""The step that carries out `move`, and that other steps push to get somewhere."""

from pydantic import Field

from ....components.jobs import MoveOrder
from ....config.schema.values import Metres
from ....native import Wake
from ...core import Is
from ...npc import JOURNEY_ENDS, Npc
from ...planner import Done, Outcome, Refusal, Step, StepTuning, Wait, step

NO_ERRAND = Refusal("has no order to move", until=Wake.ORDERS)


class Tuning(StepTuning):
    gap: Metres = Field(0.6, description="Left between the two when it goes to an actor.")


@step("go_to")
class GoTo(Step[Tuning]):
    """Goes to a place or an actor.

    As a child, its state gives `to` or `actor`, and perhaps `gait` and `aimed`.
    """

    def refuse(self, npc: Npc) -> Refusal | None:
        return None if npc.has(Is.HAS_ERRAND) else NO_ERRAND

    def start(self, npc: Npc) -> Outcome:
        state = npc.state
        order = npc.job.order
        if state:
            gait, aimed = state.get("gait"), state.get("aimed", False)
            order = MoveOrder(state.get("to"), state.get("actor", 0), gait, aimed)
        if not isinstance(order, MoveOrder):
            return Done("the order was withdrawn")
        if not self._set_out(npc, order):
            return self._end(npc, arrived=False)
        return Wait(JOURNEY_ENDS if npc.state else JOURNEY_ENDS | Wake.ORDERS)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if woke & Wake.ORDERS:
            return self.start(npc)
        return self._end(npc, arrived=bool(woke & Wake.ARRIVED))

    def _set_out(self, npc: Npc, order: MoveOrder) -> Wait | None:
        if order.to is None or order.target:
            return npc.go_to_actor(order.target, order.gait, self.tuning.gap, order.aimed)
        return npc.go_to(order.to, order.gait, aimed=order.aimed)

    def _end(self, npc: Npc, arrived: bool) -> Done:
        job = npc.job
        if not npc.state and isinstance(job.order, MoveOrder):
            if job.order.target:
                job.post = npc.position
            job.heading = npc.heading
            job.spot = npc.position if arrived else None
            npc.end_move_order("arrived" if arrived else "no_way")
        return Done("arrived") if arrived else Done("found no way there", False)
