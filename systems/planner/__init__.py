"""The plan tree: how steps are declared, chosen, run and explained. It knows no step itself."""

from . import commands
from .blackboards import Blackboards
from .cause_words import describe_cause
from .composites import Composite
from .explain import first_startable_entry, why
from .gates import Gates
from .planning import Planning
from .step import STEPS, Done, Outcome, Push, Recall, Refusal, Step, StepTuning, Wait, step

__all__ = [
    "STEPS",
    "Blackboards",
    "Composite",
    "Done",
    "Gates",
    "Outcome",
    "Planning",
    "Push",
    "Recall",
    "Refusal",
    "Step",
    "StepTuning",
    "Wait",
    "commands",
    "describe_cause",
    "first_startable_entry",
    "step",
    "why",
]
