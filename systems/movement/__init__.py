"""Aiming, walking, avoiding and riding, and the orders that start them."""

from . import commands
from .systems import Aim, Avoidance, Movement

__all__ = ["Aim", "Avoidance", "Movement", "commands"]
