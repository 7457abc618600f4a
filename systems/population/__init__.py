"""How actors come into the world and leave it, and the scenario's script."""

from . import commands, context
from .deaths import Deaths
from .script import Script
from .spawning import Spawning

__all__ = ["Deaths", "Script", "Spawning", "commands", "context"]
