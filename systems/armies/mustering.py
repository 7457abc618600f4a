"""Finds room for an army's groups, and spawns them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...config.armies import ArmySpec, GroupSpec
from ...config.faults import Complaint
from ...native import Cell, Point, separation, unit_vector
from ..population.spawning import spawn
from ..stage import Stage
from .group import Group
from .orders import FORMATIONS
from .plane import along, bearing, dot, middle, right_of, total
from .table import Groups

# In metres: between two groups of a line, and between two lines.
INTERVAL, BETWEEN_LINES = 3.0, 8.0
# The share of the map's breadth that a line may take, and of its length that lies behind a front.
FRONTAGE, BEHIND = 0.8, 1 / 3
# The share of a line that flankers may take.
WINGS = 0.4
# Those for whom the formation has no room look this many times as far from its middle.
OVERFLOW = 1.6


@dataclass(slots=True)
class Post:
    """Where one group is to stand."""

    spec: GroupSpec
    at: Point
    heading: float
    row: int = 0


def extent(stage: Stage) -> tuple[Point, Point]:
    """The middle of the map, and its size."""
    ground = stage.scenario.map
    size = stage.size[0] * ground.cell, stage.size[1] * ground.cell
    return along(ground.origin, size, 0.5), size


def heading_for(stage: Stage, spec: ArmySpec, alliance: int) -> float:
    given = [spec.heading, *(group.heading for group in spec.groups)]
    places = [stage.locate(at) for at in (spec.at, *(g.at for g in spec.groups)) if at is not None]
    if (heading := next((one for one in given if one is not None), None)) is not None:
        return heading
    if places:
        return round(bearing(middle(places), extent(stage)[0]) / 90) * 90.0
    return (0.0, 180.0, 90.0, 270.0)[alliance % 4]


def block_of(table: Groups, spec: GroupSpec) -> Point:
    breed, formation = table.stage.breeds[spec.type], FORMATIONS[spec.formation]
    return table.stage.core.groups.block(breed.index, formation, spec.width or 0, spec.count)


def draw_up(
    table: Groups, specs: Sequence[GroupSpec], front: Point, heading: float, frontage: float
) -> list[Post]:
    """Foot in front, shooters behind them, flankers on the wings; each line from its middle out."""

    way, posts = unit_vector(heading), dict[int, Post]()
    usages = [table.troops[spec.type].usage for spec in specs]
    wings = [at for at, usage in enumerate(usages) if "flanker" in usage]
    shooters = [
        at for at, usage in enumerate(usages) if "avoids_melee" in usage and at not in wings
    ]
    foot = [at for at in range(len(specs)) if at not in wings and at not in shooters]
    foot.sort(key=lambda at: table.troops[specs[at].type].drill.brace)
    blocks = [block_of(table, spec) for spec in specs]

    def fitting(waiting: list[int], room: float) -> list[int]:
        """Takes at least one off the list."""
        taken: list[int] = []
        while waiting and (not taken or blocks[waiting[0]][1] <= room):
            taken.append(waiting.pop(0))
            room -= blocks[taken[-1]][1] + INTERVAL
        return taken

    row, behind = 0, 0.0
    while foot or wings or shooters:
        riders = fitting(wings, frontage * WINGS)
        room = frontage - total(blocks[at][1] + INTERVAL for at in riders)
        line = fitting(foot or shooters, room) + riders
        line = line[::2][::-1] + line[1::2]
        across = -total(blocks[at][1] + INTERVAL for at in line) / 2
        for index in line:
            depth, width = blocks[index]
            at = along(front, right_of(way), across + (width + INTERVAL) / 2)
            posts[index] = Post(specs[index], along(at, way, -behind - depth / 2), heading, row)
            across += width + INTERVAL
        row, behind = row + 1, behind + max(blocks[at][0] for at in line) + BETWEEN_LINES
    return [posts[index] for index in range(len(specs))]


def posts_behind(
    table: Groups, specs: Sequence[GroupSpec], front: Point | None, heading: float, late: bool
) -> list[Post]:
    """Across the map. One that is `late` comes on at its edge, unless it is given a front."""
    (centre, size), way = extent(table.stage), unit_vector(heading)
    length = abs(way[0]) * size[0] + abs(way[1]) * size[1]
    breadth = abs(way[1]) * size[0] + abs(way[0]) * size[1]
    posts = draw_up(
        table,
        specs,
        front or along(centre, way, -length * (0.5 - BEHIND)),
        heading,
        breadth * FRONTAGE,
    )
    if late and posts and not front:
        back = min(dot(post.at, way) - block_of(table, post.spec)[0] for post in posts)
        for post in posts:
            post.at = along(post.at, way, dot(centre, way) - length / 2 - back)
    return posts


class Muster:
    """Finds every figure's place before any is spawned, so that a refusal changes nothing."""

    def __init__(self, table: Groups, spec: ArmySpec, heading: float, drawn: list[Post]) -> None:
        self.table, self.stage, self.spec, self.heading = table, table.stage, spec, heading
        self._taken: dict[tuple[int, int], list[tuple[Point, float]]] = {}
        self._bucket = 2 * max(table.troops[g.type].breed.spec.body.radius for g in spec.groups)
        self.complaints: list[Complaint] = []
        centre, size = extent(self.stage)
        if spec.at and any(abs(spec.at[axis] - centre[axis]) > size[axis] / 2 for axis in (0, 1)):
            self.complaints.append((("at",), f"[{spec.at[0]:g}, {spec.at[1]:g}] is off the map"))
        own = iter(drawn)
        self.posts = [
            next(own) if group.at is None else Post(group, self.stage.locate(group.at), heading)
            for group in spec.groups
        ]
        self.places = [self._find_places(index, post) for index, post in enumerate(self.posts)]

    def _candidates(self, post: Post) -> Iterator[Point]:
        spec, troops = post.spec, self.table.troops[post.spec.type]
        way, place = unit_vector(post.heading), self.stage.core.groups.place
        shape = troops.breed.index, FORMATIONS[spec.formation], spec.width or 0, spec.count
        for number in range(spec.count):
            ahead, aside = place(*shape, number) or (0.0, 0.0)
            yield along(along(post.at, way, ahead), right_of(way), aside)
        reach = math.ceil(OVERFLOW * max(block_of(self.table, spec)) / troops.spacing / 2) + 2
        span = range(-reach, reach + 1)
        for _, x, y in sorted((x * x + y * y, x, y) for x in span for y in span):
            yield along(post.at, (x, y), troops.spacing)

    def _claim(self, at: Point, radius: float) -> bool:
        column, row = int(at[0] // self._bucket), int(at[1] // self._bucket)
        for near in ((column + x, row + y) for x in (-1, 0, 1) for y in (-1, 0, 1)):
            for other, theirs in self._taken.get(near, ()):
                if separation(at, other) < radius + theirs:
                    return False
        self._taken.setdefault((column, row), []).append((at, radius))
        return True

    def _find_places(self, index: int, post: Post) -> list[Point]:
        stage, spec, ground = self.stage, post.spec, self.stage.core.map
        radius = self.table.troops[spec.type].breed.spec.body.radius
        post.heading = post.heading if spec.heading is None else spec.heading
        if spec.at is not None and ground.flags(*post.at) & Cell.SOLID:
            where = f"[{post.at[0]:g}, {post.at[1]:g}]"
            self.complaints.append(
                (("groups", index, "at"), f"{where} is in a wall or off the map")
            )
            return []
        post.at = ground.nearest_free(*post.at, radius) or post.at
        level, step, places = ground.ground(*post.at), stage.scenario.map.max_step, []
        for at in self._candidates(post):
            if (
                stage.core.actors.has_room(*at, radius)
                and abs(ground.ground(*at) - level) <= 2 * step
                and ground.reaches(*post.at, *at, radius, 0)
                and self._claim(at, radius)
            ):
                places.append(at)
                if len(places) == spec.count:
                    return places
        message = f"there is room for only {len(places)} of them to stand there"
        self.complaints.append((("groups", index, "count"), message))
        return places

    def spawn(self, army: int) -> list[Group]:
        stage, table, groups = self.stage, self.table, []
        for post, places in zip(self.posts, self.places, strict=True):
            spec, breed = post.spec, stage.breeds[post.spec.type]
            group = table.form(army, breed, post.at, post.heading, spec.name)
            group.formation, group.asked_files = FORMATIONS[spec.formation], spec.width or 0
            group.might, group.spawn_row = self.spec.difficulty, min(post.row, 255)
            side = self.spec.side
            table.enlist(
                group, [spawn(stage, breed, side, at, post.heading, None) for at in places]
            )
            groups.append(group)
        return groups
