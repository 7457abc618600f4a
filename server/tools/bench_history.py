"""Times what history adds to a served tick, and the seeks and searches of a recording."""

import asyncio
import os
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from time import perf_counter, process_time
from typing import Any

from ...config.schema.settings import MEGABYTE
from ...protocol.messages import Events, Timeline
from ..history.event_blocks import search
from ..history.ring import DEFAULT_WINDOW, Window
from ..history.timeline import timeline
from ..net.access import Tokens
from ..net.host import Host
from ..net.loop import run
from ..net.playback import Playback
from ..storage.crash_marker import CrashMarker
from ..storage.journal import ServerState
from ..storage.persistence import Persistence
from ..storage.replay import build_id
from ..storage.store import Store
from ..world.world import World
from .bench import percentile

Progress = Callable[[int, int], None]
POLL_SECONDS = 0.1
SEARCHES: dict[str, dict[str, Any]] = {
    "latest": {},
    "deaths": {"kinds": ["died"], "limit": 500},
    "two_terms": {"match": [["died", "hit"], ["red"]]},
    "one_actor": {"actor": 100},
    "every_id": {"match": [["#"], ["e"]]},
}


def _children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


async def _serve(world: World, ticks: int, window: Window | None) -> dict[str, float]:
    """Runs a host's ticks back to back, and lets the loop run between them, as a server does."""
    persistence, tokens = Persistence(), Tokens(None, {})
    host = Host(ServerState(world), "", persistence, tokens, [], CrashMarker(""), window)
    began, children, longest = process_time(), _children_seconds(), 0.0
    for _ in range(ticks):
        before = process_time()
        host.tick()
        longest = max(longest, process_time() - before)
        await asyncio.sleep(0)
    spent, kept = process_time() - began, host.status()["history"]
    host.cancel_tasks()
    persistence.close()
    return {
        "tick_ms": spent * 1000 / ticks,
        "longest_tick_ms": longest * 1000,
        "other_process_ms": (_children_seconds() - children) * 1000 / ticks,
        "kept_seconds": (kept["last"] - kept["first"]) / world.rate if kept else 0,
        "kept_megabytes": kept["bytes"] / MEGABYTE if kept else 0,
    }


def bench_history(
    load: Callable[[], World], seconds: float, runs: int, progress: Progress
) -> dict[str, Any]:
    """Each figure is the median of the runs, in processor time."""
    windows = {"off": None, "on": DEFAULT_WINDOW._replace(asked_for=True)}
    figures: dict[str, list[dict[str, float]]] = {name: [] for name in windows}
    for done in range(2 * runs):
        name, world = ("off", "on", "on", "off")[done % 4], load()
        actors, ticks = len(world._game.actors), max(world._game.ticks(seconds), 1)
        figures[name].append(run(_serve(world, ticks, windows[name])))
        progress(done + 1, 2 * runs)
    pairs = zip(figures["off"], figures["on"], strict=True)
    added = sorted(100 * (on["tick_ms"] / max(off["tick_ms"], 1e-9) - 1) for off, on in pairs)
    medians = {
        name: {key: round(median(one[key] for one in each), 4) for key in each[0]}
        for name, each in figures.items()
    }
    spread = {"p50": median(added), "min": added[0], "max": added[-1]}
    percent = {name: round(value, 1) for name, value in spread.items()}
    return {"actors": actors, "ticks": ticks, **medians, "added_percent": percent}


def _milliseconds(job: Iterator[None]) -> float:
    began = process_time()
    for _ in job:
        pass
    return round((process_time() - began) * 1000, 1)


async def _time_recording(store: Store, seeks: int, progress: Progress) -> dict[str, Any]:
    exact = store.metadata["build"] == build_id()
    host, times = Playback(store, exact, Tokens(None, {}), CrashMarker("")), []
    host.start(host.gc_loop())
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
