"""Alarm consoles, and the alarm levels of areas."""

from . import commands
from .alarms import Alarms

__all__ = ["Alarms", "commands"]
