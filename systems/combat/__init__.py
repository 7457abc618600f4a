"""Fight circles, morale, and the landing of blows and shots."""

from . import commands, context_actions
from .explain import explain_combat
from .systems import Circles, Combat, Fighters, Morale

__all__ = [
    "Circles",
    "Combat",
    "Fighters",
    "Morale",
    "commands",
    "context_actions",
    "explain_combat",
]
