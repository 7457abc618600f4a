"""The step that takes up a post during an alarm."""

from dataclasses import dataclass

from pydantic import Field

from garrison.systems.steps import (
    MOVE_ENDS,
    Angle,
    Done,
    Is,
    Node,
    Npc,
    Outcome,
    Seconds,
    Span,
    Step,
    StepTuning,
    Wait,
    Wake,
    step,
)


class Tuning(StepTuning):
    glance: Angle = Field(
        50.0, description="Degrees that the NPC looks to either side at its post."
    )
    pause: Span = Field((1.0, 2.0), description="Seconds that each look lasts.")
    leave_seconds: Seconds = Field(1.0, description="Seconds that the NPC takes to stand down.")


@dataclass(slots=True)
class State:
    heading: float | None = None
    # 1 or -1: the side of the last glance.
    side: int = 1
    leaving: bool = False


@step("react_to_area_alarm_level_change", needs=Is.ALARM_POST)
class TakeAlarmPost(Step[Tuning, State]):
    """Takes up the NPC's own alarm post, or a free one in its area. The NPC leaves the post when
    the alarm falls."""

    def start(self, npc: Npc[State]) -> Outcome:
        if not npc.alarm.is_raised:
            return self._leave(npc, "the alarm is over")
        own = npc.duties.spawn_options.alarm_post
        post = npc.nodes.get(own) if isinstance(own, str) else own or self._take_free_post(npc)
        if post is None:
            return self._leave(npc, "there is no post for it")
        npc.state.heading, npc.state.side = post.heading if isinstance(post, Node) else None, 1
        npc.go_to(post)
        return Wait(MOVE_ENDS | Wake.ORDERS)

    def _take_free_post(self, npc: Npc[State]) -> Node | None:
        post = min(
            npc.alarm.free_posts(), key=lambda node: npc.estimate_walk(node.at), default=None
        )
        return post if post and npc.nodes.hold(post) else None

    def resume(self, npc: Npc[State], woke: int) -> Outcome:
        state = npc.state
        if not npc.alarm.is_raised:
            if state.leaving:
                return self._leave(npc, "the alarm is over")
            state.leaving = True
            npc.stand()
            return npc.act("stand_down", self.tuning.leave_seconds)
        if woke == Wake.ORDERS or state.leaving:
            state.leaving = state.leaving and woke == Wake.ORDERS
            npc.nodes.release()
            return self.start(npc)
        if woke & Wake.ARRIVED and state.heading is not None:
            npc.face(state.heading)
        else:
            state.side = -state.side
            npc.glance(npc.heading + state.side * self.tuning.glance)
        return Wait(Wake.ORDERS, npc.random(*self.tuning.pause))

    def _leave(self, npc: Npc[State], reason: str) -> Done:
        npc.set_condition(Is.ALARM_POST, False)
        return Done(reason)
