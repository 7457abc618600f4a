"""Keeps what viewers ask for, all together, within a share of the server's time."""

import asyncio
from time import monotonic

# Seconds of work: from which a kind of request is costly, and that viewers may use in a burst.
COSTLY, BURST = 0.001, 0.1


class Pacer:
    """Costly requests are delayed, and never refused. A new connection gains nothing."""

    def __init__(self, share: float) -> None:
        self.share = share
        self._costly: set[str] = set()
        # When the work done so far will have been paid for.
        self._paid_at = 0.0
        self._queue = asyncio.Lock()
        # All the seconds that it has been told of.
        self.told = 0.0

    def _delay(self) -> float:
        return self._paid_at - monotonic() - BURST / self.share

    def holds(self, kind: str) -> bool:
        return kind in self._costly and (self._queue.locked() or self._delay() > 0)

    async def turn(self) -> None:
        async with self._queue:
            await asyncio.sleep(max(self._delay(), 0))

    def charge(self, kind: str, seconds: float) -> None:
        self.told += seconds
        if seconds >= COSTLY:
            self._costly.add(kind)
        if kind in self._costly:
            self._paid_at = max(self._paid_at, monotonic()) + seconds / self.share
