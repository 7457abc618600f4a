"""Walled cities, the engines brought against them, and the minds that attack and defend them."""

from . import commands, dispatch
from .sieges import Sieges
from .works import Works

__all__ = ["Sieges", "Works", "commands", "dispatch"]
