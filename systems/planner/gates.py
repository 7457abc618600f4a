"""Works out the `when` gates of NPCs' trees, and only after one of their inputs has changed."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from ...components.planner import GateOrder
from ...config.schema.data import is_number
from ...config.when import MEASURES, Input, inputs_of, parse_when
from ...native import Limit, Wake, enumeration
from ..core import Actor, Game, System, system
from .entry import when_inputs
from .planning import MAX_THINKS_AT_ONCE, Planning
from .tree import Tree

WATCHES = enumeration("WATCH")
WORDS, WORD = Limit.GATES // 64, (1 << 64) - 1
# Beyond any measure, and within what a snapshot's columns may hold.
FAR = 1e12
NO_TARGET = -1.0
# Seconds for which an audit lets a gate be out of date.
MAX_LAG = 0.5


class TreeGates:
    """The gates of one tree, and what they read."""

    def __init__(self, tree: Tree) -> None:
        self.shift, self.texts = tree.first_gate, [text for text, _ in tree.gates]
        self.whens = [parse_when(text) for text in self.texts]
        self.mask = (1 << len(self.whens)) - 1 << self.shift
        self.inputs = {one for when in self.whens for one in inputs_of(when)}
        self.keys = {one.key for one in self.inputs if one.source == "data"}
        # By measure: what it is compared with.
        self.bounds: dict[str, list[Any]] = {}
        for comparison in (one for when in self.whens for one in when.comparisons()):
            sides = comparison.left, comparison.right
            for side, other in (sides, sides[::-1]):
                if isinstance(side, Input) and side.source in MEASURES:
                    moves = isinstance(other, Input) and other.source in MEASURES
                    # Against another measure, any change of its own may matter.
                    self.bounds.setdefault(side.source, []).append(side if moves else other)
        self.watched = sum(WATCHES[measure] for measure in self.bounds)

    def bits(self, inputs: Mapping[str, Any]) -> int:
        return sum(when.holds(inputs) << at for at, when in enumerate(self.whens))


def _steady_range(value: float | None, bounds: Iterable[Any]) -> tuple[float, float]:
    """The widest range round a value in which no comparison with a bound changes."""
    if value is None:
        return NO_TARGET, NO_TARGET
    low, high = 0.0, FAR
    for bound in filter(is_number, bounds):
        if bound == value:
            return value, value
        if low <= bound < value:
            low = math.nextafter(bound, FAR)
        elif value < bound <= high:
            high = math.nextafter(bound, -FAR)
    return low, high


@system("gates")
class Gates(System):
    """Works the gates out again for each NPC that has a changed input, and wakes its tree.

    C compares health, the hour and the target's distance with the range in which no gate changes.
    """

    def __init__(self, game: Game, planning: Planning) -> None:
        super().__init__(game)
        used = {archetype.tree for archetype in game.archetypes.values()}
        self._trees = {
            name: TreeGates(tree)
            for name, tree in planning.trees.items()
            if tree.gates and name in used
        }
        self._by_type = [self._trees.get(archetype.tree) for archetype in game.archetypes.values()]
        self._below_gates = (1 << next(iter(planning.trees.values())).first_gate) - 1
        self._order = game.singleton(GateOrder)
        tables = game.tables
        self._open, self._inputs = tables.ints("gates.open"), tables.ints("watches.inputs")
        self._ranges = {measure: tables.vectors(f"watches.{measure}") for measure in MEASURES}
        self._stale_since: dict[int, int] = {}

    def _texts(self) -> dict[str, list[str]]:
        return {name: gates.texts for name, gates in self._trees.items()}

    def process(self) -> None:
        if self._trees:
            game = self.game
            for slot in game.core.simulation.watches_tripped(game.hour, MAX_THINKS_AT_ONCE):
                self.refresh(game.actors.at(slot))

    def refresh(self, npc: Actor) -> None:
        slot, gates = npc.slot, self._by_type[npc.archetype.index]
        if gates is None:
            return
        inputs = when_inputs(npc)
        bits = gates.bits(inputs)
        for measure, bounds in gates.bounds.items():
            lows, highs = self._ranges[measure]
            values = [bound.value(inputs) for bound in bounds]
            lows[slot], highs[slot] = _steady_range(inputs[measure], values)
        self._inputs[slot] = gates.watched
        flags = npc.flags & self._below_gates | bits << gates.shift
        if flags != npc.flags:
            npc.flags = flags
            self._store(slot, bits)
            npc.signal(Wake.CONDITIONS)

    def _store(self, slot: int, bits: int) -> None:
        for word in range(WORDS):
            self._open[slot * WORDS + word] = bits >> 64 * word & WORD

    def on_data_changed(self, npc: Actor, keys: Collection[str]) -> None:
        gates = self._by_type[npc.archetype.index]
        if gates and not gates.keys.isdisjoint(keys):
            self.refresh(npc)

    def on_variable_changed(self, name: str) -> None:
        for index, gates in enumerate(self._by_type):
            if gates and Input("variables", name) in gates.inputs:
                self.game.core.simulation.expire_watches(index)

    def on_started(self) -> None:
        self._order.by_tree = self._texts()

    def on_spawned(self, npc: Actor) -> None:
        if self._trees:
            self.refresh(npc)

    def on_revived(self, npc: Actor) -> None:
        self.on_spawned(npc)

    def on_removed(self, npc: Actor) -> None:
        if self._trees:
            self._clear(npc)

    def _clear(self, npc: Actor) -> None:
        npc.flags &= self._below_gates
        self._inputs[npc.slot] = 0
        self._store(npc.slot, 0)

    def on_type_changed(self, npc: Actor) -> None:
        self.on_removed(npc)
        self.on_spawned(npc)

    def faults(self) -> Iterator[str]:
        """An input may change after this system's turn, so a gate may lag for a few ticks."""
        now, stale_since = self.game.tick, {}
        for npc in self.game.actors if self._trees else ():
            gates = self._by_type[npc.archetype.index]
            if gates and npc.alive and npc.flags >> gates.shift != gates.bits(when_inputs(npc)):
                since = stale_since[npc.handle] = self._stale_since.get(npc.handle, now)
                if now - since > self.game.ticks(MAX_LAG):
                    yield f"a `when` of actor {npc.id} has been out of date since tick {since}"
        self._stale_since = stale_since

    def on_restored(self) -> None:
        """The saved bits stand, unless the scenario's gates have been edited since."""
        edited, self._order.by_tree = self._order.by_tree != self._texts(), self._texts()
        for npc in self.game.actors if edited or self._trees else ():
            if edited:
                self._clear(npc)
                self.refresh(npc)
                if self._by_type[npc.archetype.index]:
                    self._inputs[npc.slot] |= WATCHES["expired"]  # new variables come after this
            elif gates := self._by_type[npc.archetype.index]:
                words = self._open[npc.slot * WORDS : (npc.slot + 1) * WORDS]
                bits = sum(word << 64 * at for at, word in enumerate(words))
                npc.flags |= bits << gates.shift & gates.mask
