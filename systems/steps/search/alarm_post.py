"""The step of one whose area is on alarm."""

from pydantic import Field

from ....config.schema.values import Angle, Seconds, Span
from ....native import Wake
from ...core import Is
from ...npc import JOURNEY_ENDS, Npc
from ...perception.alertness import ELEVATED
from ...planner import Done, Outcome, Step, StepTuning, Wait, step


class Tuning(StepTuning):
    glance: Angle = Field(50.0, description="How far it looks to either side, at its post.")
    pause: Span = Field((1.0, 2.0), description="Seconds that each look lasts.")
    leave_seconds: Seconds = Field(1.0, description="How long it takes to stand down.")


@step("react_to_area_alarm_level_change", needs=Is.ALARM_POST)
class TakeAlarmPost(Step[Tuning]):
    """Takes up its alarm post, or a free one in its area, and leaves it when the alarm falls."""

    def start(self, npc: Npc) -> Outcome:
        if npc.alertness.alarm not in ELEVATED:
            return self._leave(npc, "the alarm is over")
        post = npc.origin.alarm_post if npc.origin else None
        node = npc.game.places.nodes[post] if isinstance(post, str) else None
        if post is None:
            owned = {spec.alarm_post for spec in npc.game.scenario.actors}
            nodes = npc.free_nodes("alarm_post", npc.area(npc.alertness.area or ""))
            free = [node for node in nodes if node.name not in owned]
            node = min(free, key=lambda node: npc.distance_to(node.at), default=None)
            if node is None or not npc.hold_node(node):
                return self._leave(npc, "there is no post for it")
        npc.state.update(heading=node.heading if node else None, side=1)
        npc.go_to(node.at if node else npc.game.places.locate(post or ""))
        return Wait(JOURNEY_ENDS | Wake.ORDERS)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        state = npc.state
        if npc.alertness.alarm not in ELEVATED:
            if "leaving" in state:
                return self._leave(npc, "the alarm is over")
            state["leaving"] = True
            npc.stand()
            return npc.act("stand_down", self.tuning.leave_seconds)
        if woke == Wake.ORDERS or state.pop("leaving", False):
            npc.leave_node()
            return self.start(npc)
        if woke & Wake.ARRIVED and state["heading"] is not None:
            npc.face(state["heading"])
        else:
            state["side"] = -state["side"]
            npc.glance(npc.heading + state["side"] * self.tuning.glance)
        return Wait(Wake.ORDERS, npc.random(*self.tuning.pause))

    def _leave(self, npc: Npc, reason: str) -> Done:
        npc.set_condition(Is.ALARM_POST, False)
        return Done(reason)
