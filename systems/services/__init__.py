"""Services: what an NPC does at its own interval, whatever its tree is running."""

from . import area_alarm, band_upkeep, call_for_help, fighting, presence
from .greeting import Greetings
from .service import SERVICES, Services
from .upkeep import Upkeep

__all__ = [
    "SERVICES",
    "Greetings",
    "Services",
    "Upkeep",
    "area_alarm",
    "band_upkeep",
    "call_for_help",
    "fighting",
    "presence",
]
