"""Opens the ports, and runs a world until the server is told to stop."""

import asyncio
import contextlib
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import structlog

from ..storage.crash_marker import CrashMarker
from ..storage.replay import build_id
from ..storage.store import StorageError
from .access import Tokens
from .clock import tick_loop
from .http_port import HttpPort
from .local_hub import LocalHub
from .logs import StderrToLog
from .loop import run
from .pausing import AT_START
from .ports import BACKLOG, Ports, accept_clients, listen, tls_context, warn_of_few_files
from .startup import LiveSource, RecordingSource
from .tcp import TcpConnection
from .watchdog import Watchdog

if TYPE_CHECKING:
    from aiohttp.web import AppRunner

# Called with the ports and the number of actors, once clients can connect.
Ready = Callable[[dict[str, int], int], None]
log = structlog.get_logger()


@dataclass(frozen=True)
class Options(Ports):
    paused: bool
    speed: float
    exit_on_eof: bool


def _web_of(hub: LocalHub, options: Options) -> "AppRunner":
    from .metrics import world_metrics
    from .past_relay import PastRelay
    from .web import make_runner

    host = hub.maintenance.host
    past, metrics = PastRelay(host).serve, world_metrics(host)
    return make_runner(hub, past, metrics, options.host, options.allow_origin)


async def _serve(source: LiveSource | RecordingSource, options: Options, ready: Ready) -> int:
    tokens, tls = Tokens(options.tokens, os.environ), tls_context(options)
    with (
        listen(options, bool(tokens), options.port, "--port") as listener,
        listen(options, bool(tokens), options.http_port, "--http-port") as http_listener,
    ):
        # The build's id takes a while to work out, and only what is stored is compared with it.
        stored = isinstance(source, RecordingSource) or source.data is not None
        stopped, marker = asyncio.Event(), CrashMarker(build_id() if stored else "")
        watchdog = Watchdog(marker, stopped.set, options.exit_on_eof)
        maintenance = source.open(tokens, marker)
        host, hub, watchdog.opening = maintenance.host, LocalHub(maintenance), False
        host.set_speed(options.speed)
        if not host.paused and (options.paused or host.pause_reason):
            host.set_pause(AT_START)
        host.start(stopped.wait()).add_done_callback(lambda _: host.finish(0))
        warn_of_few_files(host.limits.connections)
        ports = {"port": listener.getsockname()[1], "http_port": http_listener.getsockname()[1]}
        hub.maintenance.http_port = ports["http_port"]
        http = HttpPort(partial(_web_of, hub, options))
        host.start(http.open(http_listener, BACKLOG, tls))
        host.start(
            accept_clients(listener, partial(TcpConnection, hub), tls, host.limits.hello_seconds)
        )
        ready(ports, len(host.game.actors))
        host.start(tick_loop(host))
        host.start(host.gc_loop())
        status = await host.finished
        host.cancel_tasks()
        listener.close()
        for client in list(host.audience.members):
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
