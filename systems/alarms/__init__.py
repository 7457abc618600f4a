"""Alarm consoles, and the alarm levels of areas."""

from . import commands, queries
from .alarms import Alarms

__all__ = ["Alarms", "commands", "queries"]
