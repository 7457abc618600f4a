"""Position queries, which find cover, vantages, retreats and hiding places."""

from . import queries
from .cover import CoverSeeking
from .positions import Positions

__all__ = ["CoverSeeking", "Positions", "queries"]
