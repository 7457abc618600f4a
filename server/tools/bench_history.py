"""Times what history adds to a served tick, and the seeks and searches of a recording."""

import asyncio
import pickle
import random
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter, process_time
from typing import Any

from ...config.schema.settings import MEGABYTE
from ...protocol.messages import Events, Timeline
from .. import platforms
from ..history.event_blocks import search
from ..history.ring import DEFAULT_WINDOW, Window
from ..history.timeline import timeline
from ..net.access import Tokens
from ..net.host import Host
from ..net.loop import collect_garbage, run
from ..net.playback import Playback
from ..storage.crash_marker import CrashMarker
from ..storage.journal import ServerState
from ..storage.persistence import Persistence
from ..storage.replay import build_id
from ..storage.store import Store
from ..world.world import World
from .bench import percentile
from .processes import children_seconds

Progress = Callable[[int, int], None]
Figures = dict[str, float]
POLL_SECONDS = 0.1
SEARCHES: dict[str, dict[str, Any]] = {
    "latest": {},
    "deaths": {"kinds": ["died"], "limit": 500},
    "two_terms": {"match": [["died", "hit"], ["red"]]},
    "one_actor": {"actor": 100},
    "every_id": {"match": [["#"], ["e"]]},
}


async def _serve(world: World, ticks: int, window: Window | None) -> Figures:
    """Runs a host's ticks back to back, and lets the loop run between them, as a server does."""
    persistence, tokens = Persistence(), Tokens(None, {})
    host = Host(ServerState(world), "", persistence, tokens, [], CrashMarker(""), window)
    began, children, longest = process_time(), children_seconds(), 0.0
    for _ in range(ticks):
        before = process_time()
        host.tick()
        longest = max(longest, process_time() - before)
        await asyncio.sleep(0)
    spent, kept = process_time() - began, host.status()["history"]
    host.cancel_tasks()
    persistence.close()
    persistence.encoder.close()
    return {
        "tick_ms": spent * 1000 / ticks,
        "longest_tick_ms": longest * 1000,
        "other_process_ms": (children_seconds() - children) * 1000 / ticks,
        "kept_seconds": (kept["last"] - kept["first"]) / world.rate if kept else 0,
        "kept_megabytes": kept["bytes"] / MEGABYTE if kept else 0,
    }


def _side_by_side(jobs: list[Callable[[], Figures]]) -> list[Figures]:
    """Each job has a process. They take turns on one core, so a busy machine slows all alike."""

    def work(job: Callable[[], Figures]) -> bytes:
        platforms.use_one_core()
        return pickle.dumps(job())

    children = [platforms.fork(partial(work, job), 0) for job in jobs]
    try:
        results = [child.wait() for child in children]
    finally:
        for child in children:
            child.kill()
    # A job that has failed is run again here, so that its error is seen.
    return [pickle.loads(one) if one else job() for one, job in zip(results, jobs, strict=True)]


def bench_history(
    load: Callable[[], World], seconds: float, runs: int, threads: int, progress: Progress
) -> dict[str, Any]:
    """Each figure is the median of the runs, in processor time."""

    def job(window: Window | None) -> Figures:
        world = load()
        return run(_serve(world, max(world._game.ticks(seconds), 1), window))

    jobs: list[Callable[[], Figures]] = [
        partial(job, window) for window in (None, DEFAULT_WINDOW._replace(asked_for=True))
    ]
    together, pairs = platforms.can_fork() and threads == 1, []
    for done in range(runs):
        pairs.append(_side_by_side(jobs) if together else [one() for one in jobs])
        progress(done + 1, runs)
    added = sorted(100 * (on["tick_ms"] / max(off["tick_ms"], 1e-9) - 1) for off, on in pairs)
    medians = {
        name: {key: round(median(one[key] for one in each), 4) for key in each[0]}
        for name, each in zip(("off", "on"), zip(*pairs, strict=True), strict=True)
    }
    spread = {"p50": median(added), "min": added[0], "max": added[-1]}
    return medians | {"added_percent": {name: round(one, 1) for name, one in spread.items()}}


def _milliseconds(job: Iterator[None]) -> float:
    began = process_time()
    for _ in job:
        pass
    return round((process_time() - began) * 1000, 1)


async def _time_recording(store: Store, seeks: int, progress: Progress) -> dict[str, Any]:
    exact = store.metadata["build"] == build_id()
    host, times = Playback(store, exact, Tokens(None, {}), CrashMarker("")), []
    host.start(collect_garbage())
    first, ticks = host.state.clock, random.Random(0)
    for done in range(seeks):
        began = process_time()
        host.seek(ticks.randint(first, store.tick))
        times.append((process_time() - began) * 1000)
        progress(done + 1, seeks)
        await asyncio.sleep(0)
    times.sort()
    began = perf_counter()
    while (known := host.known_past()).indexed < 1:
        await asyncio.sleep(POLL_SECONDS)
    return {
        "ticks": store.tick - first,
        "exactly": exact,
        "seek_ms": {"p50": round(percentile(times, 0.5), 1), "max": round(times[-1], 1)},
        "index": {
            "wall_seconds": round(perf_counter() - began, 1),
            "events": sum(block.length for span in known.spans for block in span.blocks),
            "megabytes": round(sum(span.size for span in known.spans) / MEGABYTE, 1),
        },
        "events_ms": {
            name: _milliseconds(search(known.spans, Events(**request)))
            for name, request in SEARCHES.items()
        },
        "timeline_ms": {
            name: _milliseconds(timeline(known, Timeline.model_validate({}), actor, 0))
            for name, actor in (("marks", None), ("with_track", 100))
        },
    }


def bench_recording(file: Path, seeks: int, progress: Progress) -> dict[str, Any]:
    """Seeks to random ticks, waits for the index, and searches it. Raises StorageError."""
    return run(_time_recording(Store(file), seeks, progress))
