"""The network client, for asyncio."""

import asyncio
import contextlib
import itertools
from collections import deque
from collections.abc import AsyncIterator, Mapping
from types import TracebackType
from typing import Any, Self

from .frames import Mirror
from .framing import Decoder, Message, pack, with_length
from .messages import VERSION

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 7700
READ_BYTES = 1 << 18
MOST_WAITING_FRAMES = 4096


class ServerError(Exception):
    """The server refused a request."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code, self.message = code, message


def split_address(address: str) -> tuple[str, int]:
    """Takes `host:port`, with either half left out for its default."""
    bare_host = address.endswith("]") or (":" not in address and not address.isdigit())
    host, _, port = (address, "", "") if bare_host else address.rpartition(":")
    if port and not (port.isascii() and port.isdigit() and 0 < int(port) < 1 << 16):
        raise ValueError(f'"{address}" should be host:port, with a port from 1 to 65535')
    return host.strip("[]") or DEFAULT_HOST, int(port or DEFAULT_PORT)


class Client:
    """Reads from the server only while something is awaited.

    `mirror` follows every frame read. Frames that come while a request is awaited are kept for
    `frame`, up to the last few thousand. A lost connection raises ConnectionError.
    """

    def __init__(self, address: str = f"{DEFAULT_HOST}:{DEFAULT_PORT}") -> None:
        self.address = address
        self.welcome: Message = {}
        self.mirror = Mirror()
        self._stream: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
        self._decoder = Decoder()
        self._refs = itertools.count(1)
        self._answers: dict[int | None, Message | None] = {}
        self._frames: deque[Message] = deque(maxlen=MOST_WAITING_FRAMES)
        self._reading = asyncio.Lock()

    async def connect(self) -> Self:
        self._stream = await asyncio.open_connection(*split_address(self.address))
        self._decoder = Decoder()
        try:
            self.welcome = await self._exchange({"op": "hello", "version": VERSION})
        except BaseException:
            await self.close()
            raise
        return self

    async def close(self) -> None:
        if self._stream is not None:
            (_, writer), self._stream = self._stream, None
            writer.close()
            with contextlib.suppress(OSError):
                await writer.wait_closed()

    async def __aenter__(self) -> Self:
        return await self.connect()

    async def __aexit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        await self.close()

    async def command(self, command: Mapping[str, Any]) -> Any:
        return await self.request({"op": "command", "command": dict(command)})

    async def query(self, what: str, **fields: Any) -> Any:
        return await self.request({"op": "query", "what": what, **fields})

    async def pause(self) -> Any:
        return await self.request({"op": "pause"})

    async def resume(self) -> Any:
        return await self.request({"op": "resume"})

    async def step(self, ticks: int = 1) -> Any:
        return await self.request({"op": "step", "ticks": ticks})

    async def subscribe(self, **options: Any) -> None:
        """Returns once the first frame is in `mirror`. The options are those of the message."""
        await self._exchange({"op": "subscribe", **options})

    async def frame(self) -> Message:
        while not self._frames:
            async with self._reading:
                if not self._frames:
                    await self._read_one()
        return self._frames.popleft()

    async def frames(self) -> AsyncIterator[Message]:
        while True:
            yield await self.frame()

    async def request(self, request: Message) -> Any:
        """Sends any message that is answered by a result, and returns that result."""
        return (await self._exchange(request))["result"]

    async def _exchange(self, request: Message) -> Message:
        ref = next(self._refs)
        self._streams()[1].write(with_length(pack({**request, "ref": ref})))
        self._answers[ref] = None
        try:
            while (answer := self._answers[ref]) is None:
                async with self._reading:
                    if self._answers[ref] is None:
                        await self._read_one()
        finally:
            del self._answers[ref]
        if answer["op"] == "error":
            raise ServerError(answer["code"], answer["message"])
        return answer

    def _streams(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        if self._stream is None:
            raise ConnectionError("the client is not connected")
        return self._stream

    async def _read_one(self) -> None:
        while (message := self._decoder.next()) is None:
            data = await self._streams()[0].read(READ_BYTES)
            if not data:
                raise ConnectionError("the server closed the connection")
            self._decoder.feed(data)
        if message["op"] == "frame":
            self.mirror.apply(message)
            self._frames.append(message)
        if message.get("ref") in self._answers:
            self._answers[message["ref"]] = message
        elif message["op"] == "error" and message["ref"] is None:
            raise ServerError(message["code"], message["message"])
