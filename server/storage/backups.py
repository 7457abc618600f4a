"""Backs up a data folder's world, restores a backup, and rolls a world back to a tick."""

import os
import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from .data_folder import DATABASE, DataFolder, read_crash_marker
from .repair import FATAL_TICK, plan_repair
from .store import StorageError, Store, move, next_name, real_file


def _open_world(path: Path) -> Store:
    """Opens the world in a data folder, or in a database file."""
    store = Store(path / DATABASE if path.is_dir() else path)
    if "map" not in store.metadata:
        store.close()
        raise StorageError(f"{path}: is a recording, and not a data folder's world")
    return store


def _tick_range(store: Store) -> dict[str, int]:
    """The range of ticks that can be recovered. Raises StorageError if the last one cannot."""
    intact = []
    for info in store.snapshots():
        with suppress(StorageError):
            store.read(info)
            intact.append(info)
    if not intact:
        raise StorageError(f"{store.path}: has no snapshot that is whole")
    row = intact[-1].after
    while following := store.row_after(row):
        row = following[0]
    return {"first": intact[0].tick, "tick": store.tick}


@contextmanager
def _temp_copy(source: Store, target: Path) -> Iterator[Path]:
    """Yields a temporary copy beside the target, and deletes it afterwards if it is still there."""
    temp = target.with_name(f"{target.name}.{secrets.token_hex(4)}.new")
    try:
        temp.touch()
        with closing(source):
            source.copy_to(temp)
        yield temp
    except OSError as error:
        raise StorageError(f"{target}: cannot be written: {error.strerror}") from None
    finally:
        for suffix in ("", "-wal", "-shm", "-journal"):
            with suppress(OSError):
                Path(f"{temp}{suffix}").unlink()


def _sync(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())


def _replace_database(temp: Path, target: Path) -> None:
    for suffix in ("-wal", "-shm"):
        Path(f"{target}{suffix}").unlink(missing_ok=True)
    temp.replace(target)


def back_up(folder: Path, target: Path) -> dict[str, int]:
    """Takes no lock, so a server may be running. Overwrites only an earlier backup."""
    named, target = target, real_file(target)
    if any(one.name == DATABASE and one.with_name("lock").exists() for one in (named, target)):
        raise StorageError(f"{target}: is a data folder's own world; use `garrison restore`")
    if target.is_file() and target.stat().st_size:
        try:
            _open_world(target).close()
        except StorageError as error:
            raise StorageError(f"{error}; it was not written over") from None
    with _temp_copy(_open_world(folder), target) as temp:
        with closing(Store(temp, writes=True)) as copy:
            previous = read_crash_marker(folder)
            if (
                previous
                and previous.at_fault
                and (repair := plan_repair(copy, previous, copy.tick, True))
            ):
                repair(copy)
            span = _tick_range(copy)
        _sync(temp)
        _replace_database(temp, target)
    return span


def tick_range_of(folder: Path) -> dict[str, int]:
    with closing(_open_world(folder)) as store:
        return _tick_range(store)


def restore(source: Path, folder_path: Path, tick: int | None) -> dict[str, Any]:
    """Restores a backup. The folder's old world is renamed, never deleted. The world gets a new id,
    because clients may have seen events that are now undone."""
    _open_world(source).close()
    folder, target = DataFolder(folder_path), real_file(folder_path / DATABASE)
    with _temp_copy(_open_world(source), target) as temp:
        with closing(Store(temp, writes=True)) as copy:
            if source == folder_path:
                copy.commit(0, [], folder.reached(copy))
            if tick is not None:
                first = copy.snapshots()[0].tick
                if not first <= tick <= copy.tick:
                    raise StorageError(f"{source}: holds the ticks from {first} to {copy.tick}")
                copy.cut_after(tick)
                copy.set_metadata(FATAL_TICK, None)
            span = _tick_range(copy)
            copy.set_metadata("world", secrets.token_hex(8))
        _sync(temp)
        kept = next_name(target) if target.exists() else None
        if kept:
            # Closing a database merges its write-ahead log, which leaves a single file.
            with suppress(StorageError):
                Store(target, writes=True).close()
            move(target, kept)
        folder.clear_lock_file()
        _replace_database(temp, target)
    return {"tick": span["tick"], "kept": kept and str(kept)}
