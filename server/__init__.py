"""A world to run in your own process, and the server that puts one on a socket."""

from ..config import ScenarioError
from ..systems.audit import AuditError
from ..systems.stage import CommandError
from .snapshot import SnapshotError
from .world import World

__all__ = ["AuditError", "CommandError", "ScenarioError", "SnapshotError", "World"]
