"""Keeps the latest report of each actor, and sends them together, at most once a tick."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any

from .framing import Message, pack

# Well within what a server takes in one message.
MOST_ROWS = 1024


class Reports:
    def __init__(self, send: Callable[[Message], None]) -> None:
        self._send = send
        self._rows: dict[object, list[Any]] = {}
        self._next_at = self._interval = 0.0
        self._timer: asyncio.TimerHandle | None = None

    def add(self, row: Sequence[Any], rate: float) -> None:
        self._interval, kept = 1 / rate, list(row)
        pack({"row": kept})  # what cannot be sent raises here, and not in the timer
        # It goes last, since the actor may also be there by its name or its id.
        self._rows.pop(kept[0], None)
        self._rows[kept[0]] = kept
        if len(self._rows) >= MOST_ROWS:
            self.flush()
        elif self._timer is None:
            self._timer = asyncio.get_running_loop().call_at(self._next_at, self.flush)

    def flush(self) -> None:
        if rows := list(self._rows.values()):
            self.clear()
            now = asyncio.get_running_loop().time()
            # A message that was a little late does not delay the next.
            self._next_at = min(max(self._next_at, now - self._interval / 2), now) + self._interval
            self._send({"op": "report", "places": rows})

    def clear(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._rows, self._timer = {}, None
