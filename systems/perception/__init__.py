"""What NPCs sense and remember, and how alert that makes them."""

from . import commands, queries
from .alertness import Alerting
from .markers import Markers
from .senses import Senses, knows
from .talk import Talk, say

__all__ = ["Alerting", "Markers", "Senses", "Talk", "commands", "knows", "queries", "say"]
