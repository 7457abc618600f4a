"""One world of a server, from its making to its end."""

import asyncio
import json
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from ..net.local_hub import LocalHub
from ..net.maintenance import Files, Maintenance
from ..storage.crash_marker import CrashMarker
from ..storage.crossings import waiting
from ..storage.data_folder import DataFolder

if TYPE_CHECKING:
    from ..net.host import Host

# The names of facts in a world's database: its `Plan`, and the move that it is in the middle of.
PLAN, MOVE = "plan", "move"


class Plan(NamedTuple):
    """How a world was asked for. It goes along if the world moves to another server."""

    # None for a first world whose file no other server would find.
    scenario: str | None = None
    seed: int | None = None
    empty_seconds: float | None = None
    # That of the request, so that a resend is not taken for a duplicate.
    key: str | None = None
    # How many times it has moved.
    moves: int = 0

    def as_fact(self) -> str:
        return json.dumps(self._asdict())

    @classmethod
    def from_fact(cls, text: str | None) -> "Plan":
        given = json.loads(text or "{}")
        return cls(**{name: given[name] for name in cls._fields if name in given})


@dataclass(eq=False)
class Hosted:
    name: str
    id: str
    plan: Plan
    marker: CrashMarker
    folder: DataFolder | None
    files: Files | None = None
    is_first: bool = False
    # None while the world is not open, and `trouble` then says why.
    hub: LocalHub | None = None
    trouble: str = "is being opened"
    has_failed: bool = False
    reopened: bool = False
    # True while it waits for its transfers, before it ends.
    ending: bool = False
    # True if it is not open, and may have actors in transit.
    unsettled: bool = True
    # When it last had a client or an arrival, by the loop's clock.
    used_at: float = 0.0
    # The blocks of memory that making it took.
    blocks: int = 0
    jobs: list[asyncio.Task[Any]] = field(default_factory=list)

    @property
    def maintenance(self) -> Maintenance | None:
        return self.hub.maintenance if self.hub else None

    @property
    def live(self) -> "Host | None":
        """Its host, unless it has failed or is frozen."""
        host = self.hub and self.hub.maintenance.host
        return host if host and not (host.frozen or host.tick_failed) else None

    def has_transfers(self) -> bool:
        """Whether some actor would be lost or doubled if the world ended now."""
        if self.hub is None:
            return self.unsettled
        state = self.hub.maintenance.host.state
        senders = state.crossings.senders.values()
        return bool(waiting(state.world)) or any(one.is_owed for one in senders)

    def summary(self, server: str) -> dict[str, Any]:
        about = {"name": self.name, "server": server, "scenario": self.plan.scenario}
        if host := self.live:
            counts = {"actors": len(host.game.actors), "clients": len(host.clients)}
            return about | {"state": "paused" if host.paused else "running"} | counts
        if self.has_failed:
            return about | {"state": "failed", "error": self.trouble}
        return about | {"state": "moving"}
