"""Times the loading of a saved game."""

import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from time import perf_counter
from typing import Any

from ..storage.data_folder import DATABASE
from ..storage.journal import ServerState
from ..storage.slots import Slots, encode_slot
from ..storage.store import Store
from ..world.collector import Collector
from ..world.world import World
from .bench import percentile

SLOT = "bench"


def bench_loads(
    world: World, seconds: float, loads: int, progress: Callable[[int, int], None]
) -> dict[str, Any]:
    """Plays for so long, and saves. Each load is timed as a server with no clients does it: from
    reading the file, through the journal, to freeing the world that it replaces."""
    world._step(world._game.ticks(seconds))
    state, collector, times = ServerState(world), Collector(), []
    actors, encoded = len(world._game.actors), encode_slot(world.save(), world.tick, 0.0, None)
    with tempfile.TemporaryDirectory() as folder:
        (slots := Slots(Path(folder))).write(SLOT, encoded)
        Store.create(Path(folder) / DATABASE, state, {})
        with closing(Store(Path(folder) / DATABASE, writes=True)) as store:
            for done in range(loads):
                state.world._step(1)
                began = perf_counter()
                entry = {"load": SLOT, "world": slots.read(SLOT, state.keys.limits.slot_bytes)}
                with state.prepared(entry):
                    store.commit(state.clock, [entry], state.clock)
                    state.apply(entry)
                collector.between_ticks()
                times.append(perf_counter() - began)
                progress(done + 1, loads)
    return {
        "actors": actors,
        "slot_bytes": len(encoded),
        "loads": state.loads,
        "load_ms": {
            name: round(percentile(sorted(times), share) * 1000, 1)
            for name, share in (("p50", 0.5), ("max", 1.0))
        },
    }
