"""The job's part of the `why` query. It changes nothing."""

from typing import Any

from ...components.jobs import Duty, Job
from ...native import as_list
from ..core import Actor


def _described(duty: Duty | Job) -> dict[str, Any]:
    route = [
        [round(along, 3) for along in (stop.x, stop.y, stop.z) if along is not None]
        for stop in duty.route
    ]
    return {"node": duty.node, "patrol": duty.patrol, "route": route, "wander": duty.wander}


def explain_job(npc: Actor) -> dict[str, Any]:
    job = npc.job
    return _described(job) | {
        "post": as_list(job.post, 3),
        "schedule": [{"hour": shift.hour} | _described(shift.duty) for shift in job.schedule],
        "shift": job.shift if job.schedule else None,
        "resumable": job.replaced is not None,
    }
