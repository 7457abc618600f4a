"""Choosing a target, and landing blows and shots on it."""

from .resolution import Combat
from .selects import SELECTS
from .targeting import Targeting, threats

__all__ = ["SELECTS", "Combat", "Targeting", "threats"]
