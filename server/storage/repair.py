"""Repairs a journal after a crash, by removing the tick or the request that never finished."""

from collections.abc import Callable
from functools import partial

import structlog

from .crash_marker import ENTRY, TICK, Activity
from .journal import Entry, tombstone
from .store import Store

# The metadata key for a tick that hung or failed.
FATAL_TICK = "fatal_tick"
log = structlog.get_logger()


def plan_repair(
    store: Store, previous: Activity, reached: int, fatal: bool
) -> Callable[[Store], None] | None:
    """The repair to run, or None. Only the journal's last work is ever removed, because no client
    can have been told of that."""
    last = store.latest_row()
    if previous.kind == TICK:
        latest = max(store.snapshots()[-1].tick if store.snapshots() else 0, last[1] if last else 0)
        if latest < previous.tick == reached and (fatal or not previous.replaying):
            return partial(_undo_tick, previous.tick, fatal)
    blamed = previous.kind == ENTRY and previous.at_fault
    if blamed and last and last[0] == previous.row and reached <= previous.tick + 1:
        return partial(_leave_out, last[2], previous)
    return None


def _undo_tick(tick: int, fatal: bool, store: Store) -> None:
    if fatal:
        store.set_metadata(FATAL_TICK, tick)
    store.commit(tick - 1, [], tick - 1)


def _leave_out(entries: list[Entry], previous: Activity, store: Store) -> None:
    entry = entries[previous.entry]
    log.error("a request hung or ended the server, and is left out", request=f"{entry!r:.500}")
    entries[previous.entry] = tombstone(entry)
    store.rewrite(previous.row, entries)
