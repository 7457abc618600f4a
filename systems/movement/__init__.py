"""Aiming, walking, avoiding and riding, and the orders that start them."""

from . import commands, mount_commands
from .mounts import Mounts
from .systems import Aim, Avoidance, Movement

__all__ = ["Aim", "Avoidance", "Mounts", "Movement", "commands", "mount_commands"]
