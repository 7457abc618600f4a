"""Takes out of a journal the tick or the request that a server never finished."""

from collections.abc import Callable
from functools import partial

import structlog

from .ledger import Entry, stand_in
from .store import Store
from .trail import ENTRY, TICK, Doing

# The fact that names a tick which has hung or failed.
FATAL_TICK = "fatal_tick"
log = structlog.get_logger()


def amendment(
    store: Store, left: Doing, reached: int, fatal: bool
) -> Callable[[Store], None] | None:
    """None unless it is the last thing there, so that nobody can have heard of it."""
    last = store.latest_row()
    if left.kind == TICK:
        latest = max(store.marks()[-1].tick if store.marks() else 0, last[1] if last else 0)
        if latest < left.tick == reached and (fatal or not left.replaying):
            return partial(_undo_tick, left.tick, fatal)
    blamed = left.kind == ENTRY and left.guilty
    if blamed and last and last[0] == left.row and reached <= left.tick + 1:
        return partial(_leave_out, last[2], left)
    return None


def _undo_tick(tick: int, fatal: bool, store: Store) -> None:
    if fatal:
        store.note(FATAL_TICK, tick)
    store.commit(tick - 1, [], tick - 1)


def _leave_out(entries: list[Entry], left: Doing, store: Store) -> None:
    entry = entries[left.entry]
    log.error("a request hung or ended the server, and is left out", request=f"{entry!r:.500}")
    entries[left.entry] = stand_in(entry)
    store.rewrite(left.row, entries)
