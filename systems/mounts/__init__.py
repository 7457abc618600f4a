"""Riding, and carrying others."""

from . import commands
from .mounts import Mounts

__all__ = ["Mounts", "commands"]
