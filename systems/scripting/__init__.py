"""A scenario's script."""

from .script import Script

__all__ = ["Script"]
