"""How actors come into the world and leave it."""

from . import commands, queries
from .deaths import Deaths
from .spawning import Spawning

__all__ = ["Deaths", "Spawning", "commands", "queries"]
