"""The shipped steps, and all that is needed to write another. They use nothing else themselves."""

from ...config.schema.data import Data as DataValues
from ...config.schema.data import DataKeys, DataSums
from ...config.schema.map import NodeTag
from ...config.schema.values import (
    Angle,
    Gait,
    Heading,
    Metres,
    Name,
    Place,
    Point,
    Seconds,
    Share,
    Span,
    TimeOrSpan,
)
from ...native import Spot, Wake, distance_between, is_within, level_with, same_floor
from ..core import HIT_REACTION, Is, event
from ..facade import (
    AnimateOrder,
    Beam,
    Fact,
    Fixture,
    GuideOrder,
    MoveOrder,
    Node,
    NodeOrder,
    Position,
    SteerOrder,
    Waypoint,
)
from ..facade.combat import Tactic
from ..facade.geometry import heading_between, point_toward
from ..npc import MOVE_ENDS, Npc
from ..planner import Done, Outcome, Push, Recall, Refusal, Step, StepTuning, Wait, step

# These declare the steps. They come last, since they import the names above from this module.
from . import bands, combat, jobs, search  # noqa: F401

__all__ = [
    "HIT_REACTION",
    "MOVE_ENDS",
    "Angle",
    "AnimateOrder",
    "Beam",
    "DataKeys",
    "DataSums",
    "DataValues",
    "Done",
    "Fact",
    "Fixture",
    "Gait",
    "GuideOrder",
    "Heading",
    "Is",
    "Metres",
    "MoveOrder",
    "Name",
    "Node",
    "NodeOrder",
    "NodeTag",
    "Npc",
    "Outcome",
    "Place",
    "Point",
    "Position",
    "Push",
    "Recall",
    "Refusal",
    "Seconds",
    "Share",
    "Span",
    "Spot",
    "SteerOrder",
    "Step",
    "StepTuning",
    "Tactic",
    "TimeOrSpan",
    "Wait",
    "Wake",
    "Waypoint",
    "distance_between",
    "event",
    "heading_between",
    "is_within",
    "level_with",
    "point_toward",
    "same_floor",
    "step",
]
