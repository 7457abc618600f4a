"""Bands that follow a leader."""

from .bands import Bands, place_of

__all__ = ["Bands", "place_of"]
