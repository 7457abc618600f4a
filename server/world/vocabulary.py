"""Gathers what the systems declare, for the loader to check a scenario against."""

from ...components.registry import REGISTRIES
from ...config.loading.vocabulary import StepSchema, Vocabulary
from ...systems import schedule  # noqa: F401 (it imports all that we declare)
from ...systems.core import COMMANDS, EVENTS
from ...systems.core.conditions import CONDITIONS
from ...systems.planner import STEPS, Composite
from ...systems.services import SERVICES
from ...systems.steps.jobs.scripted import RunCommand
from ...systems.targeting import SELECTS


def vocabulary() -> Vocabulary:
    """As it is now: a plugin may add to it."""
    return Vocabulary(
        steps={
            name: StepSchema(
                step.tuning_model,
                step.unfit,
                issubclass(step, Composite),
                issubclass(step, RunCommand),
            )
            for name, step in STEPS.items()
        },
        conditions=CONDITIONS,
        selects=SELECTS,
        services={name: service.tuning_model for name, service in SERVICES.items()},
        commands=COMMANDS,
        events={kind: list(declared.fields) for kind, declared in EVENTS.items()},
        displaced={kind: names for kind, one in REGISTRIES.items() if (names := one.displaced())},
    )
