"""The hub of a server: its sessions speak to the world in the same process."""

from typing import Any

from ...protocol.framing import Message
from .access import Identity
from .hub import Backend, Peer
from .maintenance import Maintenance
from .requests import Requests


class LocalHub:
    is_open = True

    def __init__(self, maintenance: Maintenance) -> None:
        self.maintenance, host = maintenance, maintenance.host
        self.audience, self.tokens, self.counters = host.audience, host.tokens, host.counters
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
