"""Opens the listening sockets of a server or a gateway."""

import asyncio
import errno
import ipaddress
import socket
import ssl
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import structlog

from .. import platforms
from .tasks import Tasks

BACKLOG, ACCEPTED_AT_ONCE, RETRY_SECONDS = 4096, 32, 1.0
# Open files other than connections: listeners, databases, pipes and HTTP requests.
OTHER_FILES = 64
log = structlog.get_logger()


class ListenError(Exception):
    """The server cannot listen where it was told to."""


@dataclass(frozen=True)
class Ports:
    """Where a server or a gateway listens, and for whom."""

    host: str
    port: int
    http_port: int
    allow_origin: Sequence[str]
    open: bool
    tokens: Path | None
    tls_cert: Path | None
    tls_key: Path | None


class Listeners(NamedTuple):
    tcp: socket.socket
    http: socket.socket

    @property
    def ports(self) -> dict[str, int]:
        return {"port": self.tcp.getsockname()[1], "http_port": self.http.getsockname()[1]}


def _listen(options: Ports, has_tokens: bool, port: int, flag: str) -> socket.socket:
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


@contextmanager
def listen(options: Ports, has_tokens: bool) -> Iterator[Listeners]:
    with (
        _listen(options, has_tokens, options.port, "--port") as tcp,
        _listen(options, has_tokens, options.http_port, "--http-port") as http,
    ):
        yield Listeners(tcp, http)


def tls_context(options: Ports) -> ssl.SSLContext | None:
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


def warn_of_few_files(connections: int) -> None:
    allowed = platforms.open_files_limit()
    if allowed is not None and allowed < connections + OTHER_FILES:
        log.warning(
            "the limit on open files is too low for limits.connections; raise it with ulimit -n",
            open_files=allowed,
            needed=connections + OTHER_FILES,
        )


async def accept_clients(
    listener: socket.socket,
    make: Callable[[], asyncio.Protocol],
    tls: ssl.SSLContext | None,
    handshake_seconds: float,
) -> None:
    """Accepts until it is cancelled. uvloop's own server takes one client in each pass of the loop,
    so a crowd that comes back after a restart would wait a minute for a busy server."""
    loop, opening = asyncio.get_running_loop(), Tasks()

    async def open_one(client: socket.socket) -> None:
        try:
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            await loop.connect_accepted_socket(
                make, client, ssl=tls, ssl_handshake_timeout=handshake_seconds if tls else None
            )
        except OSError:  # it has gone, or does not speak TLS
            client.close()

    listener.setblocking(False)
    while True:
        try:
            opening.start(open_one((await loop.sock_accept(listener))[0]))
            for _ in range(ACCEPTED_AT_ONCE - 1):
                opening.start(open_one(listener.accept()[0]))
        except (BlockingIOError, ConnectionError):
            pass
        except OSError as error:  # too many open files, for example
            log.warning("cannot accept clients for now", error=str(error))
            await asyncio.sleep(RETRY_SECONDS)
        await asyncio.sleep(0)
