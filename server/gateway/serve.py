"""Opens a gateway's ports, and runs it until it is told to stop."""

import asyncio
import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from .. import platforms
from ..net.access import Tokens
from ..net.http_port import HttpPort
from ..net.loop import collect_garbage
from ..net.ports import BACKLOG, Ports, accept_clients, listen, tls_context, warn_of_few_files
from ..net.tcp import connection_to
from .front import GatewayFront

if TYPE_CHECKING:
    from aiohttp.web import AppRunner

# Seconds: for a new client's TLS handshake, and for the last answers when it stops.
HANDSHAKE_SECONDS, STOP_SECONDS = 10.0, 1.0


def _web_of(front: GatewayFront, ports: Ports) -> "AppRunner":
    from ..net.web import make_runner
    from .metrics import gateway_metrics

    return make_runner(front, partial(gateway_metrics, front), ports.host, ports.allow_origin)


async def serve(
    make_front: Callable[[Tokens], GatewayFront],
    ports: Ports,
    ready: Callable[[dict[str, int]], None],
) -> None:
    """Raises ListenError, AccessError, LinkError or JoinError if it cannot start."""
    loop, stopped = asyncio.get_running_loop(), asyncio.Event()
    tokens, tls = Tokens(ports.tokens, os.environ), tls_context(ports)
    with listen(ports, bool(tokens)) as listeners:
        front = make_front(tokens)
        await front.open()
        if room := front.entrance():
            warn_of_few_files(room.audience.limits.connections)
        platforms.on_stop_signals(loop, stopped.set)
        http = HttpPort(partial(_web_of, front, ports))
        jobs = (
            front.run(),
            collect_garbage(),
            http.open(listeners.http, BACKLOG, tls),
            accept_clients(listeners.tcp, partial(connection_to, front), tls, HANDSHAKE_SECONDS),
        )
        tasks = list(map(asyncio.create_task, jobs))
        ready(listeners.ports)
        await stopped.wait()
        for task in tasks:
            task.cancel()
        listeners.tcp.close()
        await front.stop(STOP_SECONDS)
        await http.close()
