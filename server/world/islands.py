"""Finds the ground of a level that nobody can reach."""

from collections.abc import Iterator
from itertools import islice

from ...config.loading.faults import ValidationIssue
from ...native import Point, Spot
from ...native.map import Island
from ...native.navigation import PathBody
from ...systems.core import Actor, Game

# Square metres. Smaller islands are the tops of crates and tables.
SMALLEST_AREA = 5.0
MOST_LISTED = 5
# Drops and jumps take a search, so they are tried only for this many islands and kinds of actor.
MOST_SEARCHED, MOST_WALKERS = 20, 8


def _starts(game: Game) -> list[Point]:
    places = [spawner.at for spawner in game.scenario.spawners if spawner.at is not None]
    return [
        *(actor.position for actor in game.actors),
        *(node.at for node in game.scenario.map.nodes.values()),
        *map(game.places.locate, places),
    ]


def _body(game: Game, actor: Actor) -> PathBody:
    body = actor.type.body
    drop = body.highest_drop(game.scenario.movement.safe_fall)
    return PathBody(body.radius, actor.link_rules, drop, body.jump)


def _follow_links(reached: set[int], links: set[tuple[int, int]]) -> None:
    while added := {end for start, end in links if start in reached} - reached:
        reached |= added


def _unreached(game: Game) -> list[Island]:
    """Largest first."""
    starts, links = _starts(game), list(game.scenario.map.links.values())
    ends = [end for link in links for end in (link.start, link.end)]
    islands, found = game.core.map.islands(starts + ends)
    ways = set()
    for number, link in enumerate(links):
        start, end = found[len(starts) + 2 * number :][:2]
        ways |= {(start, end)} if link.one_way else {(start, end), (end, start)}
    order = sorted(range(len(islands)), key=lambda index: -islands[index].cells)
    reached = set(found[: len(starts)]) - {-1} or set(order[:1])
    _follow_links(reached, ways)
    walkers = {
        (island, _body(game, actor)): actor.position
        for actor, island in zip(game.actors, found, strict=False)
    }
    least = SMALLEST_AREA / game.scenario.map.cell**2
    order = [index for index in order if index not in reached and islands[index].cells >= least]
    for index in order[:MOST_SEARCHED]:
        _, *goal = islands[index]
        if any(
            game.core.navigation.path(start, Spot(*goal), body)
            for (_, body), start in islice(walkers.items(), MOST_WALKERS)
        ):
            reached.add(index)
    return [islands[index] for index in order if index not in reached]


def island_warnings(game: Game) -> Iterator[ValidationIssue]:
    """From the actors, nodes and spawners, or else from the largest island. Doors count as open."""
    if not game.level.has_floors:
        return
    islands, cell_area = _unreached(game), game.scenario.map.cell**2
    for cells, x, y, z in islands[:MOST_LISTED]:
        where = f"[{x:.1f}, {y:.1f}, {z:.1f}]"
        yield ("map",), f"nobody can reach the island of {cells * cell_area:,.0f} m2 at {where}"
    if rest := islands[MOST_LISTED:]:
        area = sum(island.cells for island in rest) * cell_area
        yield ("map",), f"nobody can reach {len(rest):,} more, of {area:,.0f} m2 in all"
