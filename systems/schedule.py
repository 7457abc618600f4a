"""What a tick does, in order."""

from functools import partial

import esper

from ..config import Grid, Scenario
from . import steps  # noqa: F401 (declares the shipped steps)
from .alarms import Alarms
from .armies import BattleNodes, Battles, Dispatch, Groups
from .bands import Bands, Buddies
from .combat import (
    Circles,
    Combat,
    ContextActions,
    Fighters,
    Morale,
)
from .core import SYSTEMS, Game, System
from .core.ordering import place
from .core.plugin_systems import give_components, guard_system
from .core.wiring import Hooks
from .core.words import free_unused_words
from .dungeon import Packs
from .facade import NpcSystems
from .inventory import Inventories
from .jobs import Jobs
from .lifecycle import Deaths, Knockouts, Retyping, Spawning
from .map import Obstacles, build_map
from .movement import (
    Aim,
    Avoidance,
    Mounts,
    Movement,
)
from .npc import Npc
from .perception import Alerting, Lights, Markers, Senses, Talk
from .planner import Blackboards, Gates, Planning
from .population import Sets, SimEvents, Spawners, SpawnManager
from .positions import CoverSeeking, Positions
from .scripting import Script
from .services import Greetings, Services, Upkeep
from .siege import Sieges, SiegeWorks
from .targeting import Grudges, Lures, Targeting
from .travel import Exits

SCHEDULE: tuple[type[System], ...] = (
    Script,
    Blackboards,
    Spawning,
    SpawnManager,
    Spawners,
    Sets,
    SimEvents,
    SiegeWorks,
    Battles,
    Sieges,
    Groups,
    Dispatch,
    BattleNodes,
    Obstacles,
    Jobs,
    Lights,
    Senses,
    Grudges,
    Alerting,
    Packs,
    # The NPC update
    Targeting,
    Circles,
    Positions,
    CoverSeeking,
    Aim,
    Movement,
    Gates,
    Planning,
    Avoidance,
    Mounts,
    Services,
    Greetings,
    Morale,
    Fighters,
    Talk,
    Markers,
    ContextActions,
    # What comes of it
    Combat,
    Knockouts,
    Inventories,
    Alarms,
    Lures,
    Upkeep,
    Bands,
    Buddies,
    Deaths,
    Exits,
)

# These answer a hook (a death, a removal, a change of side) first, in this order: the steps must
# stop before what they read is cleared. The others answer after them, in the order above.
FIRST_TO_HEAR: tuple[type[System], ...] = (
    Planning,
    Movement,
    SpawnManager,
    Mounts,
    Morale,
    Inventories,
    Bands,
    Packs,
    Buddies,
)


def system_names() -> list[str]:
    """Ours and plugins', in the order that they run."""
    names = {cls: name for name, cls in SYSTEMS.items() if name not in SYSTEMS.plugins}
    wanted = {name: SYSTEMS[name].scheduled[:2] for name in SYSTEMS.plugins}
    return place("system", [names[cls] for cls in SCHEDULE], wanted)


def assemble(scenario: Scenario, grid: Grid) -> Game:
    """Sets up the current esper world, with its map and systems and nobody in it."""
    game = Game(scenario, grid)
    build_map(game, grid)
    systems = game.systems
    for cls in SCHEDULE:
        systems.build(cls)
    systems.build(Retyping)
    game.actors.make = partial(Npc, systems.build(NpcSystems))
    free_unused_words(game)
    for rank, name in enumerate(system_names()):
        is_plugins = name in SYSTEMS.plugins
        systems[name] = guard_system(game, name) if is_plugins else systems.build(SYSTEMS[name])
        esper.add_processor(systems[name], priority=-rank)
    first = [systems.build(cls) for cls in FIRST_TO_HEAR]
    game.hooks = Hooks([*first, *(one for one in systems.values() if one not in first)])
    give_components(game)
    return game
