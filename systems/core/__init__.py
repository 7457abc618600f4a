"""What every system stands on: the game, its actors, and the tables of declarations."""

from .actor import Actor
from .archetypes import Archetype
from .commands import (
    COMMANDS,
    Command,
    CommandError,
    SweepCommand,
    capped_work,
    command,
    look_up,
    names,
)
from .conditions import HIT_REACTION, Is
from .events import EVENTS, NOWHERE, event
from .game import Game
from .system import System

__all__ = [
    "COMMANDS",
    "EVENTS",
    "HIT_REACTION",
    "NOWHERE",
    "Actor",
    "Archetype",
    "Command",
    "CommandError",
    "Game",
    "Is",
    "SweepCommand",
    "System",
    "capped_work",
    "command",
    "event",
    "look_up",
    "names",
]
