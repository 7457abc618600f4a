"""The steps that carry out the commands `animate` and `present`."""

from garrison.systems.steps import Done, Is, Npc, Outcome, Step, StepTuning, Wait, step


@step("animate", needs=Is.ANIMATING)
class Animate(Step[StepTuning]):
    """Plays the action of an `animate` command to its end."""

    def start(self, npc: Npc) -> Outcome:
        order = npc.orders.animate
        if order is None:
            npc.set_condition(Is.ANIMATING, False)
            return Done("played to its end")
        npc.orders.end_animate()
        npc.keep_steady(order.seconds)
        return npc.act(order.action, order.seconds)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        return self.start(npc)

    def stop(self, npc: Npc, reason: str) -> None:
        npc.set_condition(Is.ANIMATING, npc.orders.animate is not None)


@step("presentation_idle", needs=Is.PRESENTING)
class PresentationIdle(Step[StepTuning]):
    """Holds still for a scripted scene."""

    def start(self, npc: Npc) -> Outcome:
        npc.face(npc.heading)
        return Wait()
