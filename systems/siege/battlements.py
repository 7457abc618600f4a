"""Manning a wall: where there is room on it, and what a group does there."""

import math
from collections.abc import Sequence
from itertools import groupby

from ...native import Point, separation
from ..armies import Group
from ..armies import orders as field
from ..armies.vectors import dot, right_of
from . import orders
from .site import Site, Wall

# In metres: kept from each edge of the top, how far off a post may be from where it is wanted, and
# the least that is worth a shift.
MARGIN, MAX_COORDINATE, WORTH_A_SHIFT = 0.2, 60.0, 10.0
# A group with an enemy this near stays in its lane.
PINNED = 12.0
# Seconds between two shifts.
SHIFTS = 12.0
Span = tuple[Point, float]


def _stretches(site: Site) -> list[list[Wall]]:
    rows = groupby(site.walls, lambda wall: wall.shape.run if wall.stands else -1)
    return [list(row) for run, row in rows if run >= 0]


def wall_post(
    site: Site, near: Sequence[float], count: int, spacing: float, taken: Sequence[Span]
) -> tuple[Span, Wall, int] | None:
    """The nearest free room on the wall: its middle and width, a piece of it, and the files."""
    files = math.ceil(count / max(int((site.city.thickness - 2 * MARGIN) / spacing + 1e-6), 1))
    best, least, half = None, MAX_COORDINATE, files * spacing / 2
    for row in _stretches(site):
        first, across = row[0].shape, right_of(row[0].shape.out)
        origin = dot(first.at, across)
        ends = sorted(dot(wall.shape.at, across) - origin for wall in (row[0], row[-1]))
        low, high = ends[0] - first.width / 2 + half, ends[1] + first.width / 2 - half
        if low > high + spacing or abs(dot(near, first.out) - dot(first.at, first.out)) > least:
            continue
        others = [
            (dot(at, across) - origin, wide / 2 + half)
            for at, wide in taken
            if abs(dot(at, first.out) - dot(first.at, first.out)) < first.depth
        ]
        tries = [
            dot(near, across) - origin,
            *(at + side * gap for at, gap in others for side in (-1, 1)),
        ]
        for spot in (min(max(one, low), max(high, low)) for one in tries):
            away = separation(first.point(0, spot), near)
            if away < least and all(abs(spot - at) > gap - 1 for at, gap in others):
                best, least = ((first.point(0, spot), 2 * half), row[0], files), away
    return best


def go_to_wall(
    site: Site, group: Group, near: Sequence[float], comrades: Sequence[Group], reason: str
) -> bool:
    """False if there is no room."""
    taken = [(other.goal, other.width) for other in comrades if other is not group]
    post = wall_post(site, near, group.count, group.troops.spacing, taken)
    if post is None or not group.game.core.navigation.reaches(
        *group.goal, *post[0][0], group.troops.archetype.spec.body.radius, 0
    ):
        return False
    (at, _), wall, files = post
    if separation(near, group.goal) - separation(near, at) > WORTH_A_SHIFT or not group.cover:
        field.form(group, "line", files)
        field.move(group, at, reason, wall.inward + 180, "run")
    return True


def _shoot(group: Group) -> None:
    def worth(foe: Group) -> tuple[bool, bool, float]:
        return (
            bool(foe.engine or foe.troops.breaks),
            not foe.busy,
            -group.gap_to(foe) * (0.7 if foe.handle == group.foe else 1),
        )

    mark = max(group.foes_within(group.troops.range * 0.9), key=worth, default=None)
    if mark and mark.handle != group.foe and not group.unit.task:
        field.hold(group, "shoots at engines first", mark=mark)


def man_wall(site: Site, group: Group, comrades: Sequence[Group]) -> None:
    """For one that is on the wall, or on its way along it."""
    works, foe = site.works, group.other(group.nearest)
    if group.order != "hold" or foe is None:
        return
    if group.gap < PINNED:
        orders.pour(site.works, group)
    for dock in site.siege.docks:
        if dock.kind == "ladder" and orders.is_beside(group, ladder := works.piece(dock.row)):
            orders.throw_down(group, ladder, site.pieces[dock.piece], "throws down the ladders")
            return
    if group.troops.range:
        _shoot(group)
    group.lane_flag = not group.busy and group.gap > max(PINNED, group.troops.range * 0.9)
    if group.lane_flag and not group.lane_timer:
        group.lane_timer = group.game.ticks(SHIFTS)
        coming = [
            one
            for one in group.foes_within(MAX_COORDINATE + group.troops.range)
            if not one.troops.range and one.order == "move" and not site.point_in_polygon(one)
        ]
        threat = min(coming, key=lambda one: (not one.engine, group.gap_to(one)), default=None)
        if threat and (
            wall := site.nearest(site.walls, threat.goal if threat.unit.task else threat.at)
        ):
            go_to_wall(site, group, wall.shape.at, comrades, "shifts along the wall")
