"""Fight circles, morale, and the landing of blows and shots."""

from . import commands, context_actions
from .explain import explain_combat
from .systems import Circles, Combat, Morale

__all__ = ["Circles", "Combat", "Morale", "commands", "context_actions", "explain_combat"]
