"""Opens the ports, and runs a world until the server is told to stop."""

import asyncio
import contextlib
import errno
import ipaddress
import os
import socket
import ssl
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import structlog

from .. import platforms
from ..storage.crash_marker import CrashMarker
from ..storage.replay import build_id
from ..storage.store import StorageError
from .access import Tokens
from .clock import tick_loop
from .http_port import HttpPort
from .logs import StderrToLog
from .loop import run
from .pausing import AT_START
from .startup import LiveSource, RecordingSource
from .tcp import TcpConnection
from .watchdog import Watchdog

BACKLOG = 1024
# Open files other than connections: listeners, databases, pipes and HTTP requests.
OTHER_FILES = 64
# Called with the ports and the number of actors, once clients can connect.
Ready = Callable[[dict[str, int], int], None]
log = structlog.get_logger()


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
    tokens: Path | None
    tls_cert: Path | None
    tls_key: Path | None
    exit_on_eof: bool


def listen(options: Options, has_tokens: bool, port: int, flag: str) -> socket.socket:
    try:
        found = socket.getaddrinfo(options.host, port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        if not (options.open or has_tokens) and not ipaddress.ip_address(address[0]).is_loopback:
            raise ListenError(
                f"{options.host} is not loopback, and whoever can reach it could command the"
                " world; give it tokens, or add --open to allow that"
            )
        return socket.create_server(address, family=family, backlog=BACKLOG)
    except (OSError, UnicodeError) as error:
        code = getattr(error, "errno", None) or 0
        if code == errno.EADDRINUSE:
            message = f"port {port} is already in use on {options.host}; choose another with {flag}"
        else:
            known = code > 0 and not isinstance(error, socket.gaierror)
            reason = platforms.error_text(code) if known else "no such host"
            message = f"cannot listen on {options.host}:{port}: {reason}"
        raise ListenError(message) from None


def _tls(options: Options) -> ssl.SSLContext | None:
    if options.tls_cert is None:
        if options.tls_key is not None:
            raise ListenError("--tls-key goes with --tls-cert")
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(options.tls_cert, options.tls_key, password=lambda: b"")
    except OSError as error:
        reason = (
            "they are not a certificate and its key in PEM"
            if isinstance(error, ssl.SSLError)
            else error.strerror
        )
        raise ListenError(f"{options.tls_cert}: cannot be used with its key: {reason}") from None
    return context


def _warn_of_few_files(connections: int) -> None:
    allowed = platforms.open_files_limit()
    if allowed is not None and allowed < connections + OTHER_FILES:
        log.warning(
            "the limit on open files is too low for limits.connections; raise it with ulimit -n",
            open_files=allowed,
            needed=connections + OTHER_FILES,
        )


async def _serve(source: LiveSource | RecordingSource, options: Options, ready: Ready) -> int:
    loop, tokens, tls = (
        asyncio.get_running_loop(),
        Tokens(options.tokens, os.environ),
        _tls(options),
    )
    with (
        listen(options, bool(tokens), options.port, "--port") as listener,
        listen(options, bool(tokens), options.http_port, "--http-port") as http_listener,
    ):
        # The build's id takes a while to work out, and only what is stored is compared with it.
        stored = isinstance(source, RecordingSource) or source.data is not None
        stopped, marker = asyncio.Event(), CrashMarker(build_id() if stored else "")
        watchdog = Watchdog(marker, stopped.set, options.exit_on_eof)
        maintenance = source.open(tokens, marker)
        host, watchdog.opening = maintenance.host, False
        host.speed = options.speed
        if not host.paused and (options.paused or host.pause_reason):
            host.set_pause(AT_START)
        host.start(stopped.wait()).add_done_callback(lambda _: host.finish(0))
        _warn_of_few_files(host.limits.connections)
        ports = {"port": listener.getsockname()[1], "http_port": http_listener.getsockname()[1]}
        http = HttpPort(maintenance, options.host, options.allow_origin)
        host.start(http.open(http_listener, BACKLOG, tls))
        server = await loop.create_server(
            lambda: TcpConnection(maintenance),
            sock=listener,
            backlog=BACKLOG,
            ssl=tls,
            ssl_handshake_timeout=host.limits.hello_seconds if tls else None,
        )
        ready(ports, len(host.game.actors))
        host.start(tick_loop(host))
        host.start(host.gc_loop())
        status = await host.finished
        host.cancel_tasks()
        server.close()
        for client in list(host.clients):
            client.disconnect()
        try:
            # A failed tick leaves the world half updated. The journal is enough to recover.
            if not (status or host.tick_failed):
                host.advance(0)
                host.persistence.snapshot_now(host.state, host.persistence.stores)
        except StorageError as error:
            log.error(
                "could not save; the journal holds all that was acknowledged", error=str(error)
            )
        await http.close()
        host.persistence.close()
    return status


def serve(source: LiveSource | RecordingSource, options: Options, ready: Ready) -> int:
    """Serves until the server is told to stop. Returns the exit status."""
    errors: Any = sys.stderr if sys.stderr.isatty() else StderrToLog()
    with contextlib.redirect_stderr(errors):
        return run(_serve(source, options, ready))
