"""The names that code declares and a scenario may use. The caller passes them in."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from ..schema.characters import CharacterType
from ..schema.values import Record
from .displaced import Displaced


@dataclass(frozen=True)
class StepSchema:
    """What the loader needs to know about a step to check its uses."""

    tuning: type[Record]
    # Why a type cannot run the step, or None if it can.
    unfit: Callable[[CharacterType], str | None]
    # Whether it runs nested entries, and whether its tuning has a `command` to check.
    has_entries: bool = False
    sends_command: bool = False


@dataclass(frozen=True)
class Vocabulary:
    steps: Mapping[str, StepSchema]
    conditions: Collection[str]
    selects: Collection[str]
    services: Mapping[str, type[Record]]
    commands: Mapping[str, type[Record]]
    # The fields of each kind of event, other than the fields that every event has.
    events: Mapping[str, Collection[str]]
    displaced: Displaced
