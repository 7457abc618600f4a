"""The part of an Npc that finds, holds and captures nodes."""

from collections.abc import Sequence

from ...native import SLOT_BITS, distance_between
from ..map import free_nodes, is_free
from .arguments import as_finite, as_spot
from .part import Part
from .views import Node


class Nodes(Part):
    """`npc.nodes`: the named points of the map. Where a node is taken, its name will do."""

    __slots__ = ()

    def get(self, name: str) -> Node:
        """The node with this name. Raises LookupError if there is none."""
        return self._npc._systems.nodes[name]

    def tagged(self, tag: str) -> list[Node]:
        """Every node with this tag, in the scenario's order."""
        views, tagged = self._npc._systems.nodes, self._npc.game.places.tagged
        return [views[node.name] for node in tagged[tag]] if tag in tagged else []

    def has_any(self, tag: str) -> bool:
        """Whether the map has a node with this tag."""
        return tag in self._npc.game.places.tagged

    def near(
        self, radius: float, tag: str | None = None, point: Sequence[float] | None = None
    ) -> list[Node]:
        """The nodes within `radius` metres of the NPC, or of `point`, nearest first. With a tag,
        only the nodes that have it."""
        npc, places, radius = self._npc, self._npc.game.places, as_finite(radius, "radius")
        centre = npc.position if point is None else as_spot(npc, point)
        nodes = places.nodes.values() if tag is None else places.tagged.get(tag, ())
        found = [node for node in nodes if distance_between(centre, node.at) <= radius]
        found.sort(key=lambda node: distance_between(centre, node.at))
        return [npc._systems.nodes[node.name] for node in found]

    def free(self, tag: str, area: str | None = None) -> list[Node]:
        """The nodes with this tag that nobody holds, that the NPC can reach, and that its level of
        alertness allows. With an area's name, only the nodes inside that area."""
        npc, within = self._npc, None if area is None else self._area(area)
        unrestricted = npc._systems.alerting.level_of(npc).restricted_nodes
        return [
            npc._systems.nodes[node.name]
            for node in free_nodes(npc.game, tag)
            if (unrestricted or not node.spec.restricted)
            and (within is None or npc.game.places.inside(within, node.at))
            and npc.can_reach(node.at)
        ]

    def is_free(self, node: Node | str) -> bool:
        """Whether no other NPC holds the node, or one that is very near it."""
        return set(self.holders(node)) <= {self._npc.id}

    def holders(self, node: Node | str) -> list[int]:
        """The ids of the NPCs that hold this node, or one so close that the two count as one."""
        cluster = self._npc.game.places.clusters[self._node(node).cluster]
        return [near.holder >> SLOT_BITS for near in cluster if near.holder]

    @property
    def held(self) -> Node | None:
        """The node that the running step holds; None if it holds none."""
        frame = getattr(self._npc, "frame", None)
        return self.get(frame.node) if frame and frame.node is not None else None

    def hold(self, node: Node | str) -> bool:
        """Reserves a node until the step ends, in place of any that the step held. False if the
        node is not free. Only a running step may call this."""
        npc, wanted = self._npc, self._node(node)
        frame = getattr(npc, "frame", None)
        if not any(running is frame for running in npc.planner.stack):
            raise RuntimeError("a node can be held only from `start`, `resume` or `child_ended`")
        self.release()
        if not is_free(npc.game, wanted):
            return False
        wanted.holder, npc.frame.node = npc.handle, wanted.name
        return True

    def release(self) -> None:
        """Frees the node that the running step holds, if it holds one."""
        frame = getattr(self._npc, "frame", None)
        if frame and frame.node is not None:
            self._npc.game.places.nodes[frame.node].holder, frame.node = 0, None

    @property
    def battle_node(self) -> Node | None:
        """The battle node that the NPC's group has sent it to hold; None if there is none."""
        node = self._npc._systems.battle_nodes.node_of(self._npc)
        return self.get(node.name) if node else None

    def is_captured(self, node: Node | str) -> bool:
        """Whether the NPC's side, or an ally of it, owns this battle node."""
        return self._npc._systems.battle_nodes.is_ours(self._node(node), self._npc)

    def capture(self, node: Node | str) -> None:
        """Gives a battle node to the NPC's side, and raises the event `battle_node`."""
        captured = self._node(node)
        if "battle" not in captured.tags:
            raise ValueError(f'the node "{captured.name}" lacks the tag "battle"')
        self._npc._systems.battle_nodes.capture(captured, self._npc)
