"""Throttles the requests of all viewers together to a share of the server's time, and runs
any client's long jobs in slices."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from ..platforms import monotonic, thread_time

# Seconds of work: above which a kind of request is costly, and that viewers may use in one burst.
COSTLY, BURST = 0.001, 0.1
# Seconds of work for one client before the tick loop and other clients get to run.
SLICE_SECONDS = 0.002
Around = Callable[[], AbstractContextManager[None]]


class Throttle:
    """Delays costly requests, and never refuses them. Reconnecting does not reset the delay."""

    def __init__(self, share: float) -> None:
        self.share = share
        self._costly: set[str] = set()
        # The time by which the work done so far fits within the share.
        self._paid_at = 0.0
        self._queue = asyncio.Lock()
        # The sum of all charges, in seconds.
        self.charged_seconds = 0.0

    def _delay(self) -> float:
        return self._paid_at - monotonic() - BURST / self.share

    def must_wait(self, kind: str) -> bool:
        return kind in self._costly and (self._queue.locked() or self._delay() > 0)

    async def wait(self) -> None:
        async with self._queue:
            await asyncio.sleep(max(self._delay(), 0))

    def charge(self, kind: str, seconds: float) -> None:
        self.charged_seconds += seconds
        if seconds >= COSTLY:
            self._costly.add(kind)
        if kind in self._costly:
            self._paid_at = max(self._paid_at, monotonic()) + seconds / self.share

    @contextmanager
    def timing(self, kind: str, throttled: bool) -> Iterator[None]:
        """Charges what the block takes, if the client is throttled."""
        began = thread_time() - self.charged_seconds if throttled else 0
        try:
            yield
        finally:
            if throttled:
                self.charge(kind, thread_time() - self.charged_seconds - began)

    def run_slice(self, kind: str, job: Iterator[None], throttled: bool, around: Around) -> bool:
        """Runs a job for one time slice. Returns whether the job is done."""
        with around(), self.timing(kind, throttled):
            until = monotonic() + SLICE_SECONDS
            return not any(monotonic() > until for _ in job)

    async def run(
        self, kind: str, job: Iterator[None], throttled: bool, around: Around = nullcontext
    ) -> None:
        """Runs a job to its end, and lets ticks and other clients run before each slice."""
        while True:
            await (self.wait() if throttled else asyncio.sleep(0))
            if self.run_slice(kind, job, throttled, around):
                return
