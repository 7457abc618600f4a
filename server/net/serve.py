"""Opens the ports, and runs worlds or a recording until the server is told to stop."""

import asyncio
import contextlib
import os
import ssl
import sys
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..storage.crash_marker import CrashMarker
from ..storage.replay import build_id
from ..storage.store import StorageError, Store
from ..worlds.front import WorldsFront
from ..worlds.opening import Opener
from ..worlds.worlds import Worlds
from .access import Tokens
from .clock import Clock
from .http_port import HttpPort
from .local_hub import OneWorld
from .logs import StderrToLog
from .loop import collect_garbage, run
from .maintenance import Maintenance
from .playback import Playback
from .ports import BACKLOG, Listeners, Ports, accept_clients, listen, tls_context, warn_of_few_files
from .startup import LiveSource
from .tcp import connection_to
from .watchdog import Watchdog

if TYPE_CHECKING:
    from aiohttp.web import AppRunner

    from ..cluster.settings import Joining

# Called with the ports and the number of actors, once clients can connect.
Ready = Callable[[dict[str, int], int], None]


@dataclass(frozen=True)
class Options(Ports):
    paused: bool
    speed: float
    exit_on_eof: bool


def _web_of(front: WorldsFront | OneWorld, options: Options) -> "AppRunner":
    from .metrics import server_metrics
    from .web import make_runner

    return make_runner(front, partial(server_metrics, front), options.host, options.allow_origin)


class _Server:
    def __init__(
        self, options: Options, tokens: Tokens, tls: ssl.SSLContext | None, listeners: Listeners
    ) -> None:
        self._options, self._tokens, self._tls, self._listeners = options, tokens, tls, listeners
        self._ports = listeners.ports
        self._status: asyncio.Future[int] = asyncio.get_running_loop().create_future()
        self._watchdog = Watchdog(partial(self._finish, 0), options.exit_on_eof)

    def _finish(self, status: int) -> None:
        if not self._status.done():
            self._status.set_result(status)

    @contextlib.asynccontextmanager
    async def _listening(self, front: WorldsFront | OneWorld) -> AsyncIterator[None]:
        """It takes no more clients once the server is to stop, and closes HTTP after the block."""
        (listener, http_listener), limits = self._listeners, front.entrance().audience.limits
        warn_of_few_files(limits.connections)
        http = HttpPort(partial(_web_of, front, self._options))
        jobs = (
            http.open(http_listener, BACKLOG, self._tls),
            accept_clients(
                listener, partial(connection_to, front), self._tls, limits.hello_seconds
            ),
            collect_garbage(),
        )
        tasks = list(map(asyncio.create_task, jobs))
        for task in tasks:
            self._status.add_done_callback(lambda _, task=task: task.cancel())  # type: ignore[misc]
        self._watchdog.opening = False
        yield
        listener.close()
        await http.close()

    async def view(self, file: Path, ready: Ready) -> int:
        store = Store(file)
        exact = store.metadata["build"] == build_id()
        host = Playback(store, exact, self._tokens, CrashMarker(build_id()))
        host.set_speed(self._options.speed)
        host.finished.add_done_callback(lambda _: self._finish(1))
        async with self._listening(OneWorld(Maintenance(host, None, 0))):
            ready(self._ports, len(host.game.actors))
            Clock().add(host)
            status = await self._status
            host.cancel_tasks()
            host.audience.disconnect_all()
        return status

    async def serve(self, source: LiveSource, joining: "Joining | None", ready: Ready) -> int:
        options, opener = self._options, Opener(source, self._tokens)
        worlds = Worlds(opener, source.name, options.speed, partial(self._finish, 1))
        front, worlds.http_port = WorldsFront(worlds, self._tokens), self._ports["http_port"]
        self._watchdog.has_other_worlds = lambda: len(worlds.by_name) > 1
        member, with_first = None, True
        if joining:
            from ..cluster.member import Member

            address = joining.address(options.host, self._ports["port"], self._tls is not None)
            member = Member(joining, address, front)
            with_first = await member.join()
        elif opener.first_has_moved:
            raise StorageError(f"{source.data}: has been drained, so serve it with --nats")
        await worlds.open_all(with_first, options.paused)
        if worlds.in_doubt and member is None:
            raise StorageError(
                f"{source.data}: a world was moving from or to it; serve with --nats"
            )
        async with self._listening(front):
            worlds.run_all()
            if member:
                await member.begin()
            hosts = filter(None, (hosted.live for hosted in worlds.by_name.values()))
            ready(self._ports, sum(len(host.game.actors) for host in hosts))
            status = await self._status
            front.stopping = True
            front.lobby.audience.disconnect_all()
            worlds.stop()
            if member:
                await member.leave()
        return status


async def _serve(
    source: LiveSource | Path, joining: "Joining | None", options: Options, ready: Ready
) -> int:
    tokens, tls = Tokens(options.tokens, os.environ), tls_context(options)
    with listen(options, bool(tokens)) as listeners:
        server = _Server(options, tokens, tls, listeners)
        if isinstance(source, Path):
            return await server.view(source, ready)
        return await server.serve(source, joining, ready)


def serve(
    source: LiveSource | Path, joining: "Joining | None", options: Options, ready: Ready
) -> int:
    """Serves worlds or a recording until the server is told to stop. Returns the exit status."""
    errors: Any = sys.stderr if sys.stderr.isatty() else StderrToLog()
    with contextlib.redirect_stderr(errors):
        return run(_serve(source, joining, options, ready))
