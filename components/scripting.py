"""The component of a scenario's script."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .declaring import component


class CuedCommand(NamedTuple):
    """A command that an event has triggered."""

    tick: int
    # Its index in the script.
    entry: int
    command: dict[str, Any]


@component("script_progress")
@dataclass(slots=True)
class ScriptProgress:
    """How far the script has run."""

    # How many of the entries with a time have run.
    done: int = 0
    # Soonest first.
    cued: list[CuedCommand] = field(default_factory=list)
    # The entries marked `once` that have been triggered.
    spent: list[int] = field(default_factory=list)
    # The entries with `if` alone for which that is true.
    holding: list[int] = field(default_factory=list)
    # The time of day up to which the entries with an `hour` have run.
    hour: float | None = None
