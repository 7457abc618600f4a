"""Traits, buffs, items and abilities."""

from . import commands
from .inventory import Inventories

__all__ = ["Inventories", "commands"]
