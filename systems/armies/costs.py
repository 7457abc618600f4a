"""Estimates of what each army command costs, in microseconds, including the next tick."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...config.schema.armies import GroupSpec
from .deployment import FIRST_BATCH, MAX_GRADUAL_TRIES, first_batch_size, map_extent, search_radius
from .groups import Groups

# The fixed cost of one order, one army and one group.
ORDER = 150
ARMY = 400
GROUP = 100
# The costs for each figure: to check it, find it a place, add it to a group, spawn it and sort it.
CHECK = 2.0
PLACE = 0.5
ENLIST = 12
SPAWN = 15
SORT = 0.2
# To try one place outside a formation.
TRY_PLACE = 0.08
# To pass over one actor, and one group, in a scan of the world.
SCAN_ACTOR = 0.003
SCAN_GROUP = 0.2


def _lookup_cost(table: Groups) -> float:
    return SCAN_ACTOR * len(table.game.actors.by_slot) + SCAN_GROUP * len(table.by_number)


def order_cost(table: Groups, fields: Mapping[str, Any]) -> float:
    by_number, work = table.by_number, float(ORDER)
    for who in (fields.get("group"), fields.get("target")):
        if who is not None:
            named = by_number.get(who) if isinstance(who, int) else None
            count = named.count if named else max((g.count for g in by_number.values()), default=0)
            work += _lookup_cost(table) + SORT * count
    return work


def regroup_cost(table: Groups, figures: int, gradual: bool) -> float:
    enlisted = min(figures, FIRST_BATCH) if gradual else figures
    # Each group that loses a figure is counted again.
    recounts = 1 + min(len(table.by_number), enlisted)
    work = GROUP + _lookup_cost(table) + 2 * SCAN_ACTOR * len(table.game.actors.by_slot) * recounts
    return work + CHECK * figures + ENLIST * enlisted


def add_figures_cost(table: Groups, figures: int) -> float:
    largest = max((group.count for group in table.by_number.values()), default=0)
    return GROUP + (SPAWN + ENLIST) * figures + SORT * largest


def raise_army_cost(table: Groups, groups: Sequence[Any], gradual: bool) -> float:
    """Assumes the worst case: each group tries every place before it finds room."""
    _, (across, down) = map_extent(table.game)
    work = (
        ARMY
        + _lookup_cost(table)
        + (GROUP + 2 * SCAN_ACTOR * len(table.game.actors.by_slot)) * len(groups)
    )
    if len(groups) > table.settings.slots:
        return work
    tries = 0.0
    for spec in map(GroupSpec.model_validate, groups):
        side = 2 * search_radius(table, spec) + 1
        spacing = table.troops[spec.type].spacing
        tries += min(side, across / spacing + 3) * min(side, down / spacing + 3)
        spawned = first_batch_size(spec, len(groups)) if gradual else spec.count
        work += PLACE * spec.count + (SPAWN + ENLIST) * spawned
    return work + TRY_PLACE * (min(tries, MAX_GRADUAL_TRIES) if gradual else tries)
