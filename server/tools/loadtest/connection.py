"""A load test's connection, and the kind of client that stops reading."""

import asyncio
import socket
from abc import ABC, abstractmethod
from typing import cast

from ....protocol.framing import Message, pack, with_length
from .endpoints import Endpoint
from .settings import LoadSettings
from .stats import Stats

STALLED_BUFFER = 4096


def framed(message: Message) -> bytes:
    return with_length(pack(message))


class Connection(asyncio.Protocol, ABC):
    def __init__(self, load: LoadSettings, stats: Stats, endpoint: Endpoint) -> None:
        self.load, self.stats, self.endpoint, self.token = load, stats, endpoint, load.token
        self.transport: asyncio.Transport | None = None
        # It has joined once it could subscribe, and is playing once it has.
        self.joined = self.playing = self.lost = self._leaving = False

    @abstractmethod
    def subscribe(self) -> None:
        """Asks for frames. It is called once the client has joined."""

    async def connect(self) -> None:
        try:
            await self.endpoint.connect(self)
        except OSError as error:
            self.fail(f"cannot connect to {self.endpoint.ip}:{self.endpoint.port}: {error}")

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport, self._leaving = cast(asyncio.Transport, transport), False
        self._write = self.transport.write
        # It stays, since its player walks on this world's map.
        hello = {"op": "hello", "version": 1, "token": self.token, "carry": "never"}
        self._write(framed(hello | {"world": self.load.world}))

    def connection_lost(self, error: Exception | None) -> None:
        self.playing = False
        if not self._leaving:
            self.fail(f"a connection was lost: {error or 'the server closed it'}")

    def fail(self, reason: str) -> None:
        self.lost = True
        self.leave()

    def leave(self) -> None:
        self.playing, self._leaving = False, True
        if self.transport:
            self.transport.abort()


class Stalled(Connection):
    """Subscribes to everything, and never reads."""

    def data_received(self, data: bytes) -> None:
        assert self.transport
        own = self.transport.get_extra_info("socket")
        own.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, STALLED_BUFFER)
        self.transport.pause_reading()
        self.joined = True

    def subscribe(self) -> None:
        self._write(framed({"op": "subscribe", "encoding": self.load.encoding}))
        self.playing = True
