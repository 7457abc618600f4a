"""The step that walks a route."""

from pydantic import Field

from garrison.systems.steps import (
    Is,
    Metres,
    Npc,
    Outcome,
    Seconds,
    Step,
    StepTuning,
    Wait,
    Wake,
    step,
)


class Tuning(StepTuning):
    pass_within: Metres = Field(
        0.15, description="Metres within which the NPC passes a waypoint that has no wait."
    )
    blocked_pause: Seconds = Field(
        1.0,
        description="Seconds that the NPC waits before it skips a waypoint that it cannot reach.",
    )


@step("follow_route", needs=Is.HAS_ROUTE)
class FollowRoute(Step[Tuning]):
    """Walks the waypoints of a route, in a loop or to and fro. After an interruption, the NPC goes
    on to the same waypoint."""

    def start(self, npc: Npc) -> Outcome:
        waypoint = npc.duties.waypoint
        npc.look_ahead()
        within = 0.0 if waypoint.wait else self.tuning.pass_within
        arrival = npc.go_to(waypoint.at, waypoint.gait, within)
        npc.allow_one_way()
        return arrival

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if woke & Wake.TIME:
            return self.start(npc)
        duties = npc.duties
        reached = duties.waypoint
        duties.advance_route()
        if woke & Wake.STUCK:
            return Wait(0, self.tuning.blocked_pause)
        if reached.heading is not None:
            npc.face(reached.heading)
        # With only one waypoint, the NPC would otherwise arrive again on every tick.
        wait = max(reached.wait, self.tuning.blocked_pause if duties.route_length == 1 else 0)
        return Wait(0, wait) if wait else self.start(npc)
