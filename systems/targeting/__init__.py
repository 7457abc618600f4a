"""What each NPC is after: an enemy to fight, or something to investigate."""

from . import commands
from .explain import threats
from .lures import Lures
from .relations import Grudges
from .selects import SELECTS
from .targeting import Targeting

__all__ = ["SELECTS", "Grudges", "Lures", "Targeting", "commands", "threats"]
