"""Copies of a data folder's world: making one, putting one back, and going back to a tick."""

import os
import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from .folder import DATABASE, Folder, left_in
from .store import StorageError, Store, move, next_name, real_file
from .unfinished import FATAL_TICK, amendment


def _world_in(path: Path) -> Store:
    """Takes a data folder, or the file of one."""
    store = Store(path / DATABASE if path.is_dir() else path)
    if "map" not in store.facts:
        store.close()
        raise StorageError(f"{path}: is a recording, and not a data folder's world")
    return store


def _span(store: Store) -> dict[str, int]:
    """The ticks that it can be recovered to. Raises StorageError unless the last is among them."""
    sound = []
    for mark in store.marks():
        with suppress(StorageError):
            store.read(mark)
            sound.append(mark)
    if not sound:
        raise StorageError(f"{store.path}: has no snapshot that is whole")
    row = sound[-1].after
    while following := store.row_after(row):
        row = following[0]
    return {"first": sound[0].tick, "tick": store.tick}


@contextmanager
def _drafted(source: Store, target: Path) -> Iterator[Path]:
    """Gives a copy beside the target, which is gone afterwards unless it has been moved."""
    draft = target.with_name(f"{target.name}.{secrets.token_hex(4)}.new")
    try:
        draft.touch()
        with closing(source):
            source.copy_to(draft)
        yield draft
    except OSError as error:
        raise StorageError(f"{target}: cannot be written: {error.strerror}") from None
    finally:
        for suffix in ("", "-wal", "-shm", "-journal"):
            with suppress(OSError):
                Path(f"{draft}{suffix}").unlink()


def _sync(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())


def _put(draft: Path, target: Path) -> None:
    for suffix in ("-wal", "-shm"):
        Path(f"{target}{suffix}").unlink(missing_ok=True)
    draft.replace(target)


def back_up(folder: Path, target: Path) -> dict[str, int]:
    """Takes no lock, so a server may be running. Only an earlier backup is written over."""
    named, target = target, real_file(target)
    if any(one.name == DATABASE and one.with_name("lock").exists() for one in (named, target)):
        raise StorageError(f"{target}: is a data folder's own world; use `garrison restore`")
    if target.is_file() and target.stat().st_size:
        try:
            _world_in(target).close()
        except StorageError as error:
            raise StorageError(f"{error}; it was not written over") from None
    with _drafted(_world_in(folder), target) as draft:
        with closing(Store(draft, writes=True)) as copy:
            left = left_in(folder)
            if left and left.guilty and (amend := amendment(copy, left, copy.tick, True)):
                amend(copy)
            span = _span(copy)
        _sync(draft)
        _put(draft, target)
    return span


def span_of(folder: Path) -> dict[str, int]:
    with closing(_world_in(folder)) as store:
        return _span(store)


def restore(source: Path, folder_path: Path, tick: int | None) -> dict[str, Any]:
    """The world that the folder held is renamed, and never lost. Clients see a new world's id,
    since what they have been told may no longer have happened."""
    _world_in(source).close()
    folder, target = Folder(folder_path), real_file(folder_path / DATABASE)
    with _drafted(_world_in(source), target) as draft:
        with closing(Store(draft, writes=True)) as copy:
            if source == folder_path:
                copy.commit(0, [], folder.reached(copy))
            if tick is not None:
                first = copy.marks()[0].tick
                if not first <= tick <= copy.tick:
                    raise StorageError(f"{source}: holds the ticks from {first} to {copy.tick}")
                copy.cut_after(tick)
                copy.note(FATAL_TICK, None)
            span = _span(copy)
            copy.note("world", secrets.token_hex(8))
        _sync(draft)
        kept = next_name(target) if target.exists() else None
        if kept:
            # Closing it folds its log into it, so that it is one file.
            with suppress(StorageError):
                Store(target, writes=True).close()
            move(target, kept)
        folder.start_afresh()
        _put(draft, target)
    return {"tick": span["tick"], "kept": kept and str(kept)}
