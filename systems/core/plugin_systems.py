"""Brings plugins' systems and components into a world."""

from collections.abc import Callable, Collection
from functools import cache, partial
from typing import Any

import esper
import structlog

from ...components.declaring import COMPONENTS, DECLARED
from ...components.registry import PluginError
from .actor import Actor
from .game import Game
from .guard import error_text
from .system import SYSTEMS, System

HOOKS = [name for name in vars(System) if name.startswith("on_")]
log = structlog.get_logger()


def guard_system(game: Game, name: str) -> System:
    """Builds a plugin's system, which is switched off if it ever raises."""
    cls = SYSTEMS[name]
    try:
        made = game.systems.build(cls)
    except PluginError:
        raise
    except Exception as error:
        raise PluginError(f'the system "{name}" cannot be built: {error_text(error)}') from error
    for hook in HOOKS:
        # No system is part-way through its work when a world starts.
        vars(made)[hook] = game.guard.wrap(
            "system", name, getattr(made, hook), hook != "on_started"
        )
    process = game.guard.wrap("system", name, made.process, defers=False)
    vars(made)["process"] = partial(_every, game, game.ticks(cls.scheduled.every or 0), process)
    return made


def _every(game: Game, ticks: int, process: Callable[[], None]) -> None:
    if game.tick % ticks == 0:
        process()


def _for_types(skipped: Collection[str] = ()) -> dict[str, list[type[Any]]]:
    """By character type: the components that its NPCs are given."""
    found: dict[str, list[type[Any]]] = {}
    for name in sorted(COMPONENTS.plugins.keys() - skipped):
        for kind in DECLARED[COMPONENTS[name]].types:
            found.setdefault(kind, []).append(COMPONENTS[name])
    return found


def _give(game: Game, by_type: dict[str, list[type[Any]]], actor: Actor) -> None:
    for cls in by_type.get(actor.archetype.name, ()):
        if esper.has_component(actor.entity, cls):
            continue
        made = game.guard.wrap("component", DECLARED[cls].name, cls, defers=True)()
        if made is not None:
            esper.add_component(actor.entity, made)


@cache
def _warn_of_unknown_type(component: str, kind: str) -> None:
    """Once in a process. It is no error, since a plugin may serve other scenarios too."""
    log.warning("a component names a type that the scenario lacks", component=component, type=kind)


def give_components(game: Game) -> None:
    """Has each NPC get those of its type, before any system hears that it has spawned."""
    if by_type := _for_types():
        for kind in sorted(by_type.keys() - game.archetypes.keys()):
            _warn_of_unknown_type(DECLARED[by_type[kind][0]].name, kind)
        game.hooks.spawned.insert(0, partial(_give, game, by_type))
        game.hooks.type_changed.insert(0, partial(_give, game, by_type))


def give_new_components(game: Game, known: Collection[str]) -> None:
    """After a restore: gives NPCs the components that the saved world did not know of."""
    if by_type := _for_types(known):
        for actor in game.actors:
            _give(game, by_type, actor)
