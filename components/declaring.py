"""The table of components."""

import dataclasses
from collections.abc import Callable, Collection
from typing import Any, NamedTuple, TypeVar

from .registry import PluginError, Registry, is_plugin

C = TypeVar("C", bound=type[Any])


class Declared(NamedTuple):
    name: str
    # The character types whose NPCs are each given one.
    types: frozenset[str]
    # The field that identifies one component among those of its type, if any.
    key: str | None
    # The fields that a snapshot keeps.
    saved: tuple[str, ...]
    by_plugin: bool


COMPONENTS = Registry[type[Any]]("component")
DECLARED: dict[type[Any], Declared] = {}


def component(
    name: str,
    types: Collection[str] = (),
    *,
    key: str | None = None,
    saved: Collection[str] | None = None,
) -> Callable[[C], C]:
    """Declares a dataclass that is kept on entities, and saved with the world.

    Each NPC of these `types` is given one when it spawns.
    """
    COMPONENTS.check_name(name)

    def declare(cls: C) -> C:
        if not dataclasses.is_dataclass(cls):
            raise PluginError(f'the component "{name}" needs @dataclass, below @component')
        if isinstance(types, str):
            raise PluginError(f'the types of the component "{name}" should be a list of names')
        fields = dataclasses.fields(cls)
        for one in fields if types else ():
            if one.init and one.default is one.default_factory is dataclasses.MISSING:
                raise PluginError(
                    f'the component "{name}" is given to NPCs, so "{one.name}" needs a default'
                )
        COMPONENTS.declare(name, cls, cls.__module__)
        kept = tuple(one.name for one in fields if saved is None or one.name in saved)
        DECLARED[cls] = Declared(name, frozenset(types), key, kept, is_plugin(cls.__module__))
        return cls

    return declare
