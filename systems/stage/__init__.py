"""What every system stands on: the actors, the tables of words, and the C world."""

from .actor import Actor, Breed
from .commands import (
    COMMANDS,
    Command,
    CommandError,
    Sweeping,
    command,
    look_up,
    names,
    unavoidable,
)
from .conditions import REELING, Is
from .events import EVENTS, NOWHERE, event
from .stage import Stage, System

__all__ = [
    "COMMANDS",
    "EVENTS",
    "NOWHERE",
    "REELING",
    "Actor",
    "Breed",
    "Command",
    "CommandError",
    "Is",
    "Stage",
    "Sweeping",
    "System",
    "command",
    "event",
    "look_up",
    "names",
    "unavoidable",
]
