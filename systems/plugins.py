"""All that a plugin needs beside `garrison.systems.steps`. What we ship uses the same."""

from ..components.declaring import component
from ..components.registry import PluginError
from .core import Command, CommandError, Game, Query, System, command, event, query, system
from .core.conditions import condition
from .services.service import service
from .targeting.selects import select

__all__ = [
    "Command",
    "CommandError",
    "Game",
    "PluginError",
    "Query",
    "System",
    "command",
    "component",
    "condition",
    "event",
    "query",
    "select",
    "service",
    "system",
]
