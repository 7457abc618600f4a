"""The read-only records that several parts give to steps."""

from dataclasses import dataclass

from ...config.loading.faults import unknown
from ...native import Point
from ..core import Game


@dataclass(slots=True, frozen=True)
class Node:
    """A named point of the map (a smart object). Keep its name in a step's state."""

    name: str
    """The node's name in the scenario."""
    at: Point
    """The node's position, as (x, y) in metres."""
    tags: tuple[str, ...]
    """What NPCs use the node for."""
    heading: float | None
    """The direction that an NPC faces at the node, in degrees; None if any will do."""
    action: str | None
    """The action that an NPC plays at the node; None if the step decides."""
    seconds: float | None
    """Seconds that the node's action lasts; None if the step decides."""
    arc: float
    """The full angle around the heading that an archer can shoot into, in degrees."""
    radius: float | None
    """The scenario's `radius` for the node, in metres; None if it gives none."""
    stance: str | None = None
    """The stance that an NPC takes at the node; None if it keeps its own."""


class NodesByName(dict[str, Node]):
    """Makes each view when it is first asked for."""

    def __init__(self, game: Game) -> None:
        self._nodes = game.places.nodes

    def __missing__(self, name: str) -> Node:
        if name not in self._nodes:
            raise LookupError(unknown("node", name, self._nodes))
        node = self._nodes[name]
        name, spec = node.name, node.spec
        view = self[name] = Node(
            name,
            node.at,
            tuple(node.tags),
            node.heading,
            spec.action,
            spec.seconds,
            spec.arc,
            spec.radius,
            spec.stance,
        )
        return view


@dataclass(slots=True)
class Fact:
    """What an NPC knows of another actor. It is a copy, so changing it changes nothing."""

    actor_id: int
    """The id of the actor that the fact is about."""
    at: Point
    """Where the NPC last sensed that actor, as (x, y) in metres."""
    sensed_at: float
    """When the NPC last sensed that actor, in seconds on the clock of `now`."""
    visible: bool
    """Whether the NPC sees that actor now."""
    awareness: str
    """How sure the NPC is, as in the `knows` query. `definite` means that it has recognised the
    actor."""
