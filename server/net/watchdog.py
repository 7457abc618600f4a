"""Reports a tick or a request that does not end, and sees that a signal still ends the process."""

import asyncio
import faulthandler
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable

import structlog

from ...native.watchdog import stop_asked, watchdog_heartbeat, watchdog_start
from ..storage.trail import IDLE, Trail

# Seconds: between two looks; until one piece of work counts as hung; and until a signal no longer
# waits for it.
LOOKS, HUNG, GIVEN_UP = 0.25, 2.0, 3.0
# After a signal, when not even this thread gets to run.
LAST_RESORT = 5
log = structlog.get_logger()


class Watchdog:
    """Make one, on the loop's thread. The journal holds all that has been answered, so ending
    without a snapshot loses nothing."""

    def __init__(self, trail: Trail, stop: Callable[[], None]) -> None:
        self._trail, self._stop, self._watched = trail, stop, threading.get_ident()
        # The loop does not turn until the world has been opened.
        self.opening = True
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, self._heard)
        # A pipe, since a container may have nowhere to write a file.
        stack_out, stack_in = os.pipe()
        for end in (stack_out, stack_in):
            os.set_blocking(end, False)
        watchdog_start(LAST_RESORT, stack_out)
        for number in (signal.SIGALRM, signal.SIGVTALRM):
            faulthandler.register(number, stack_in, chain=True)
        threading.Thread(target=self._watch, name="watchdog", daemon=True).start()

    def _heard(self) -> None:
        signal.alarm(0)
        self._stop()

    def _stack(self) -> str:
        return "".join(traceback.format_stack(sys._current_frames()[self._watched]))

    def _watch(self) -> None:
        """It counts its own looks, and not the clock, so a process that was frozen has not hung."""
        trail, seen, seconds = self._trail, -1, 0.0
        while True:
            time.sleep(LOOKS)
            watchdog_heartbeat(*trail.blame_at)
            doing = trail.now()
            seconds = seconds + LOOKS if doing.kind != IDLE and trail.begun == seen else 0.0
            seen = trail.begun
            if seconds == HUNG:
                trail.blame()
                log.error(f"{doing} has not ended", seconds=seconds, stack=self._stack())
            if stop_asked() and seconds >= GIVEN_UP:
                log.error(f"told to stop, and {doing} has still not ended", stack=self._stack())
                os._exit(1)
            if stop_asked() and self.opening and not seconds:
                log.info("told to stop before the world was open")
                os._exit(0)
