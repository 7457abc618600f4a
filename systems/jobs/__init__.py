"""An NPC's job: its post, route or patrol, and the daily schedule that changes those."""

from .duties import check_on_map, duty_of, shifts_of
from .explain import explain_job
from .jobs import Jobs

__all__ = ["Jobs", "check_on_map", "duty_of", "explain_job", "shifts_of"]
