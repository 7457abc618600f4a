"""Aiming, walking, avoiding and riding, and the orders that start them."""

from . import commands, job_commands, mount_commands, place_commands
from .mounts import Mounts
from .systems import Aim, Avoidance, Movement

__all__ = [
    "Aim",
    "Avoidance",
    "Mounts",
    "Movement",
    "commands",
    "job_commands",
    "mount_commands",
    "place_commands",
]
