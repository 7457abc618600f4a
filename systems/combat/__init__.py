"""Fight circles, morale, and the landing of blows and shots."""

from . import commands
from .context_actions import ContextActions
from .explain import explain_combat
from .systems import Circles, Combat, Fighters, Morale

__all__ = [
    "Circles",
    "Combat",
    "ContextActions",
    "Fighters",
    "Morale",
    "commands",
    "explain_combat",
]
