"""What every part of an Npc has: the NPC, and the systems that do the work."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from ...components import map as stored
from ...config.loading.faults import unknown
from ..alarms import Alarms
from ..armies import BattleNodes
from ..bands import Bands
from ..core import Game
from ..dungeon import Packs
from ..inventory import Inventories
from ..lifecycle import Knockouts
from ..movement import Mounts
from ..perception import Alerting, Lights
from ..planner import Blackboards
from ..population import SpawnManager
from ..positions import Positions
from ..services import Upkeep
from ..targeting import Lures, Targeting
from .arguments import gone
from .views import Node, NodesByName

if TYPE_CHECKING:
    from ..npc import Npc


@dataclass(frozen=True)
class NpcSystems:
    """The systems that an Npc and its parts call. All the actors of a world share one."""

    game: Game
    alarms: Alarms
    alerting: Alerting
    bands: Bands
    battle_nodes: BattleNodes
    inventories: Inventories
    lures: Lures
    mounts: Mounts
    packs: Packs
    spawn_manager: SpawnManager
    targeting: Targeting
    blackboards: Blackboards
    knockouts: Knockouts
    lights: Lights
    upkeep: Upkeep
    positions: Positions

    @cached_property
    def nodes(self) -> NodesByName:
        return NodesByName(self.game)


class Part:
    """Made on each use, so that an NPC spends no memory on its parts."""

    __slots__ = ("_npc",)

    def __init__(self, npc: "Npc") -> None:
        if npc.game.tables.handle[npc.slot] != npc.handle:
            raise gone(npc)
        self._npc = npc

    def _node(self, node: Node | str) -> stored.Node:
        """The component behind a view or a name."""
        view = self._npc._systems.nodes[node.name if isinstance(node, Node) else node]
        return self._npc.game.places.nodes[view.name]

    def _area(self, name: str) -> stored.Area:
        areas = self._npc.game.places.areas
        if name not in areas:
            raise LookupError(unknown("area", name, areas))
        return areas[name]
