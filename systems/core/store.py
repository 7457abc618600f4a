"""Keeps esper's store sound after a plugin has deleted entities from it.

esper has no public way to read its deferred deletes, or to count a component's entities without
building a list. So this module, and no other, reads two of its private tables.
"""

from typing import TYPE_CHECKING

import esper

from ...components.planner import Planner

if TYPE_CHECKING:
    from .game import Game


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
