"""How actors come into the world and leave it, and the scenario's script."""

from . import commands, context, followers
from .deaths import Deaths
from .followers import Buddies
from .script import Script
from .spawning import Spawning

__all__ = ["Buddies", "Deaths", "Script", "Spawning", "commands", "context", "followers"]
