"""Listens, and runs a world until told to stop."""

import asyncio
import errno
import ipaddress
import logging
import os
import signal
import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from aiohttp import web
from aiohttp.http import HttpProcessingError

from ..world import World
from .host import Host
from .tcp import TcpLink
from .web import make_app

BACKLOG = 1024
SHUTDOWN_SECONDS = 0.5


class ListenError(Exception):
    """The server cannot listen where it was told to."""


@dataclass(frozen=True)
class Options:
    host: str
    port: int
    http_port: int
    allow_origin: Sequence[str]
    open: bool
    paused: bool
    speed: float


def listen(options: Options, port: int, flag: str) -> socket.socket:
    try:
        found = socket.getaddrinfo(options.host, port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        if not options.open and not ipaddress.ip_address(address[0]).is_loopback:
            raise ListenError(
                f"{options.host} is not loopback, and whoever can reach it could command the"
                " world; add --open to allow that"
            )
        return socket.create_server(address, family=family, backlog=BACKLOG)
    except (OSError, UnicodeError) as error:
        code = getattr(error, "errno", None) or 0
        if code == errno.EADDRINUSE:
            message = f"port {port} is already in use on {options.host}; choose another with {flag}"
        else:
            reason = os.strerror(code) if code > 0 else "no such host"
            message = f"cannot listen on {options.host}:{port}: {reason}"
        raise ListenError(message) from None


def _quiet() -> logging.Logger:
    """aiohttp's log, without a traceback for each stranger who does not speak HTTP."""
    logger = logging.getLogger("garrison.http")
    logger.addFilter(
        lambda record: not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))
    )
    return logger


async def _serve(world: World, options: Options, ready: Callable[[dict[str, int]], None]) -> int:
    loop = asyncio.get_running_loop()
    with (
        listen(options, options.port, "--port") as listener,
        listen(options, options.http_port, "--http-port") as http_listener,
    ):
        host = Host(world, options.paused, options.speed)
        for stop in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(stop, host.finish, 0)
        ports = {"port": listener.getsockname()[1], "http_port": http_listener.getsockname()[1]}
        app = make_app(host, options.host, options.allow_origin)
        site = web.AppRunner(
            app, access_log=None, shutdown_timeout=SHUTDOWN_SECONDS, logger=_quiet()
        )
        await site.setup()
        await web.SockSite(site, http_listener, backlog=BACKLOG).start()
        server = await loop.create_server(lambda: TcpLink(host), sock=listener, backlog=BACKLOG)
        ready(ports)
        clock = host.start(host.keep_time())
        status = await host.finished
        clock.cancel()
        server.close()
        for guest in list(host.guests):
            guest.drop()
        await site.cleanup()
    return status


def serve(world: World, options: Options, ready: Callable[[dict[str, int]], None]) -> int:
    """Returns the exit status. `ready` gets the ports, once clients can connect."""
    try:
        from uvloop import new_event_loop
    except ImportError:
        return asyncio.run(_serve(world, options, ready))
    with asyncio.Runner(loop_factory=new_event_loop) as runner:
        return runner.run(_serve(world, options, ready))
