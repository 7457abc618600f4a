"""Gives each entity of a running world a twin in the world that is to follow it.

Copying the components of 10,000 actors would hold up several ticks, so a twin may borrow them.
The old world must stay whole until the new one has replaced it: so whatever changes an actor before
then must first call `own`, or be able to undo its change.
"""

from collections.abc import Iterable, Sequence
from itertools import compress
from operator import is_, ne
from typing import TYPE_CHECKING, Any

import esper
import structlog

from ...components.bands import Band
from ...components.declaring import DECLARED
from ...components.services import ServiceSet
from ...config.pacing import pause_point
from ...systems.core import Actor, Game, System
from ...systems.core.actor import REFERENCES
from ...systems.core.system import SYSTEMS
from ...systems.planner import STEPS
from ...systems.planner.step import Step
from ...systems.services.service import SERVICES
from .copying import copied, copied_fields, runs_plugins_step
from .entities import built_already, entity_for, fill_entity

if TYPE_CHECKING:
    from .world import World

Components = Sequence[Any]
log = structlog.get_logger()


def _lendable() -> frozenset[type[Any]]:
    """The types of component that nothing changes in a reload without asking for its own."""
    hooked = any(SYSTEMS[name].on_restored is not System.on_restored for name in SYSTEMS.plugins)
    if hooked or any(STEPS[name].stop is not Step.stop for name in STEPS.plugins):
        return frozenset()  # a plugin's code will run, and could change any actor
    # A step that stops may reorder its band, and plugins' services have their timers set again.
    changed = {Band, ServiceSet} if SERVICES.plugins else {Band}
    return frozenset(cls for cls, one in DECLARED.items() if not one.by_plugin) - changed


def _declared(components: Components) -> Components:
    return [one for one in components if type(one) in DECLARED]


def _saved(components: Components) -> Components:
    if len(kept := _declared(components)) < len(components):
        for cls in {type(one) for one in components} - DECLARED.keys():
            log.error("a class without @component is not saved", name=cls.__name__)
    return kept


def _swap(actor: Actor, component: object) -> None:
    esper.add_component(actor.entity, component)
    if name := REFERENCES.get(type(component)):
        setattr(actor, name, component)


class Twins:
    """Use it with the new world as esper's current one."""

    def __init__(self, old: "World", game: Game, borrows: bool) -> None:
        """Makes the twins of the entities that there are now. The old world may tick meanwhile."""
        self._old, self._game = old, game
        self._lendable = _lendable() if borrows else frozenset()
        self._built = built_already()
        # Each is by old entity. The twin of one that is no actor:
        self._others: dict[int, int] = {old._game.entity: game.entity}
        # An actor's twin, and the components that it was made with:
        self._twins: dict[int, Actor] = {}
        self._had: dict[int, Components] = {}
        # Those of them that it may not borrow, if any:
        self._unlent: dict[int, Components] = {}
        self._types = self._types_now()
        self._add_twins(self._entities_now())

    @property
    def borrows(self) -> bool:
        return bool(self._lendable)

    def _types_now(self) -> list[int]:
        tables = self._old._game.tables
        return tables.ints("identities.type")[: tables.used("actors")].tolist()

    def _entities_now(self) -> list[int]:
        with self._old._entered():
            return sorted(esper.get_entities())

    def _components(self, entities: Iterable[int]) -> list[Components]:
        with self._old._entered():
            return list(map(esper.components_for_entity, entities))

    def _add_twins(self, entities: list[int]) -> None:
        """Oldest first, since the order of entities is saved."""
        actors = list(map(self._old._game.actors.by_entity.get, entities))
        types = [actor.archetype.name if actor else "" for actor in actors]
        for entity, actor, kind, components in zip(
            entities, actors, types, self._components(entities), strict=True
        ):
            if actor:
                self._add_actor(entity, actor.handle, kind, components)
            elif entity not in self._others:
                pause_point()
                keys = {
                    type(one): {key: getattr(one, key)}
                    for one in _declared(components)
                    if (key := DECLARED[type(one)].key)
                }
                self._others[entity] = entity_for(self._built, keys)

    def _add_actor(self, entity: int, handle: int, kind: str, components: Components) -> Actor:
        archetypes = self._game.archetypes
        # An actor whose type has gone may yet leave, or else the reload is refused.
        archetype = archetypes.get(kind) or next(iter(archetypes.values()))
        twin = self._game.actors.add(handle, archetype, None, _declared(components))
        self._twins[entity], self._had[entity] = twin, components
        self._unlent.pop(entity, None)
        if unlent := [one for one in components if type(one) not in self._lendable]:
            self._unlent[entity] = unlent
        return twin

    def catch_up(self) -> None:
        """Brings the twins up to the old world as it is now. It visits only those that differ."""
        game, old = self._game, self._old._game
        entities, known = set(self._entities_now()), self._twins.keys() | self._others.keys()
        self._remove(known - entities)
        for entity in self._changed():
            self._renew(old.actors.by_entity[entity])
        self._add_twins(sorted(entities - known))
        for entity, components in self._unlent.items():
            for component in _saved(components):
                _swap(self._twins[entity], copied(component))
        for other, own in zip(self._others.values(), self._components(self._others), strict=True):
            fill_entity(other, {type(one): copied_fields(one) for one in _saved(own)})
        for twin in self._twins.values() if STEPS.plugins and self.borrows else ():
            if runs_plugins_step(twin.planner):
                _swap(twin, copied(twin.planner))
        actors = game.actors
        actors.by_name |= {name: actors.by_id[one.id] for name, one in old.actors.by_name.items()}
        actors._by_entity = None
        actors.by_slot += [None] * (game.tables.used("actors") - len(actors.by_slot))
        for index in game.indexes.values():
            index.rebuild()

    def _changed(self) -> set[int]:
        """The actors whose components or type are not those that their twins were made with."""
        old = self._old._game.actors
        with self._old._entered():
            has: Iterable[Components] = map(esper.components_for_entity, self._had)
            changed = {
                entity
                for (entity, then), now in zip(self._had.items(), has, strict=True)
                if len(now) != len(then) or not all(map(is_, now, then))
            }
        retyped = compress(old.by_slot, map(ne, self._types, self._types_now()))
        return changed | {one.entity for one in retyped if one and one.entity in self._twins}

    def _remove(self, entities: Iterable[int]) -> None:
        actors = self._game.actors
        for entity in entities:
            if twin := self._twins.pop(entity, None):
                del actors.by_id[twin.id], self._had[entity]
                self._unlent.pop(entity, None)
                actors.by_slot[twin.slot] = None
                esper.delete_entity(twin.entity, immediate=True)
            elif (other := self._others.pop(entity)) not in self._built.values():
                esper.delete_entity(other, immediate=True)

    def _renew(self, actor: Actor) -> None:
        """Makes another twin, on the entity of the last."""
        kept, (components,) = self._twins[actor.entity].entity, self._components([actor.entity])
        twin = self._add_actor(actor.entity, actor.handle, actor.archetype.name, components)
        esper.delete_entity(twin.entity, immediate=True)
        twin.entity = kept
        stale: Components = esper.components_for_entity(kept)
        for component in stale:
            esper.remove_component(kept, type(component))
        for component in _declared(components):
            esper.add_component(kept, component)

    def own(self, actor: Actor) -> None:
        """Gives the actor copies of the components that it has borrowed."""
        components: Components = esper.components_for_entity(actor.entity)
        for component in components:
            if type(component) in self._lendable:
                _swap(actor, copied(component))
