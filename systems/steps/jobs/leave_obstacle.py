"""The step of one whose ground has turned against it."""

from ....native import Wake
from ...core import Is
from ...npc import Npc
from ...planner import Done, Outcome, Step, StepTuning, step


@step("leave_obstacle", needs=Is.OBSTRUCTED)
class LeaveObstacle(Step[StepTuning]):
    """Gets out of a place that has become blocked or harmful."""

    def start(self, npc: Npc) -> Outcome:
        place = npc.clear_place()
        if place is None:
            npc.set_condition(Is.OBSTRUCTED, False)
            return Done("found no way out", False)
        return npc.go_to(place, "run")

    def resume(self, npc: Npc, woke: int) -> Outcome:
        npc.set_condition(Is.OBSTRUCTED, False)
        return Done("is clear") if woke & Wake.ARRIVED else Done("found the way blocked", False)
