"""Gathers what the systems declare, for the loader to check a scenario against."""

from ..config.vocabulary import StepWord, Vocabulary
from . import movement, population, siege, steps  # noqa: F401 (they declare commands and steps)
from .planner import STEPS
from .services import SERVICES
from .stage import COMMANDS, EVENTS
from .stage.conditions import CONDITIONS
from .targeting import SELECTS


def vocabulary() -> Vocabulary:
    """As it is now: a plugin may add to it."""
    return Vocabulary(
        steps={name: StepWord(step.tuning_model, step.unfit) for name, step in STEPS.items()},
        conditions=CONDITIONS,
        selects=SELECTS,
        services={name: service.tuning_model for name, service in SERVICES.items()},
        commands=COMMANDS,
        events={kind: list(declared.fields) for kind, declared in EVENTS.items()},
    )
