"""Paths and baking on a mesh, beside Recast and Detour."""

import gc
import json
import random
from array import array
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

from ....config.maps.mesh.reading import forget_latest
from ....native import Point, Spot, xyz
from ....native.navigation import PathBody
from ...world.world import World
from .comparisons import PATH_COST
from .figures import Row, figure, ratio, run_interleaved
from .programs import RECAST, Results

Problem = tuple[Point, Point]
# The body that the peer bakes its mesh for.
BODY = PathBody(0.4, link_rules=0)
PASSES = 10
SEEDED_PROBLEMS, MOST_TRIES = 150, 20_000


def answers_of(mesh: Path) -> Path:
    return mesh.with_suffix(".answers.json")


def _seeded_problems(world: World) -> list[Problem]:
    """Pairs of places that have a way between them."""
    game, rng = world._game, random.Random(1)
    navigation, ground = game.core.navigation, game.scenario.map
    heights = array("f", game.level.vertices or b"")[2::3]

    def place() -> Point | None:
        x, y = ground.centre_of(*map(rng.randrange, game.size))
        return navigation.nearest_free(x, y, rng.choice(heights), BODY.radius)

    problems: list[Problem] = []
    for _ in range(MOST_TRIES):
        start, goal = place(), place()
        if start and goal and navigation.path(start, goal, BODY):
            problems.append((start, goal))
        if len(problems) == SEEDED_PROBLEMS:
            break
    return problems


def _given_problems(world: World, answers: Path) -> tuple[list[Problem], Row]:
    """The problems that have a way, and how well our ways agree with all the answers."""
    problems: list[Problem] = []
    given, agree, short = json.loads(answers.read_text("utf-8"))["paths"], 0, 0
    for answer in given:
        start, goal, length = Spot(*answer["from"]), Spot(*answer["to"]), answer["length"]
        path = world._game.core.navigation.path(start, goal, BODY)
        agree += (path is None) == (length is None)
        if length is not None:
            problems.append((start, goal))
            short += path is not None and path.length <= 1.1 * length + 1
    return problems, {
        "agree on a way": f"{agree} of {len(given)}",
        "within 10% and 1 m": f"{short} of {len(problems)}",
    }


def _export(world: World, problems: Sequence[Problem], file: Path) -> None:
    """Writes the triangles as we have read them, with positions from the map's origin."""
    level, (left, top) = world._game.level, world._game.scenario.map.origin
    ends = [[(x - left, y - top, z) for x, y, z in map(xyz, pair)] for pair in problems]
    vertices, triangles = array("f", level.vertices or b""), array("I", level.triangles or b"")
    exported = {"vertices": list(vertices), "triangles": list(triangles), "problems": ends}
    file.write_text(json.dumps(exported), "utf-8")


def forget_meshes() -> None:
    """Or the next world would take the bake of the last, and its load would seem quick."""
    forget_latest()
    gc.collect()


def _time_ours(source: Path | str, problems: Sequence[Problem]) -> Results:
    """The bake is the whole load, and the graph that the first path builds."""
    forget_meshes()
    began = perf_counter()
    find = World.load(source)._game.core.navigation.path
    find(*problems[0], BODY)
    bake, passes = perf_counter() - began, []
    for _ in range(PASSES):
        began = perf_counter()
        for start, goal in problems:
            find(start, goal, BODY)
        passes.append(perf_counter() - began)
    return {"bake_ms": bake * 1000, PATH_COST: median(passes) * 1000 / len(problems)}


def compare(source: Path | str, scratch: Path, rounds: int) -> Row:
    """`source` is a mesh with its answers beside it, or the name of a shipped scenario."""
    world, name = World.load(source), Path(source).stem
    if isinstance(source, Path):
        problems, agreement = _given_problems(world, answers_of(source))
    else:
        problems, agreement = _seeded_problems(world), {}
    _export(world, problems, exported := scratch / "mesh.json")
    del world
    runners = {
        "ours": partial(_time_ours, source, problems),
        "theirs": partial(RECAST.run, exported),
    }
    ours, theirs = run_interleaved(name, runners, rounds).values()
    return {
        "mesh": name,
        "Garrison, ms": figure(ours, PATH_COST, 4),
        f"{RECAST}, ms": figure(theirs, PATH_COST, 4),
        "ratio": ratio(theirs, ours, PATH_COST),
        "our load, ms": figure(ours, "bake_ms", 0),
        "its bake, ms": figure(theirs, "bake_ms", 0),
        **agreement,
    }
