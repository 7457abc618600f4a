"""The components of the world as a whole, which are all on one entity."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .declaring import component


@component("random_streams")
@dataclass(slots=True)
class RandomStreams:
    """The state of each system's stream of random numbers, by name."""

    states: dict[str, int] = field(default_factory=dict)


@component("environment")
@dataclass(slots=True)
class Environment:
    """The weather, the time of day and the scenario's variables."""

    weather: str = ""
    # The hour that it would have been at tick 0.
    first_hour: float = 0.0
    variables: dict[str, Any] = field(default_factory=dict)


@component("plugin_failures")
@dataclass(slots=True)
class PluginFailures:
    """The error of each system, select and service that has been switched off."""

    # By a key such as "system appetite".
    errors: dict[str, str] = field(default_factory=dict)


class Relation(NamedTuple):
    """How `relate` has left two sides."""

    one: str
    other: str
    relation: str


@component("relations")
@dataclass(slots=True)
class Relations:
    """The relations of sides that differ from the scenario's."""

    changed: list[Relation] = field(default_factory=list)
