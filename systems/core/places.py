"""The named places of a map, and the checks on a place that a command gives."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...components.map import Area, Node
from ...config.loading.faults import unknown
from ...native import Cell, Point, xyz
from .commands import CommandError

if TYPE_CHECKING:
    from .game import Game


class Places:
    """A world's nodes and areas, by name."""

    def __init__(self, game: "Game") -> None:
        self._map, self._spec, self._size = game.core.map, game.scenario.map, game.size
        self.nodes: dict[str, Node] = {}
        self.tagged: dict[str, list[Node]] = {}
        # Nodes so near each other that only one can be held, under the name of the first.
        self.clusters: dict[str, list[Node]] = {}
        self.areas: dict[str, Area] = {}

    def is_open(self, at: Sequence[float]) -> bool:
        return not self._map.flags(*xyz(at)) & Cell.SOLID

    def on_the_map(self, place: Point | str, field: str = "at") -> Point:
        """As `locate`, but it also refuses a point that is off the map."""
        point = self.locate(place, field)
        column, row = self._spec.cell_of(point)
        if not (0 <= column < self._size[0] and 0 <= row < self._size[1]):
            raise CommandError(f"{field}: [{point[0]:g}, {point[1]:g}] is off the map", "refused")
        return point

    def locate(self, place: Point | str, field: str = "at") -> Point:
        """The point itself, or that of the node with this name. Raises CommandError."""
        if not isinstance(place, str):
            return place
        if place not in self.nodes:
            raise CommandError(f"{field}: {unknown('node', place, self.nodes)}", "not_found")
        return self.nodes[place].at
