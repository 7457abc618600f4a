"""The step that gets an NPC off blocked or harmful ground."""

from garrison.systems.steps import Done, Is, Npc, Outcome, Step, StepTuning, Wake, step


@step("leave_obstacle", needs=Is.OBSTRUCTED)
class LeaveObstacle(Step[StepTuning]):
    """Gets out of a place that has become blocked or harmful."""

    def start(self, npc: Npc) -> Outcome:
        place = npc.map.safe_point()
        if place is None:
            npc.set_condition(Is.OBSTRUCTED, False)
            return Done("found no way out", False)
        return npc.go_to(place, "run")

    def resume(self, npc: Npc, woke: int) -> Outcome:
        npc.set_condition(Is.OBSTRUCTED, False)
        return Done("is clear") if woke & Wake.ARRIVED else Done("found the way blocked", False)
