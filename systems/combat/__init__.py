"""Landing blows and shots."""

from .resolution import Combat

__all__ = ["Combat"]
