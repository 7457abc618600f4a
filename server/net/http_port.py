"""Starts the HTTP server when the first client connects to its port.

Importing aiohttp and the metrics would be a third of a server's start, and many games use neither.
The port listens from the start, so that first client only waits a little longer for its answer.
"""

import asyncio
import socket
import ssl
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import structlog

if TYPE_CHECKING:
    from aiohttp.web import AppRunner

# Each call into C hands the interpreter to the importing thread, for this many seconds. At Python's
# usual 5 ms, one tick would last as long as the whole import.
SWITCH_SECONDS = 0.00002
RETRY_SECONDS = 1.0
log = structlog.get_logger()


class HttpPort:
    def __init__(self, make: "Callable[[], AppRunner]") -> None:
        """`make` does its own importing."""
        self._make = make
        self._runner: AppRunner | None = None

    async def open(self, listener: socket.socket, backlog: int, tls: ssl.SSLContext | None) -> None:
        loop = asyncio.get_running_loop()
        listener.setblocking(False)
        while self._runner is None:
            first = None
            try:
                first, _ = await loop.sock_accept(listener)
                self._runner = await self._load()
            except OSError as error:  # too many open files, for example
                log.warning("cannot answer on the HTTP port yet", error=str(error))
                await asyncio.sleep(RETRY_SECONDS)
            finally:
                if first and self._runner is None:
                    first.close()
        from aiohttp.web import SockSite

        await self._runner.setup()
        await SockSite(self._runner, listener, backlog=backlog, ssl_context=tls).start()
        assert first and self._runner.server
        with suppress(OSError):  # it has gone, or does not speak TLS
            await loop.connect_accepted_socket(self._runner.server, first, ssl=tls)

    async def _load(self) -> "AppRunner":
        """Imports on another thread, so that the world goes on ticking."""
        usual = sys.getswitchinterval()
        sys.setswitchinterval(SWITCH_SECONDS)
        try:
            return await asyncio.to_thread(self._make)
        finally:
            sys.setswitchinterval(usual)

    async def close(self) -> None:
        if self._runner:
            await self._runner.cleanup()
