"""The shipped steps, and all that is needed to write another."""

from ...native import Wake
from ..npc import Npc
from ..planner import Done, Outcome, Push, Recall, Refusal, Step, StepTuning, Wait, step
from ..stage import Is, event
from . import (  # noqa: F401 (each declares its step)
    alarm_post,
    alarm_run,
    animate,
    attack,
    attack_position,
    attraction,
    bodies,
    breaking_off,
    captivity,
    flee,
    follow_leader,
    follow_route,
    go_to,
    guiding,
    homing,
    idle,
    investigate,
    investigating,
    leave_obstacle,
    nodes,
    outbursts,
    pack_quarter,
    patrol,
    ranks,
    reactions,
    reeling,
    retreat,
    riding,
    ring,
    steer,
    taunts,
    vantage,
    weapon_change,
)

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
