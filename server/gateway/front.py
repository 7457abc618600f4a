"""The front of a gateway: to one server's worlds, or to all of a cluster's."""

import asyncio
import random
from abc import ABC, abstractmethod
from functools import partial

import structlog

from ...config.schema.settings import Limits
from ..net.access import Tokens
from ..net.catalog import MAIN_WORLD
from ..net.counters import Counters
from ..net.hub import Hub, Room, patiently
from ..net.lobby import Lobby
from .hub import GatewayHub, WorldAddress, is_a_gateway, link
from .links import Links, Locate
from .upstream import LinkError

# Seconds between two tries to link: the first delay, and the longest.
FIRST_RETRY, LAST_RETRY = 0.1, 1.0
# After so many seconds with no word from the world, a gateway is not ready.
SILENT_SECONDS = 5.0
# What trying again will not mend.
FINAL = ("unauthorized", "forbidden", "unsupported_version", "unknown_op", "refused", "bad_frame")
log = structlog.get_logger()


class GatewayFront(ABC):
    def __init__(self, locate: Locate, tokens: Tokens) -> None:
        self.tokens, self.counters, self.default_world = tokens, Counters(), MAIN_WORLD
        self.links = Links(locate, tokens, self.counters)
        self.lobby = Lobby(Limits(), self.counters)

    def hub_now(self, name: str) -> Hub | None:
        return self.links.open_hub(name)

    async def hub_for(self, name: str, here_only: bool) -> Hub:
        if here_only:
            raise is_a_gateway()
        return await patiently(partial(self.links.try_link, name))

    def entrance(self) -> Room | None:
        return self.lobby

    @property
    @abstractmethod
    def is_linked(self) -> bool: ...

    @abstractmethod
    def trouble(self) -> str | None: ...

    @abstractmethod
    async def open(self) -> None:
        """Raises only what trying again will not mend."""

    @abstractmethod
    async def run(self) -> None: ...

    async def stop(self, seconds: float) -> None:
        await self.links.stop(seconds)


class ServerFront(GatewayFront):
    """It keeps a link to the server's first world, and takes no client while it has none."""

    def __init__(self, server: WorldAddress, tokens: Tokens) -> None:
        super().__init__(self._locate, tokens)
        self._server = server
        self._first: GatewayHub | None = None

    async def _locate(self, name: str) -> WorldAddress:
        return self._server

    def entrance(self) -> Room | None:
        if self._first is None or len(self.links.hubs) <= 1:
            return self._first
        self.lobby.audience.limits = self._first.audience.limits
        return self.lobby

    @property
    def is_linked(self) -> bool:
        return self._first is not None

    def trouble(self) -> str | None:
        if self._first is None:
            return "has no link to its world"
        is_silent = self._first.upstream.silent_seconds >= SILENT_SECONDS
        return "its world is silent" if is_silent else None

    async def _link(self) -> None:
        hub = self._first = await link(self._server, None, self.tokens, self.counters)
        self.default_world, self.links.hubs[hub.name] = hub.name, hub

    async def open(self) -> None:
        """A server that is not up yet is waited for. One that refuses raises LinkError."""
        try:
            await self._link()
        except (OSError, LinkError) as error:
            if isinstance(error, LinkError) and error.code in FINAL:
                raise
            log.warning("cannot link to the world yet", error=str(error))

    async def run(self) -> None:
        pause, said = FIRST_RETRY, None
        while True:
            if self._first:
                await self.links.keep(self._first, even_if_idle=True)
                self._first, pause, said = None, FIRST_RETRY, None
            await asyncio.sleep(pause * random.uniform(0.75, 1.25))
            pause = min(2 * pause, LAST_RETRY)
            try:
                await self._link()
            except (OSError, LinkError) as error:
                if str(error) != said:
                    log.warning("cannot link to the world yet", error=(said := str(error)))
