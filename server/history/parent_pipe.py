"""A worker's pipes to the process that started it. The worker ends when either of them closes."""

import os
import queue
import threading
from collections.abc import Callable
from contextlib import suppress

from ...protocol.framing import LENGTH
from .worker import exit_with_workers

# Seconds. While the input is full, only a write can show that the parent has gone.
HEARTBEAT_SECONDS = 0.5
MAX_UNREAD_MESSAGES = 8


class ParentPipe:
    """It has threads of its own, so it notices the parent's end however busy the worker is."""

    def __init__(self) -> None:
        """Takes the standard streams over, so that what a plugin prints is not a message."""
        self._input, self._output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        for file in (0, 1):
            os.dup2(os.open(os.devnull, os.O_RDWR), file)
        self.inbox = queue.Queue[bytes](MAX_UNREAD_MESSAGES)
        self._outbox = queue.Queue[bytes | None]()
        # The bytes that have been given to `send`, and those of them that the parent has taken.
        self._given = self._written = 0
        # Called on other threads: when a message has come, and when all have been written.
        self.on_message: Callable[[], object] = lambda: None
        self.on_drained: Callable[[], object] = lambda: None
        for work in (self._read, self._write):
            threading.Thread(target=work, daemon=True).start()

    @property
    def unsent(self) -> int:
        return self._given - self._written

    def send(self, message: bytes) -> None:
        self._given += len(message)
        self._outbox.put(message)

    def exit_when_sent(self) -> None:
        self._outbox.put(None)

    def _read(self) -> None:
        with suppress(OSError):
            while len(prefix := self._input.read(LENGTH.size)) == LENGTH.size:
                (size,) = LENGTH.unpack(prefix)
                if len(message := self._input.read(size)) < size:
                    break
                self.inbox.put(message)
                del message
                self.on_message()
        exit_with_workers()

    def _next(self) -> bytes | None:
        try:
            return self._outbox.get(timeout=HEARTBEAT_SECONDS)
        except queue.Empty:
            return b""

    def _write(self) -> None:
        with suppress(OSError):
            while (message := self._next()) is not None:
                self._output.write(LENGTH.pack(len(message)))
                self._output.write(message)
                self._output.flush()
                self._written += len(message)
                if message and not self.unsent:
                    self.on_drained()
        exit_with_workers()
