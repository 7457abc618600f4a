"""Backs up a data folder's world, restores a backup, and rolls a world back to a tick."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ...protocol.messages import slot_name
from .. import platforms
from .data_folder import DATABASE, DataFolder, read_crash_marker, read_tick
from .repair import FATAL_TICK, plan_repair
from .slots import Slots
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
    with path.open("r+b") as file:
        platforms.sync_file(file.fileno())


def _replace_database(temp: Path, target: Path) -> None:
    for suffix in ("-wal", "-shm"):
        Path(f"{target}{suffix}").unlink(missing_ok=True)
    platforms.replace(temp, target)


def _attach_slots(folder: Path, copy: Store) -> None:
    slots = Slots(folder)
    for slot in slots.names() if folder.is_dir() else ():
        with suppress(FileNotFoundError):  # a running server may have just deleted it
            copy.attach_slot(slot, slots.path_of(slot).read_bytes())


@contextmanager
def _temp_slots(temp: Path) -> Iterator[Slots]:
    """Yields an empty set of slots beside a temporary copy, and deletes what is left of it."""
    (folder := temp.with_suffix(".slots")).mkdir()
    try:
        yield Slots(folder)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _detach_slots(copy: Store, source: Path, into: Slots) -> None:
    for slot, encoded in copy.detach_slots():
        try:
            into.write(slot_name(slot), encoded)
        except (ValueError, TypeError):
            raise StorageError(f"{source}: is damaged: it has a slot that is not one") from None


def _replace_slots(restored: Slots, own: Slots) -> Path | None:
    """Returns where the folder's own slots are now. A backup with none leaves them in place."""
    if not restored.path.exists():
        return None
    kept = own.path.replace(next_name(own.path)) if os.path.lexists(own.path) else None
    shutil.move(restored.path, own.path)
    return kept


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
    reached = read_tick(folder)  # first, so that the copy has all that came before that tick
    with _temp_copy(_open_world(folder), target) as temp:
        with closing(Store(temp, writes=True)) as copy:
            copy.commit(0, [], max(reached, copy.tick))
            previous = read_crash_marker(folder)
            if (
                previous
                and previous.at_fault
                and (repair := plan_repair(copy, previous, copy.tick, True))
            ):
                repair(copy)
            span = _tick_range(copy)
            _attach_slots(folder, copy)
        _sync(temp)
        _replace_database(temp, target)
    return span


def tick_range_of(folder: Path) -> dict[str, int]:
    with closing(_open_world(folder)) as store:
        return _tick_range(store) | {"tick": max(store.tick, read_tick(folder))}


def restore(source: Path, folder_path: Path, tick: int | None) -> dict[str, Any]:
    """Restores a backup. The folder's old world and slots are renamed, never deleted. The world
    gets a new id, because clients may have seen events that are now undone."""
    _open_world(source).close()
    folder, target = DataFolder(folder_path), real_file(folder_path / DATABASE)
    with _temp_copy(_open_world(source), target) as temp, _temp_slots(temp) as slots:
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
            _detach_slots(copy, source, slots)
        _sync(temp)
        kept = next_name(target) if target.exists() else None
        if kept:
            # Closing a database merges its write-ahead log, which leaves a single file.
            with suppress(StorageError):
                Store(target, writes=True).close()
            move(target, kept)
        folder.clear_lock_file()
        _replace_database(temp, target)
        kept_slots = _replace_slots(slots, Slots(folder_path))
    done = {"tick": span["tick"], "kept": kept and str(kept)}
    return done | ({"kept_slots": str(kept_slots)} if kept_slots else {})
