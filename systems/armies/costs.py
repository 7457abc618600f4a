"""Estimates in microseconds of what the commands for armies cost, with the tick that follows."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...config.schema.armies import GroupSpec
from .deployment import AT_FIRST, MOST_TRIES, extent, first_comers, reach_of
from .groups import Groups

ORDER, ARMY, GROUP = 150, 400, 100
# For each figure: to check it, find it a place, put it in the ranks, spawn it, and sort it.
CHECK, PLACE, ENLIST, SPAWN, SORT = 2.0, 0.5, 12, 15, 0.2
# To try a place outside a formation, and to pass over an actor, and a group, of the world.
TRY, SLOT, NAME = 0.08, 0.003, 0.2


def _of_looking_up(table: Groups) -> float:
    return SLOT * len(table.game.actors.by_slot) + NAME * len(table.by_number)


def of_order(table: Groups, fields: Mapping[str, Any]) -> float:
    by_number, work = table.by_number, float(ORDER)
    for who in (fields.get("group"), fields.get("target")):
        if who is not None:
            named = by_number.get(who) if isinstance(who, int) else None
            count = named.count if named else max((g.count for g in by_number.values()), default=0)
            work += _of_looking_up(table) + SORT * count
    return work


def of_regrouping(table: Groups, figures: int, gradual: bool) -> float:
    enlisted = min(figures, AT_FIRST) if gradual else figures
    # Each group that one leaves is counted again.
    recounts = 1 + min(len(table.by_number), enlisted)
    work = GROUP + _of_looking_up(table) + 2 * SLOT * len(table.game.actors.by_slot) * recounts
    return work + CHECK * figures + ENLIST * enlisted


def of_calling_up(table: Groups, figures: int) -> float:
    largest = max((group.count for group in table.by_number.values()), default=0)
    return GROUP + (SPAWN + ENLIST) * figures + SORT * largest


def of_raising(table: Groups, groups: Sequence[Any], gradual: bool) -> float:
    """It counts on the worst: that no group finds room until it has looked everywhere."""
    _, (across, down) = extent(table.game)
    work = (
        ARMY
        + _of_looking_up(table)
        + (GROUP + 2 * SLOT * len(table.game.actors.by_slot)) * len(groups)
    )
    if len(groups) > table.settings.slots:
        return work
    tries = 0.0
    for spec in map(GroupSpec.model_validate, groups):
        side, spacing = 2 * reach_of(table, spec) + 1, table.troops[spec.type].spacing
        tries += min(side, across / spacing + 3) * min(side, down / spacing + 3)
        spawned = first_comers(spec, len(groups)) if gradual else spec.count
        work += PLACE * spec.count + (SPAWN + ENLIST) * spawned
    return work + TRY * (min(tries, MOST_TRIES) if gradual else tries)
