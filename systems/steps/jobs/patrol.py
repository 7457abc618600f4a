"""The step that patrols an area."""

from dataclasses import dataclass

from pydantic import Field

from garrison.systems.steps import (
    Angle,
    Done,
    Gait,
    Is,
    Node,
    NodeTag,
    Npc,
    Outcome,
    Share,
    Span,
    Step,
    StepTuning,
    Wait,
    Wake,
    step,
)


class Tuning(StepTuning):
    pause: Span = Field((1.0, 1.8), description="Seconds that each look lasts.")
    glance: Angle = Field(
        60.0, description="Degrees that the NPC looks to either side at each stop."
    )
    node_tag: NodeTag = Field(
        "lookout", description="The tag of the nodes that the NPC likes to stop at."
    )
    node_chance: Share = Field(
        0.4, description="The chance that the next stop is a free node with the tag `node_tag`."
    )
    gait: Gait | None = Field(
        None, description="The gait between two stops. By default, the NPC's alert decides."
    )


@dataclass(slots=True)
class State:
    # How many glances the NPC has made at this stop, and the heading of the stop's node.
    glances: int = 0
    heading: float | None = None


@step("patrol", needs=Is.HAS_PATROL)
class Patrol(Step[Tuning, State]):
    """Roams an area, and stops now and then to look around."""

    def start(self, npc: Npc[State]) -> Outcome:
        area = npc.duties.patrol_area or ""
        npc.look_ahead()
        npc.nodes.release()
        node = self._take_node(npc, area) if npc.random() < self.tuning.node_chance else None
        place = node.at if node else npc.map.random_point(area)
        if place is None:
            return Done("can reach no part of its area", False)
        npc.state.glances, npc.state.heading = 0, node.heading if node else None
        return npc.go_to(place, self.tuning.gait)

    def _take_node(self, npc: Npc[State], area: str) -> Node | None:
        free = npc.nodes.free(self.tuning.node_tag, area)
        node = free[int(npc.random(0, len(free)))] if free else None
        return node if node and npc.nodes.hold(node) else None

    def resume(self, npc: Npc[State], woke: int) -> Outcome:
        state = npc.state
        if woke & Wake.ARRIVED and state.heading is not None:
            npc.face(state.heading)
        elif state.glances == 2:
            return self.start(npc)
        else:
            npc.glance(npc.heading + self.tuning.glance * (1 if state.glances else -1))
            state.glances += 1
        return Wait(0, npc.random(*self.tuning.pause))
