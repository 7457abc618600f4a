"""Looking, walking and keeping out of each other's way, and the orders that set them going."""

from . import commands
from .systems import Aim, Avoidance, Movement

__all__ = ["Aim", "Avoidance", "Movement", "commands"]
