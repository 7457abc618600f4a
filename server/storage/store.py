"""One SQLite file of snapshots and journal entries. docs/compatibility.md describes it.

Every tick here is a `ServerState.clock`, which a load of a saved game does not take back.
"""

import os
import re
import sqlite3
import struct
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgpack
import zstandard

from ...config.schema.settings import MEGABYTE
from .. import platforms
from ..world.snapshot import SnapshotError
from ..world.world import World
from .journal import Entry, ServerState

APPLICATION, VERSION = int.from_bytes(b"Garr", "big"), 2
# Only macOS needs this, and only there does it do anything: a sync empties the drive's cache too.
FULL_SYNC = "PRAGMA fullfsync = ON"
SCHEMA = f"""
{FULL_SYNC};
BEGIN;
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {VERSION};
CREATE TABLE facts (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE journal (id INTEGER PRIMARY KEY, tick INTEGER NOT NULL, entries BLOB NOT NULL);
CREATE TABLE snapshots (
    id INTEGER PRIMARY KEY, tick INTEGER NOT NULL, after INTEGER NOT NULL, body BLOB NOT NULL
);
"""
MAGIC, HEADER = b"SQLite format 3\0", struct.Struct(">60xI4xI")
# Sizes of SQLite's write-ahead log. Past the first it is reset in the background; past the second,
# a commit waits for the reset.
WAL_SOFT_LIMIT, WAL_HARD_LIMIT = 8 * MEGABYTE, 24 * MEGABYTE
# The most bytes that a commit adds to the write-ahead log, apart from its data.
COMMIT_BYTES = 16 * 1024
ROWS_AT_A_TIME = 100
CORRUPTION_ERRORS = (
    sqlite3.Error,
    zstandard.ZstdError,
    ValueError,
    TypeError,
    LookupError,
    msgpack.UnpackException,
)


class StorageError(Exception):
    """A data folder or a recording that cannot be used."""


def real_file(path: Path) -> Path:
    """The path to write to, with symbolic links followed. Refuses a device or a pipe."""
    if path.exists() and not path.is_file():
        raise StorageError(f"{path}: is not an ordinary file")
    return Path(os.path.realpath(path)) if path.is_symlink() else path


def move(path: Path, to: Path) -> None:
    """Moves a database with its -wal and -shm files, which would corrupt any other database."""
    for suffix in ("-shm", "-wal", ""):
        if Path(f"{path}{suffix}").exists():
            platforms.replace(Path(f"{path}{suffix}"), Path(f"{to}{suffix}"))


def next_name(path: Path) -> Path:
    """A numbered name that is higher than any in use, such as night.1.rec for night.rec."""
    shape = re.compile(rf"{re.escape(path.stem)}\.([0-9]+){re.escape(path.suffix)}(-wal|-shm)?")
    taken = [int(found[1]) for one in path.parent.iterdir() if (found := shape.fullmatch(one.name))]
    return path.with_name(f"{path.stem}.{max(taken, default=0) + 1}{path.suffix}")


class SnapshotInfo(NamedTuple):
    """Identifies a stored snapshot, which includes the journal up to the row `after`."""

    id: int
    tick: int
    after: int


def snapshot_body(world: bytes, ledger: dict[str, Any]) -> bytes:
    """The compressed body of a snapshot's row, from `World.save` and `ServerState.saved`."""
    whole = msgpack.packb({"world": world, "ledger": ledger})
    return zstandard.ZstdCompressor(level=1, write_checksum=True).compress(whole)


def encode_snapshot(state: ServerState) -> bytes:
    return snapshot_body(state.world.save(), state.saved())


def _decode_snapshot(body: bytes) -> dict[str, Any]:
    whole = msgpack.unpackb(zstandard.ZstdDecompressor().decompressobj().decompress(body))
    return {"world": whole["world"], "ledger": whole["ledger"]}


def restore_snapshot(body: bytes) -> ServerState:
    whole = _decode_snapshot(body)
    return ServerState(World.restore(whole["world"]), whole["ledger"])


def verified_snapshot_body(world: bytes, ledger: dict[str, Any]) -> bytes:
    """A body that is proven to load, so older snapshots can be deleted."""
    restore_snapshot(body := snapshot_body(world, ledger))
    return body


def encode_verified_snapshot(state: ServerState) -> bytes:
    """Raises StorageError."""
    try:
        return verified_snapshot_body(state.world.save(), state.saved())
    except (*CORRUPTION_ERRORS, MemoryError) as error:
        raise StorageError(f"a snapshot could not be made, or did not load: {error!r}") from error


def _connect(path: Path, mode: str, **options: Any) -> sqlite3.Connection:
    # SQLite takes the host of a Windows share only as a part of the path.
    uri = re.sub(r"^file://(?!/)", "file:////", path.resolve().as_uri())
    db: sqlite3.Connection = sqlite3.connect(f"{uri}?{mode}", uri=True, **options)
    db.execute(FULL_SYNC)
    return db


def _check_header(path: Path) -> None:
    """Reads the header directly, because SQLite could modify a file that is not ours."""
    try:
        with path.open("rb") as file:
            head = file.read(HEADER.size)
    except OSError as error:
        raise StorageError(f"{path}: cannot be read: {error.strerror}") from None
    if (
        len(head) < HEADER.size
        or not head.startswith(MAGIC)
        or HEADER.unpack(head)[1] != APPLICATION
    ):
        raise StorageError(f"{path}: was not made by Garrison, or is damaged")
    if (version := HEADER.unpack(head)[0]) > VERSION:
        raise StorageError(
            f"{path}: has version {version}, and needs a newer Garrison: this reads {VERSION}"
        )


class Store:
    def __init__(self, path: Path, writes: bool = False, durable: bool = False) -> None:
        """Opens an existing file. Without `writes`, the file is never modified."""
        self.path, self._wal = path, Path(f"{real_file(path)}-wal")
        _check_header(path)
        self._checkpointing, self._unmeasured = threading.Lock(), 0
        # Whether there has been a write since the last complete checkpoint.
        self.dirty = False
        mode = "mode=rw" if writes else "mode=ro" if self._wal.exists() else "immutable=1"
        with self._translate_errors():
            # One thread uses it at a time, but another may open it, since that waits for the disk.
            self._db = _connect(
                path, mode, isolation_level=None, timeout=1, check_same_thread=False
            )
            if writes:
                self._db.execute("PRAGMA journal_mode = WAL")
                self._db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                # A checkpoint waits for the disk, so it is left to another thread.
                self._db.execute("PRAGMA wal_autocheckpoint = 0")
                self._db.execute(f"PRAGMA journal_size_limit = {WAL_SOFT_LIMIT}")
                # Little is read back, and a server may have hundreds of these open.
                self._db.execute("PRAGMA cache_size = 32")
                # Some builds write zeros over what is deleted, and all of that would be logged.
                self._db.execute("PRAGMA secure_delete = OFF")
            self.version: int = self._db.execute("PRAGMA user_version").fetchone()[0]
            self.metadata: dict[str, Any] = dict(self._db.execute("SELECT name, value FROM facts"))
            last = self._db.execute("SELECT max(id) FROM journal").fetchone()[0]
            self.last_row: int = max([last or 0, *(info.after for info in self.snapshots())])
            self.tick: int = self.metadata["tick"]

    @staticmethod
    def create(path: Path, state: ServerState, metadata: dict[str, Any]) -> None:
        """Creates the file atomically, with its first snapshot."""
        Store.create_from(path, state.clock, encode_snapshot(state), metadata)

    @staticmethod
    def create_from(path: Path, tick: int, body: bytes, metadata: dict[str, Any]) -> None:
        """As `create`, from a snapshot's body. Any thread may call it."""
        path = real_file(path)
        temp = Path(f"{path}.new")
        try:
            temp.unlink(missing_ok=True)
            with closing(sqlite3.connect(temp)) as db:
                db.executescript(SCHEMA)
                db.executemany(
                    "INSERT INTO facts VALUES (?, ?)", (metadata | {"tick": tick}).items()
                )
                db.execute("INSERT INTO snapshots VALUES (1, ?, 0, ?)", (tick, body))
                db.commit()
            for suffix in ("-wal", "-shm"):
                Path(f"{path}{suffix}").unlink(missing_ok=True)
            platforms.replace(temp, path)
        except (OSError, sqlite3.Error) as error:
            raise StorageError(
                f"{path}: cannot be written: {getattr(error, 'strerror', error)}"
            ) from None

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except CORRUPTION_ERRORS as error:
            raise StorageError(f"{self.path}: {error}") from None

    def _write(self, *statements: tuple[str, Sequence[object]]) -> None:
        try:
            self._db.execute("BEGIN IMMEDIATE")
            for statement in statements:
                self._db.execute(*statement)
            self._db.execute("COMMIT")
        except sqlite3.Error as error:
            if self._db.in_transaction:
                self._db.rollback()
            raise StorageError(f"{self.path}: cannot be written: {error}") from None
        self.dirty = True
        blobs = (value for _, values in statements for value in values if type(value) is bytes)
        self._unmeasured += COMMIT_BYTES + sum(map(len, blobs))
        if self._unmeasured > MEGABYTE:
            self._unmeasured = 0
            if self.wal_bytes() > WAL_HARD_LIMIT:
                self.finish_checkpoint()

    def commit(self, tick: int, entries: Sequence[Entry], reached: int) -> None:
        """Appends entries that apply after `tick`, and records that the world is at `reached`."""
        row = (
            "INSERT INTO journal VALUES (?, ?, ?)",
            (self.last_row + 1, tick, msgpack.packb(entries)),
        )
        clock = "UPDATE facts SET value = ? WHERE name = 'tick'", (reached,)
        self._write(*[row] * bool(entries), *[clock] * (reached != self.tick))
        self.last_row, self.tick = self.last_row + bool(entries), reached

    def set_metadata(self, name: str, value: object, durably: bool = False) -> None:
        self._write(("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, value)))
        self.metadata[name] = value
        if durably:
            self.finish_checkpoint()

    def upgrade(self) -> None:
        """Raises the format's version, so that an older Garrison refuses the file from now on."""
        if self.version < VERSION:
            self._write((f"PRAGMA user_version = {VERSION}", ()))
            self.version = VERSION

    def rewrite(self, row: int, entries: Sequence[Entry]) -> None:
        self._write(("UPDATE journal SET entries = ? WHERE id = ?", (msgpack.packb(entries), row)))

    def cut_after(self, tick: int) -> None:
        self._write(
            ("DELETE FROM snapshots WHERE tick > ?", (tick,)),
            ("DELETE FROM journal WHERE tick > ?", (tick,)),
            ("UPDATE facts SET value = ? WHERE name = 'tick'", (tick,)),
        )
        self.tick = tick

    def add_snapshot(self, tick: int, after: int, body: bytes) -> None:
        self._write(("INSERT INTO snapshots VALUES (NULL, ?, ?, ?)", (tick, after, body)))

    def drop_snapshot(self, info: SnapshotInfo) -> None:
        self._write(("DELETE FROM snapshots WHERE id = ?", (info.id,)))

    def prune(self, keep: int) -> Iterator[None]:
        """Deletes all but the last `keep` snapshots, and the journal before them. Yields between
        pieces of the work, and is safe to abandon at any yield."""
        oldest = self.snapshots()[-keep:][0]
        self._write(("DELETE FROM snapshots WHERE id < ?", (oldest.id,)))
        with self._translate_errors():
            first = self._db.execute("SELECT min(id) FROM journal").fetchone()[0]
        for row in range(first or oldest.after + 1, oldest.after + 1, ROWS_AT_A_TIME):
            yield
            last = min(row + ROWS_AT_A_TIME - 1, oldest.after)
            self._write(("DELETE FROM journal WHERE id <= ?", (last,)))

    def used_bytes(self) -> int:
        with self._translate_errors():
            pages, free, size = (
                self._db.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("page_count", "freelist_count", "page_size")
            )
        return int((pages - free) * size)

    def copy_to(self, path: Path) -> None:
        """Makes a consistent copy, even while another process writes."""
        with self._translate_errors():
            self._db.execute("VACUUM INTO ?", (str(path),))

    def attach_slot(self, slot: str, encoded: bytes) -> None:
        """Adds a slot's file to a backup. A data folder's own world has none."""
        self._write(
            ("CREATE TABLE IF NOT EXISTS slots (name TEXT PRIMARY KEY, file BLOB NOT NULL)", ()),
            ("INSERT OR REPLACE INTO slots VALUES (?, ?)", (slot, encoded)),
        )

    def detach_slots(self) -> Iterator[tuple[str, bytes]]:
        """Yields the name and the file of each slot in a backup, and then drops them."""
        with self._translate_errors():
            if not self._db.execute("SELECT 1 FROM sqlite_master WHERE name = 'slots'").fetchall():
                return
            yield from self._db.execute("SELECT name, file FROM slots")
        self._write(("DROP TABLE slots", ()))

    def snapshots(self) -> list[SnapshotInfo]:
        """The stored snapshots, oldest first."""
        with self._translate_errors():
            return [
                SnapshotInfo(*row)
                for row in self._db.execute("SELECT id, tick, after FROM snapshots ORDER BY id")
            ]

    def read(self, info: SnapshotInfo) -> dict[str, Any]:
        """A snapshot's two parts: `world` from World.save, and `ledger` from ServerState.saved."""
        with self._translate_errors():
            body = self._db.execute(
                "SELECT body FROM snapshots WHERE id = ?", (info.id,)
            ).fetchone()
            return _decode_snapshot(body[0])

    def load_snapshot(self, info: SnapshotInfo) -> ServerState:
        whole = self.read(info)
        try:
            return ServerState(World.restore(whole["world"]), whole["ledger"])
        except SnapshotError as error:
            raise StorageError(f"{self.path}: {error}") from error

    def row_after(self, row: int) -> tuple[int, int, list[Entry]] | None:
        """The journal's next row, as its id, its tick and its entries."""
        with self._translate_errors():
            found = self._db.execute(
                "SELECT * FROM journal WHERE id > ? ORDER BY id LIMIT 1", (row,)
            ).fetchone()
            if found and found[0] != row + 1:
                raise ValueError(f"row {row + 1} of the journal is missing")
            return found and (found[0], found[1], msgpack.unpackb(found[2]))

    def latest_row(self) -> tuple[int, int, list[Entry]] | None:
        return self.row_after(self.last_row - 1) if self.last_row else None

    def wal_bytes(self) -> int:
        with suppress(OSError):
            return self._wal.stat().st_size
        return 0

    def checkpoint(self) -> None:
        """Uses a connection of its own, so that any thread may call it."""
        with (
            self._checkpointing,
            suppress(sqlite3.Error),
            closing(_connect(self.path, "mode=rw")) as db,
        ):
            db.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def finish_checkpoint(self) -> None:
        """Call on the thread that commits. SQLite resets the log only if a checkpoint reaches its
        end before the next commit, and only that thread can be sure of this."""
        self.dirty = False
        with self._checkpointing, suppress(sqlite3.Error):
            self._db.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def close(self) -> None:
        with self._checkpointing:
            self._db.close()
