"""A data folder: locks it, creates it, and recovers the world in it."""

import os
import secrets
import struct
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from time import monotonic
from typing import Any

import structlog
import xxhash

from .. import platforms
from ..world.drawn import drawn_map, pack_cells, present_grid
from ..world.patching.likeness import misfit
from ..world.snapshot import UnsupportedError
from ..world.world import World
from .crash_marker import IDLE, LAYOUT, TICK, Activity, CrashMarker
from .journal import ServerState
from .repair import plan_repair
from .replay import Replay, build_id
from .store import StorageError, Store, encode_snapshot

DATABASE, LOCK, CLUSTER_FILE = "world.db", "lock", "cluster.json"
# The folder in which each further world has a data folder of its own.
WORLDS = "worlds"
# The lock file has a tick, the crash marker, and a byte that is 1 while the world is paused.
TICK_BYTES = 8
PAUSED_AT = TICK_BYTES + LAYOUT.size
LOCK_BYTES = PAUSED_AT + 1
REPORTS_EVERY = 5.0
log = structlog.get_logger()


def map_digest(world: World) -> str:
    """A hash of the map. The world must be freshly loaded."""
    game, cells = world._game, world._game.core.map
    shape = game.scenario.map.model_dump_json(
        include={"cell", "origin", "doors", "links", "cities"}
    )
    glyphs = "".join(game.scenario.map.legend)
    text = cells.terrains().decode("latin-1").translate(dict(enumerate(glyphs)))
    arrays = cells.heights(), game.level.vertices, game.level.triangles
    return xxhash.xxh3_128_hexdigest(
        f"{game.size}{shape}{text}".encode() + b"".join(filter(None, arrays))
    )


def _may_be_misread(store: Store, fresh: World) -> bool:
    """Version 1 put some of a Tiled map's shapes elsewhere, so one file can have two digests."""
    if store.version > 1 or not store.snapshots():
        return False
    # Keep the world itself in a variable: a world that is freed empties its game.
    stored = store.load_snapshot(store.snapshots()[0]).world
    old, new = stored._game, fresh._game
    return (old.size, old.scenario.map.cell) == (new.size, new.scenario.map.cell)


def _in_legend_of(world: World, fresh: World) -> bytes:
    """The cells of a fresh world, numbered as the legend of a stored one numbers its glyphs."""
    codes = {glyph: code for code, glyph in enumerate(world._game.scenario.map.legend)}
    table = bytes(codes.get(glyph, 0) for glyph in fresh._game.scenario.map.legend)
    grid = present_grid(fresh._game)
    return pack_cells(replace(grid, terrains=grid.terrains.translate(table.ljust(256, b"\0"))))


def _first_cells(store: Store) -> bytes | None:
    """The cells that the world began with, if its first snapshot is still there."""
    for info in store.snapshots()[:1]:
        with suppress(StorageError):
            first = store.load_snapshot(info).world
            return None if info.tick or info.after else pack_cells(present_grid(first._game))
    return None


def read_crash_marker(folder: Path) -> Activity | None:
    """Reads the crash marker. The process that holds the folder must not call this, because closing
    any descriptor of the lock file releases its lock."""
    try:
        return Activity(*LAYOUT.unpack_from((folder / LOCK).read_bytes(), TICK_BYTES))
    except (OSError, struct.error):
        return None


def read_tick(folder: Path) -> int:
    """The lock file's tick, which may be ahead of the database's. As for `read_crash_marker`."""
    try:
        return int.from_bytes((folder / LOCK).read_bytes()[:TICK_BYTES], "big")
    except OSError:
        return 0


class DataFolder:
    """Locked until it is closed, or the process ends."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # Set by `open`, for a world that was stored without the cells that its map's files drew.
        self.drawn: bytes | None = None
        try:
            path.mkdir(parents=True, exist_ok=True)
            self._lock = platforms.open_descriptor(path / LOCK)
        except OSError as error:
            raise StorageError(
                f"{path}: cannot be used as a data folder: {error.strerror}"
            ) from None
        try:
            platforms.lock(self._lock)
        except OSError:
            raise StorageError(f"{path}: another server is using this folder") from None

    def _write(self, data: bytes, at: int) -> None:
        os.lseek(self._lock, at, os.SEEK_SET)
        os.write(self._lock, data)

    def write_tick(self, tick: int) -> None:
        """Overwrites existing bytes of the lock file, which works even when the disk is full."""
        self._write(tick.to_bytes(TICK_BYTES, "big"), 0)

    def reached(self, store: Store) -> int:
        os.lseek(self._lock, 0, os.SEEK_SET)
        return max(store.tick, int.from_bytes(os.read(self._lock, TICK_BYTES), "big"))

    def remember_pause(self, paused: bool) -> None:
        """It is not in the database, so that a full disk takes it, and a backup does not."""
        try:
            self._write(bytes([paused]), PAUSED_AT)
        except OSError as error:
            log.warning("a restart will not know of this pause or resume", error=error.strerror)

    def was_paused(self) -> bool:
        os.lseek(self._lock, PAUSED_AT, os.SEEK_SET)
        return os.read(self._lock, 1) == b"\1"

    def clear_lock_file(self) -> None:
        """Clears all that the file says, once the folder holds another world."""
        self._write(bytes(LOCK_BYTES), 0)

    def _attach_marker(self, marker: CrashMarker) -> None:
        try:
            size = os.fstat(self._lock).st_size
            self._write(bytes(max(LOCK_BYTES - size, 0)), size)
            marker.map_file(self._lock, TICK_BYTES)
        except OSError as error:
            raise StorageError(f"{self.path / LOCK}: cannot be used: {error.strerror}") from None

    def create(
        self, tick: int, body: bytes, facts: dict[str, Any], durable: bool, marker: CrashMarker
    ) -> Store:
        """Stores a new world, from the body of its snapshot. Any thread may call it."""
        self.clear_lock_file()
        Store.create_from(self.path / DATABASE, tick, body, facts | {"build": build_id()})
        self._attach_marker(marker)
        return Store(self.path / DATABASE, writes=True, durable=durable)

    def close(self) -> None:
        os.close(self._lock)

    def open(
        self,
        fresh: World | None,
        tiled: bool,
        durable: bool,
        on_events: Callable[[Any], object],
        marker: CrashMarker,
    ) -> tuple[Store, ServerState]:
        """Recovers the stored world, or stores `fresh`. `on_events` gets the replayed events. With
        no `fresh`, the stored world is not compared with any map."""
        file, digest = self.path / DATABASE, map_digest(fresh) if fresh else ""
        if fresh and not file.exists():
            state, facts = ServerState(fresh), {"world": secrets.token_hex(8), "map": digest}
            return self.create(state.clock, encode_snapshot(state), facts, durable, marker), state
        with closing(Store(file)) as reading:
            if "map" not in reading.metadata:
                raise StorageError(f"{file}: is a recording, and not a data folder's world")
            self._attach_marker(marker)
            repair = self._check_last_run(reading, marker)
        if repair:
            with closing(Store(file, writes=True, durable=True)) as store:
                repair(store)
                self.write_tick(store.tick if marker.previous.kind == TICK else self.reached(store))
            marker.end()
        with closing(Store(file)) as reading:
            state, damaged = self._recover(reading, on_events, marker)
            differs = reading.metadata["map"] != digest
            misread = fresh and differs and tiled and _may_be_misread(reading, fresh)
            if fresh and state.world._drawn is None:
                edited = differs and not misread
                self.drawn = _first_cells(reading) if edited else _in_legend_of(state.world, fresh)
            if fresh and not misread:
                self._check_map(state.world, fresh)
        store = Store(file, writes=True, durable=durable)
        if misread:
            log.warning("the map now reads differently; this world keeps the cells that it has")
            store.set_metadata("map", digest)
        store.upgrade()
        for info in store.snapshots()[len(store.snapshots()) - damaged :]:
            store.drop_snapshot(info)
        return store, state

    def _check_map(self, stored: World, fresh: World) -> None:
        """Refuses a map that the stored world cannot be carried over to."""
        old, new, drawn = stored._game, fresh._game, stored._drawn or self.drawn
        grid = drawn_map(old, drawn).grid
        if reason := misfit(old.scenario, grid, new.scenario, present_grid(new)):
            raise StorageError(f"{self.path}: was made for another map: {reason}")
        if drawn is None:
            raise StorageError(
                f"{self.path}: was made for another map, by a version that did not note which"
                " cells the game had changed. Serve it once with that map, and then with this one"
            )

    def _check_last_run(self, store: Store, marker: CrashMarker) -> Callable[[Store], None] | None:
        previous, reached = marker.previous, self.reached(store)
        if previous.kind == IDLE:
            return None
        log.warning("the last run ended in the middle of its work", doing=str(previous))
        fatal = bool(previous.at_fault) and previous.build_id == marker.build_id
        repair = plan_repair(store, previous, reached, fatal)
        if fatal and previous.replaying and not repair:
            raise StorageError(
                f"{self.path}: replaying {previous} ended the last start. Fix the cause, or go"
                f" back with `garrison recover {self.path} --to {previous.tick - 1}`;"
                f" `--to {reached}` has it tried again"
            )
        return repair

    def _recover(
        self, store: Store, on_events: Callable[[Any], object], marker: CrashMarker
    ) -> tuple[ServerState, int]:
        """Returns the recovered state, and how many of the latest snapshots are damaged."""
        tick, problem = self.reached(store), "it has no snapshot"
        for damaged, info in enumerate(reversed(store.snapshots())):
            try:
                replay = Replay(store, info, marker)
            except StorageError as error:
                if isinstance(error.__cause__, UnsupportedError):
                    raise
                problem = str(error)
                log.error(
                    "a snapshot is damaged; trying the one before", tick=info.tick, error=problem
                )
                continue
            if tick > info.tick or store.last_row > info.after:
                rows = store.last_row - info.after
                log.info("replaying", from_tick=info.tick, to_tick=tick, journal_rows=rows)
                if store.metadata["build"] != build_id():
                    log.warning(
                        "replaying a journal that another version, or other plugins, wrote",
                        written_by=store.metadata["build"],
                        replayed_by=build_id(),
                    )
            self._replay(replay, tick, on_events, marker)
            log.info("recovered", snapshot_tick=info.tick, tick=tick)
            return replay.state, damaged
        raise StorageError(f"{self.path}: cannot be recovered: {problem}")

    def _replay(
        self, replay: Replay, tick: int, on_events: Callable[[Any], object], marker: CrashMarker
    ) -> None:
        report_at = monotonic() + REPORTS_EVERY

        def after_tick(batch: object) -> None:
            nonlocal report_at
            on_events(batch)
            if monotonic() > report_at:
                log.info("still replaying", tick=replay.state.clock, to_tick=tick)
                report_at = monotonic() + REPORTS_EVERY

        marker.replaying = True
        try:
            replay.run_to(tick, after_tick)
        except StorageError:
            raise
        except Exception:
            marker.mark_fault()
            log.exception("the replay failed")
            raise StorageError(f"{self.path}: replaying {marker.current()} failed") from None
        marker.replaying = False
