"""Walled cities, siege engines, and the AI that attacks and defends a city."""

from . import commands, dispatch, queries
from .sieges import Sieges
from .works import SiegeWorks

__all__ = ["SiegeWorks", "Sieges", "commands", "dispatch", "queries"]
