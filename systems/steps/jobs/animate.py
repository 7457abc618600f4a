"""The steps that carry out `animate` and `present`."""

from ...core import Is
from ...npc import Npc
from ...planner import Done, Outcome, Step, StepTuning, Wait, step


@step("animate", needs=Is.ANIMATING)
class Animate(Step[StepTuning]):
    """Plays a commanded action to its end."""

    def start(self, npc: Npc) -> Outcome:
        if npc.job.animation is None:
            npc.set_condition(Is.ANIMATING, False)
            return Done("played to its end")
        (action, seconds), npc.job.animation = npc.job.animation, None
        npc.game.tables.next_action[npc.slot] = 0
        npc.keep_steady(seconds)
        return npc.act(action, seconds)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        return self.start(npc)

    def stop(self, npc: Npc, reason: str) -> None:
        npc.set_condition(Is.ANIMATING, npc.job.animation is not None)


@step("presentation_idle", needs=Is.PRESENTING)
class PresentationIdle(Step[StepTuning]):
    """Holds still for a scripted scene."""

    def start(self, npc: Npc) -> Outcome:
        npc.face(npc.heading)
        return Wait()
