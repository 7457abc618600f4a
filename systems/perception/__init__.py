"""What NPCs sense and remember, and how alert that makes them."""

from . import commands, light_commands, queries
from .alertness import Alerting
from .lights import Lights
from .markers import Markers
from .senses import Senses, knows
from .talk import Talk, say

__all__ = [
    "Alerting",
    "Lights",
    "Markers",
    "Senses",
    "Talk",
    "commands",
    "knows",
    "light_commands",
    "queries",
    "say",
]
