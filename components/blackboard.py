"""The component of the game's own data on an actor."""

from dataclasses import dataclass, field
from typing import Any

from .declaring import component


@component("blackboard")
@dataclass(slots=True)
class Blackboard:
    """An actor's `data`. An actor that has never had any has no such component."""

    values: dict[str, Any] = field(default_factory=dict)
