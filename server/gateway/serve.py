"""Opens a gateway's ports, and runs it until it is told to stop."""

import asyncio
import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import structlog

from .. import platforms
from ..net.access import Tokens
from ..net.host import GC_SECONDS
from ..net.http_port import HttpPort
from ..net.ports import BACKLOG, Ports, accept_clients, listen, tls_context, warn_of_few_files
from ..net.tcp import TcpConnection
from ..world.collector import Collector
from .hub import GatewayHub, WorldAddress
from .upstream import LinkError

if TYPE_CHECKING:
    from aiohttp.web import AppRunner

# Seconds: for a new client's TLS handshake, and for the last answers when it stops.
HANDSHAKE_SECONDS, STOP_SECONDS = 10.0, 1.0
# What trying again will not mend.
FINAL = ("unauthorized", "forbidden", "unsupported_version", "unknown_op", "refused", "bad_frame")
log = structlog.get_logger()


class Refusal(asyncio.Protocol):
    """With no world, a gateway is as a server that is not running."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        transport.close()


def _connection(hub: GatewayHub) -> asyncio.Protocol:
    return TcpConnection(hub) if hub.is_open else Refusal()


def _web_of(hub: GatewayHub, ports: Ports) -> "AppRunner":
    from ..net.web import make_runner
    from .metrics import gateway_metrics
    from .past import relay_past

    past = partial(relay_past, hub)
    return make_runner(hub, past, gateway_metrics(hub), ports.host, ports.allow_origin)


async def _collect_garbage() -> None:
    collector = Collector()
    while True:
        await asyncio.sleep(GC_SECONDS)
        collector.between_ticks()


async def _first_link(hub: GatewayHub) -> None:
    """A world that is not up yet is waited for. One that refuses the gateway raises LinkError."""
    try:
        await hub.link()
        warn_of_few_files(hub.audience.limits.connections)
    except (OSError, LinkError) as error:
        if isinstance(error, LinkError) and error.code in FINAL:
            raise
        log.warning("cannot link to the world yet", error=str(error))


async def serve(world: WorldAddress, ports: Ports, ready: Callable[[dict[str, int]], None]) -> None:
    """Raises ListenError, AccessError or LinkError if it cannot start."""
    loop, stopped = asyncio.get_running_loop(), asyncio.Event()
    tokens, tls = Tokens(ports.tokens, os.environ), tls_context(ports)
    with (
        listen(ports, bool(tokens), ports.port, "--port") as listener,
        listen(ports, bool(tokens), ports.http_port, "--http-port") as http_listener,
    ):
        hub = GatewayHub(world, tokens)
        await _first_link(hub)
        platforms.on_stop_signals(loop, stopped.set)
        http = HttpPort(partial(_web_of, hub, ports))
        for work in (hub.stay_linked(), _collect_garbage(), http.open(http_listener, BACKLOG, tls)):
            hub.start(work)
        hub.start(accept_clients(listener, partial(_connection, hub), tls, HANDSHAKE_SECONDS))
        ready({"port": listener.getsockname()[1], "http_port": http_listener.getsockname()[1]})
        await stopped.wait()
        listener.close()
        await hub.stop(STOP_SECONDS)
        await http.close()
