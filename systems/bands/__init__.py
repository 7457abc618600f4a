"""Bands that follow a leader."""

from .bands import Bands

__all__ = ["Bands"]
