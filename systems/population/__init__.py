"""Ambient population: the spawn queue, spawners, sets, summons, sim events and pits."""

from . import commands, queries, sim_event_commands
from .sets import Sets
from .sim_events import SimEvents
from .spawn_manager import SpawnManager
from .spawners import Spawners

__all__ = [
    "Sets",
    "SimEvents",
    "SpawnManager",
    "Spawners",
    "commands",
    "queries",
    "sim_event_commands",
]
