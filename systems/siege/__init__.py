"""Walled cities, the engines brought against them, and the minds that attack and defend them."""

from . import commands, dispatch
from .sieges import Sieges
from .works import SiegeWorks

__all__ = ["SiegeWorks", "Sieges", "commands", "dispatch"]
