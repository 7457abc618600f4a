"""What NPCs sense and remember, and how roused it leaves them."""

from . import commands
from .alerting import Alerting
from .markers import Markers
from .sensing import Senses, knows
from .talk import say

__all__ = ["Alerting", "Markers", "Senses", "commands", "knows", "say"]
