"""The world that fills itself: the spawn queue, spawners, sets, summons, sim events and pits."""

from . import commands, contest_commands
from .contests import Contests
from .manager import SpawnManager
from .sets import Sets
from .spawners import Spawners

__all__ = ["Contests", "Sets", "SpawnManager", "Spawners", "commands", "contest_commands"]
