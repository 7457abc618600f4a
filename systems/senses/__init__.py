"""What NPCs sense and remember, and how roused it leaves them."""

from .alerting import Alerting
from .sight import Senses, knows

__all__ = ["Alerting", "Senses", "knows"]
