"""Every actor of a world, and the ways to find one."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NoReturn

import esper

from ...components.causes import FormerNames
from ...config.loading.faults import quote, unknown
from ...config.pacing import pause_point
from ...native import SLOT_BITS, SLOT_MASK
from .actor import REFERENCES, Actor
from .archetypes import Archetype
from .commands import CommandError
from .store import MANY_ENTITIES, compact_store

if TYPE_CHECKING:
    from .game import Game


def _has_left(actor: Actor) -> NoReturn:
    raise LookupError(f"actor {actor.id} has left the world")


@cache
def _as_removed(cls: Any) -> Any:
    """The class of an actor that has left: it has its `id`, is not `alive`, and has no slot."""
    members = {"__slots__": (), "alive": False, "slot": property(_has_left)}
    return type(cls.__name__, (cls,), members)


class Actors:
    """Players, NPCs and corpses. A handle is an actor's id above its slot in C's tables."""

    def __init__(self, game: "Game") -> None:
        self._game = game
        # The schedule puts the class that steps and plugins know here.
        self.make: Callable[[Game, int, Archetype, Sequence[object]], Actor] = Actor
        self.by_slot: list[Actor | None] = []
        self.by_id: dict[int, Actor] = {}
        self.by_name: dict[str, Actor] = {}
        self._by_entity: dict[int, Actor] | None = None

    def __len__(self) -> int:
        return len(self.by_id)

    def __iter__(self) -> Iterator[Actor]:
        """By slot. Too slow for use in a tick."""
        return (actor for actor in self.by_slot if actor is not None)

    @property
    def by_entity(self) -> dict[int, Actor]:
        """Kept from its first use on. A world without plugins seldom needs the memory."""
        if self._by_entity is None:
            self._by_entity = {actor.entity: actor for actor in self}
        return self._by_entity

    @property
    def is_full(self) -> bool:
        return len(self.by_id) >= self._game.scenario.limits.actors

    def add(
        self, handle: int, archetype: Archetype, name: str | None, components: Sequence[object]
    ) -> Actor:
        pause_point()
        actor = self.make(self._game, handle, archetype, components)
        while len(self.by_slot) <= actor.slot:
            self.by_slot.append(None)
        self.by_slot[actor.slot] = self.by_id[handle >> SLOT_BITS] = actor
        if self._by_entity is not None:
            self._by_entity[actor.entity] = actor
        if name:
            self.by_name[name] = actor
        if not len(self.by_id) % MANY_ENTITIES:
            compact_store(REFERENCES)
        return actor

    def despawn(self, actor: Actor) -> None:
        """Takes the actor out of the world. NPCs may still know of it: see `Deaths.remove`."""
        game = self._game
        for hook in (
            game.hooks.removed if game.tables.alive[actor.slot] else game.hooks.corpse_removed
        ):
            hook(actor)
        name = self.by_name and actor.name
        game.core.actors.remove(actor.handle)
        if game.events.watches_native:
            game.events.gather()  # while a script can still tell who it was
        if name:
            del self.by_name[name]
            game.singleton(FormerNames).add(actor.id, name)
        del self.by_id[actor.handle >> SLOT_BITS]
        if self._by_entity is not None:
            del self._by_entity[actor.entity]
        self.by_slot[actor.slot] = None
        esper.delete_entity(actor.entity, immediate=True)
        # Its slot will be another's, so whoever has kept the actor must not read through it.
        cls: Any = type(actor)
        actor.__class__ = _as_removed(cls)

    def renew_entity(self, actor: Actor) -> None:
        """Gives an actor whose entity has been deleted a new one, with our own components."""
        held = (getattr(actor, name) for name in REFERENCES.values())
        actor.entity = esper.create_entity(*(one for one in held if type(one) in REFERENCES))
        self._by_entity = None

    def change_side(self, actor: Actor, side: str) -> None:
        """The caller has checked that there is room for the side."""
        game = self._game
        if side == actor.side:
            return
        for hook in game.hooks.leaving_side:
            hook(actor)
        game.core.actors.set_side(actor.handle, game.sides.index(side))
        for hook in game.hooks.side_changed:
            hook(actor)

    def at(self, slot: int) -> Actor:
        """The actor in a slot that C has just listed, so that it cannot be empty."""
        actor = self.by_slot[slot]
        assert actor is not None
        return actor

    def get(self, handle: int) -> Actor | None:
        """None for the handle 0, and for an actor that has been removed."""
        actor = self.by_slot[handle & SLOT_MASK] if handle else None
        return actor if actor is not None and actor.handle == handle else None

    def find(self, who: str | int, field: str = "actor", alive: bool = False) -> Actor:
        """By name or id. Raises CommandError, whose message starts with `field`."""
        actor = self.by_name.get(who) if isinstance(who, str) else self.by_id.get(who)
        if actor is None:
            known = self.by_name if isinstance(who, str) else ()
            raise CommandError(f"{field}: {unknown('actor', who, known)}", "not_found")
        if alive and not actor.alive:
            raise CommandError(f"{field}: {quote(who)} is dead", "refused")
        return actor

    def find_player(self, who: str | int, field: str) -> Actor:
        player = self.find(who, field, alive=True)
        if not player.type.player:
            raise CommandError(f"{field}: {quote(who)} is not a player", "refused")
        return player

    def find_npc(self, who: str | int, field: str = "actor") -> Actor:
        """Finds a living actor that is not a player."""
        npc = self.find(who, field, alive=True)
        if npc.type.player:
            raise CommandError(f"{field}: {quote(who)} is a player, and has no brain", "refused")
        return npc
