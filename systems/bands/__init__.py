"""Bands that follow a leader, a player's followers, and guides that lead a player."""

from . import commands, queries
from .bands import Bands, place_in, place_of
from .followers import Buddies
from .guides import GUIDE, end_guiding

__all__ = [
    "GUIDE",
    "Bands",
    "Buddies",
    "commands",
    "end_guiding",
    "place_in",
    "place_of",
    "queries",
]
