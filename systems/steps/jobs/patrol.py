"""The step of one who has an area to watch."""

from pydantic import Field

from ....config.schema.map import NodeTag
from ....config.schema.values import Angle, Gait, Share, Span
from ....native import Wake
from ...core import Is
from ...npc import Npc
from ...planner import Done, Outcome, Step, StepTuning, Wait, step


class Tuning(StepTuning):
    pause: Span = Field((1.0, 1.8), description="Seconds that each look lasts.")
    glance: Angle = Field(60.0, description="How far it looks to either side.")
    node_tag: NodeTag = Field("lookout", description="The nodes in its area that it favours.")
    node_chance: Share = Field(0.4, description="That its next stop is a free one of those.")
    gait: Gait | None = Field(None, description="By default, as its alert has it.")


@step("patrol", needs=Is.HAS_PATROL)
class Patrol(Step[Tuning]):
    """Roams an area, pausing to look."""

    def start(self, npc: Npc) -> Outcome:
        area = npc.area(npc.job.patrol or "")
        npc.look_ahead()
        npc.leave_node()
        favours_node = npc.random() < self.tuning.node_chance
        node = npc.take_node(self.tuning.node_tag, area) if favours_node else None
        place = node.at if node else npc.place_in(area)
        if place is None:
            return Done("can reach no part of its area", False)
        npc.state.update(looks=0, heading=node.heading if node else None)
        return npc.go_to(place, self.tuning.gait)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        state = npc.state
        if woke & Wake.ARRIVED and state["heading"] is not None:
            npc.face(state["heading"])
        elif state["looks"] == 2:
            return self.start(npc)
        else:
            npc.glance(npc.heading + self.tuning.glance * (1 if state["looks"] else -1))
            state["looks"] += 1
        return Wait(0, npc.random(*self.tuning.pause))
