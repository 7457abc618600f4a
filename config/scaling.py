"""Resizes a scenario to a number of NPCs, as its [scale] table says."""

import math

from .faults import Complaint
from .scenario import Scenario


def _shares(counts: list[int], total: int) -> list[int]:
    """Splits a total in proportion, with the remainder going to those nearest the next whole."""
    whole = sum(counts)
    shares = [count * total // whole for count in counts]
    by_remainder = sorted(range(len(counts)), key=lambda index: -(counts[index] * total % whole))
    for index in by_remainder[: total - sum(shares)]:
        shares[index] += 1
    return shares


def resize(scenario: Scenario, npcs: int, complaints: list[Complaint]) -> Scenario:
    if scenario.scale is None:
        complaints.append((("scale",), 'is needed by --npcs (add [scale] with grows = ["actors"])'))
        return scenario
    actors = list(scenario.actors)
    brains = [
        index
        for index, actor in enumerate(actors)
        if actor.type in scenario.types and not scenario.types[actor.type].player
    ]
    growing = [index for index in brains if "count" in actors[index].model_fields_set]
    counts = [actors[index].count for index in growing]
    fixed = len(brains) - len(growing)
    if not sum(counts) or npcs < fixed:
        reason = f"{fixed} NPCs have no count" if sum(counts) else "no [[actors]] entry has a count"
        complaints.append((("scale",), f"cannot make {npcs} NPCs: {reason}"))
        return scenario
    if "actors" in scenario.scale.grows:
        for index, count in zip(growing, _shares(counts, npcs - fixed), strict=True):
            actors[index] = actors[index].model_copy(update={"count": count})

    ground, factor = scenario.map, npcs / (sum(counts) + fixed)
    if "map" in scenario.scale.grows:
        if ground.size is None:
            complaints.append((("scale", "grows"), "only a map that is given by its size can grow"))
            return scenario
        size = tuple(max(round(side * math.sqrt(factor)), 1) for side in ground.size)
        blocks = ground.blocks
        blocks = blocks and blocks.model_copy(update={"count": round(blocks.count * factor)})
        ground = ground.model_copy(update={"size": size, "blocks": blocks})
    return scenario.model_copy(update={"actors": actors, "map": ground})
