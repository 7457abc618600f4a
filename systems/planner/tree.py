"""A tree made ready to run: its leaves in order of priority, with their gates added up."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ...config.loading.layers import merge_tables
from ...config.schema import trees as written
from ...native import Wake
from ..core import Game, Is
from ..core.conditions import bits_of, gate_refusal
from .guard import guard, is_users
from .step import STEPS, Refusal, Step, StepTuning, step


@step(written.PRIORITY)
class Priority(Step[StepTuning]):
    """Runs the first of its children that can.

    A nested list is laid out flat when its tree is built, so choosing among its children costs
    no more than choosing at the top.
    """


@dataclass(slots=True, frozen=True)
class Entry:
    """One leaf of a tree, with the gates of its parents added to its own."""

    name: str
    step: Step[Any]
    # The priority entries that it lies within, outermost first.
    parents: tuple[str, ...]
    needs: int
    forbids: int
    traits: tuple[str, ...]
    forced: bool
    cooldown: float
    may_refuse: bool
    # The reason that a lower entry is given when this one interrupts it.
    preempt_reason: str

    def refuse(self, npc: Any) -> Refusal | None:
        for trait in self.traits:
            if not npc.has_trait(trait):
                return Refusal(f'lacks the trait "{trait}"', until=Wake.ORDERS)
        return self.step.refuse(npc)

    def gate_refusal(self, bits: int) -> str | None:
        return gate_refusal(bits, self.needs, self.forbids)


def make_step(game: Game, name: str, tuning: Mapping[str, Any]) -> Step[Any]:
    """Builds a step with the scenario's tuning for it, and this tuning on top."""
    cls = STEPS[name]
    game.words["step"].index(name)
    merged = merge_tables(game.scenario.steps.get(name, {}), dict(tuning))
    made = cls(cls.tuning_model.model_validate(merged))
    vars(made)["name"] = name  # the class's own name may have gone to a plugin's step
    if is_users(cls):
        guard(made)
    return made


def _leaves(game: Game, spec: written.Entry, above: tuple[written.Entry, ...]) -> Iterator[Entry]:
    chain = (*above, spec)
    for child in spec.entries:
        yield from _leaves(game, child, chain)
    if spec.entries:
        return
    made = make_step(game, spec.step, spec.tuning)
    needs = made.needs | bits_of([name for link in chain for name in link.needs])
    forbids = made.forbids | bits_of([name for link in chain for name in link.forbids])
    if not needs & Is.PRESENTING and not any(link.presentation for link in chain):
        forbids |= Is.PRESENTING
    traits = tuple(trait for link in chain for trait in link.traits)
    yield Entry(
        name=spec.label,
        step=made,
        parents=tuple(link.label for link in above),
        needs=needs,
        forbids=forbids,
        traits=traits,
        forced=all(link.forced for link in chain),
        cooldown=max(link.cooldown for link in chain),
        may_refuse=bool(traits) or type(made).refuse is not Step.refuse,
        preempt_reason=f"gave way to {spec.label}",
    )


class OpenEntries(dict[int, tuple[Entry, ...]]):
    """By the bits of a tree's `watched` conditions: the entries whose gates they pass, highest
    first."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._entries = tuple(entries)

    def __missing__(self, bits: int) -> tuple[Entry, ...]:
        found = self[bits] = tuple(entry for entry in self._entries if not entry.gate_refusal(bits))
        return found


class Tree:
    """A behaviour tree, flattened to its leaves. All NPCs that use the tree share it."""

    def __init__(self, spec: written.Tree, leaves: Iterable[Entry]) -> None:
        self.entries = {entry.name: entry for entry in leaves}
        self.labels = [entry.label for _, entry in written.walk(spec.entries, ())]
        # The conditions that some entry needs, and all those that any gate reads.
        self.needed = self.watched = 0
        for entry in self.entries.values():
            self.needed |= entry.needs
            self.watched |= entry.needs | entry.forbids | Is.PRESENTING
        self.open_entries = OpenEntries(self.entries.values())


def build_trees(game: Game) -> dict[str, Tree]:
    """Builds every tree. An entry that trees inherit from one another is built once."""
    specs = game.scenario.trees
    tops = {id(top): top for spec in specs.values() for top in spec.entries}
    built = {key: list(_leaves(game, top, ())) for key, top in tops.items()}
    return {
        name: Tree(spec, (leaf for top in spec.entries for leaf in built[id(top)]))
        for name, spec in specs.items()
    }
