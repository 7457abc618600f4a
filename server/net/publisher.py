"""Publishes a hosted world: logs its events, scans it, and offers that to clients and gateways."""

from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

from ...systems.core.events import Batch
from .audience import Audience
from .catalog import catalog_of
from .event_log import EventLog
from .event_packing import BatchPacker
from .subscription import Source

if TYPE_CHECKING:
    from .host import Host

# How often it is worked out what each player could see or hear.
PERCEPTION_SECONDS = 0.1


class Listener(Protocol):
    """What the publisher needs of a gateway's link."""

    def offer(self, forced: bool, ticked: bool) -> None: ...
    def switch(self, loaded: bool, rewound: bool) -> None: ...


class Publisher:
    def __init__(self, host: "Host") -> None:
        self._host, self._packer = host, BatchPacker()
        self.audience = Audience(self._source(), EventLog(0), host.limits, host.counters, self.scan)
        self.feeds: list[Listener] = []
        # By actor's name: how many connections a player has, here and at gateways.
        self.players = Counter[str]()
        # Whether the published state shows the world as it is. Clear it after any change.
        self.is_current, self.scans = False, 0
        self._all_fields = False
        self._patient: list[Callable[[], None]] = []

    def _source(self) -> Source:
        game = self._host.game
        catalog = catalog_of(game, self._host.world_id, self._host.name)
        return Source(game.core.replication.published, catalog, game.scenario.players)

    def begin_log(self, replayed: list[tuple[int, Batch]]) -> None:
        first = replayed[0][1] if replayed else self._host.state.world._game.events.waiting
        self.audience.log = EventLog(first.first_seq - 1)
        for tick, batch in replayed:
            self.log_events(tick, batch)

    def log_events(self, tick: int, batch: Batch) -> None:
        host, log = self._host, self.audience.log
        if batch.items:
            log.add(tick, batch.first_seq, len(batch), self._packer.blocks(batch))
        log.trim(tick - host.game.ticks(host.limits.event_seconds), host.limits.event_count)

    def add_player(self, name: str) -> None:
        self.players[name] += 1
        self.is_current &= self._host.game.scenario.players.sees == "near"

    def remove_player(self, name: str) -> None:
        self.players[name] -= 1
        if not self.players[name]:
            del self.players[name]

    def publish_all_fields(self) -> None:
        """From now on, also those that are sent only on request."""
        self.is_current &= self._all_fields
        self._all_fields = True

    def scan(self) -> None:
        """Brings the state up to date: at most once per change, and only if a frame is needed."""
        if self.is_current:
            return
        self._host.advance(0)
        game, self.is_current, self.scans = self._host.game, True, self.scans + 1
        if self._all_fields:
            game.core.replication.scan_all_fields()
        game.core.replication.scan()
        if (rules := game.scenario.players).sees == "senses":
            players = [one.handle for one in map(game.actors.by_name.get, self.players) if one]
            ticks = game.ticks(PERCEPTION_SECONDS) if self.audience.ticking else 0
            game.core.replication.publish_perceptions(players, rules.radius, ticks)

    def publish(self, forced: bool = False, ticked: bool = False) -> None:
        for feed in list(self.feeds):
            feed.offer(forced, ticked)
        self.audience.publish(self._host.world.tick, forced, ticked)
        waiting, self._patient = self._patient, []
        for then in waiting:
            then()

    def when_published(self, then: Callable[[], None], patient: bool) -> None:
        """Calls `then` now; or if it is `patient`, when frames cost no scan of their own."""
        self._host.flush()
        if patient and self.audience.ticking and not self.is_current:
            self._patient.append(then)
        else:
            then()

    def switch(self, loaded: bool, rewound: bool) -> None:
        """Carries all clients over to the host's new world."""
        self.is_current, self.audience.limits = False, self._host.limits
        self.audience.switch(self._source(), loaded, rewound)
        for feed in list(self.feeds):
            feed.switch(loaded, rewound)
