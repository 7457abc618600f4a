"""Loads a scenario from a name or a path: merges its files, resolves `extends`, and checks it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from ..checks.placement import PlacementChecks
from ..checks.scenario import Checks
from ..maps.city_walls import place_city
from ..maps.floors import with_grounded_nodes
from ..maps.grid import Grid
from ..maps.sources import MAP_SUFFIXES, build_map, map_path
from ..maps.tiled.leniency import Leniency, leniently
from ..pacing import pause_point
from ..schema.jobs import SpawnOptions
from ..schema.map import MapSpec
from ..schema.scenario import Scenario
from ..schema.settings import Limits
from .displaced import keep_ours
from .faults import Fault, ScenarioError, ValidationIssue, key_text, suggest
from .inheritance import Inheritance, resolve_position_queries, validate
from .layers import (
    Layer,
    Table,
    find_scenario,
    gather_layers,
    layer_of,
    locate_errors,
    merge,
    no_such_scenario,
    read_layer,
    shipped_scenarios,
)
from .scaling import resize
from .text import file_error
from .vocabulary import Vocabulary

__all__ = ["LoadedScenario", "load_scenario", "shipped_scenarios"]
D = TypeVar("D", bound=SpawnOptions)


@dataclass(frozen=True)
class LoadedScenario:
    scenario: Scenario
    grid: Grid
    # Gives a file and a line to faults that are found later, while the world is built.
    blame: Callable[[list[ValidationIssue]], ScenarioError]
    # For a Tiled map: how many cells each rule has blocked.
    blocked_by: dict[str, int] | None
    # The files that were read. Symbolic links are not resolved, since they may be repointed.
    files: list[Path]
    # Warnings about the map, and about the heights of points.
    warnings: list[Fault]


def _top_layer(source: str | Path) -> Layer:
    path = find_scenario(str(source), Path())
    if path is None:
        raise file_error(source, no_such_scenario(str(source), Path()))
    if path.suffix.lower() in MAP_SUFFIXES:
        return Layer(path, "", {"map": {"file": path.name}})
    return read_layer(path, Limits().file_bytes)


def _reading_limits(top: Layer) -> Limits:
    """The top file's limits apply to reading, since they are needed before its parents are read."""
    return validate(Limits, top.table.get("limits", {}), (), []) or Limits()


def _without(table: Any, key: tuple[str | int, ...]) -> Any:
    """A copy of the table without the key, so that the rest can still be checked."""
    if not isinstance(table, dict) or not key:
        return table
    inner = table.get(key[0])
    if len(key) > 1 and isinstance(inner, dict) and key[1] in inner:
        return table | {key[0]: _without(inner, key[1:])}
    if len(key) > 2 and isinstance(inner, list) and isinstance(key[1], int):
        item = _without(inner[key[1]], key[2:])
        return table | {key[0]: [*inner[: key[1]], item, *inner[key[1] + 1 :]]}
    return {name: value for name, value in table.items() if name != key[0]}


def _validate(table: Table, issues: list[ValidationIssue]) -> Scenario | None:
    """Unknown keys do not stop the later checks: they are reported and left out."""
    found: list[ValidationIssue] = []
    scenario = validate(Scenario, table, (), found)
    for index, (key, message) in enumerate(found):
        if len(key) == 1 and message.startswith("unknown key"):
            found[index] = key, "unknown key" + suggest(key[0], ["extends", *Scenario.model_fields])
    issues += found
    if scenario is None and all(message.startswith("unknown key") for _, message in found):
        for key, _ in found:
            table = _without(table, key)
        return validate(Scenario, table, (), [])
    return scenario


def _with_route(actor: D, ground: MapSpec) -> D:
    """A waypoint that names one of the map's routes stands for all of its points."""
    route = [
        stop
        for waypoint in actor.route
        for stop in (
            [waypoint.model_copy(update={"at": at}) for at in ground.routes[waypoint.at]]
            if isinstance(waypoint.at, str) and waypoint.at in ground.routes
            else [waypoint]
        )
    ]
    return actor.model_copy(update={"route": route})


def load_scenario(
    source: str | Path,
    vocabulary: Vocabulary,
    npcs: int | None = None,
    try_build: Callable[[LoadedScenario], object] | None = None,
) -> LoadedScenario:
    """Raises ScenarioError with every fault that can be found.

    `try_build` raises ScenarioError if a world cannot be built. If an optional Tiled value (see
    `Leniency`) is the cause, that value is ignored with a warning.
    """
    top = _top_layer(source)
    layers = keep_ours(gather_layers(top, _reading_limits(top)), vocabulary.displaced)

    def read(leniency: Leniency) -> LoadedScenario:
        loaded = _load(top, layers, vocabulary, npcs, leniency)
        if try_build and leniency.seen:
            try_build(loaded)
        return loaded

    loaded, ignored = leniently(read)
    return replace(loaded, warnings=loaded.warnings + ignored)


def _load(
    top: Layer, layers: list[Layer], vocabulary: Vocabulary, npcs: int | None, leniency: Leniency
) -> LoadedScenario:
    issues: list[ValidationIssue] = []
    try:
        merged = merge(layers)
        inheritance = Inheritance(merged, vocabulary, issues)
        weapons = {"weapon": inheritance.parts["weapon"].all()}  # commands can name these
        resolved = {
            "parts": weapons,
            "types": inheritance.characters(),
            "trees": inheritance.trees.all(),
            "position_queries": resolve_position_queries(merged, issues),
        }
    except RecursionError:
        raise file_error(top.path, "is nested too deeply") from None
    scenario = _validate(merged | resolved, issues)
    if scenario is None:
        raise locate_errors(layers, issues)
    pause_point()
    cities = {
        name: place_city(city, scenario.prefabs, ("map", "cities", name), issues)
        for name, city in scenario.map.cities.items()
    }
    scenario = scenario.model_copy(
        update={"map": scenario.map.model_copy(update={"cities": cities})}
    )
    if npcs is not None:
        scenario = resize(scenario, npcs, issues)

    folder = layer_of(layers, ("map", "file")).path.parent
    path, in_map_file = map_path(scenario.map, folder), []
    scenario_names_map = scenario.map.file is not None
    try:
        ground = build_map(scenario, folder, issues, leniency)
    except ScenarioError as error:
        ground, in_map_file = None, error.faults
    pause_point()
    tiled, mesh = (ground.tiled, ground.mesh) if ground else (None, None)
    map_file, own_actors = tiled or mesh, len(scenario.actors)

    def trace(found: list[ValidationIssue]) -> ScenarioError:
        """Points each fault at a scenario's line, or at an object in a Tiled map or a mesh."""
        written, drawn = [], list(in_map_file)
        for key, message in found:
            index = key[1] if key[0] == "actors" and len(key) > 1 else None
            source = ("actors", index - own_actors) if isinstance(index, int) else key[:3]
            if map_file and source in map_file.origins:
                where = f"{map_file.origins[source]}: {key_text(key[len(source) :])}".removesuffix(
                    ": "
                )
                drawn.append(Fault(str(path), None, where, message))
            else:
                written.append((key, message))
        return ScenarioError(locate_errors(layers, written).faults + drawn)

    if ground:
        actors = [
            _with_route(actor, ground.spec)
            for actor in scenario.actors + (map_file.actors if map_file else [])
        ]
        spawners = [_with_route(spawner, ground.spec) for spawner in scenario.spawners]
        sets = {
            name: spec.model_copy(
                update={"roles": [_with_route(role, ground.spec) for role in spec.roles]}
            )
            for name, spec in scenario.sets.items()
        }
        scenario = scenario.model_copy(
            update={"map": ground.spec, "actors": actors, "spawners": spawners, "sets": sets}
        )
        placement = PlacementChecks(scenario, ground.grid)
        issues += placement.all()
    pause_point()
    checks = Checks(scenario, vocabulary, inheritance.types.tables, inheritance.trees.tables)
    issues += checks.all(inheritance.entries)
    pause_point()
    if issues or ground is None:
        raise trace(issues)
    if ground.grid.has_floors:
        scenario = scenario.model_copy(
            update={"map": with_grounded_nodes(ground.spec, ground.grid)}
        )
    files = [layer.path for layer in layers]
    files += mesh.files if mesh else [path] if scenario_names_map else []
    blocked_by, warnings = (
        tiled.blocked_by if tiled else None,
        map_file.warnings if map_file else [],
    )
    warnings = warnings + (trace(placement.doubts).faults if placement.doubts else [])
    return LoadedScenario(scenario, ground.grid, trace, blocked_by, files, warnings)
