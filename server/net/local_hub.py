"""The hub of a world that is in this process."""

from typing import Any

from ...protocol.framing import Message
from .access import Identity
from .hub import Backend, Hub, Peer, Room, no_such_world
from .maintenance import Maintenance
from .requests import Requests


class LocalHub:
    def __init__(self, maintenance: Maintenance) -> None:
        self.maintenance, host = maintenance, maintenance.host
        self.audience, self.counters = host.audience, host.counters
        self.throttle, self.start = host.throttle, host.start

    def role_for(self, identity: Identity) -> Identity:
        return identity

    def open(self, peer: Peer, identity: Identity) -> Backend:
        return Requests(self.maintenance, peer, identity)

    def open_feed(self, peer: Any, identity: Identity, message: Message) -> Backend:
        from ..gateway.feed import Feed

        return Feed(self.maintenance, peer, identity, message)

    def trouble(self) -> str | None:
        """Why it is not ready for more clients, if it is not."""
        host = self.maintenance.host
        if host.finished.done():
            return "stopping"
        if host.persistence.write_error:
            return "cannot store commands"
        if host.persistence.snapshot_error:
            return "cannot make snapshots"
        return host.pause_reason


class OneWorld:
    """The front of a process that serves a recording, and so can have no other world."""

    def __init__(self, maintenance: Maintenance) -> None:
        self.hub, self.tokens = LocalHub(maintenance), maintenance.host.tokens
        self.default_world, self.trouble = maintenance.host.name, self.hub.trouble

    def entrance(self) -> Room:
        return self.hub

    def hub_now(self, name: str) -> Hub | None:
        return self.hub if name == self.default_world else None

    async def hub_for(self, name: str, here_only: bool) -> Hub:
        raise no_such_world(name)
