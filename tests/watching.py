"""A subscriber of a world in this process, with no server between them."""

import msgpack

from garrison.protocol import Mirror
from garrison.protocol.compact import CompactUnpacker
from garrison.protocol.messages import Subscribe
from garrison.server.net.audience import Audience
from garrison.server.net.catalog import catalog_of
from garrison.server.net.counters import Counters
from garrison.server.net.event_log import EventLog
from garrison.server.net.event_packing import BatchPacker
from garrison.server.net.subscription import Source, Subscription


class Watcher:
    """Those that are `beside` another share its audience, and so its events."""

    def __init__(self, world, request=None, beside=None, player=None, **options):
        game, self.world = world._game, world
        if options.get("fields") or options.get("extra_fields"):
            game.core.replication.scan_all_fields()
        game.core.replication.scan()
        source = Source(
            game.core.replication.published, catalog_of(game, ""), game.scenario.players
        )
        log = EventLog(game.events.waiting.first_seq - 1)
        self.audience = (
            beside.audience if beside else Audience(source, log, game.scenario.limits, Counters())
        )
        request = request or Subscribe(**options)
        self.subscription = Subscription(source, request, self.audience.log.last_seq, player)
        self.welcome, self.mirror, self.sent = source.catalog.welcome, Mirror(), []
        self._unpacker, self._packer = CompactUnpacker(self.welcome), BatchPacker()
        self.send = self.sent.append

    def step(self, ticks=1):
        """Runs the world, and returns its events."""
        batch = self.world._step(ticks)
        if batch.items:
            self.audience.log.add(0, batch.first_seq, len(batch), self._packer.blocks(batch))
        return batch.events()

    def frame(self, scans=True, whole=False):
        """The next frame, as it is sent."""
        if scans:
            self.world._game.core.replication.scan()
        self.audience.send_frames([(self, self.subscription)], whole)
        return msgpack.unpackb(self.sent[-1][4:])

    def look(self, **how):
        """The next frame, decoded. It is applied to `mirror`."""
        frame = self._unpacker.expand(self.frame(**how))
        self.mirror.apply(frame)
        return frame
