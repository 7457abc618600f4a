"""Fight circles, morale, and the landing of blows and shots."""

from . import commands
from .explain import fighting
from .systems import Circles, Combat, Morale

__all__ = ["Circles", "Combat", "Morale", "commands", "fighting"]
