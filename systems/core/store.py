"""Keeps esper's store small, and sound after a plugin has deleted entities from it.

esper has no public way to read its deferred deletes, to count a component's entities without
building a list, or to choose how it holds them. So this module, and no other, uses two of its
private tables.
"""

from collections.abc import Iterable, Iterator, MutableSet
from typing import TYPE_CHECKING, Any

import esper

from ...components.planner import Planner

if TYPE_CHECKING:
    from .game import Game

# A type of component that has this many entities is worth an `EntitySet`.
MANY_ENTITIES = 1024


class EntitySet(MutableSet[int]):
    """A bit for each entity. A `set` whose members come and go takes up to 100 bytes for each."""

    __slots__ = ("_count", "_runs")

    def __init__(self, entities: Iterable[int] = ()) -> None:
        # By the high bits of an entity: a bit for each value of its low 8 bits.
        self._runs: dict[int, int] = {}
        self._count = 0
        for entity in entities:
            self.add(entity)

    def __len__(self) -> int:
        return self._count

    def __contains__(self, entity: Any) -> bool:
        return bool(self._runs.get(entity >> 8, 0) >> (entity & 255) & 1)

    def __iter__(self) -> Iterator[int]:
        for run, bits in self._runs.items():
            digits = enumerate(reversed(f"{bits:b}"), run << 8)
            yield from [entity for entity, digit in digits if digit == "1"]

    def add(self, entity: int) -> None:
        run = entity >> 8
        old = self._runs.get(run, 0)
        if (new := old | 1 << (entity & 255)) != old:
            self._runs[run] = new
            self._count += 1

    def discard(self, entity: int) -> None:
        run, bit = entity >> 8, 1 << (entity & 255)
        old = self._runs.get(run, 0)
        if old & bit:
            self._count -= 1
            if old == bit:
                del self._runs[run]
            else:
                self._runs[run] = old ^ bit


def compact_store(kinds: Iterable[type[Any]]) -> None:
    """Has esper hold the entities of these types of component as bits, where there are many."""
    holders: dict[type[Any], Any] = esper._components
    for kind in kinds:
        if type(held := holders.get(kind)) is set and len(held) >= MANY_ENTITIES:
            holders[kind] = EntitySet(held)


def settle_deletes(game: "Game") -> None:
    """Carries out deferred deletes, which a snapshot could not keep and `esper.process` could trip
    over. If the entity was an actor's, the actor is removed when the tick or the command ends."""
    if deferred := esper._dead_entities:
        entities = sorted(deferred)
        deferred.clear()
        for entity in entities:
            if esper.entity_exists(entity) and entity != game.entity:
                esper.delete_entity(entity, immediate=True)
    if len(esper._components.get(Planner, ())) < len(game.actors.by_id):
        for actor in game.actors:
            if not esper.entity_exists(actor.entity):
                game.actors.renew_entity(actor)
                game.guard.deferred.append(({"do": "remove", "actor": actor.id}, None))
