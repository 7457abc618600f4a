"""Reads maps saved by Tiled, as XML or JSON."""

from .reading import TiledMap, read_tiled

__all__ = ["TiledMap", "read_tiled"]
