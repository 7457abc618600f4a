"""The front of a gateway that finds its worlds in a cluster's directory."""

import ssl
from contextlib import suppress

from ...config.loading.faults import quote
from ...systems.core import CommandError
from ..gateway.front import GatewayFront
from ..gateway.hub import WorldAddress, world_address
from ..net.access import Tokens
from ..net.catalog import MAIN_WORLD
from ..net.hub import Hub
from ..worlds.letters import BrokerAwayError
from .broker import Broker
from .directory import Directory
from .settings import JOIN_SECONDS, Nats


class ClusterFront(GatewayFront):
    def __init__(
        self, nats: Nats, token: str | None, tls: ssl.SSLContext | None, tokens: Tokens
    ) -> None:
        super().__init__(self._locate, tokens)
        self._token, self._tls, self._broker = token, tls, Broker(nats, "gateway")
        self._directory, self._has_joined = Directory(self._broker), False
        self._broker.probes.append(self._choose_default)

    async def _locate(self, name: str) -> WorldAddress:
        try:
            return world_address(await self._directory.address_of(name), self._token, self._tls)
        except CommandError as error:
            if error.code == "not_found" and name == self.default_world:
                with suppress(BrokerAwayError):
                    async with self._broker.asking():
                        await self._choose_default()
            raise

    async def hub_for(self, name: str, here_only: bool) -> Hub:
        """An operator needs some world's welcome, even to ask what is down."""
        try:
            return await super().hub_for(name, here_only)
        except CommandError as error:
            if error.code == "unavailable" and name == self.default_world:
                with suppress(BrokerAwayError):
                    if other := await self._directory.any_reachable(but=name):
                        text = f"{error.message}. The world {quote(other)} can be"
                        raise CommandError(text, error.code) from None
            raise

    async def _choose_default(self) -> None:
        """For a hello that names no world. It keeps its choice for as long as that world lasts."""
        names, self._has_joined = await self._directory.probe_names(), True
        if names and (MAIN_WORLD in names or self.default_world not in names):
            self.default_world = MAIN_WORLD if MAIN_WORLD in names else names[0]

    @property
    def is_linked(self) -> bool:
        return not self._broker.is_away

    def trouble(self) -> str | None:
        """A later outage leaves it ready, since it still reaches the worlds that it knows."""
        return None if self._has_joined else "has not reached NATS yet"

    async def open(self) -> None:
        await self._broker.open(JOIN_SECONDS)

    async def run(self) -> None:
        await self._broker.run()

    async def stop(self, seconds: float) -> None:
        await super().stop(seconds)
        await self._broker.close()
