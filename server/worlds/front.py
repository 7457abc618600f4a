"""The front of a server: it leads each client to its world, here or on another server."""

from functools import partial
from typing import TYPE_CHECKING

from ...config.loading.faults import quote
from ...config.schema.settings import Limits
from ...systems.core import CommandError
from ..net.access import Tokens
from ..net.counters import Counters
from ..net.hub import Hub, Room, no_such_world, patiently, unavailable
from ..net.lobby import Lobby
from .worlds import Worlds

if TYPE_CHECKING:
    from ..gateway.links import Links


class WorldsFront:
    def __init__(self, worlds: Worlds, tokens: Tokens) -> None:
        self.worlds, self.tokens, self.default_world = worlds, tokens, worlds.name
        self.lobby = Lobby(Limits(), Counters())
        # To the worlds of other servers, in a cluster.
        self.links: Links | None = None
        self.stopping = False

    def entrance(self) -> Room:
        first = self.worlds.by_name.get(self.default_world)
        if first and first.hub and first.live:
            if len(self.worlds.by_name) == 1 and self.links is None:
                return first.hub
            self.lobby.audience.limits = first.hub.audience.limits
        return self.lobby

    def hub_now(self, name: str) -> Hub | None:
        if hosted := self.worlds.by_name.get(name):
            return hosted.hub if hosted.live else None
        return self.links.open_hub(name) if self.links else None

    async def hub_for(self, name: str, here_only: bool) -> Hub:
        find = partial(self._find, name, here_only)
        return await (find() if here_only else patiently(find))

    async def _find(self, name: str, here_only: bool) -> Hub:
        if (hosted := self.worlds.by_name.get(name)) and hosted.has_failed:
            raise CommandError(f"world: {quote(name)} has failed; see the server's log", "internal")
        if hosted and hosted.hub and hosted.live:
            return hosted.hub
        if hosted or name in self.worlds.coming:
            raise unavailable(name, "it is being made, moved or opened")
        if self.links is None:
            raise no_such_world(name)
        if here_only:
            raise unavailable(name, "it is on another server")
        return await self.links.try_link(name)

    def trouble(self) -> str | None:
        """That of the first world. Any other's is in `worlds`, and leaves the server ready."""
        first = self.worlds.by_name.get(self.default_world)
        alone = first and len(self.worlds.by_name) == 1 and first.hub
        return "stopping" if self.stopping else alone.trouble() if alone else None
