"""The TCP transport of a session."""

import asyncio
from typing import cast

from ...protocol.framing import LENGTH, PREFIX, BrokenFrameError, Decoder, Message
from ..platforms import keep_alive
from .hub import Front, Room
from .session import SMALL_REPORT, Session

# Seconds: idle before the first probe, and between probes. Then the number of probes.
KEEPALIVE = 15, 5, 3
SIZES = [LENGTH.pack(size) for size in range(SMALL_REPORT + 1)]


class Refusal(asyncio.Protocol):
    """With no world, a gateway is as a server that is not running."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        transport.close()


def connection_to(front: Front) -> asyncio.Protocol:
    return TcpConnection(front, room) if (room := front.entrance()) else Refusal()


class TcpConnection(asyncio.Protocol):
    __slots__ = (
        *("_closing", "_decoder", "_eof", "_front", "_is_idle", "_max_backlog"),
        *("_reading", "_room", "_session", "_transport", "counters"),
    )

    def __init__(self, front: Front, room: Room) -> None:
        self._front, self.counters, self._decoder = front, room.counters, Decoder()
        self._room: Room | None = room
        self.limit_messages(room.audience.limits.message_bytes, room.audience.limits.nesting)
        self._reading = self._is_idle = True
        self._eof = self._closing = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        room, self._room = self._room, None  # a world may end before this connection does
        assert room
        self.limit_buffer(room.audience.limits.buffer_bytes)
        keep_alive(transport.get_extra_info("socket"), *KEEPALIVE)
        self._session = Session(self._front, room, self)

    def data_received(self, data: bytes) -> None:
        if self._closing:
            return
        self.counters.received_bytes += len(data)
        size = len(data) - PREFIX
        is_one = size <= SMALL_REPORT and data[:PREFIX] == SIZES[size] and self._is_idle
        if is_one and b"report" in data and self._session.takes_report(data[PREFIX:]):
            return
        self._is_idle = False
        self._decoder.feed(data)
        if self._decoder.backlog > self._max_backlog:
            self._reading = False
            self._transport.pause_reading()
        self._session.readable()

    def eof_received(self) -> bool:
        """A client that has only finished sending still gets its answers."""
        self._eof = True
        self._session.readable()
        return not self._closing and self._transport.can_write_eof()

    def pause_writing(self) -> None:
        self._session.congested()

    def resume_writing(self) -> None:
        self._session.drained()

    def connection_lost(self, error: Exception | None) -> None:
        self._closing = True
        self._session.closed()

    def receive(self) -> Message | None:
        message = self._decoder.next()
        self._is_idle = not self._decoder.backlog
        if not self._reading and self._decoder.backlog <= self._max_backlog:
            self._reading = True
            self._transport.resume_reading()
        if message is None and self._eof:
            if self._decoder.backlog:
                raise BrokenFrameError("the connection ended in the middle of a message")
            self._session.disconnect()
        return message

    def limit_messages(self, max_bytes: int, nesting: int | None) -> None:
        self._decoder.limit(max_bytes, nesting, counts_values=nesting is not None)
        self._max_backlog = max_bytes + PREFIX

    def limit_buffer(self, max_bytes: int) -> None:
        if not self._transport.is_closing():
            self._transport.set_write_buffer_limits(high=max_bytes)

    def send(self, messages: list[bytes]) -> None:
        if not self._closing and not self._transport.is_closing():
            self._transport.write(b"".join(messages))

    def send_pieces(self, pieces: list[bytes]) -> None:
        if not self._closing and not self._transport.is_closing():
            self._transport.writelines([LENGTH.pack(sum(map(len, pieces))), *pieces])

    def unsent(self) -> int:
        return self._transport.get_write_buffer_size()

    def close(self) -> None:
        """Keeps reading for now. Closing with unread data would reset the connection, and the
        client could lose the error that says why it was closed."""
        if self._closing or self._transport.is_closing():
            return
        self._closing = True
        if self._eof or not self._transport.can_write_eof():
            self._transport.close()
            return
        self._transport.write_eof()
        if not self._reading:
            self._transport.resume_reading()

    def abort(self) -> None:
        self._transport.abort()
