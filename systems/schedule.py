"""What a tick does, in order."""

import esper

from ..config import Grid, Scenario
from . import steps  # noqa: F401 (declares the shipped steps)
from .alarms import Alarms
from .ambient import Contests, Sets, Spawners, SpawnManager
from .armies import BattleNodes, Battles, Dispatch, Groups
from .bands import Bands
from .combat import Circles, Combat, Morale
from .kits import Kits
from .mounts import Mounts
from .movement import Aim, Avoidance, Movement
from .npc import Npc
from .packs import Packs
from .planner import Planning
from .population import Buddies, Deaths, Script, Spawning
from .senses import Alerting, Markers, Senses
from .services import Greetings, Services
from .siege import Sieges, Works
from .stage import Stage, System
from .targeting import Lures, Targeting
from .terrain import lay_out

SCHEDULE: dict[str, type[System]] = {
    "script": Script,
    "spawning": Spawning,
    "spawn_queue": SpawnManager,
    "spawners": Spawners,
    "sets": Sets,
    "sim_events": Contests,
    "siege_works": Works,
    "armies": Battles,
    "sieges": Sieges,
    "group_sync": Groups,
    "group_dispatch": Dispatch,
    "battle_nodes": BattleNodes,
    "senses": Senses,
    "alertness": Alerting,
    "packs": Packs,
    # The NPC update
    "targeting": Targeting,
    "circles": Circles,
    "aim": Aim,
    "movement": Movement,
    "plan_tree": Planning,
    "avoidance": Avoidance,
    "mounts": Mounts,
    "services": Services,
    "morale": Morale,
    "greetings": Greetings,
    "markers": Markers,
    # What comes of it
    "combat": Combat,
    "buffs": Kits,
    "alarms": Alarms,
    "lures": Lures,
    "bands": Bands,
    "buddies": Buddies,
    "deaths": Deaths,
}


def assemble(scenario: Scenario, grid: Grid) -> tuple[Stage, dict[str, System]]:
    """Sets up the current esper world, with its map and systems and nobody in it."""
    stage = Stage(scenario, grid, Npc)
    lay_out(stage, grid)
    systems = {name: system(stage) for name, system in SCHEDULE.items()}
    stage.employ(systems)
    for place, system in enumerate(systems.values()):
        esper.add_processor(system, priority=-place)
    for system in systems.values():
        system.connect()
    return stage, systems
