"""Services: what an NPC does at its own interval, whatever its tree is running."""

from . import call_for_help
from .service import SERVICES, Services

__all__ = ["SERVICES", "Services", "call_for_help"]
