"""Services: what an NPC does at its own interval, whatever its tree is running."""

from . import area_alarm, call_for_help
from .service import SERVICES, Services

__all__ = ["SERVICES", "Services", "area_alarm", "call_for_help"]
