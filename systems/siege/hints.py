"""Derives the AI hints that a designer has left out, and reports hints that cannot work."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ...components.siege import Lane
from ...config.loading.faults import ValidationIssue
from ...config.maps.city_walls import point_in_polygon
from ...config.schema.siege import DeploymentLine
from ...native import Cell, Point, separation, unit_vector, xyz
from ...native.navigation import PathBody
from ..armies.vectors import along, bearing, centroid, dot, right_of, toward
from .site import Site, Wall

# Metres outside the walls at which a derived perimeter lies.
PERIMETER_MARGIN = 2.0
# Metres outside the walls at which derived deployment lines lie.
DEPLOYMENT_DISTANCE = 70.0
# The smallest gap between derived lines, in metres.
LANE_GAP = 32.0
# Metres from a lane's focus within which wall pieces, and a gate, count for the lane.
FOCUS_RADIUS = 18.0
GATE_RANGE = 30.0
MAX_LANES = 5
# A derived settlement graph has about this many nodes at most, this many metres apart or more.
MAX_NODES = 90
MIN_NODE_GAP = 10.0
# A lane scores 1 with this many usable pieces near its focus.
FULL_SCORE_PIECES = 3
# The body radius for path checks, in metres.
WALKER_RADIUS = 0.3
# Street points within this many metres of each other are one node.
MERGE_DISTANCE = 1.0


def _format_point(at: Sequence[float]) -> str:
    return f"[{at[0]:.0f}, {at[1]:.0f}]"


def _default_perimeter(site: Site) -> list[Point]:
    """The outline of the walls, moved outward."""
    corners, made = site.outline, []
    for before, at, after in zip(
        corners[-1:] + corners, corners, corners[1:] + corners[:1], strict=False
    ):
        one = right_of(toward(before, at))
        other = right_of(toward(at, after))
        out = toward((0, 0), along(one, other, 1))
        by = (site.city.thickness / 2 + PERIMETER_MARGIN) / max(dot(out, one), 0.5)
        made.append(along(at, out, -by if point_in_polygon(corners, along(at, out, 0.1)) else by))
    return made


def _is_open_ground(site: Site, at: Point) -> bool:
    return not site.game.core.map.flags(*xyz(at)) & Cell.SOLID


def _default_lines(site: Site) -> list[DeploymentLine]:
    """Deployment lines side by side, facing the first gate, or else the wall with most room."""

    def room(wall: Wall) -> int:
        return sum(
            _is_open_ground(site, wall.outside(DEPLOYMENT_DISTANCE * share / 10))
            for share in range(1, 15)
        )

    first = site.gates[0] if site.gates else max(site.walls, key=room)
    centre = centroid(site.outline)
    out = first.shape.out
    across = right_of(first.shape.out)
    spread = [dot(corner, across) - dot(first.shape.at, across) for corner in site.outline]
    depth = max(dot(corner, out) for corner in site.outline) - dot(first.shape.at, out)
    gap = max(LANE_GAP, (max(spread) - min(spread)) / (MAX_LANES + 1))
    lines = []
    for step in sorted(range(-MAX_LANES, MAX_LANES + 1), key=abs):
        if (
            min(spread) + FOCUS_RADIUS / 2 <= step * gap <= max(spread) - FOCUS_RADIUS / 2
            or not step
        ):
            start = along(first.shape.at, across, step * gap)
            places = (
                along(start, out, depth + DEPLOYMENT_DISTANCE * share / 10)
                for share in range(10, 1, -1)
            )
            if at := next((at for at in places if _is_open_ground(site, at)), None):
                lines.append(DeploymentLine(at=at, heading=first.inward))
    return lines[:MAX_LANES] or [
        DeploymentLine(
            at=first.outside(PERIMETER_MARGIN * 2), heading=bearing(first.shape.at, centre)
        )
    ]


def _raycast(start: Point, heading: float, corners: Sequence[Sequence[float]]) -> Point | None:
    """Where a ray first hits a polygon, or None."""
    way, hits = unit_vector(heading), []
    for one, other in pairwise([*corners, corners[0]]):
        normal = right_of((other[0] - one[0], other[1] - one[1]))
        if abs(closing := dot(way, normal)) > 1e-9:
            far = (dot(one, normal) - dot(start, normal)) / closing
            hit = along(start, way, far)
            if (
                far > 0
                and separation(one, hit) + separation(hit, other) <= separation(one, other) + 1e-6
            ):
                hits.append((far, hit))
    return min(hits)[1] if hits else None


def score_lanes(site: Site) -> None:
    """Scores each lane for each kind of assault, from the pieces that still stand."""
    for lane in site.siege.lanes:
        near = [
            wall
            for wall in site.walls
            if wall.stands and separation(wall.shape.at, lane.focus) < FOCUS_RADIUS
        ]
        gate = site.nearest([gate for gate in site.gates if gate.stands], lane.focus)
        lane.scores = {
            "walls": round(
                min(sum(wall.shape.dockable for wall in near) / FULL_SCORE_PIECES, 1), 3
            ),
            "gate": round(max(1 - separation(gate.shape.at, lane.focus) / GATE_RANGE, 0), 3)
            if gate
            else 0.0,
            "breach": round(
                min(sum(wall.shape.destroyable for wall in near) / FULL_SCORE_PIECES, 1), 3
            ),
        }


def _grid_graph(site: Site) -> tuple[list[Point], list[tuple[int, int]]]:
    """The nodes and edges of a grid over the open ground inside the walls."""
    navigation = site.game.core.navigation
    ground = site.game.core.map
    xs, ys = zip(*site.outline, strict=True)
    gap = max(MIN_NODE_GAP, math.sqrt((max(xs) - min(xs)) * (max(ys) - min(ys)) / MAX_NODES))
    steps = int(max(max(xs) - min(xs), max(ys) - min(ys)) / gap) + 1
    span = range(-steps, steps + 1)
    nodes = [site.victory]
    level = ground.ground(*xyz(site.victory))
    for point in (along(site.victory, (x, y), gap) for y in span for x in span if x or y):
        at = (
            navigation.nearest_free(*xyz(point), 1.0)
            if point_in_polygon(site.outline, point)
            else None
        )
        if (
            at
            and point_in_polygon(site.outline, at)
            and abs(ground.ground(*xyz(at)) - level) < site.city.height / 4
            and all(separation(at, other) > gap / 2 for other in nodes)
        ):
            nodes.append(at)
    edges = [
        (one, other)
        for one in range(len(nodes))
        for other in range(one)
        if (away := separation(nodes[one], nodes[other])) < gap * 1.5
        and (navigation.path_length(nodes[one], nodes[other], WALKER_RADIUS, 0) or 1e9)
        < away * 1.5 + 2
    ]
    return nodes, edges


def _street_graph(site: Site) -> tuple[list[Point], list[tuple[int, int]]]:
    """The nodes and edges of the streets that the designer drew."""
    nodes = [site.victory]

    def node_at(at: Point) -> int:
        index = next(
            (index for index, node in enumerate(nodes) if separation(node, at) < MERGE_DISTANCE),
            len(nodes),
        )
        nodes[index : index + 1] = nodes[index : index + 1] or [at]
        return index

    edges = [
        (node_at(one), node_at(other))
        for street in site.city.streets
        for one, other in pairwise(street)
    ]
    if len(nodes) > 1 and not any(0 in edge for edge in edges):
        edges.append(
            (0, min(range(1, len(nodes)), key=lambda index: separation(nodes[index], nodes[0])))
        )
    return nodes, edges


def _build_graph(site: Site) -> Iterator[ValidationIssue]:
    """Builds the settlement graph. Node 0 is the victory point."""
    drawn = bool(site.city.streets)
    navigation = site.game.core.navigation
    nodes, edges = _street_graph(site) if drawn else _grid_graph(site)
    near: list[set[int]] = [set() for _ in nodes]
    for one, other in edges:
        if one != other:
            near[one].add(other)
            near[other].add(one)
    joined = [0]
    for index in joined:
        joined += sorted(near[index] - set(joined))
    if drawn and (apart := [node for index, node in enumerate(nodes) if index not in joined]):
        yield (
            ("streets",),
            f"the graph is in pieces: nothing joins {_format_point(apart[0])} to the victory point",
        )
    elif drawn and (
        shut := [
            node
            for node in nodes
            if not navigation.reaches(*xyz(nodes[0]), *xyz(node), WALKER_RADIUS, 0)
        ]
    ):
        yield ("streets",), f"{_format_point(shut[0])} cannot be walked to from the victory point"
    site.siege.nodes = [nodes[index] for index in joined]
    site.siege.edges = [sorted(joined.index(other) for other in near[index]) for index in joined]


def _check_enclosure(site: Site) -> Iterator[ValidationIssue]:
    """Checks that the victory point can be reached from inside the walls, and not from outside."""
    navigation = site.game.core.navigation
    lanes = site.siege.lanes
    reached = (
        navigation.reaches(*xyz(piece.inside(1)), *xyz(site.victory), WALKER_RADIUS, 0)
        for piece in site.pieces
    )
    if (
        not _is_open_ground(site, site.victory)
        or not point_in_polygon(site.outline, site.victory)
        or not any(reached)
    ):
        yield (
            ("victory",),
            f"the victory point {_format_point(site.victory)} cannot be reached"
            " from inside the walls",
        )
        return
    walker = PathBody(WALKER_RADIUS, link_rules=0)
    if lanes and (path := navigation.path((lanes[0].at[0], lanes[0].at[1]), site.victory, walker)):
        points = list(zip(path.coordinates[::3], path.coordinates[1::3], strict=True))
        legs = (
            (start, end) for start, end in pairwise(points) if point_in_polygon(site.outline, end)
        )
        start, end = next(legs, (points[0], points[-1]))
        gap = _raycast(start, bearing(start, end), site.outline) or end
        if navigation.reaches(*xyz(points[0]), *xyz(site.victory), WALKER_RADIUS, 0):
            yield ("walls",), f"the perimeter is open: one can walk in at {_format_point(gap)}"


def derive_hints(site: Site) -> Iterator[ValidationIssue]:
    """Fills in the site's hints. The key of each issue is relative to the city."""
    city, siege = site.city, site.siege
    if not site.walls:
        yield ("walls",), "are too short to make a wall piece"
        return
    siege.perimeter = list(city.perimeter or _default_perimeter(site))
    if (
        left_out := [
            corner for corner in site.outline if not point_in_polygon(siege.perimeter, corner)
        ]
        if city.perimeter
        else []
    ):
        yield ("perimeter",), f"is open: it leaves out the wall at {_format_point(left_out[0])}"
    centre = centroid(site.outline)
    siege.victory = (
        city.victory or site.game.core.navigation.nearest_free(*xyz(centre), 1.0) or centre
    )
    for index, line in enumerate(city.lines or _default_lines(site)):
        wall = site.nearest(site.walls, line.at) or site.walls[0]
        heading = wall.inward if line.heading is None else line.heading
        focus = _raycast(line.at, heading, siege.perimeter)
        if (
            focus
            and _is_open_ground(site, line.at)
            and not point_in_polygon(siege.perimeter, line.at)
        ):
            siege.lanes.append(Lane(line.at, heading, focus))
        elif city.lines:
            yield (
                ("lines", index),
                "should be on open ground outside the city"
                if focus
                else "its lane misses the city",
            )
    if not siege.lanes and not city.lines:
        yield ("lines",), "there is no room outside the walls to deploy in"
    score_lanes(site)
    issues = list(_check_enclosure(site))
    yield from issues or _build_graph(site)
