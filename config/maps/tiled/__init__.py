"""Reads maps saved by Tiled, as XML or JSON."""

from .leniency import Leniency, leniently
from .reading import TiledMap, read_tiled

__all__ = ["Leniency", "TiledMap", "leniently", "read_tiled"]
