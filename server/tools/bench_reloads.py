"""Times how long a reload of tuning holds up a server's loop."""

import asyncio
import dataclasses
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from statistics import median
from time import perf_counter, process_time
from typing import Any

from ...config.loading.loader import LoadedScenario
from ...config.schema.characters import CharacterType
from ..history.ring import DEFAULT_WINDOW
from ..net.access import Tokens
from ..net.host import SETTLE_SECONDS, Host
from ..net.loop import run
from ..net.maintenance import Maintenance
from ..storage.crash_marker import CrashMarker
from ..storage.data_folder import DATABASE
from ..storage.journal import ServerState
from ..storage.persistence import Persistence
from ..storage.store import Store
from ..world.world import World

Progress = Callable[[int, int], None]
POLL_SECONDS = 0.001


def _tougher(spec: CharacterType, factor: float) -> CharacterType:
    return spec.model_copy(update={"health": spec.health * factor})


def _deadlier(spec: CharacterType, factor: float) -> CharacterType:
    """The slowest kind of edit, since every NPC whose weapon has changed chooses again."""
    weapon = spec.weapon and spec.weapon.model_copy(update={"damage": spec.weapon.damage * factor})
    return spec.model_copy(update={"weapon": weapon})


EDITS = {"health": _tougher, "weapon": _deadlier}


class _EditedFiles:
    """Reads the real files each time, and edits what they give."""

    def __init__(self, read: Callable[[], LoadedScenario]) -> None:
        self._read, self.factors = read, dict.fromkeys(EDITS, 1.0)

    def load(self) -> LoadedScenario:
        loaded = self._read()
        types = loaded.scenario.types
        for edit, factor in self.factors.items():
            types = {name: EDITS[edit](spec, factor) for name, spec in types.items()}
        scenario = loaded.scenario.model_copy(update={"types": types})
        return dataclasses.replace(loaded, scenario=scenario)


async def _time_reload(maintenance: Maintenance) -> dict[str, float]:
    """The world ticks at its rate, until the reload and its chores are over. Holds are in processor
    time, and the reload's includes the scan that its clients' frames need."""
    host, began = maintenance.host, perf_counter()
    reloading, world = asyncio.create_task(maintenance.reload()), host.world
    held = tick = 0.0
    tick_at, ended_at = began, None
    while ended_at is None or perf_counter() < ended_at + 3 * SETTLE_SECONDS:
        before = process_time()
        await asyncio.sleep(0 if ended_at is None else POLL_SECONDS)
        if host.world is not world:
            world = host.world
            host.publisher.scan()
        held = max(held, process_time() - before)
        if ended_at is None and reloading.done():
            reloading.result()
            ended_at = perf_counter()
        if perf_counter() >= tick_at:
            before = process_time()
            host.tick()
            tick = max(tick, process_time() - before)
            # Even on a busy machine, the reload gets half of the time.
            tick_at = max(tick_at + 1 / world.rate, perf_counter() + 0.5 / world.rate)
    return {"held": held, "longest_tick": tick, "whole": ended_at - began}


async def _serve(
    state: ServerState, store: Store, files: _EditedFiles, reloads: int, progress: Progress
) -> dict[str, Any]:
    times: dict[str, list[dict[str, float]]] = {edit: [] for edit in EDITS}
    with closing(Persistence(data=store)) as persistence, closing(persistence.encoder):
        host = Host(state, "", persistence, Tokens(None, {}), [], CrashMarker(""), DEFAULT_WINDOW)
        maintenance = Maintenance(host, files, 0)
        for done in range(reloads):
            for edit, each in times.items():
                files.factors[edit] = 1.0 if done % 2 else 0.99
                each.append(await _time_reload(maintenance))
            progress(done + 1, reloads)
        host.cancel_tasks()
    results: dict[str, Any] = {"edits_applied": host.counters.reloads}
    for edit, each in times.items():
        figures = {f"{key}_p50": median(one[key] for one in each) for key in each[0]}
        figures["held_max"] = max(one["held"] for one in each)
        results[f"{edit}_ms"] = {key: round(figures[key] * 1000, 1) for key in sorted(figures)}
    return results


def bench_reloads(
    load: Callable[[], World],
    read: Callable[[], LoadedScenario],
    seconds: float,
    reloads: int,
    progress: Progress,
) -> dict[str, Any]:
    """Plays for so long, and then reloads as a server with a journal and a history does."""
    state = ServerState(load())
    state.world._step(state.world._game.ticks(seconds))
    actors = len(state.world._game.actors)
    with tempfile.TemporaryDirectory() as folder:
        Store.create(file := Path(folder) / DATABASE, state, {})
        serving = _serve(state, Store(file, writes=True), _EditedFiles(read), reloads, progress)
        return {"actors": actors} | run(serving)
