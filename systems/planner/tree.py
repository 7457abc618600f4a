"""A tree made ready to run: its leaves in order of priority, with their gates added up."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ...config.loading.layers import merge_tables
from ...config.pacing import pause_point
from ...config.schema import trees as written
from ...native import enumeration
from ..core import Game, Is
from ..core.conditions import BY_BIT, IN_C, bits_of
from .composites import Composite
from .entry import Entry
from .guard import guard, is_users
from .step import STEPS, Step

POSTURES = enumeration("POSTURE")
# The bit of each different `when` of one tree.
GateBits = dict[tuple[str, str], int]


def make_step(game: Game, name: str, tuning: Mapping[str, Any] | None) -> Step[Any]:
    """Builds a step with the scenario's tuning for it, and this tuning on top. With None, the step
    is only good for being stopped."""
    pause_point()
    cls = STEPS[name]
    game.words["step"].index(name)
    merged = merge_tables(game.scenario.steps.get(name, {}), dict(tuning or {}))
    model = cls.tuning_model
    lacking = tuning is None and any(
        one.is_required() and key not in merged for key, one in model.model_fields.items()
    )
    made = cls(model.model_construct() if lacking else model.model_validate(merged))
    vars(made)["name"] = name  # the class's own name may have gone to a plugin's step
    if is_users(cls):
        guard(made)
    return made


def _entry(game: Game, chain: tuple[written.Entry, ...], gates: GateBits, nested: bool) -> Entry:
    *above, spec = chain
    made = make_step(game, spec.step, spec.tuning)
    if isinstance(made, Composite):
        made.entries = tuple(_entry(game, (child,), gates, True) for child in spec.entries)
    gated = [link for link in chain if link.when is not None]
    needs = made.needs | bits_of([name for link in chain for name in link.needs])
    forbids = made.forbids | bits_of([name for link in chain for name in link.forbids])
    if not (nested or needs & Is.PRESENTING or any(link.presentation for link in chain)):
        forbids |= Is.PRESENTING
    traits = tuple(trait for link in chain for trait in link.traits)
    stances = [link.stance for link in chain if link.stance]
    return Entry(
        name=spec.label,
        step=made,
        parents=tuple(link.label for link in above),
        needs=needs | sum({gates[link.gate] for link in gated}),
        forbids=forbids,
        whens=tuple((gates[link.gate], link.gate[0]) for link in gated),
        held=sum({gates[link.gate] for link in gated if link.finish}),
        traits=traits,
        forced=all(link.forced for link in chain),
        cooldown=max(link.cooldown for link in chain),
        posture=POSTURES[stances[-1]] if stances else None,
        optional=spec.optional,
        weight=spec.weight,
        may_refuse=bool(traits) or type(made).refuse is not Step.refuse,
        preempt_reason=f"gave way to {spec.label}",
    )


def _leaves(game: Game, chain: tuple[written.Entry, ...], gates: GateBits) -> Iterator[Entry]:
    if chain[-1].step != written.PRIORITY:
        yield _entry(game, chain, gates, False)
        return
    for child in chain[-1].entries:
        yield from _leaves(game, (*chain, child), gates)


def nested_in(entry: Entry) -> Iterator[tuple[Entry, Entry]]:
    """Each entry within a `sequence` or a `choice`, after the one that it lies in."""
    for child in entry.step.entries if isinstance(entry.step, Composite) else ():
        yield entry, child
        yield from nested_in(child)


class OpenEntries(dict[int, tuple[Entry, ...]]):
    """By the bits of a tree's `watched` conditions and gates: the entries that they let run,
    highest first."""

    # Many gates that are independent have too many states to keep them all.
    MOST = 4096

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._entries = tuple(entries)

    def __missing__(self, bits: int) -> tuple[Entry, ...]:
        if len(self) == self.MOST:
            self.clear()
        found = self[bits] = tuple(
            one for one in self._entries if not (one.needs & ~bits or one.forbids & bits)
        )
        return found


class Tree:
    """A behaviour tree, flattened to its leaves. All NPCs that use the tree share it."""

    def __init__(
        self, spec: written.Tree, leaves: Iterable[Entry], gates: GateBits, first_gate: int
    ) -> None:
        self.entries = {entry.name: entry for entry in leaves}
        self.order = {name: at for at, name in enumerate(self.entries)}
        self.nested = {
            child.name: child for top in self.entries.values() for _, child in nested_in(top)
        }
        self.labels = [entry.label for entry in written.flatten(spec.entries)]
        # The gates' bits are in this order, from the bit with this number up.
        self.gates, self.first_gate = list(gates), first_gate
        # The conditions that some entry needs, and all those that any gate reads.
        self.needed = self.watched = 0
        for entry in (*self.entries.values(), *self.nested.values()):
            self.needed |= entry.needs
            self.watched |= entry.needs | entry.forbids | Is.PRESENTING
        self.open_entries = OpenEntries(self.entries.values())


def _gates_in(entries: list[written.Entry]) -> list[tuple[str, str]]:
    return [one.gate for one in written.flatten(entries) if one.when is not None]


def build_trees(game: Game) -> dict[str, Tree]:
    """Builds every tree. An entry that trees inherit from one another is built once, unless it has
    a `when`, whose bit differs from tree to tree."""
    first_gate = max(IN_C, *BY_BIT).bit_length()
    shared: dict[int, list[Entry]] = {}
    trees = {}
    for name, spec in game.scenario.trees.items():
        own = {
            id(top): found
            for top in spec.entries
            if id(top) not in shared and (found := _gates_in([top]))
        }
        order = dict.fromkeys(gate for found in own.values() for gate in found)
        gates = {gate: 1 << first_gate + at for at, gate in enumerate(order)}
        leaves: list[Entry] = []
        for top in spec.entries:
            built = shared.get(id(top)) or list(_leaves(game, (top,), gates))
            if id(top) not in own:
                shared[id(top)] = built
            leaves += built
        trees[name] = Tree(spec, leaves, gates, first_gate)
    return trees
