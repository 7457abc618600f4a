"""What a tick does, in order."""

import esper

from ..config import Grid, Scenario
from . import steps  # noqa: F401 (declares the shipped steps)
from .alarms import Alarms
from .armies import BattleNodes, Battles, Dispatch, Groups
from .bands import Bands
from .bands.followers import Buddies
from .combat import (
    Circles,
    Combat,
    Morale,
    context_actions,  # noqa: F401
)
from .core import Game, System
from .dungeon import Packs
from .inventory import Inventories
from .lifecycle import Deaths, Spawning
from .map import build_map
from .movement import (
    Aim,
    Avoidance,
    Movement,
    mount_commands,  # noqa: F401
)
from .movement.mounts import Mounts
from .npc import Npc
from .perception import Alerting, Markers, Senses
from .planner import Planning
from .population import Sets, SimEvents, Spawners, SpawnManager
from .scripting import Script
from .services import Greetings, Services
from .siege import Sieges, SiegeWorks
from .targeting import Lures, Targeting

SCHEDULE: dict[str, type[System]] = {
    "script": Script,
    "spawning": Spawning,
    "spawn_queue": SpawnManager,
    "spawners": Spawners,
    "sets": Sets,
    "sim_events": SimEvents,
    "siege_works": SiegeWorks,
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
    "buffs": Inventories,
    "alarms": Alarms,
    "lures": Lures,
    "bands": Bands,
    "buddies": Buddies,
    "deaths": Deaths,
}


def assemble(scenario: Scenario, grid: Grid) -> tuple[Game, dict[str, System]]:
    """Sets up the current esper world, with its map and systems and nobody in it."""
    game = Game(scenario, grid, Npc)
    build_map(game, grid)
    systems = {name: system(game) for name, system in SCHEDULE.items()}
    game.employ(systems)
    for place, system in enumerate(systems.values()):
        esper.add_processor(system, priority=-place)
    for system in systems.values():
        system.connect()
    return game, systems
