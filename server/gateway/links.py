"""The links of a gateway, or of a server, to worlds elsewhere. Each is made when it is needed."""

import asyncio
from collections.abc import Awaitable, Callable

import structlog

from ...systems.core import CommandError
from ..net.access import Tokens
from ..net.counters import Counters
from ..net.hub import PATIENCE, RETRY_SECONDS, unavailable
from ..net.tasks import Tasks, shielded
from ..platforms import monotonic
from .hub import GatewayHub, WorldAddress, link
from .upstream import LinkError

# A link is closed after so many seconds with no client, since it costs its world a scan each tick.
IDLE_SECONDS = 10.0
# Gives where a world is. Raises CommandError; with the code `unavailable`, it is asked again.
Locate = Callable[[str], Awaitable[WorldAddress]]
log = structlog.get_logger()


class Links:
    def __init__(self, locate: Locate, tokens: Tokens, counters: Counters) -> None:
        self._locate, self._tokens, self._counters = locate, tokens, counters
        self.hubs: dict[str, GatewayHub] = {}
        self._linking: dict[str, asyncio.Task[GatewayHub]] = {}
        self._tasks = Tasks(afresh=True)

    def open_hub(self, name: str) -> GatewayHub | None:
        hub = self.hubs.get(name)
        return hub if hub and not hub.upstream.lost.done() else None

    async def try_link(self, name: str) -> GatewayHub:
        """All who ask at once share one try. Raises CommandError."""
        if hub := self.open_hub(name):
            return hub
        if name not in self._linking:
            self._linking[name] = asyncio.create_task(self._link(name))
        return await shielded(self._linking[name])

    async def _link(self, name: str) -> GatewayHub:
        try:
            async with asyncio.timeout(PATIENCE):
                hub = await link(await self._locate(name), name, self._tokens, self._counters)
        except LinkError as error:
            if error.code in ("not_found", "limit", "internal", "unavailable"):
                raise CommandError(str(error), error.code) from None
            raise unavailable(name, f"its server refuses the link: {error}") from None
        except OSError:
            raise unavailable(name, "its server does not answer") from None
        finally:
            del self._linking[name]
        self._tasks.start(self.keep(hub))
        self.hubs[name] = hub
        return hub

    async def keep(self, hub: GatewayHub, even_if_idle: bool = False) -> None:
        """Returns once the link is lost, and its clients are closed."""
        self.hubs[hub.name], used_at = hub, monotonic()
        async for _ in hub.upstream.beats():
            if hub.audience.members or even_if_idle:
                used_at = monotonic()
            elif monotonic() > used_at + IDLE_SECONDS:
                hub.upstream.finish()
                break
        else:
            log.warning("lost the world", world=hub.name, clients=len(hub.audience.members))
        if self.hubs.get(hub.name) is hub:
            del self.hubs[hub.name]
        hub.audience.disconnect_all()

    async def stop(self, seconds: float) -> None:
        """Gives the answers that are on their way so long to arrive."""
        hubs, until = list(self.hubs.values()), monotonic() + seconds
        self._tasks.cancel()
        for task in self._linking.values():
            task.cancel()
        for hub in hubs:
            hub.audience.disconnect_all()
        for hub in hubs:
            while hub.audience.members and monotonic() < until and not hub.upstream.lost.done():
                await asyncio.sleep(RETRY_SECONDS / 10)
            hub.upstream.finish()
        if hubs:
            await asyncio.wait([hub.upstream.lost for hub in hubs], timeout=seconds)
