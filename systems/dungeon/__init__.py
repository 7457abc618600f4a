"""Dungeon packs: up to four creatures who share a square and a behaviour."""

from . import commands, queries
from .explain import describing, pack_of
from .packs import Packs

__all__ = ["Packs", "commands", "describing", "pack_of", "queries"]
