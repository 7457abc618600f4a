"""Real socket clients by the thousand, and what they measure."""

from .bot import Load
from .crowd import run_load

__all__ = ["Load", "run_load"]
