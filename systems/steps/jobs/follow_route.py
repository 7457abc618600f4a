"""The step of one who has a route to walk."""

from pydantic import Field

from ....components.jobs import Job
from ....config.schema.values import Metres, Seconds
from ....native import Wake
from ...core import Is
from ...npc import Npc
from ...planner import Outcome, Step, StepTuning, Wait, step


class Tuning(StepTuning):
    pass_within: Metres = Field(0.15, description="How near it comes to a waypoint with no wait.")
    blocked_pause: Seconds = Field(1.0, description="Before it goes on from one it cannot reach.")


def _advance(job: Job) -> None:
    if not job.direction:
        job.waypoint = (job.waypoint + 1) % len(job.route)
    elif len(job.route) > 1:
        if not 0 <= job.waypoint + job.direction < len(job.route):
            job.direction = -job.direction
        job.waypoint += job.direction


@step("follow_route", needs=Is.HAS_ROUTE)
class FollowRoute(Step[Tuning]):
    """Walks waypoints, looped or to and fro, and after an interruption resumes where it was."""

    def start(self, npc: Npc) -> Outcome:
        x, y, wait, _, gait = npc.job.route[npc.job.waypoint]
        npc.look_ahead()
        return npc.go_to((x, y), gait, within=0.0 if wait else self.tuning.pass_within)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        job = npc.job
        if woke & Wake.TIME:
            return self.start(npc)
        _, _, wait, heading, _ = job.route[job.waypoint]
        _advance(job)
        if woke & Wake.STUCK:
            return Wait(0, self.tuning.blocked_pause)
        if heading is not None:
            npc.face(heading)
        if len(job.route) == 1:
            wait = max(wait, self.tuning.blocked_pause)
        return Wait(0, wait) if wait else self.start(npc)
