"""Finds room for an army's groups, and spawns them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ...components.armies import Draft
from ...config.loading.faults import ValidationIssue
from ...config.schema.armies import ArmySpec, GroupSpec
from ...native import Cell, Point, unit_vector
from ..core import Game
from .group import Group
from .groups import Groups
from .orders import FORMATIONS
from .vectors import along, bearing, dot, middle, right_of, total

# In metres: between two groups of a line, and between two lines.
INTERVAL, BETWEEN_LINES = 3.0, 8.0
# The share of the map's breadth that a line may take, and of its length that lies behind a front.
FRONTAGE, BEHIND = 0.8, 1 / 3
# The share of a line that flankers may take.
WINGS = 0.4
# Those for whom the formation has no room look this many times as far from its middle.
OVERFLOW = 1.6
# Of an army that comes gradually: how many such places it tries, and how many figures come at once.
MOST_TRIES, AT_FIRST = 60_000, 80
ENDLESS = 1 << 62


@dataclass(slots=True)
class Post:
    """Where one group is to stand."""

    spec: GroupSpec
    at: Point
    heading: float
    row: int = 0


def extent(game: Game) -> tuple[Point, Point]:
    """The middle of the map, and its size."""
    ground = game.scenario.map
    size = game.size[0] * ground.cell, game.size[1] * ground.cell
    return along(ground.origin, size, 0.5), size


def heading_for(game: Game, spec: ArmySpec, alliance: int) -> float:
    given = [spec.heading, *(group.heading for group in spec.groups)]
    places = [
        game.places.locate(at) for at in (spec.at, *(g.at for g in spec.groups)) if at is not None
    ]
    if (heading := next((one for one in given if one is not None), None)) is not None:
        return heading
    if places:
        return round(bearing(middle(places), extent(game)[0]) / 90) * 90.0
    return (0.0, 180.0, 90.0, 270.0)[alliance % 4]


def block_of(table: Groups, spec: GroupSpec) -> Point:
    archetype, formation = table.game.archetypes[spec.type], FORMATIONS[spec.formation]
    return table.game.core.groups.block(archetype.index, formation, spec.width or 0, spec.count)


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
    (centre, size), way = extent(table.game), unit_vector(heading)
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


def reach_of(table: Groups, spec: GroupSpec) -> int:
    """How many places to either side of its middle a group looks for room."""
    return (
        math.ceil(OVERFLOW * max(block_of(table, spec)) / table.troops[spec.type].spacing / 2) + 2
    )


def first_comers(spec: GroupSpec, groups: int) -> int:
    """How many of a group come at once, in an army of so many groups that comes gradually."""
    return min(max(AT_FIRST // groups, 1), spec.count)


class Muster:
    """Finds every figure's place before any is spawned, so that a refusal changes nothing."""

    def __init__(
        self, table: Groups, spec: ArmySpec, heading: float, drawn: list[Post], gradual: bool
    ) -> None:
        self.table, self.game, self.spec, self.heading = table, table.game, spec, heading
        self.gradual = gradual
        self.issues: list[ValidationIssue] = []
        centre, size = extent(self.game)
        if spec.at and any(abs(spec.at[axis] - centre[axis]) > size[axis] / 2 for axis in (0, 1)):
            self.issues.append((("at",), f"[{spec.at[0]:g}, {spec.at[1]:g}] is off the map"))
        own = iter(drawn)
        self.posts = [
            next(own)
            if group.at is None
            else Post(group, self.game.places.locate(group.at), heading)
            for group in spec.groups
        ]
        postings = list(map(self._posting, self.posts))
        # For each group, x and y in turn.
        self.places = self.game.core.groups.muster(postings, MOST_TRIES if gradual else ENDLESS)
        for index, (post, places) in enumerate(zip(self.posts, self.places, strict=True)):
            if not postings[index]:
                where = f"[{post.at[0]:g}, {post.at[1]:g}]"
                self.issues.append(
                    (("groups", index, "at"), f"{where} is in a wall or off the map")
                )
            elif (found := len(places) // 2) < post.spec.count:
                message = f"there is room for only {found} of them to stand there"
                self.issues.append((("groups", index, "count"), message))

    def _posting(self, post: Post) -> dict[str, float]:
        """Settles the post. Empty for one that has been put in a wall."""
        spec, ground, troops = post.spec, self.game.core.map, self.table.troops[post.spec.type]
        radius = troops.archetype.spec.body.radius
        post.heading = post.heading if spec.heading is None else spec.heading
        if spec.at is not None and ground.flags(*post.at) & Cell.SOLID:
            return {}
        post.at = self.game.core.navigation.nearest_free(*post.at, radius) or post.at
        return {
            "x": post.at[0],
            "y": post.at[1],
            "heading": post.heading,
            "radius": radius,
            "spacing": troops.spacing,
            "type": troops.archetype.index,
            "formation": FORMATIONS[spec.formation],
            "files": spec.width or 0,
            "count": spec.count,
            "reach": reach_of(self.table, spec),
        }

    def spawn(self, army: int) -> list[Group]:
        game, table, groups = self.game, self.table, []
        for post, places in zip(self.posts, self.places, strict=True):
            spec, archetype = post.spec, game.archetypes[post.spec.type]
            group = table.form(army, archetype, post.at, post.heading, spec.name)
            group.formation, group.asked_files = FORMATIONS[spec.formation], spec.width or 0
            group.might, group.spawn_row = self.spec.difficulty, min(post.row, 255)
            draft = Draft(group.handle, post.heading, places[::-1])
            count = first_comers(spec, len(self.posts)) if self.gradual else spec.count
            call_up(group, draft, count)
            if draft.places:
                table.drafts.append(draft)
            groups.append(group)
        return groups


def call_up(group: Group, draft: Draft, most: int) -> int:
    """Takes up to so many off a draft, and returns how many. Any who no longer can join do not."""
    game, table, archetype, side = group.game, group.table, group.troops.archetype, group.army.side
    figures, places = [], draft.places
    count = min(most, len(places) // 2 + len(draft.recruits))
    for _ in range(count):
        if places:
            at = places.pop(), places.pop()
            if not game.actors.is_full and game.places.is_open(at):
                figures.append(table.spawning.spawn(archetype, side, at, draft.heading, None))
        elif (one := game.actors.get(draft.recruits.pop())) and one.alive and one.side == side:
            own = table.by_number.get(game.tables.group[one.slot])
            if not (own and own.routing):
                figures.append(one)
    table.enlist(group, figures)
    return count
