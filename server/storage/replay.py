"""Plays a store's journal over one of its snapshots, and checks a recording against itself."""

import contextlib
import secrets
from collections.abc import Callable, Iterator
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

import xxhash

from .. import snapshot
from ..world import World
from .ledger import Ledger
from .store import Mark, StorageError, Store, freeze

# Simulated seconds between two snapshots of a recording, which is the most that a seek replays.
RECORDS_EVERY = 10.0
SIMULATING = ("garrison.native", "garrison.components", "garrison.systems")


@cache
def build() -> str:
    """Differs between any two versions that might simulate differently."""
    digest = xxhash.xxh64()
    for package in SIMULATING:
        for path in sorted(Path(str(files(package))).rglob("*")):
            if path.suffix in (".py", ".c", ".h"):
                digest.update(path.read_bytes())
    return f"{version('garrison')}+{digest.hexdigest()[:8]}"


def record(path: Path, ledger: Ledger, world_id: str) -> Store:
    """Begins a recording, in place of any earlier one. No other kind of file is written over."""
    if path.exists() and path.stat().st_size:
        try:
            earlier = Store(path)
        except StorageError as error:
            raise StorageError(f"{error}; it was not written over") from None
        earlier.close()
        if "map" in earlier.facts:
            raise StorageError(f"{path}: is a data folder's world, and not a recording")
    Store.create(path, ledger, {"world": world_id, "build": build()})
    return Store(path, writes=True)


@contextlib.contextmanager
def recorder(path: Path, world: World) -> Iterator[Callable[[], None]]:
    """For a world that takes no commands. Call what this gives after each tick."""
    ledger = Ledger(world)
    store = record(path, ledger, secrets.token_hex(8))

    def snapshot_now() -> None:
        store.commit(world.tick, [], world.tick)
        store.add_snapshot(world.tick, 0, freeze(ledger))
        store.checkpoint()

    def after_tick() -> None:
        if world.tick and world.tick % world._stage.ticks(RECORDS_EVERY) == 0:
            snapshot_now()

    with contextlib.closing(store):
        yield after_tick
        if world.tick > store.tick:
            snapshot_now()


class Replay:
    def __init__(self, store: Store, mark: Mark) -> None:
        self.store, self.ledger, self.row = store, store.thaw(mark), mark.after
        self._next = store.row_after(self.row)

    def catch_up(self, last_row: int | None = None) -> None:
        """Applies the entries that came after the present tick and before the next."""
        while self._next and self._next[1] <= self.ledger.world.tick and self.row != last_row:
            self.row, _, entries = self._next
            for entry in entries:
                # One that failed with a bug when it was new fails alike, and that was survived.
                with contextlib.suppress(Exception):
                    self.ledger.apply(entry)
            self._next = self.store.row_after(self.row)

    def run_to(
        self,
        tick: int,
        each: Callable[[Any], object] = lambda batch: None,
        last_row: int | None = None,
    ) -> None:
        """`each` is given every batch of events."""
        self.catch_up(last_row)
        while self.ledger.world.tick < tick:
            each(self.ledger.world._step(1))
            self.catch_up(last_row)
        each(self.ledger.world._step(0))


def verify(store: Store, progress: Callable[[int, int], None]) -> dict[str, Any]:
    """`differs` names the first snapshot that a replay does not arrive at, and where it is off."""
    first, *rest = store.marks()
    replay, differs, checked = Replay(store, first), None, 0
    for mark in rest:
        replay.run_to(mark.tick, last_row=mark.after)
        recorded = store.thaw(mark).world
        if parts := snapshot.differences(recorded.save(), replay.ledger.world.save()):
            differs = {"snapshot": mark.id, "tick": mark.tick, "parts": parts}
            break
        checked += 1
        progress(checked, len(rest))
    return {
        "ticks": replay.ledger.world.tick - first.tick,
        "snapshots": checked,
        "digest": replay.ledger.world.digest(),
        "differs": differs,
        "recorded_by": store.facts["build"],
        "replayed_by": build(),
    }
