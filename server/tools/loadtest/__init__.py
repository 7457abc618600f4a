"""The load test: thousands of real socket clients, and what they measure."""

from .runner import run_load
from .settings import LoadSettings

__all__ = ["LoadSettings", "run_load"]
