"""Services: what an NPC does at its own interval, whatever its tree is running."""

from . import area_alarm, band_upkeep, call_for_help, fighting, presence
from .greeting import Greetings
from .service import SERVICES, Services

__all__ = [
    "SERVICES",
    "Greetings",
    "Services",
    "area_alarm",
    "band_upkeep",
    "call_for_help",
    "fighting",
    "presence",
]
