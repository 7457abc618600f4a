"""Finds room for an army's groups, and spawns them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ...components.armies import Draft
from ...config.loading.faults import ValidationIssue
from ...config.schema.armies import ArmySpec, GroupSpec
from ...native import Cell, Point, unit_vector, with_z, xyz
from ..core import Game
from ..map.areas import main_ground
from .group import Group
from .groups import Groups
from .orders import FORMATIONS
from .vectors import along, bearing, centroid, dot, right_of, total

# Metres between two groups in a line.
GROUP_GAP = 3.0
# Metres between two lines.
LINE_GAP = 8.0
# The share of the map's width that a line may take.
MAX_FRONTAGE_SHARE = 0.8
# The share of the map's length that lies behind an army's front.
REAR_SHARE = 1 / 3
# The share of a line that flankers may take.
MAX_WING_SHARE = 0.4
# Figures that do not fit in the formation look for room in an area this many times its size.
OVERFLOW_SCALE = 1.6
# How many of those places are tried for an army that spawns gradually.
MAX_GRADUAL_TRIES = 60_000
# How many figures of such an army spawn at once.
FIRST_BATCH = 80
NO_LIMIT = 1 << 62


@dataclass(slots=True)
class Post:
    """Where one group is to stand."""

    spec: GroupSpec
    at: Point
    heading: float
    row: int = 0


def map_extent(game: Game) -> tuple[Point, Point]:
    """The middle of the map, and its size."""
    map_spec = game.scenario.map
    size = game.size[0] * map_spec.cell, game.size[1] * map_spec.cell
    return along(map_spec.origin, size, 0.5), size


def heading_for(game: Game, spec: ArmySpec, alliance: int) -> float:
    """The first heading given; or toward the map's centre; or one by the alliance's index."""
    given = [spec.heading, *(group.heading for group in spec.groups)]
    places = [
        game.places.locate(at) for at in (spec.at, *(g.at for g in spec.groups)) if at is not None
    ]
    if (heading := next((one for one in given if one is not None), None)) is not None:
        return heading
    if places:
        return round(bearing(centroid(places), map_extent(game)[0]) / 90) * 90.0
    return (0.0, 180.0, 90.0, 270.0)[alliance % 4]


def formation_size(table: Groups, spec: GroupSpec) -> Point:
    """The depth and width of a group's formation, in metres."""
    archetype = table.game.archetypes[spec.type]
    formation = FORMATIONS[spec.formation]
    return table.game.core.groups.block(archetype.index, formation, spec.width or 0, spec.count)


def lay_out_lines(
    table: Groups, specs: Sequence[GroupSpec], front: Point, heading: float, frontage: float
) -> list[Post]:
    """Lays out lines: infantry in front, ranged groups behind, flankers on the wings.

    Each line is filled from its centre outward.
    """

    forward = unit_vector(heading)
    posts = dict[int, Post]()
    usages = [table.troops[spec.type].usage for spec in specs]
    wings = [at for at, usage in enumerate(usages) if "flanker" in usage]
    shooters = [
        at for at, usage in enumerate(usages) if "avoids_melee" in usage and at not in wings
    ]
    infantry = [at for at in range(len(specs)) if at not in wings and at not in shooters]
    infantry.sort(key=lambda at: table.troops[specs[at].type].drill.brace)
    blocks = [formation_size(table, spec) for spec in specs]

    def take_fitting(waiting: list[int], room: float) -> list[int]:
        """Pops the groups that fit in `room` metres, and always at least one."""
        taken: list[int] = []
        while waiting and (not taken or blocks[waiting[0]][1] <= room):
            taken.append(waiting.pop(0))
            room -= blocks[taken[-1]][1] + GROUP_GAP
        return taken

    row, behind = 0, 0.0
    while infantry or wings or shooters:
        flankers = take_fitting(wings, frontage * MAX_WING_SHARE)
        room = frontage - total(blocks[at][1] + GROUP_GAP for at in flankers)
        line = take_fitting(infantry or shooters, room) + flankers
        line = line[::2][::-1] + line[1::2]
        across = -total(blocks[at][1] + GROUP_GAP for at in line) / 2
        for index in line:
            depth, width = blocks[index]
            at = along(front, right_of(forward), across + (width + GROUP_GAP) / 2)
            posts[index] = Post(specs[index], along(at, forward, -behind - depth / 2), heading, row)
            across += width + GROUP_GAP
        row = row + 1
        behind = behind + max(blocks[at][0] for at in line) + LINE_GAP
    return [posts[index] for index in range(len(specs))]


def lay_out_army(
    table: Groups, specs: Sequence[GroupSpec], front: Point | None, heading: float, late: bool
) -> list[Post]:
    """Lays an army out across the map. A late army with no `front` starts at the edge."""
    centre, size = map_extent(table.game)
    forward = unit_vector(heading)
    length = abs(forward[0]) * size[0] + abs(forward[1]) * size[1]
    breadth = abs(forward[1]) * size[0] + abs(forward[0]) * size[1]
    posts = lay_out_lines(
        table,
        specs,
        front or along(centre, forward, -length * (0.5 - REAR_SHARE)),
        heading,
        breadth * MAX_FRONTAGE_SHARE,
    )
    if late and posts and not front:
        back = min(dot(post.at, forward) - formation_size(table, post.spec)[0] for post in posts)
        for post in posts:
            post.at = along(post.at, forward, dot(centre, forward) - length / 2 - back)
    return posts


def search_radius(table: Groups, spec: GroupSpec) -> int:
    """How many places to each side of its centre a group searches for room."""
    return (
        math.ceil(
            OVERFLOW_SCALE * max(formation_size(table, spec)) / table.troops[spec.type].spacing / 2
        )
        + 2
    )


def first_batch_size(spec: GroupSpec, groups: int) -> int:
    """How many of a group's figures spawn at once, in a gradual army of this many groups."""
    return min(max(FIRST_BATCH // groups, 1), spec.count)


class Deployment:
    """Finds every figure's place before any is spawned, so that a refusal changes nothing."""

    def __init__(
        self, table: Groups, spec: ArmySpec, heading: float, planned: list[Post], gradual: bool
    ) -> None:
        self.table = table
        self.game = table.game
        self.spec = spec
        self.heading = heading
        self.gradual = gradual
        self.issues: list[ValidationIssue] = []
        self._main_grounds: dict[float, Point | None] = {}
        centre, size = map_extent(self.game)
        if spec.at and any(abs(spec.at[axis] - centre[axis]) > size[axis] / 2 for axis in (0, 1)):
            self.issues.append((("at",), f"[{spec.at[0]:g}, {spec.at[1]:g}] is off the map"))
        own = iter(planned)
        self.posts = [
            next(own)
            if group.at is None
            else Post(group, self.game.places.locate(group.at), heading)
            for group in spec.groups
        ]
        placements = list(map(self._placement, self.posts))
        # For each group, x, y and z in turn.
        self.places = self.game.core.groups.muster(
            placements, MAX_GRADUAL_TRIES if gradual else NO_LIMIT
        )
        for index, (post, places) in enumerate(zip(self.posts, self.places, strict=True)):
            if not placements[index]:
                where = f"[{post.at[0]:g}, {post.at[1]:g}]"
                self.issues.append(
                    (("groups", index, "at"), f"{where} is in a wall or off the map")
                )
            elif (found := len(places) // 3) < post.spec.count:
                message = f"there is room for only {found} of them to stand there"
                self.issues.append((("groups", index, "count"), message))

    def _placement(self, post: Post) -> dict[str, float]:
        """Fixes the post's position and heading for C. Empty if it was placed in a wall."""
        spec = post.spec
        terrain = self.game.core.map
        troops = self.table.troops[post.spec.type]
        radius = troops.archetype.spec.body.radius
        post.heading = post.heading if spec.heading is None else spec.heading
        if spec.at is not None and terrain.flags(*xyz(post.at)) & Cell.SOLID:
            return {}
        if spec.at is None and self.spec.at is None:
            post.at = self._on_main_ground(post.at, radius)
        post.at = self.game.core.navigation.nearest_free(*xyz(post.at), radius) or post.at
        return {
            "x": post.at[0],
            "y": post.at[1],
            "z": xyz(post.at)[2],
            "heading": post.heading,
            "radius": radius,
            "spacing": troops.spacing,
            "type": troops.archetype.index,
            "formation": FORMATIONS[spec.formation],
            "files": spec.width or 0,
            "count": spec.count,
            "reach": search_radius(self.table, spec),
        }

    def _on_main_ground(self, at: Point, radius: float) -> Point:
        """A mesh has roofs and ledges from which an army could never reach another."""
        game = self.game
        if game.level.triangles is None:
            return at
        if radius not in self._main_grounds:
            self._main_grounds[radius] = main_ground(game, game.places.areas["map"], radius)
        main = self._main_grounds[radius]
        return (main and game.core.navigation.nearest_joined(*xyz(main), *xyz(at), radius)) or at

    def spawn(self, army: int) -> list[Group]:
        game = self.game
        table = self.table
        groups = []
        for post, places in zip(self.posts, self.places, strict=True):
            spec = post.spec
            archetype = game.archetypes[post.spec.type]
            group = table.form(army, archetype, post.at, post.heading, spec.name)
            group.formation = FORMATIONS[spec.formation]
            group.asked_files = spec.width or 0
            group.might = self.spec.difficulty
            group.spawn_row = min(post.row, 255)
            heights = places[2::3][::-1] if self.game.has_floors else []
            del places[2::3]
            draft = Draft(group.handle, post.heading, places[::-1], heights=heights)
            count = first_batch_size(spec, len(self.posts)) if self.gradual else spec.count
            add_figures(group, draft, count)
            if draft.places:
                table.drafts.append(draft)
            groups.append(group)
        return groups


def add_figures(group: Group, draft: Draft, limit: int) -> int:
    """Moves up to `limit` figures from a draft into the group, and returns how many it took.

    A figure that can no longer join is dropped, but still counted.
    """
    game = group.game
    table = group.table
    archetype = group.troops.archetype
    side = group.army.side
    figures, places = [], draft.places
    count = min(limit, len(places) // 2 + len(draft.recruits))
    for _ in range(count):
        if places:
            at = with_z(
                places.pop(), places.pop(), draft.heights.pop() if draft.heights else math.nan
            )
            if not game.actors.is_full and game.places.is_open(at):
                figures.append(table.spawning.spawn(archetype, side, at, draft.heading, None))
        elif (one := game.actors.get(draft.recruits.pop())) and one.alive and one.side == side:
            own = table.by_number.get(game.tables.group[one.slot])
            if one.archetype is archetype and not (own and own.routing):
                figures.append(one)
    table.enlist(group, figures)
    return count
