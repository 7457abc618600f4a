"""The component of an NPC's services."""

from dataclasses import dataclass

from .declaring import component


@dataclass(slots=True)
class HelpCall:
    """The enemy that an NPC last called for help against, and when it may do so again."""

    about: int
    again_at: int


@component("service_set")
@dataclass(slots=True)
class ServiceSet:
    """The state and the due time of each of an NPC's services."""

    # By timed service: the tick of its next run. A service that C tests for has no entry.
    due: dict[str, int] | None = None
    # The state of `call_for_help`.
    help_call: HelpCall | None = None
