"""Times whole ticks of a scenario, and the path search on benchmark maps."""

import resource
import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from time import perf_counter
from typing import Any

from ...config.maps.movingai import read_problems
from ...systems.armies.battles import DECISIONS_A_SECOND
from ...systems.core.events import Batch
from ..world.collector import Collector
from ..world.queries import PLAIN_BODY
from ..world.world import World

WARM_UP_SECONDS = 2
TOLERANCE = 0.01
LONGEST_WAIT, LONGEST_LEAD_IN = 120, 600  # seconds


class NothingSpawnsError(ValueError):
    pass


def peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def percentile(ordered: list[float], share: float) -> float:
    return ordered[min(int(len(ordered) * share), len(ordered) - 1)]


def _timed_tick(
    world: World, collector: Collector, commands: Sequence[Mapping[str, Any]]
) -> tuple[Batch, float]:
    began = perf_counter()
    for command in commands:
        world.command(command)
    batch = world._step(1)
    collector.between_ticks()
    return batch, perf_counter() - began


def _lead_in(world: World) -> None:
    """Runs on until the lines have met, in a scenario that says how to tell."""
    game, scale = world._game, world._game.scenario.scale
    fighting = game.tables.ints("groups.fighting")
    for _ in range(LONGEST_LEAD_IN * world.rate if scale else 0):
        if not scale or sum(fighting[: game.tables.used("groups")]) >= scale.engaged * len(
            game.actors.by_id
        ):
            return
        world._step(1)


def bench_world(
    load: Callable[[], World],
    seconds: float,
    progress: Callable[[int, int], None],
    commands: Sequence[Mapping[str, Any]] = (),
    runs: int = 1,
) -> dict[str, Any]:
    """A tick is timed as a server with no subscriber pays for it, with collection after it.

    The commands are given half way through, and count as part of the next tick. Every run is
    the same, so the least that a tick takes in any of them leaves out the machine's noise.
    """
    World.load("skirmish", npcs=4).step(1)  # what any world costs once is not the NPCs' memory
    before = peak_megabytes()
    world = load()
    game, collector = world._game, Collector()
    refilled = any(spec.respawn == 0 for spec in game.scenario.actors)
    warm_up, ticks = WARM_UP_SECONDS * world.rate, game.ticks(seconds)
    for tick in range(warm_up):
        world._step(1)
        progress(tick + 1, warm_up + ticks)

    _lead_in(world)
    collector.between_ticks()  # or the first timed tick would collect for all before it
    players = [actor.id for actor in game.actors if actor.type.player]
    alive = game.tables.ints("identities.alive")
    spent_before = dict(world._seconds_spent)
    times, kinds, engaged, living = [], Counter[str](), 0, 0
    for tick in range(ticks):
        batch, taken = _timed_tick(world, collector, commands if tick == ticks // 2 else ())
        times.append(taken)
        kinds.update([event["kind"] for event in batch.events(("hit", "died"))])
        players += [event["actor"] for event in batch.events(("spawned",))]
        present = [one for one in map(game.actors.by_id.get, players) if one and one.type.player]
        players = [player.id for player in present]
        living += sum(alive[: len(game.actors.by_slot)]) - sum(player.alive for player in present)
        engaged += game.core.actors.count_engaged()
        engaged -= sum(bool(game.tables.target[player.slot]) for player in present)
        progress(warm_up + tick + 1, warm_up + ticks)

    peak, minds = peak_megabytes(), list[float]()
    for _ in range(runs - 1):
        again = load()
        again._step(warm_up)
        _lead_in(again)
        collector.between_ticks()
        thought = again._seconds_spent["armies"]
        for tick in range(ticks):
            _, taken = _timed_tick(again, collector, commands if tick == ticks // 2 else ())
            times[tick] = min(times[tick], taken)
        minds.append(again._seconds_spent["armies"] - thought)

    # Where the dead are replaced at once, they are only ever missing between two ticks.
    npcs = round((living + kinds["died"] * refilled) / ticks)
    total, ordered, each = sum(times), sorted(times), max(npcs, 1)
    spent = {name: after - spent_before[name] for name, after in world._seconds_spent.items()}
    burst: dict[str, Any] = {}
    if commands and ticks > 1:
        usual, after = percentile(sorted(times[: ticks // 2]), 0.5), sorted(times[ticks // 2 :])
        burst["after_commands"] = {
            "p50": round(percentile(after, 0.5) / usual, 2),
            "max": round(after[-1] / usual, 2),
        }
    if game.scenario.armies:
        burst["mind_ms"] = round(
            min([spent["armies"], *minds]) * 1000 * game.ticks(1 / DECISIONS_A_SECOND) / ticks, 3
        )
    return burst | {
        "npcs": npcs,
        "ticks": ticks,
        "us_per_npc_tick": round(total * 1e6 / ticks / each, 3),
        "tick_ms": {
            name: round(percentile(ordered, share) * 1000, 3)
            for name, share in (("p50", 0.5), ("p99", 0.99), ("max", 1.0))
        },
        "phases": {name: round(part / sum(spent.values()), 4) for name, part in spent.items()},
        "rss_mb": round(peak, 1),
        "kb_per_npc": round((peak - before) * 1024 / each, 2),
        "hits": kinds["hit"],
        "deaths": kinds["died"],
        "engaged_share": round(engaged / ticks / each, 3),
    }


def bench_churn(world: World, deaths: int, progress: Callable[[int, int], None]) -> dict[str, Any]:
    """Kills ambient NPCs as fast as they can be replaced, and notes the memory at each tenth."""
    game, collector, killed, idle, sizes = world._game, Collector(), 0, 0, list[float]()
    while killed < deaths:
        batch = world._step(1)
        collector.between_ticks()
        newcomers = [
            game.actors.by_id[event["actor"]]
            for event in batch.events(("spawned",))
            if event["actor"] in game.actors.by_id
        ]
        victims = [actor.id for actor in newcomers if actor.job.source]
        idle = 0 if victims else idle + 1
        if idle > LONGEST_WAIT * world.rate:
            raise NothingSpawnsError("--churn needs a scenario whose spawners keep spawning")
        for victim in victims:
            world.command({"do": "set", "actor": victim, "health": 0})
        killed += len(victims)
        if killed >= deaths * (len(sizes) + 1) / 10:
            sizes.append(round(peak_megabytes(), 1))
        progress(min(killed, deaths), deaths)
    World.restore(world.save(), audit=True).step()  # which recounts, and raises at a difference
    return {"deaths": killed, "ticks": world.tick, "rss_mb": sizes}


def bench_paths(map_file: Path, problem_file: Path, limit: int | None) -> dict[str, Any]:
    """Each path is timed whole: finding its ends, the search, and smoothing."""
    world = World.load(map_file)
    game = world._game
    problems = read_problems(problem_file, *game.size)
    count = min(limit or len(problems), len(problems))
    find, centre = game.core.navigation.path_length, game.scenario.map.centre_of
    seconds, optimal = 0.0, 0
    for problem in (problems[index * len(problems) // count] for index in range(count)):
        start, goal = centre(*problem.start), centre(*problem.goal)
        began = perf_counter()
        length = find(start, goal, PLAIN_BODY)
        seconds += perf_counter() - began
        optimal += length is not None and abs(length - problem.length) <= TOLERANCE
    return {"paths": count, "optimal": optimal, "ms_per_path": round(seconds * 1000 / count, 4)}
