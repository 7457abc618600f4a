"""The parts of `Npc`, by subject. Each is a view that keeps no state of its own."""

from ...components.positions import Position
from .abilities import Abilities, Beam
from .alarm import Alarm
from .combat import Combat
from .data import Data
from .disturbance import Disturbance, Fixture
from .duties import Duties, Waypoint
from .map import Map
from .mood import Mood
from .nodes import Nodes
from .orders import AnimateOrder, GuideOrder, MoveOrder, NodeOrder, Orders, SteerOrder
from .pack import Pack
from .part import NpcSystems
from .positions import Positions
from .riding import Riding
from .squad import Squad
from .views import Fact, Node

__all__ = [
    "Abilities",
    "Alarm",
    "AnimateOrder",
    "Beam",
    "Combat",
    "Data",
    "Disturbance",
    "Duties",
    "Fact",
    "Fixture",
    "GuideOrder",
    "Map",
    "Mood",
    "MoveOrder",
    "Node",
    "NodeOrder",
    "Nodes",
    "NpcSystems",
    "Orders",
    "Pack",
    "Position",
    "Positions",
    "Riding",
    "Squad",
    "SteerOrder",
    "Waypoint",
]
