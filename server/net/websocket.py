"""The WebSocket transport of a session, with messages in msgpack or JSON."""

import asyncio
import contextlib
from collections import deque

from aiohttp import WSMsgType, web

from ...protocol.framing import PREFIX, BrokenFrameError, Message, unpack_either
from ..platforms import monotonic
from .hub import Front, Room
from .session import SMALL_REPORT, Session
from .throttle import SLICE_SECONDS
from .transcoding import PIECE, as_json, as_json_at_once, joined

# The bytes of overhead that are counted for each queued message.
MESSAGE_COST = 64
FINAL, TWO_BYTE_SIZE, EIGHT_BYTE_SIZE = 0x80, 126, 127


def _framed(payload: bytes, as_text: bool | None) -> bytes:
    """A whole message from a server, as in section 5.2 of RFC 6455."""
    if as_text:
        payload = as_json_at_once(payload)
    first, size = FINAL | (WSMsgType.TEXT if as_text else WSMsgType.BINARY), len(payload)
    if size < TWO_BYTE_SIZE:
        return bytes((first, size)) + payload
    if size < 1 << 16:
        return bytes((first, TWO_BYTE_SIZE)) + size.to_bytes(2) + payload
    return bytes((first, EIGHT_BYTE_SIZE)) + size.to_bytes(8) + payload


class WebSocketConnection:
    def __init__(
        self,
        front: Front,
        room: Room,
        stream: web.WebSocketResponse,
        transport: asyncio.Transport | None,
    ) -> None:
        self._stream, self._transport, self.counters = stream, transport, room.counters
        self.limit_messages(room.audience.limits.message_bytes, room.audience.limits.nesting)
        self.limit_buffer(room.audience.limits.buffer_bytes)
        self._inbox: deque[bytes | str] = deque()
        self._unread = 0
        self._taken, self._to_write = asyncio.Event(), asyncio.Event()
        self._outbox: deque[list[bytes]] = deque()
        self._unsent = 0
        # None until the first message shows which form the client speaks.
        self._as_text: bool | None = None
        self._congested = self._closing = False
        self._session = Session(front, room, self)

    async def run(self) -> None:
        """Returns once the connection has ended."""
        halves = [asyncio.create_task(half) for half in (self._read(), self._write())]
        try:
            done, _ = await asyncio.wait(halves, return_when=asyncio.FIRST_COMPLETED)
            with contextlib.suppress(ConnectionError):
                done.pop().result()
        finally:
            self._closing = True
            self._session.closed()
            for half in halves:
                half.cancel()
            if self._outbox:
                self.abort()  # a clean close would wait for ever on a peer that does not read

    async def _read(self) -> None:
        until = 0.0
        async for message in self._stream:
            if message.type not in (WSMsgType.TEXT, WSMsgType.BINARY):
                break
            if self._as_text is None:
                self._as_text = message.type == WSMsgType.TEXT
            is_small = message.type == WSMsgType.BINARY and len(message.data) <= SMALL_REPORT
            if is_small and not self._inbox and self._session.takes_report(message.data):
                self.counters.received_bytes += len(message.data)
            else:
                self._inbox.append(message.data)
                self._unread += len(message.data) + MESSAGE_COST
                self._session.readable()
                # Read ahead, since a ping may be queued behind waiting requests. Past the limit,
                # TCP's flow control holds the client back.
                await self._until_unread(self._max_bytes)
            if monotonic() > until:
                await asyncio.sleep(0)
                until = monotonic() + SLICE_SECONDS
        await self._until_unread(0)

    async def _until_unread(self, most: int) -> None:
        while self._unread > most:
            self._taken.clear()
            await self._taken.wait()

    async def _write(self) -> None:
        while self._outbox or not self._closing:
            if not self._outbox:
                self._to_write.clear()
                await self._to_write.wait()
                continue
            payload = await joined(self._outbox[0])
            if self._as_text:
                await self._stream.send_frame(await as_json(payload), WSMsgType.TEXT)
            else:
                await self._stream.send_bytes(payload)
            self._outbox.popleft()
            self._unsent -= len(payload)
            if self._congested and not self._outbox:
                self._congested = False
                self._session.drained()

    def receive(self) -> Message | None:
        if not self._inbox:
            return None
        data = self._inbox.popleft()
        self._unread -= len(data) + MESSAGE_COST
        self._taken.set()
        try:
            payload = data.encode() if isinstance(data, str) else data
        except UnicodeEncodeError:
            raise BrokenFrameError("a text message is UTF-8") from None
        self.counters.received_bytes += len(payload)
        return unpack_either(payload, isinstance(data, str), self._nesting, self._max_bytes)

    def limit_messages(self, max_bytes: int, nesting: int | None) -> None:
        self._max_bytes, self._nesting = max_bytes, nesting

    def limit_buffer(self, max_bytes: int) -> None:
        self._max_unsent = max_bytes

    def send(self, messages: list[bytes]) -> None:
        transport = self._transport
        if self._closing or self._stream.closed or transport is None or transport.is_closing():
            return
        if self.unsent() or sum(map(len, messages)) > PIECE:
            for message in messages:
                self.send_pieces([message[PREFIX:]])
        else:
            # aiohttp would wake a task for each message, and write each by itself.
            transport.write(b"".join([_framed(one[PREFIX:], self._as_text) for one in messages]))

    def send_pieces(self, pieces: list[bytes]) -> None:
        if self._closing:
            return
        lagging = bool(self._outbox)
        self._outbox.append(pieces)
        self._unsent += sum(map(len, pieces))
        self._to_write.set()
        if lagging and self._unsent > self._max_unsent and not self._congested:
            self._congested = True
            self._session.congested()

    def unsent(self) -> int:
        """The message that is being written may count twice."""
        return self._unsent + (self._transport.get_write_buffer_size() if self._transport else 0)

    def close(self) -> None:
        self._closing = True
        self._to_write.set()

    def abort(self) -> None:
        if self._transport:
            self._transport.abort()
