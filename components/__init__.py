"""Typed records on esper entities. What C needs on every tick is in its columns, never in both.

These five are public, for queries. Their fields are not.
"""

from .bands import Band
from .perception import Alertness
from .planner import Planner
from .services import ServiceSet
from .targeting import TargetTracker

__all__ = ["Alertness", "Band", "Planner", "ServiceSet", "TargetTracker"]
