"""The shipped steps, and all that is needed to write another."""

from ...native import Wake
from ..core import Is, event
from ..npc import Npc
from ..planner import Done, Outcome, Push, Recall, Refusal, Step, StepTuning, Wait, step
from . import bands, combat, jobs, search  # noqa: F401 (they declare the steps)

__all__ = [
    "Done",
    "Is",
    "Npc",
    "Outcome",
    "Push",
    "Recall",
    "Refusal",
    "Step",
    "StepTuning",
    "Wait",
    "Wake",
    "event",
    "step",
]
