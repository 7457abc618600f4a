"""The shipped steps, and all that is needed to write another."""

from ...native import Wake
from ..npc import Npc
from ..planner import Done, Outcome, Push, Refusal, Step, StepTuning, Wait, step
from ..stage import Is, event
from . import (  # noqa: F401 (each declares its step)
    animate,
    attack,
    attack_position,
    flee,
    follow_leader,
    follow_route,
    go_to,
    idle,
    leave_obstacle,
    patrol,
    steer,
)

__all__ = [
    "Done",
    "Is",
    "Npc",
    "Outcome",
    "Push",
    "Refusal",
    "Step",
    "StepTuning",
    "Wait",
    "Wake",
    "event",
    "step",
]
