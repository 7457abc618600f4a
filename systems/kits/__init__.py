"""Traits, buffs, items and abilities."""

from . import commands
from .kits import Kits

__all__ = ["Kits", "commands"]
