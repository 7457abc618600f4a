"""An NPC's job: its post, route or patrol, and the daily schedule that changes those."""

from .duties import duty_of, route_of, shifts_of
from .explain import explain_job
from .jobs import Jobs

__all__ = ["Jobs", "duty_of", "explain_job", "route_of", "shifts_of"]
