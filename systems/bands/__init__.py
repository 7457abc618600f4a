"""Bands that follow a leader, and guides who lead a player."""

from .bands import Bands, place_in, place_of
from .guides import GUIDE, end_lead

__all__ = ["GUIDE", "Bands", "end_lead", "place_in", "place_of"]
