"""Plays a store's journal over one of its snapshots, and checks a recording against itself."""

import contextlib
import secrets
from collections.abc import Callable, Iterator
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

import structlog
import xxhash

from ..world import snapshot
from ..world.plugins import SOURCES
from ..world.world import World
from .ledger import Ledger
from .store import Mark, StorageError, Store, freeze, move, next_name, real_file
from .trail import ENTRY, TICK, Trail

# Simulated seconds between two snapshots of a recording, which is the most that a seek replays.
RECORDS_EVERY = 10.0
SIMULATING = ("garrison.native", "garrison.components", "garrison.systems")
log = structlog.get_logger()


@cache
def build() -> str:
    """Differs between any two versions, or sets of plugins, that might simulate differently."""
    digest = xxhash.xxh64()
    for package in SIMULATING:
        for path in sorted(Path(str(files(package))).rglob("*")):
            if path.suffix in (".py", ".c", ".h"):
                digest.update(path.read_bytes())
    plugins = f".plugins.{xxhash.xxh32_hexdigest(b''.join(SOURCES))}" if SOURCES else ""
    return f"{version('garrison')}+{digest.hexdigest()[:8]}{plugins}"


def _set_aside(path: Path) -> None:
    try:
        move(path, aside := next_name(path))
    except OSError as error:
        raise StorageError(f"{path}: cannot be renamed: {error.strerror}") from None
    log.info("the earlier recording has been renamed", to=str(aside))


def record(path: Path, ledger: Ledger, world_id: str, keep_earlier: bool) -> Store:
    """Begins a recording. No other kind of file is written over."""
    path = real_file(path)
    if path.exists() and path.stat().st_size:
        try:
            earlier = Store(path)
        except StorageError as error:
            raise StorageError(f"{error}; it was not written over") from None
        earlier.close()
        in_use = False
        if "map" in earlier.facts:
            raise StorageError(f"{path}: is a data folder's world, and not a recording")
        # The last to close it folds its log into it, so that it is one file again.
        with contextlib.suppress(StorageError):
            Store(path, writes=True).close()
            in_use = Path(f"{path}-wal").exists()
        if in_use:
            raise StorageError(f"{path}: another program is using it")
        if keep_earlier:
            _set_aside(path)
    Store.create(path, ledger, {"world": world_id, "build": build()})
    return Store(path, writes=True)


@contextlib.contextmanager
def recorder(path: Path, world: World) -> Iterator[Callable[[], None]]:
    """For a world that takes no commands. Call what this gives after each tick."""
    ledger = Ledger(world)
    store = record(path, ledger, secrets.token_hex(8), keep_earlier=False)

    def snapshot_now() -> None:
        store.commit(world.tick, [], world.tick)
        store.add_snapshot(world.tick, 0, freeze(ledger))
        store.checkpoint()

    def after_tick() -> None:
        if world.tick and world.tick % world._game.ticks(RECORDS_EVERY) == 0:
            snapshot_now()

    with contextlib.closing(store):
        yield after_tick
        if world.tick > store.tick:
            snapshot_now()


class Replay:
    def __init__(self, store: Store, mark: Mark, trail: Trail | None = None) -> None:
        self._trail = trail or Trail(build())
        self.store, self.ledger, self.row = store, store.thaw(mark), mark.after
        self._next = store.row_after(self.row)

    def catch_up(self, last_row: int | None = None) -> None:
        """Applies the entries that came after the present tick and before the next."""
        while self._next and self._next[1] <= self.ledger.world.tick and self.row != last_row:
            self.row, tick, entries = self._next
            for place, entry in enumerate(entries):
                self._trail.begin(ENTRY, tick, self.row, place)
                self.ledger.apply(entry)
                self._trail.end()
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
            self._trail.begin(TICK, self.ledger.world.tick + 1)
            batch = self.ledger.world._step(1)
            self._trail.end()
            each(batch)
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
        "unchecked_ticks": store.tick - store.marks()[-1].tick,
        "digest": replay.ledger.world.digest(),
        "differs": differs,
        "recorded_by": store.facts["build"],
        "replayed_by": build(),
    }
