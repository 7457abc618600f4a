"""Dungeon packs: up to four creatures that share a square and a behaviour."""

from . import commands, queries
from .explain import pack_of
from .packs import Packs

__all__ = ["Packs", "commands", "pack_of", "queries"]
