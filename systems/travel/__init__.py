"""Actors that go from one world to another."""

from . import commands
from .exits import Exits
from .travel import Travel

__all__ = ["Exits", "Travel", "commands"]
