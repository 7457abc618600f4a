"""A world to run in your own process, and the server that puts one on a socket."""

from ..config import ScenarioError
from ..systems.core import CommandError
from .world.audit import AuditError
from .world.snapshot import SnapshotError
from .world.world import World

__all__ = ["AuditError", "CommandError", "ScenarioError", "SnapshotError", "World"]
