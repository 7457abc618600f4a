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
from .queries import QUERIES, LongQuery, Query, query
from .system import SYSTEMS, System, system

__all__ = [
    "COMMANDS",
    "EVENTS",
    "HIT_REACTION",
    "NOWHERE",
    "QUERIES",
    "SYSTEMS",
    "Actor",
    "Archetype",
    "Command",
    "CommandError",
    "Game",
    "Is",
    "LongQuery",
    "Query",
    "SweepCommand",
    "System",
    "capped_work",
    "command",
    "event",
    "look_up",
    "names",
    "query",
    "system",
]
