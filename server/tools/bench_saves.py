"""Times how long a snapshot holds up a server's loop, with fork and without."""

import asyncio
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from time import perf_counter
from typing import Any

from .. import platforms
from ..net.loop import run
from ..storage.data_folder import DATABASE
from ..storage.encoder import Encoder
from ..storage.journal import ServerState
from ..storage.persistence import Persistence
from ..storage.store import Store
from ..world.world import World
from .bench import percentile

POLL_SECONDS = 0.001


async def _time_snapshot(persistence: Persistence, state: ServerState) -> tuple[float, float]:
    """The longest wait of a task that asks to run every millisecond, and the whole time."""
    began = last = perf_counter()
    saving, longest = asyncio.create_task(persistence.snapshot(state, persistence.stores)), 0.0
    while not saving.done():
        await asyncio.sleep(POLL_SECONDS)
        longest, last = max(longest, perf_counter() - last), perf_counter()
    saving.result()
    return longest, last - began


def bench_saves(
    world: World, seconds: float, saves: int, progress: Callable[[int, int], None]
) -> dict[str, Any]:
    """Plays for so long, and then takes snapshots into a data folder, as a server does."""
    world._step(world._game.ticks(seconds))
    state, ways = ServerState(world), [True, False] if platforms.can_fork() else [False]
    results: dict[str, Any] = {"actors": len(world._game.actors), "saves": saves}
    with tempfile.TemporaryDirectory() as folder:
        for way, forks in enumerate(ways):
            Store.create(file := Path(folder) / DATABASE, state, {})
            persistence = Persistence(data=Store(file, writes=True), encoder=Encoder(forks))
            times = []
            with closing(persistence), closing(persistence.encoder):
                for done in range(saves):
                    world._step(1)
                    times.append(run(_time_snapshot(persistence, state)))
                    progress(way * saves + done + 1, len(ways) * saves)
            held, whole = (sorted(column) for column in zip(*times, strict=True))
            results["fork_ms" if forks else "no_fork_ms"] = {
                "held_p50": round(percentile(held, 0.5) * 1000, 1),
                "held_max": round(held[-1] * 1000, 1),
                "whole_p50": round(percentile(whole, 0.5) * 1000, 1),
            }
    return results
