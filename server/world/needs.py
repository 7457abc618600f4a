"""Which of the plugins' declarations a world uses, so that a snapshot can say what it needs."""

from collections.abc import Iterable, Mapping
from typing import Any

import structlog

from ...components.plain_data import FILE_PREFIX
from ...components.planner import ExtraConditions
from ...components.registry import REGISTRIES
from ...config.schema.trees import Tree, walk
from ...config.sharing import once_for_each
from ...systems.core import Game
from ...systems.core.entities import find_all
from ...systems.planner import STEPS

log = structlog.get_logger()


@once_for_each
def _named_in(tree: Tree) -> tuple[set[str], set[str]]:
    """Its steps, and its conditions."""
    entries = [entry for _, entry in walk(tree.entries, ())]
    conditions = {name for entry in entries for name in (*entry.needs, *entry.forbids)}
    return {entry.step for entry in entries}, conditions


def _used(game: Game) -> dict[str, Iterable[Any]]:
    scenario = game.scenario
    in_trees = [_named_in(tree) for tree in scenario.trees.values()]
    running = (frame.step for actor in game.actors for frame in actor.planner.stack)
    flags = (name for extra in find_all(ExtraConditions) for name in extra.names)
    types = scenario.types.values()
    return {
        "step": [
            *(name for steps, _ in in_trees for name in steps),
            *(running if STEPS.plugins else ()),
        ],
        "condition": [*flags, *(name for _, conditions in in_trees for name in conditions)],
        "select": [name for spec in types for name in spec.targeting.selects],
        "service": [name for spec in types for name in spec.services],
        "command": [entry.get("do") for entry in scenario.script],
        "system": game.systems,
    }


def plugin_needs(game: Game, components: Iterable[str]) -> dict[str, list[str]]:
    """By kind of declaration: the names. `components` are those that some entity has."""
    used = _used(game) | {"component": components}
    needs = {kind: sorted(REGISTRIES[kind].plugins.keys() & set(used[kind])) for kind in used}
    return {kind: names for kind, names in needs.items() if names}


def origins(needs: Mapping[str, list[str]]) -> dict[str, str]:
    """The plugin of each, by a key such as "step roar"."""
    return {
        f"{kind} {name}": REGISTRIES[kind].plugins[name].removeprefix(FILE_PREFIX)
        for kind, names in needs.items()
        for name in names
    }


def missing(needs: Mapping[str, list[str]], saved_origins: Mapping[str, str]) -> str | None:
    """Says which plugins are missing. A world can do without a system, so that is only logged."""
    lacking: dict[str | None, list[str]] = {}
    for kind, names in needs.items():
        loaded = REGISTRIES[kind].keys() & REGISTRIES[kind].plugins.keys()
        for name in (name for name in names if name not in loaded):
            plugin = saved_origins.get(f"{kind} {name}")
            if kind == "system":
                log.warning("a system that the world had is not loaded", name=name, plugin=plugin)
            else:
                lacking.setdefault(plugin, []).append(f"the {kind} {name}")
    parts = [
        f"the plugin {f'{plugin}, ' if plugin else ''}with {' and '.join(what)}"
        for plugin, what in lacking.items()
    ]
    return "; and ".join(parts) or None
