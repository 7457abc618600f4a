"""Where the groups of each army stand as a siege begins."""

from collections.abc import Sequence

from ...config.schema.armies import GroupSpec
from ...native import separation, unit_vector
from ..armies import Groups
from ..armies.deployment import BETWEEN_LINES, Post, block_of, draw_up, posts_behind
from ..armies.vectors import along, dot, middle
from .battlements import Span, wall_post
from .defender import STREET_FILES
from .hints import BETWEEN_LANES
from .plans import Card, plan
from .site import Site


def for_attack(site: Site, table: Groups, specs: list[GroupSpec]) -> list[Post]:
    """Blind: each job's groups behind its line, and the reserves behind them all."""
    lanes = site.siege.lanes
    heading = lanes[0].heading
    cards = [Card(table.troops[spec.type], spec.equipment) for spec in specs]
    jobs = plan(site, cards, (card.troops for card in cards))
    posts, way = dict[int, Post](), unit_vector(heading)
    for number, lane in enumerate(lanes):
        own = [job for job in jobs if job.lane == number]
        gaps = [separation(lane.at, other.at) for other in lanes if other is not lane]
        front, forward = (lane.at[0], lane.at[1]), unit_vector(lane.heading)
        leaders = [at for job in own for at in job.leaders]
        direct = [at for at in leaders if "indirect_fire" not in table.troops[specs[at].type].usage]
        for line in (
            direct,
            [at for at in leaders if at not in direct],
            [at for job in own for at in job.supports],
        ):
            drawn = draw_up(
                table,
                [specs[at] for at in line],
                front,
                lane.heading,
                min(gaps, default=BETWEEN_LANES),
            )
            posts |= zip(line, drawn, strict=True)
            if drawn:
                back = min(
                    dot(post.at, forward) - block_of(table, post.spec)[0] / 2 for post in drawn
                )
                front = along(front, forward, back - dot(front, forward) - BETWEEN_LINES / 2)
    centre = middle(lane.at for lane in lanes)
    rest = [at for at in range(len(specs)) if at not in posts]
    backs = [
        dot(post.at, way) - block_of(table, post.spec)[0] / 2 - BETWEEN_LINES
        for post in posts.values()
    ]
    front = along(centre, way, min(backs, default=dot(centre, way)) - dot(centre, way))
    posts |= zip(
        rest,
        posts_behind(table, [specs[at] for at in rest], front, heading, late=False),
        strict=True,
    )
    return [posts[at] for at in range(len(specs))]


def for_defence(site: Site, table: Groups, specs: list[GroupSpec]) -> list[Post]:
    """Shooters and up to half the foot on the walls facing the lanes; the rest in the streets."""
    siege = site.siege
    able = [at for at, spec in enumerate(specs) if "climber" in table.troops[spec.type].usage]
    shooters = [at for at in able if table.troops[specs[at].type].range]
    foot = sorted(
        (at for at in able if at not in shooters),
        key=lambda at: table.troops[specs[at].type].drill.brace,
    )
    posts, taken = dict[int, Post](), list[Span]()
    for wave in (foot[: len(foot) // 2], shooters):
        for turn, index in enumerate(wave):
            spec, lane = specs[index], siege.lanes[turn % len(siege.lanes)]
            if found := wall_post(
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
    roomy: list[Sequence[float]] = []
    for place in places:
        roomy += [place] * all(separation(place, other) > room * 0.8 for other in roomy)
    for row, index in enumerate(at for at in range(len(specs)) if at not in posts):
        spec, (x, y) = specs[index], roomy[row % len(roomy)]
        shaped = spec.model_copy(update={"width": spec.width or min(spec.count, STREET_FILES)})
        posts[index] = Post(shaped, (x, y), siege.lanes[0].heading + 180, row + 1)
    return [posts[at] for at in range(len(specs))]
