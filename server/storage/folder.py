"""A data folder: locking it, making it, and recovering the world in it."""

import fcntl
import os
import secrets
import struct
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from time import monotonic
from typing import Any

import structlog
import xxhash

from ..world.snapshot import UnsupportedError
from ..world.world import World
from .ledger import Ledger
from .replay import Replay, build
from .store import StorageError, Store
from .trail import IDLE, LAYOUT, TICK, Doing, Trail
from .unfinished import amendment

DATABASE, LOCK = "world.db", "lock"
TICK_BYTES = 8
REPORTS_EVERY = 5.0
log = structlog.get_logger()


def map_digest(world: World) -> str:
    """For one that has just been loaded."""
    game, cells = world._game, world._game.core.map
    shape = game.scenario.map.model_dump_json(
        include={"cell", "origin", "doors", "links", "cities"}
    )
    glyphs = "".join(game.scenario.map.legend)
    text = cells.terrains().decode("latin-1").translate(dict(enumerate(glyphs)))
    return xxhash.xxh3_128_hexdigest(
        f"{game.size}{shape}{text}".encode() + (cells.heights() or b"")
    )


def _may_be_misread(store: Store, fresh: World) -> bool:
    """Version 1 put some of a Tiled map's shapes elsewhere, so one file can have two digests."""
    if store.version > 1 or not store.marks():
        return False
    old, new = store.thaw(store.marks()[0]).world._game, fresh._game
    return (old.size, old.scenario.map.cell) == (new.size, new.scenario.map.cell)


def left_in(folder: Path) -> Doing | None:
    """Not for the process that holds the folder: closing the lock's file would let it go."""
    try:
        return Doing(*LAYOUT.unpack_from((folder / LOCK).read_bytes(), TICK_BYTES))
    except (OSError, struct.error):
        return None


class Folder:
    """Held until the process ends. A POSIX lock, since a forked child must not inherit it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            path.mkdir(parents=True, exist_ok=True)
            self._lock = os.open(path / LOCK, os.O_RDWR | os.O_CREAT, 0o644)
        except OSError as error:
            raise StorageError(
                f"{path}: cannot be used as a data folder: {error.strerror}"
            ) from None
        try:
            fcntl.lockf(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            raise StorageError(f"{path}: another server is using this folder") from None

    def note_tick(self, tick: int) -> None:
        """Writes over bytes that are there already, which works on a full disk."""
        os.pwrite(self._lock, tick.to_bytes(TICK_BYTES, "big"), 0)

    def reached(self, store: Store) -> int:
        return max(store.tick, int.from_bytes(os.pread(self._lock, TICK_BYTES, 0), "big"))

    def start_afresh(self) -> None:
        """Forgets what the lock's file says of a world that is no longer this folder's."""
        os.pwrite(self._lock, bytes(TICK_BYTES + LAYOUT.size), 0)

    def _follow(self, trail: Trail) -> None:
        try:
            size = os.fstat(self._lock).st_size
            os.pwrite(self._lock, bytes(max(TICK_BYTES + LAYOUT.size - size, 0)), size)
            trail.keep_in(self._lock, TICK_BYTES)
        except OSError as error:
            raise StorageError(f"{self.path / LOCK}: cannot be used: {error.strerror}") from None

    def open(
        self, fresh: World, tiled: bool, durable: bool, each: Callable[[Any], object], trail: Trail
    ) -> tuple[Store, Ledger]:
        """The world that it holds, or else `fresh`. `each` is given the replayed events."""
        file, digest = self.path / DATABASE, map_digest(fresh)
        if not file.exists():
            ledger = Ledger(fresh)
            Store.create(
                file, ledger, {"world": secrets.token_hex(8), "map": digest, "build": build()}
            )
            self.start_afresh()
            self._follow(trail)
            return Store(file, writes=True, durable=durable), ledger
        with closing(Store(file)) as reading:
            differs = reading.facts.get("map") != digest
            if differs and not (tiled and _may_be_misread(reading, fresh)):
                raise StorageError(f"{self.path}: was made for another map")
            self._follow(trail)
            amend = self._judge(reading, trail)
        if amend:
            with closing(Store(file, writes=True, durable=True)) as store:
                amend(store)
                self.note_tick(store.tick if trail.left.kind == TICK else self.reached(store))
            trail.end()
        with closing(Store(file)) as reading:
            ledger, damaged = self._recover(reading, each, trail)
        store = Store(file, writes=True, durable=durable)
        if differs:
            log.warning("the map now reads differently; this world keeps the cells that it has")
            store.note("map", digest)
        store.upgrade()
        for mark in store.marks()[len(store.marks()) - damaged :]:
            store.drop_snapshot(mark)
        return store, ledger

    def _judge(self, store: Store, trail: Trail) -> Callable[[Store], None] | None:
        left, reached = trail.left, self.reached(store)
        if left.kind == IDLE:
            return None
        log.warning("the last run ended in the middle of its work", doing=str(left))
        fatal = bool(left.guilty) and left.build == trail.build
        amend = amendment(store, left, reached, fatal)
        if fatal and left.replaying and not amend:
            raise StorageError(
                f"{self.path}: replaying {left} ended the last start. Mend the cause, or go back"
                f" with `garrison recover {self.path} --to {left.tick - 1}`;"
                f" `--to {reached}` has it tried again"
            )
        return amend

    def _recover(
        self, store: Store, each: Callable[[Any], object], trail: Trail
    ) -> tuple[Ledger, int]:
        """Also returns how many of the latest snapshots are damaged."""
        tick, problem = self.reached(store), "it has no snapshot"
        for damaged, mark in enumerate(reversed(store.marks())):
            try:
                replay = Replay(store, mark, trail)
            except StorageError as error:
                if isinstance(error.__cause__, UnsupportedError):
                    raise
                problem = str(error)
                log.error(
                    "a snapshot is damaged; trying the one before", tick=mark.tick, error=problem
                )
                continue
            if tick > mark.tick or store.last_row > mark.after:
                rows = store.last_row - mark.after
                log.info("replaying", from_tick=mark.tick, to_tick=tick, journal_rows=rows)
                if store.facts["build"] != build():
                    log.warning(
                        "replaying a journal that another version, or other plugins, wrote",
                        written_by=store.facts["build"],
                        replayed_by=build(),
                    )
            self._replay(replay, tick, each, trail)
            log.info("recovered", snapshot_tick=mark.tick, tick=tick)
            return replay.ledger, damaged
        raise StorageError(f"{self.path}: cannot be recovered: {problem}")

    def _replay(
        self, replay: Replay, tick: int, each: Callable[[Any], object], trail: Trail
    ) -> None:
        report_at = monotonic() + REPORTS_EVERY

        def after_tick(batch: object) -> None:
            nonlocal report_at
            each(batch)
            if monotonic() > report_at:
                log.info("still replaying", tick=replay.ledger.world.tick, to_tick=tick)
                report_at = monotonic() + REPORTS_EVERY

        trail.replaying = True
        try:
            replay.run_to(tick, after_tick)
        except StorageError:
            raise
        except Exception:
            trail.blame()
            log.exception("the replay failed")
            raise StorageError(f"{self.path}: replaying {trail.now()} failed") from None
        trail.replaying = False
