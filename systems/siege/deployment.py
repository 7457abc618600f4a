"""Where the groups of each army stand as a siege begins."""

from collections.abc import Sequence

from ...config.schema.armies import GroupSpec
from ...native import separation, unit_vector
from ..armies import Groups
from ..armies.deployment import LINE_GAP, Post, formation_size, lay_out_army, lay_out_lines
from ..armies.vectors import along, centroid, dot
from .battlements import Span, find_wall_post
from .defender import STREET_FILES
from .hints import LANE_GAP
from .plans import GroupSummary, plan_assaults
from .site import Site


def deploy_attacker(site: Site, table: Groups, specs: list[GroupSpec]) -> list[Post]:
    """Puts each planned assault behind its lane's line, and the reserves behind them all.

    It does not look at the defenders.
    """
    lanes = site.siege.lanes
    heading = lanes[0].heading
    summaries = [GroupSummary(table.troops[spec.type], spec.equipment) for spec in specs]
    assaults = plan_assaults(site, summaries, (summary.troops for summary in summaries))
    posts = dict[int, Post]()
    main_direction = unit_vector(heading)
    for number, lane in enumerate(lanes):
        own = [assault for assault in assaults if assault.lane == number]
        gaps = [separation(lane.at, other.at) for other in lanes if other is not lane]
        front = (lane.at[0], lane.at[1])
        forward = unit_vector(lane.heading)
        leaders = [at for assault in own for at in assault.leaders]
        direct = [at for at in leaders if "indirect_fire" not in table.troops[specs[at].type].usage]
        for line in (
            direct,
            [at for at in leaders if at not in direct],
            [at for assault in own for at in assault.supports],
        ):
            placed = lay_out_lines(
                table,
                [specs[at] for at in line],
                front,
                lane.heading,
                min(gaps, default=LANE_GAP),
            )
            posts |= zip(line, placed, strict=True)
            if placed:
                back = min(
                    dot(post.at, forward) - formation_size(table, post.spec)[0] / 2
                    for post in placed
                )
                front = along(front, forward, back - dot(front, forward) - LINE_GAP / 2)
    centre = centroid(lane.at for lane in lanes)
    rest = [at for at in range(len(specs)) if at not in posts]
    backs = [
        dot(post.at, main_direction) - formation_size(table, post.spec)[0] / 2 - LINE_GAP
        for post in posts.values()
    ]
    front = along(
        centre,
        main_direction,
        min(backs, default=dot(centre, main_direction)) - dot(centre, main_direction),
    )
    posts |= zip(
        rest,
        lay_out_army(table, [specs[at] for at in rest], front, heading, late=False),
        strict=True,
    )
    return [posts[at] for at in range(len(specs))]


def deploy_defender(site: Site, table: Groups, specs: list[GroupSpec]) -> list[Post]:
    """Puts ranged groups and up to half the infantry on the walls, and the rest in the streets."""
    siege = site.siege
    climbers = [at for at, spec in enumerate(specs) if "climber" in table.troops[spec.type].usage]
    shooters = [at for at in climbers if table.troops[specs[at].type].range]
    infantry = sorted(
        (at for at in climbers if at not in shooters),
        key=lambda at: table.troops[specs[at].type].drill.brace,
    )
    posts, taken = dict[int, Post](), list[Span]()
    for wave in (infantry[: len(infantry) // 2], shooters):
        for turn, index in enumerate(wave):
            spec = specs[index]
            lane = siege.lanes[turn % len(siege.lanes)]
            if found := find_wall_post(
                site, lane.focus, spec.count, table.troops[spec.type].spacing, taken
            ):
                taken.append(found[0])
                shaped = spec.model_copy(update={"formation": "line", "width": found[2]})
                posts[index] = Post(shaped, found[0][0], found[1].inward + 180)
    front = siege.lanes[0].focus
    places = sorted(
        siege.nodes, key=lambda node: separation(node, front) + separation(node, siege.victory) / 2
    )
    room = STREET_FILES * max((table.troops[spec.type].spacing for spec in specs), default=0)
    spaced: list[Sequence[float]] = []
    for place in places:
        spaced += [place] * all(separation(place, other) > room * 0.8 for other in spaced)
    for row, index in enumerate(at for at in range(len(specs)) if at not in posts):
        spec = specs[index]
        x, y = spaced[row % len(spaced)]
        shaped = spec.model_copy(update={"width": spec.width or min(spec.count, STREET_FILES)})
        posts[index] = Post(shaped, (x, y), siege.lanes[0].heading + 180, row + 1)
    return [posts[at] for at in range(len(specs))]
