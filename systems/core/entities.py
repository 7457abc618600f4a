"""Queries on esper's store, in an order that is the same on every run."""

from operator import itemgetter
from typing import Any, TypeVar

import esper

from ...components.declaring import DECLARED

C = TypeVar("C")


def find_all(kind: type[C]) -> list[C]:
    """Every component of a type, oldest entity first. For the few, never for every actor."""
    found = esper.get_component(kind)
    return [component for _, component in sorted(found, key=itemgetter(0))] if found else []


class Index(dict[Any, C]):
    """The components of one type by their `key`, oldest first. Each has an entity of its own.

    It only saves a search: esper has the components, and `rebuild` finds them there again.
    """

    def __init__(self, kind: type[C]) -> None:
        key = DECLARED[kind].key
        assert key is not None
        self._kind, self._key = kind, key
        self.entities: dict[Any, int] = {}

    def create(self, component: C) -> C:
        key = getattr(component, self._key)
        self[key], self.entities[key] = component, esper.create_entity(component)
        return component

    def delete(self, key: Any) -> None:
        del self[key]
        esper.delete_entity(self.entities.pop(key), immediate=True)

    def rebuild(self) -> None:
        self.clear()
        self.entities.clear()
        for entity, component in sorted(esper.get_component(self._kind), key=itemgetter(0)):
            key = getattr(component, self._key)
            self[key], self.entities[key] = component, entity
