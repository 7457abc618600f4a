"""What each NPC is after: an enemy to fight, or something to look into."""

from . import commands
from .lures import Lures
from .selects import SELECTS
from .targeting import Targeting, threats

__all__ = ["SELECTS", "Lures", "Targeting", "commands", "threats"]
