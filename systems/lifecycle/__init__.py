"""How actors come into the world and leave it."""

from . import commands, queries
from .deaths import Deaths
from .knockouts import Knockouts
from .retyping import Retyping
from .spawning import Spawning

__all__ = ["Deaths", "Knockouts", "Retyping", "Spawning", "commands", "queries"]
