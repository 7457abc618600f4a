"""Reads maps saved by Tiled, as XML or JSON."""
