"""Manning a wall: where there is room on it, and what a group does there."""

import math
from collections.abc import Sequence
from itertools import groupby

from ...native import Point, separation, xyz
from ..armies import Group
from ..armies import orders as field
from ..armies.vectors import dot, right_of
from . import orders
from .site import Site, Wall

# Metres that figures keep from each edge of the wall's top.
EDGE_MARGIN = 0.2
# Metres that a post may be from the place where it is wanted.
MAX_POST_DISTANCE = 60.0
# A group shifts along the wall only if it gains this many metres.
MIN_SHIFT_DISTANCE = 10.0
# A group with an enemy within this many metres stays in its lane.
PINNED_DISTANCE = 12.0
SHIFT_COOLDOWN_SECONDS = 12.0
# The centre and the width of a group on the wall.
Span = tuple[Point, float]


def _standing_runs(site: Site) -> list[list[Wall]]:
    """The straight runs of wall pieces that still stand."""
    rows = groupby(site.walls, lambda wall: wall.shape.run if wall.stands else -1)
    return [list(row) for run, row in rows if run >= 0]


def find_wall_post(
    site: Site, near: Sequence[float], count: int, spacing: float, taken: Sequence[Span]
) -> tuple[Span, Wall, int] | None:
    """The nearest free span on the wall, a piece of that wall, and the files that fit."""
    files = math.ceil(count / max(int((site.city.thickness - 2 * EDGE_MARGIN) / spacing + 1e-6), 1))
    best = None
    best_distance = MAX_POST_DISTANCE
    half = files * spacing / 2
    for row in _standing_runs(site):
        first = row[0].shape
        across = right_of(row[0].shape.out)
        origin = dot(first.at, across)
        ends = sorted(dot(wall.shape.at, across) - origin for wall in (row[0], row[-1]))
        low = ends[0] - first.width / 2 + half
        high = ends[1] + first.width / 2 - half
        if (
            low > high + spacing
            or abs(dot(near, first.out) - dot(first.at, first.out)) > best_distance
        ):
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
            if away < best_distance and all(abs(spot - at) > gap - 1 for at, gap in others):
                best = ((first.point(0, spot), 2 * half), row[0], files)
                best_distance = away
    return best


def go_to_wall(
    site: Site, group: Group, near: Sequence[float], allies: Sequence[Group], reason: str
) -> bool:
    """Sends a group to free room on the wall. False if there is none that it can reach."""
    taken = [(other.goal, other.width) for other in allies if other is not group]
    post = find_wall_post(site, near, group.count, group.troops.spacing, taken)
    if post is None or not group.game.core.navigation.reaches(
        *xyz(group.goal), *xyz(post[0][0]), group.troops.archetype.spec.body.radius, 0
    ):
        return False
    (at, _), wall, files = post
    if separation(near, group.goal) - separation(near, at) > MIN_SHIFT_DISTANCE or not group.cover:
        field.form(group, "line", files)
        field.move(group, at, reason, wall.inward + 180, "run")
    return True


def _shoot(group: Group) -> None:
    """Picks a target: engines and artillery first, then groups not in melee, then the nearest."""

    def priority(foe: Group) -> tuple[bool, bool, float]:
        return (
            bool(foe.engine or foe.troops.wall_dps),
            not foe.busy,
            -group.gap_to(foe) * (0.7 if foe.handle == group.foe else 1),
        )

    target = max(group.foes_within(group.troops.range * 0.9), key=priority, default=None)
    if target and target.handle != group.foe and not group.unit.task:
        field.hold(group, "shoots at engines first", target=target)


def man_wall(site: Site, group: Group, allies: Sequence[Group]) -> None:
    """Runs a group that is on the wall: it pours oil, throws down ladders, shoots or shifts."""
    works = site.works
    foe = group.resolve(group.nearest)
    if group.order != "hold" or foe is None:
        return
    if group.gap < PINNED_DISTANCE:
        orders.pour(site.works, group)
    for dock in site.siege.docks:
        if dock.kind == "ladder" and orders.is_beside(group, ladder := works.piece(dock.row)):
            orders.throw_down(group, ladder, site.pieces[dock.piece], "throws down the ladders")
            return
    if group.troops.range:
        _shoot(group)
    group.lane_flag = not group.busy and group.gap > max(PINNED_DISTANCE, group.troops.range * 0.9)
    if group.lane_flag and not group.lane_timer:
        group.lane_timer = group.game.ticks(SHIFT_COOLDOWN_SECONDS)
        coming = [
            one
            for one in group.foes_within(MAX_POST_DISTANCE + group.troops.range)
            if not one.troops.range and one.order == "move" and not site.is_inside(one)
        ]
        threat = min(coming, key=lambda one: (not one.engine, group.gap_to(one)), default=None)
        if threat and (
            wall := site.nearest(site.walls, threat.goal if threat.unit.task else threat.at)
        ):
            go_to_wall(site, group, wall.shape.at, allies, "shifts along the wall")
