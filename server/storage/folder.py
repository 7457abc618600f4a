"""A data folder: locking it, making it, and recovering the world in it."""

import fcntl
import os
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any

import structlog
import xxhash

from ..snapshot import UnsupportedError
from ..world import World
from .ledger import Ledger
from .replay import Replay, build
from .store import StorageError, Store

DATABASE, LOCK = "world.db", "lock"
TICK_BYTES = 8
log = structlog.get_logger()


def map_digest(world: World) -> str:
    """For one that has just been loaded."""
    stage, cells = world._stage, world._stage.core.map
    shape = stage.scenario.map.model_dump_json(
        include={"cell", "origin", "doors", "links", "cities"}
    )
    glyphs = "".join(stage.scenario.map.legend)
    text = cells.terrains().decode("latin-1").translate(dict(enumerate(glyphs)))
    return xxhash.xxh3_128_hexdigest(
        f"{stage.size}{shape}{text}".encode() + (cells.heights() or b"")
    )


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

    def open(
        self, fresh: World, durable: bool, each: Callable[[Any], object]
    ) -> tuple[Store, Ledger]:
        """The world that it holds, or else `fresh`. `each` is given the replayed events."""
        file, digest = self.path / DATABASE, map_digest(fresh)
        if not file.exists():
            ledger = Ledger(fresh)
            self.note_tick(0)
            Store.create(
                file, ledger, {"world": secrets.token_hex(8), "map": digest, "build": build()}
            )
            return Store(file, writes=True, durable=durable), ledger
        reading = Store(file)
        try:
            if reading.facts.get("map") != digest:
                raise StorageError(f"{self.path}: was made for another map")
            ledger, damaged = self._recover(reading, each)
        finally:
            reading.close()
        store = Store(file, writes=True, durable=durable)
        for mark in store.marks()[len(store.marks()) - damaged :]:
            store.drop_snapshot(mark)
        return store, ledger

    def _recover(self, store: Store, each: Callable[[Any], object]) -> tuple[Ledger, int]:
        """Also returns how many of the latest snapshots are damaged."""
        tick = max(store.tick, int.from_bytes(os.pread(self._lock, TICK_BYTES, 0), "big"))
        problem = "it has no snapshot"
        for damaged, mark in enumerate(reversed(store.marks())):
            try:
                replay = Replay(store, mark)
            except StorageError as error:
                if isinstance(error.__cause__, UnsupportedError):
                    raise
                problem = str(error)
                log.error(
                    "a snapshot is damaged; trying the one before", tick=mark.tick, error=problem
                )
                continue
            if tick > mark.tick and store.facts["build"] != build():
                log.warning(
                    "replaying a journal that another version wrote",
                    written_by=store.facts["build"],
                )
            replay.run_to(tick, each)
            log.info("recovered", snapshot_tick=mark.tick, tick=tick)
            return replay.ledger, damaged
        raise StorageError(f"{self.path}: cannot be recovered: {problem}")
