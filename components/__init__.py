"""Plain data on entities. What C needs on every tick is in its columns instead, never in both."""

from .armies import Alliance, Army, Battle, Draft, Unit
from .npc import (
    Alertness,
    Band,
    Disturbance,
    Frame,
    Inventory,
    Job,
    Planner,
    ServiceSet,
    TargetTracker,
)
from .places import Area, Node
from .population import Census, Request, SetRun, SimEventRun
from .siege import Assault, Dock, EntryPoint, Lane, Siege
from .world import Agenda, Roster

__all__ = [
    "Agenda",
    "Alertness",
    "Alliance",
    "Area",
    "Army",
    "Assault",
    "Band",
    "Battle",
    "Census",
    "Disturbance",
    "Dock",
    "Draft",
    "EntryPoint",
    "Frame",
    "Inventory",
    "Job",
    "Lane",
    "Node",
    "Planner",
    "Request",
    "Roster",
    "ServiceSet",
    "SetRun",
    "Siege",
    "SimEventRun",
    "TargetTracker",
    "Unit",
]
