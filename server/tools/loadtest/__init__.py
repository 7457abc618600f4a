"""The load test: thousands of real socket clients, and what they measure."""

from .bot import LoadSettings
from .runner import run_load

__all__ = ["LoadSettings", "run_load"]
