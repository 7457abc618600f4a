"""The hub of a world that is in another process: its sessions speak through one link."""

import asyncio
import ssl
from collections.abc import Coroutine
from dataclasses import dataclass
from typing import Any, TypeVar

import structlog

from ...protocol.address import TLS, split_address
from ...protocol.framing import Message
from ...systems.core import CommandError
from ..net.access import ROLES, Identity, Tokens, at_most
from ..net.counters import Counters
from ..net.hub import Backend, Peer
from ..net.tasks import Tasks
from ..net.throttle import Throttle
from .upstream import LinkError, Upstream

# The longest wait for a link, in seconds.
LINK_SECONDS = 30.0
T = TypeVar("T")
log = structlog.get_logger()


@dataclass(frozen=True)
class WorldAddress:
    address: str
    # The token to give the world. Without one, the gateway tries those that it takes from clients.
    token: str | None
    tls: ssl.SSLContext | None


def world_address(address: str, token: str | None, tls: ssl.SSLContext | None) -> WorldAddress:
    """For an address from a cluster's directory, which says whether that server has TLS."""
    secure = address.startswith(TLS)
    return WorldAddress(address, token, (tls or ssl.create_default_context()) if secure else None)


def is_a_gateway() -> CommandError:
    return CommandError("relay: this is a gateway; link to the server itself", "refused")


class GatewayHub:
    """It lasts as long as its link does."""

    def __init__(self, world: WorldAddress, upstream: Upstream, counters: Counters) -> None:
        self.world, self.upstream, self.counters = world, upstream, counters
        self.audience = upstream.audience
        self.throttle = Throttle(self.audience.limits.viewer_share)
        self.name: str = self.audience.source.catalog.welcome["world_name"]
        self._tasks = Tasks()

    def role_for(self, identity: Identity) -> Identity:
        return identity._replace(role=at_most(identity.role, self.upstream.role))

    def open(self, peer: Peer, identity: Identity) -> Backend:
        return self.upstream.open(peer, identity)

    def open_feed(self, peer: Any, identity: Identity, message: Message) -> Backend:
        raise is_a_gateway()

    def start(self, work: Coroutine[Any, Any, T], critical: bool = True) -> asyncio.Task[T]:
        return self._tasks.start(work)


async def _try(world: WorldAddress, upstream: Upstream) -> None:
    async with asyncio.timeout(LINK_SECONDS):
        await asyncio.get_running_loop().create_connection(
            lambda: upstream, *split_address(world.address), ssl=world.tls
        )
        try:
            await upstream.ready
        except BaseException:
            upstream.close()
            raise


async def link(
    world: WorldAddress, name: str | None, tokens: Tokens, counters: Counters
) -> GatewayHub:
    """Makes one try. With no name, it links to the server's first world. Raises OSError or
    LinkError."""
    own = [tokens.by_role[role] for role in reversed(ROLES) if role in tokens.by_role]
    untried: list[str | None] = [world.token] if world.token or not own else [*own]
    while True:
        try:
            await _try(world, upstream := Upstream(name, untried.pop(0), counters))
            break
        except LinkError as error:
            if error.code != "unauthorized" or not untried:
                raise
    hub = GatewayHub(world, upstream, counters)
    log.info("linked to the world", world=hub.name, address=world.address, role=upstream.role)
    return hub
