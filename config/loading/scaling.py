"""Resizes a scenario to a number of NPCs, as its [scale] table says."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any, TypeVar, cast

from ...native import Spot
from ..maps.city_walls import transform_city
from ..schema.armies import ArmySpec, GroupSpec
from ..schema.dungeon import PlacedPacks
from ..schema.map import Area, MapSpec
from ..schema.population import SpawnerSpec
from ..schema.scenario import ActorSpec, Scenario
from ..schema.sets import SetSpec
from ..schema.sim_events import Pit, SimEvent
from .faults import ValidationIssue

S = TypeVar("S", ActorSpec, SpawnerSpec)
P = TypeVar("P")
R = TypeVar("R", ActorSpec, SpawnerSpec, SetSpec, SimEvent, Pit)


def _split_total(counts: list[int], total: int) -> list[int]:
    """Splits a total in proportion, by the largest remainder method."""
    whole = sum(counts)
    shares = [count * total // whole for count in counts]
    by_remainder = sorted(range(len(counts)), key=lambda index: -(counts[index] * total % whole))
    for index in by_remainder[: total - sum(shares)]:
        shares[index] += 1
    # Each entry keeps at least one, so that a small siege does not lose its artillery.
    for index, count in enumerate(counts):
        if count and not shares[index] and max(shares) > 1:
            shares[shares.index(max(shares))] -= 1
            shares[index] = 1
    return shares


def _scale_count(spec: S, factor: float) -> S:
    counted = "count" in spec.model_fields_set
    return (
        spec.model_copy(update={"count": max(round(spec.count * factor), 1)}) if counted else spec
    )


def _stretch_area(area: Area, ground: MapSpec, size: Sequence[int]) -> Area:
    """A rectangle that touches the map's right or bottom edge still touches it after resizing."""
    if area.rect is None or ground.size is None:
        return area
    rect = list(area.rect)
    for axis, origin in enumerate(ground.origin):
        if rect[axis + 2] >= origin + ground.size[axis] * ground.cell:
            rect[axis + 2] = max(origin + size[axis] * ground.cell, rect[axis])
    return area.model_copy(update={"rect": tuple(rect)})


def _scale_point(at: P, origin: tuple[float, float], spread: float) -> P:
    if not isinstance(at, tuple):
        return at
    x, y = (low + (along - low) * spread for along, low in zip(at, origin, strict=True))
    return cast(P, Spot(x, y, at.z) if isinstance(at, Spot) else (x, y))


def _resize_group(
    group: GroupSpec, count: int, moved: Callable[[Any], Any], spread: float
) -> GroupSpec:
    width = group.width and max(round(group.width * spread), 1)
    return group.model_copy(update={"count": count, "at": moved(group.at), "width": width})


def _resize_army(
    army: ArmySpec, counts: Iterator[int], origin: tuple[float, float], spread: float
) -> ArmySpec:
    moved = partial(_scale_point, origin=origin, spread=spread)
    groups = [
        _resize_group(group, count, moved, spread)
        for group in army.groups
        if (count := next(counts))
    ]
    # An army cannot be empty, so one with no share keeps a single figure.
    groups = groups or [_resize_group(army.groups[0], 1, moved, spread)]
    return army.model_copy(update={"groups": groups, "at": moved(army.at)})


def _spread_places(scenario: Scenario, spread: float) -> Scenario:
    ground = scenario.map
    move = partial(_scale_point, origin=ground.origin, spread=spread)

    def moved(record: R) -> R:
        return record.model_copy(update={"at": move(record.at)})

    areas = {
        name: area.model_copy(
            update={
                "rect": area.rect and (*move(area.rect[:2]), *move(area.rect[2:])),
                "polygon": area.polygon and list(map(move, area.polygon)),
            }
        )
        for name, area in ground.areas.items()
    }
    return scenario.model_copy(
        update={
            "map": ground.model_copy(update={"areas": areas}),
            "actors": list(map(moved, scenario.actors)),
            "spawners": list(map(moved, scenario.spawners)),
            "sets": {name: moved(one) for name, one in scenario.sets.items()},
            "sim_events": {name: moved(one) for name, one in scenario.sim_events.items()},
            "pits": {name: moved(pit) for name, pit in scenario.pits.items()},
        }
    )


def _npcs_per_count(spec: ActorSpec | PlacedPacks) -> int:
    """How many NPCs the entry makes for each unit of its `count`."""
    return len(spec.creatures) if isinstance(spec, PlacedPacks) else 1 + bool(spec.mount)


def _npcs_of(spec: ActorSpec | PlacedPacks) -> int:
    return spec.count * _npcs_per_count(spec)


def resize(scenario: Scenario, npcs: int, issues: list[ValidationIssue]) -> Scenario:
    if scenario.scale is None:
        issues.append((("scale",), 'is needed by --npcs (add [scale] with grows = ["actors"])'))
        return scenario
    actors, grows = list(scenario.actors), scenario.scale.grows
    players = [
        at
        for at, actor in enumerate(actors)
        if actor.type in scenario.types and scenario.types[actor.type].player
    ]
    npc_entries = [
        at for at, actor in enumerate(actors) if actor.type in scenario.types and at not in players
    ]
    growing = [index for index in npc_entries if "count" in actors[index].model_fields_set]
    figures = [group.count for army in scenario.armies for group in army.groups]
    if "actors" not in grows and {"spawners", "armies", "packs"} & set(grows):
        growing = []
    packs = list(scenario.packs)
    growing_packs = [at for at, pack in enumerate(packs) if "packs" in grows and pack.within]
    counts = [_npcs_of(actors[index]) for index in growing]
    counts += [_npcs_of(packs[index]) for index in growing_packs]
    placed = sum(_npcs_of(actors[index]) for index in npc_entries) + sum(map(_npcs_of, packs))
    fixed = placed - sum(counts) + sum(figures) * ("armies" not in grows)
    reserved = min(scenario.budget.reserved, scenario.budget.ambient)
    counts += figures * ("armies" in grows) + [scenario.budget.ambient - reserved] * (
        "spawners" in grows
    )
    if not sum(counts) or npcs < fixed:
        reason = f"{fixed} NPCs do not grow" if sum(counts) else "nothing that grows has a count"
        issues.append((("scale",), f"cannot be resized to --npcs {npcs}: {reason}"))
        return scenario
    shares = _split_total(counts, npcs - fixed)
    units = [_npcs_per_count(actors[index]) for index in growing]
    units += [_npcs_per_count(packs[index]) for index in growing_packs]
    if not (fixed or any(share // unit for share, unit in zip_longest(shares, units, fillvalue=1))):
        reason = "that is too few for one rider and its mount, or for one pack"
        issues.append((("scale",), f"cannot be resized to --npcs {npcs}: {reason}"))
        return scenario
    ground, factor = scenario.map, npcs / (sum(counts) + fixed)
    if "actors" in grows:
        for index, count in zip(growing, shares, strict=False):
            actors[index] = actors[index].model_copy(
                update={"count": count // _npcs_per_count(actors[index])}
            )
    for index, count in zip(growing_packs, shares[len(growing) :], strict=False):
        packs[index] = packs[index].model_copy(
            update={"count": count // _npcs_per_count(packs[index])}
        )
    if "armies" in grows:
        spread = math.sqrt(factor) if "map" in grows else 1.0
        left = iter(shares[len(growing) + len(growing_packs) :])
        armies = [_resize_army(army, left, ground.origin, spread) for army in scenario.armies]
        nodes = {
            name: node.model_copy(update={"at": _scale_point(node.at, ground.origin, spread)})
            for name, node in ground.nodes.items()
        }
        move = partial(_scale_point, origin=ground.origin, spread=spread)
        cities = {name: transform_city(city, move) for name, city in ground.cities.items()}
        ground = ground.model_copy(update={"nodes": nodes, "cities": cities})
        scenario = scenario.model_copy(update={"armies": armies})
    if "players" in grows:
        for index in players:
            actors[index] = _scale_count(actors[index], factor)
    if "spawners" in grows:
        ambient, corpses = shares[-1] + reserved, round(scenario.budget.corpses * factor)
        budget = scenario.budget.model_copy(update={"ambient": ambient, "corpses": corpses})
        spawners = [_scale_count(spawner, factor) for spawner in scenario.spawners]
        scenario = scenario.model_copy(update={"budget": budget, "spawners": spawners})

    if "map" in grows:
        if ground.size is None:
            issues.append((("scale", "grows"), "only a map that is given by its size can grow"))
            return scenario
        size = tuple(max(round(side * math.sqrt(factor)), 1) for side in ground.size)
        blocks = ground.blocks
        blocks = blocks and blocks.model_copy(update={"count": round(blocks.count * factor)})
        areas = {name: _stretch_area(area, ground, size) for name, area in ground.areas.items()}
        areas = ground.areas if "places" in grows else areas
        ground = ground.model_copy(update={"size": size, "blocks": blocks, "areas": areas})
    scenario = scenario.model_copy(update={"actors": actors, "packs": packs, "map": ground})
    return _spread_places(scenario, math.sqrt(factor)) if "places" in grows else scenario
