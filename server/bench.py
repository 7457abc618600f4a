"""Times whole ticks of a scenario, and the path search on benchmark maps."""

import resource
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any

from ..config.movingai import read_problems
from .collector import Collector
from .queries import PLAIN_BODY
from .world import World

WARM_UP_SECONDS = 2
TOLERANCE = 0.01


def peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def percentile(ordered: list[float], share: float) -> float:
    return ordered[min(int(len(ordered) * share), len(ordered) - 1)]


def bench_world(
    load: Callable[[], World], seconds: float, progress: Callable[[int, int], None]
) -> dict[str, Any]:
    """A tick is timed as a server with no subscriber pays for it, with collection after it."""
    World.load("skirmish", npcs=4).step(1)  # what any world costs once is not the NPCs' memory
    before = peak_megabytes()
    world = load()
    stage, collector = world._stage, Collector()
    players = [actor for actor in stage.present() if actor.type.player]
    npcs = len(stage.by_id) - len(players)
    warm_up, ticks = WARM_UP_SECONDS * world.rate, stage.ticks(seconds)
    for tick in range(warm_up):
        world._step(1)
        progress(tick + 1, warm_up + ticks)

    spent_before = dict(world._seconds_spent)
    times, kinds, engaged = [], Counter[str](), 0
    for tick in range(ticks):
        began = perf_counter()
        batch = world._step(1)
        collector.between_ticks()
        times.append(perf_counter() - began)
        kinds.update([event["kind"] for event in batch.events(("hit", "died"))])
        engaged += stage.core.actors.count_engaged()
        engaged -= sum(bool(stage.tables.target[player.slot]) for player in players)
        progress(warm_up + tick + 1, warm_up + ticks)

    total, ordered, each = sum(times), sorted(times), max(npcs, 1)
    spent = {name: after - spent_before[name] for name, after in world._seconds_spent.items()}
    return {
        "npcs": npcs,
        "ticks": ticks,
        "us_per_npc_tick": round(total * 1e6 / ticks / each, 3),
        "tick_ms": {
            name: round(percentile(ordered, share) * 1000, 3)
            for name, share in (("p50", 0.5), ("p99", 0.99), ("max", 1.0))
        },
        "phases": {name: round(part / sum(spent.values()), 4) for name, part in spent.items()},
        "rss_mb": round(peak_megabytes(), 1),
        "kb_per_npc": round((peak_megabytes() - before) * 1024 / each, 2),
        "hits": kinds["hit"],
        "deaths": kinds["died"],
        "engaged_share": round(engaged / ticks / each, 3),
    }


def bench_paths(map_file: Path, problem_file: Path, limit: int | None) -> dict[str, Any]:
    """Each path is timed whole: finding its ends, the search, and smoothing."""
    world = World.load(map_file)
    stage = world._stage
    problems = read_problems(problem_file, *stage.size)
    count = min(limit or len(problems), len(problems))
    find, centre = stage.core.map.path_length, stage.scenario.map.centre_of
    seconds, optimal = 0.0, 0
    for problem in (problems[index * len(problems) // count] for index in range(count)):
        start, goal = centre(*problem.start), centre(*problem.goal)
        began = perf_counter()
        length = find(start, goal, PLAIN_BODY)
        seconds += perf_counter() - began
        optimal += length is not None and abs(length - problem.length) <= TOLERANCE
    return {"paths": count, "optimal": optimal, "ms_per_path": round(seconds * 1000 / count, 4)}
