"""The hub of a gateway: it keeps a link to the world, and its sessions speak through that."""

import asyncio
import random
import ssl
from collections.abc import Coroutine
from dataclasses import dataclass
from typing import Any, TypeVar

import structlog

from ...protocol.client import split_address
from ...protocol.framing import Message
from ...systems.core import CommandError
from ..net.access import ROLES, Identity, Tokens, at_most
from ..net.audience import Audience
from ..net.counters import Counters
from ..net.hub import Backend, Peer
from ..net.throttle import Throttle
from .upstream import LinkError, Upstream

# Seconds: the longest wait for a link, and between two tries the first delay and the longest.
LINK_SECONDS, FIRST_RETRY, LAST_RETRY = 30.0, 0.1, 1.0
# After so many seconds with no word from the world, it is not ready.
SILENT_SECONDS = 5.0
T = TypeVar("T")
log = structlog.get_logger()


@dataclass(frozen=True)
class WorldAddress:
    address: str
    # The token to give the world. Without one, the gateway tries those that it takes from clients.
    token: str | None
    tls: ssl.SSLContext | None


class GatewayHub:
    audience: Audience
    upstream: Upstream

    def __init__(self, world: WorldAddress, tokens: Tokens) -> None:
        self.world, self.tokens, self.counters, self.throttle = (
            world,
            tokens,
            Counters(),
            Throttle(1),
        )
        self.is_open, self.links = False, 0
        self._tasks: set[asyncio.Task[Any]] = set()

    def role_for(self, identity: Identity) -> Identity:
        return identity._replace(role=at_most(identity.role, self.upstream.role))

    def open(self, peer: Peer, identity: Identity) -> Backend:
        return self.upstream.open(peer, identity)

    def open_feed(self, peer: Any, identity: Identity, message: Message) -> Backend:
        raise CommandError("relay: this is a gateway; link to the server itself", "refused")

    def trouble(self) -> str | None:
        if not self.is_open:
            return "has no link to its world"
        return "its world is silent" if self.upstream.silent_seconds >= SILENT_SECONDS else None

    def start(self, work: Coroutine[Any, Any, T], critical: bool = True) -> asyncio.Task[T]:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        return task

    async def _try(self, token: str | None) -> Upstream:
        upstream, world = Upstream(token, self.counters), self.world
        async with asyncio.timeout(LINK_SECONDS):
            await asyncio.get_running_loop().create_connection(
                lambda: upstream, *split_address(world.address), ssl=world.tls
            )
            try:
                await upstream.ready
            except BaseException:
                upstream.close()
                raise
        return upstream

    async def link(self) -> None:
        """Makes one try. Raises OSError or LinkError."""
        own = [self.tokens.by_role[role] for role in reversed(ROLES) if role in self.tokens.by_role]
        tokens: list[str | None] = [self.world.token] if self.world.token or not own else [*own]
        while True:
            try:
                self.upstream = await self._try(tokens.pop(0))
                break
            except LinkError as error:
                if error.code != "unauthorized" or not tokens:
                    raise
        self.audience, self.is_open, self.links = self.upstream.audience, True, self.links + 1
        self.throttle.share = self.audience.limits.viewer_share
        log.info("linked to the world", address=self.world.address, role=self.upstream.role)

    def _close_clients(self) -> None:
        """As when a server stops. They come back by themselves, with their keys and `since`."""
        self.is_open = False
        for client in list(self.audience.members):
            client.disconnect()

    async def stay_linked(self) -> None:
        pause, said = FIRST_RETRY, None
        while True:
            if self.is_open:
                await self.upstream.watch()
                log.warning("lost the world", clients=len(self.audience.members))
                self._close_clients()
                pause, said = FIRST_RETRY, None
            await asyncio.sleep(pause * random.uniform(0.75, 1.25))
            pause = min(2 * pause, LAST_RETRY)
            try:
                await self.link()
            except (OSError, LinkError) as error:
                if str(error) != said:
                    log.warning("cannot link to the world yet", error=(said := str(error)))

    async def stop(self, seconds: float) -> None:
        """Gives the answers that are on their way so long to arrive."""
        for task in list(self._tasks):
            task.cancel()
        if not self.is_open:
            return
        self._close_clients()
        loop = asyncio.get_running_loop()
        until = loop.time() + seconds
        while self.audience.members and loop.time() < until and not self.upstream.lost.done():
            await asyncio.sleep(FIRST_RETRY / 10)
        self.upstream.finish()
        await asyncio.wait([self.upstream.lost], timeout=seconds)
