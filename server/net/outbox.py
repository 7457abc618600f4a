"""What is written to one client: when it goes out, and what happens if the client does not read."""

import asyncio
from collections.abc import Callable
from typing import Protocol

from ...protocol.framing import PREFIX, Message
from .audience import Audience, Member
from .counters import Counters

# The bytes that a client must read within `stall_seconds`, or it counts as stalled.
MIN_PROGRESS_BYTES = 256 * 1024
# More than this is not held for the next tick.
MAX_HELD_BYTES = 64 * 1024


class Connection(Protocol):
    """What a session needs of its transport."""

    # Where it counts the bytes that it receives.
    counters: Counters

    def receive(self) -> Message | None:
        """The next message that has come, if any. Raises BrokenFrameError."""

    def limit_messages(self, max_bytes: int, nesting: int | None) -> None:
        """Changes the limits on what it receives. With no `nesting`, shapes are not checked."""

    def send(self, messages: list[bytes]) -> None:
        """Sends messages that already have their length prefixes, in one write."""

    def send_pieces(self, pieces: list[bytes]) -> None:
        """Sends one message in pieces, with no prefix."""

    def unsent(self) -> int:
        """The bytes that the operating system has not yet taken."""

    def limit_buffer(self, max_bytes: int) -> None:
        """Changes how many of those make it tell its session that it is congested."""

    def close(self) -> None:
        """Closes the connection once all queued messages are sent."""

    def abort(self) -> None: ...


class Outbox:
    __slots__ = (
        *("_audience", "_beat", "_connection", "_held", "_held_bytes", "_lags", "_timer"),
        *("congested", "paced", "shares_buffers"),
    )

    def __init__(self, audience: Audience, connection: Connection) -> None:
        self._audience, self._connection = audience, connection
        # Whether it gets at most one write in a tick, and the audience's beat at its last.
        self.paced, self._beat = False, -1
        self._held: list[bytes] = []
        self._held_bytes = 0
        self.congested = self._lags = False
        self.shares_buffers = True
        self._timer: asyncio.TimerHandle | None = None

    def send(self, member: Member, message: bytes) -> None:
        audience, held = self._audience, self._held
        held.append(message)
        self._held_bytes += len(message)
        waits = self._beat == audience.beat and self.paced and audience.ticking
        if not waits or self._held_bytes > MAX_HELD_BYTES:
            self.flush(member)
        elif len(held) == 1:
            audience.holding.append(member)

    def send_pieces(self, member: Member, pieces: list[bytes]) -> None:
        size = sum(map(len, pieces))
        if size < MAX_HELD_BYTES:
            self.send(member, b"".join([size.to_bytes(PREFIX), *pieces]))
            return
        self.flush(member)
        self._audience.counters.sent_bytes += PREFIX + size
        self._connection.send_pieces(pieces)

    def flush(self, member: Member) -> None:
        if not (held := self._held):
            return
        audience, connection = self._audience, self._connection
        audience.counters.sent_bytes += self._held_bytes
        audience.counters.writes += 1
        self._held, self._held_bytes, self._beat = [], 0, audience.beat
        if connection.unsent():
            if self.shares_buffers:
                self._lags = True
                connection.limit_buffer(audience.buffer_for(member))
        elif self._lags:
            self._lags = False
            audience.lagging.discard(member)
            connection.limit_buffer(audience.limits.buffer_bytes)
        connection.send(held)

    def move_to(self, member: Member, audience: Audience) -> None:
        self.flush(member)
        self._audience.lagging.discard(member)
        self._audience, self._lags, self._beat, self.paced = audience, False, -1, False
        self._connection.limit_buffer(audience.limits.buffer_bytes)

    def watch_for_stall(self, drop: Callable[[], None]) -> None:
        """Calls `drop` unless the client goes on reading: a large message can take a long time."""
        unsent = self._connection.unsent()

        def check() -> None:
            if unsent - self._connection.unsent() >= MIN_PROGRESS_BYTES:
                self.watch_for_stall(drop)
            else:
                drop()

        self.stop_watching()
        self.congested, seconds = True, self._audience.limits.stall_seconds
        self._timer = asyncio.get_running_loop().call_later(seconds, check)

    def stop_watching(self) -> None:
        if self._timer:
            self._timer.cancel()
        self.congested, self._timer = False, None
