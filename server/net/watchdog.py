"""Reports a tick or a request that hangs, and makes sure that a signal still ends the process."""

import _thread
import asyncio
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress

import structlog

from ...native.watchdog import (
    stop_accepted,
    stop_asked,
    stop_at_end_of_input,
    watchdog_heartbeat,
    watchdog_start,
)
from .. import platforms
from ..storage.crash_marker import ENTRY, IDLE, TICK, CrashMarker
from .host import Hung

# Seconds: between two checks; until work counts as hung; and until a stop signal no longer waits
# for hung work.
POLL_SECONDS, HUNG_SECONDS, GIVE_UP_SECONDS = 0.25, 2.0, 3.0
# Seconds after which hung work is ended, if other worlds are waiting.
INTERRUPT_SECONDS = 4.0
# Seconds after a signal at which C ends the process, if even this thread cannot run.
KILL_SECONDS = 5
log = structlog.get_logger()


class Watchdog:
    """Create only one, on the event loop's thread. It may end the process without a snapshot, which
    loses nothing: every answered command is in the journal."""

    def __init__(self, stop: Callable[[], None], stop_on_eof: bool) -> None:
        self._stop, self._watched = stop, threading.get_ident()
        # If so, a tick or a command that hangs is ended, and its world fails.
        self.has_other_worlds: Callable[[], bool] = lambda: False
        self._hung: tuple[CrashMarker, int] | None = None
        signal.signal(platforms.SPARE_SIGNAL, self._interrupt)
        # True while the world loads. The event loop cannot handle signals until then.
        self.opening = True
        self._loop = asyncio.get_running_loop()
        platforms.on_stop_signals(self._loop, self._accept_stop)
        watchdog_start(KILL_SECONDS, platforms.stack_trace_pipe())
        self._input_ended = stop_on_eof and sys.stdin is None
        threading.Thread(target=self._watch, name="watchdog", daemon=True).start()
        if stop_on_eof and sys.stdin:
            threading.Thread(target=self._await_eof, name="stdin", daemon=True).start()

    def _accept_stop(self) -> None:
        stop_accepted()
        self._stop()

    def _tell_loop_to_stop(self) -> None:
        with suppress(RuntimeError):  # the loop has closed already
            self._loop.call_soon_threadsafe(self._accept_stop)

    def _await_eof(self) -> None:
        stop_at_end_of_input()
        self._tell_loop_to_stop()

    def _interrupt(self, *_: object) -> None:
        """Runs on the loop's thread, in the middle of its work. That may have just ended."""
        hung, self._hung = self._hung, None
        if hung and hung[0].begin_count == hung[1] and hung[0].current().kind != IDLE:
            raise Hung(f"{hung[0].current()} had not ended after {INTERRUPT_SECONDS:g} seconds")

    def _stack(self) -> str:
        return "".join(traceback.format_stack(sys._current_frames()[self._watched]))

    def _watch(self) -> None:
        """Counts its own polls, not wall time, so a suspended process does not count as hung."""
        idle = CrashMarker("")
        seen, seconds = (idle, -1), 0.0
        while True:
            time.sleep(POLL_SECONDS)
            marker = CrashMarker.latest[0] or idle
            watchdog_heartbeat(marker.fault_flag)
            activity, now = marker.current(), (marker, marker.begin_count)
            is_busy = activity.kind != IDLE
            seen, seconds = now, seconds + POLL_SECONDS if is_busy and now == seen else 0.0
            is_live = activity.kind in (TICK, ENTRY) and not activity.replaying
            if seconds >= INTERRUPT_SECONDS and is_live and self.has_other_worlds():
                self._hung = now
                _thread.interrupt_main(platforms.SPARE_SIGNAL)
            if seconds == HUNG_SECONDS:
                marker.mark_fault()
                log.error(f"{activity} has not ended", seconds=seconds, stack=self._stack())
            if not (stop_asked() or self._input_ended):
                continue
            if seconds >= GIVE_UP_SECONDS:
                log.error(f"told to stop, and {activity} has still not ended", stack=self._stack())
                os._exit(1)
            if self.opening and not seconds:
                log.info("told to stop before the world was open")
                os._exit(0)
            self._tell_loop_to_stop()
