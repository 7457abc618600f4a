"""The step that carries out the command `move`, and that other steps push to get somewhere."""

from collections.abc import Sequence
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
    Refusal,
    Step,
    StepTuning,
    Wait,
    Wake,
    step,
)

NO_ORDER = Refusal("has no order to move", until=Wake.ORDERS)


class Tuning(StepTuning):
    gap: Metres = Field(
        0.6, description="Metres left between the two bodies when the goal is an actor."
    )


@dataclass(slots=True)
class State:
    # The goal that a parent gives. With neither, the NPC follows its `move` order.
    to: Sequence[float] | str | None = None
    actor: int | None = None
    gait: Gait | None = None
    aimed: bool = False


def _follows_order(state: State) -> bool:
    return state.to is None and state.actor is None


@step("go_to")
class GoTo(Step[Tuning, State]):
    """Goes where a `move` command says. A parent may give `to` (a point, or a node's name) or
    `actor` (an id) instead, with `gait` and `aimed`."""

    def refuse(self, npc: Npc[State]) -> Refusal | None:
        return None if npc.has(Is.HAS_ERRAND) else NO_ORDER

    def start(self, npc: Npc[State]) -> Outcome:
        goal, wakes = npc.state, MOVE_ENDS
        if _follows_order(goal):
            if (order := npc.orders.move) is None:
                return Done("the order was withdrawn")
            goal, wakes = (
                State(order.to, order.actor_id, order.gait, order.aimed),
                wakes | Wake.ORDERS,
            )
        if goal.to is not None and not goal.actor:
            npc.go_to(goal.to, goal.gait, aimed=goal.aimed)
        elif other := npc.find_actor(goal.actor):
            npc.go_to_actor(other, goal.gait, self.tuning.gap, goal.aimed)
        else:
            return self._end(npc, arrived=False)
        if _follows_order(npc.state):
            npc.allow_one_way()
        return Wait(wakes)

    def resume(self, npc: Npc[State], woke: int) -> Outcome:
        if woke & Wake.ORDERS:
            return self.start(npc)
        return self._end(npc, arrived=bool(woke & Wake.ARRIVED))

    def _end(self, npc: Npc[State], arrived: bool) -> Done:
        if _follows_order(npc.state):
            npc.orders.end_move(arrived)
        return Done("arrived") if arrived else Done("found no way there", False)
