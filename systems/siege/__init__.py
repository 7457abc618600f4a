"""Walled cities, the engines brought against them, and the minds that attack and defend them."""

from . import commands, dispatch, queries
from .sieges import Sieges
from .works import SiegeWorks

__all__ = ["SiegeWorks", "Sieges", "commands", "dispatch", "queries"]
