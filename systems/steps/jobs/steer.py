"""The step that carries out the command `steer`."""

from garrison.systems.steps import Done, Is, Npc, Outcome, Step, StepTuning, Wait, Wake, step


@step("steer", needs=Is.STEERED)
class Steer(Step[StepTuning]):
    """Moves in the direction of a `steer` command, as a stick or keys would move the actor."""

    def start(self, npc: Npc) -> Outcome:
        if (order := npc.orders.steer) is None:
            return Done("the order was withdrawn")
        npc.stand()
        npc.desire(order.heading, gait=order.gait)
        return Wait(Wake.ORDERS, order.seconds)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if woke & Wake.ORDERS:
            return self.start(npc)
        npc.orders.end_steer()
        return Done("its time is up")
