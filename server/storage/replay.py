"""Replays a journal on top of a snapshot, starts recordings, and verifies them."""

import contextlib
import secrets
from collections.abc import Callable, Iterator
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any, Protocol

import structlog
import xxhash

from ...config.pacing import pause_point
from ..world import snapshot
from ..world.plugins import SOURCES
from ..world.world import World
from .crash_marker import ENTRY, TICK, CrashMarker
from .journal import Entry, ServerState
from .store import SnapshotInfo, StorageError, Store, encode_snapshot, move, next_name, real_file

# Simulated seconds between two snapshots of a recording. A seek replays at most this much.
RECORDING_SNAPSHOT_SECONDS = 10.0
SIMULATION_PACKAGES = ("garrison.native", "garrison.components", "garrison.systems")
log = structlog.get_logger()


@cache
def build_id() -> str:
    """An id that differs between any versions, or sets of plugins, that may simulate
    differently."""
    digest = xxhash.xxh64()
    for package in SIMULATION_PACKAGES:
        for path in sorted(Path(str(files(package))).rglob("*")):
            if path.suffix in (".py", ".c", ".h"):
                digest.update(path.read_bytes())
    plugins = f".plugins.{xxhash.xxh32_hexdigest(b''.join(SOURCES))}" if SOURCES else ""
    return f"{version('garrison')}+{digest.hexdigest()[:8]}{plugins}"


def _rotate(path: Path) -> None:
    try:
        move(path, aside := next_name(path))
    except OSError as error:
        raise StorageError(f"{path}: cannot be renamed: {error.strerror}") from None
    log.info("the earlier recording has been renamed", to=str(aside))


def record(
    path: Path, state: ServerState, world_id: str, keep_earlier: bool, body: bytes | None = None
) -> Store:
    """Starts a recording. It overwrites only an earlier recording. `body` is the state's snapshot,
    if the caller has that already."""
    path = real_file(path)
    if path.exists() and path.stat().st_size:
        try:
            earlier = Store(path)
        except StorageError as error:
            raise StorageError(f"{error}; it was not written over") from None
        earlier.close()
        in_use = False
        if "map" in earlier.metadata:
            raise StorageError(f"{path}: is a data folder's world, and not a recording")
        # The last connection to close removes the write-ahead log. If that stays, it is in use.
        with contextlib.suppress(StorageError):
            Store(path, writes=True).close()
            in_use = Path(f"{path}-wal").exists()
        if in_use:
            raise StorageError(f"{path}: another program is using it")
        if keep_earlier:
            _rotate(path)
    facts = {"world": world_id, "build": build_id()}
    Store.create_from(path, state.clock, body or encode_snapshot(state), facts)
    return Store(path, writes=True)


@contextlib.contextmanager
def recorder(path: Path, world: World) -> Iterator[Callable[[], None]]:
    """Records a world that takes no commands. Call the yielded function after each tick."""
    state = ServerState(world)
    store = record(path, state, secrets.token_hex(8), keep_earlier=False)

    def snapshot_now() -> None:
        store.commit(world.tick, [], world.tick)
        store.add_snapshot(world.tick, 0, encode_snapshot(state))
        store.checkpoint()

    def after_tick() -> None:
        if world.tick and world.tick % world._game.ticks(RECORDING_SNAPSHOT_SECONDS) == 0:
            snapshot_now()

    with contextlib.closing(store):
        yield after_tick
        if world.tick > store.tick:
            snapshot_now()


class Recording(Protocol):
    """What a replay reads: a `Store`, or the history of a live world."""

    metadata: dict[str, Any]
    tick: int

    def snapshots(self) -> list[SnapshotInfo]: ...
    def load_snapshot(self, info: SnapshotInfo) -> ServerState: ...
    def row_after(self, row: int) -> tuple[int, int, list[Entry]] | None: ...


class Replay:
    def __init__(
        self, store: Recording, info: SnapshotInfo, marker: CrashMarker | None = None
    ) -> None:
        self._marker = marker or CrashMarker(build_id())
        self.store, self.state, self.row = store, store.load_snapshot(info), info.after
        self._next = store.row_after(self.row)

    def catch_up(self, last_row: int | None = None) -> None:
        """Applies the entries that came between the current tick and the next."""
        while self._next and self._next[1] <= self.state.clock and self.row != last_row:
            self.row, tick, entries = self._next
            for place, entry in enumerate(entries):
                pause_point()
                self._marker.begin(ENTRY, tick, self.row, place)
                self._apply(entry)
                self._marker.end()
            self._next = self.store.row_after(self.row)

    def _apply(self, entry: Entry) -> None:
        self.state.apply(entry)

    def run_to(
        self,
        tick: int,
        on_events: Callable[[Any], object] = lambda batch: None,
        last_row: int | None = None,
    ) -> None:
        """Replays up to a tick. `on_events` gets every batch of events."""
        self.catch_up(last_row)
        while self.state.clock < tick:
            pause_point()
            self._marker.begin(TICK, self.state.clock + 1)
            batch = self.state.world._step(1)
            self._marker.end()
            on_events(batch)
            self.catch_up(last_row)
        on_events(self.state.world._step(0))


def verify(store: Store, progress: Callable[[int, int], None]) -> dict[str, Any]:
    """Replays a recording. `differs` names the first snapshot that does not match, and where."""
    if not store.snapshots():
        raise StorageError(f"{store.path}: has no snapshot, so it is damaged")
    first, *rest = store.snapshots()
    replay, differs, checked = Replay(store, first), None, 0
    for info in rest:
        replay.run_to(info.tick, last_row=info.after)
        recorded = store.load_snapshot(info).world
        if parts := snapshot.differences(recorded.save(), replay.state.world.save()):
            differs = {"snapshot": info.id, "tick": info.tick, "parts": parts}
            break
        checked += 1
        progress(checked, len(rest))
    return {
        "ticks": replay.state.clock - first.tick,
        "snapshots": checked,
        "unchecked_ticks": store.tick - store.snapshots()[-1].tick,
        "digest": replay.state.world.digest(),
        "differs": differs,
        "recorded_by": store.metadata["build"],
        "replayed_by": build_id(),
    }
