"""The gateway's end of its link: a copy of the published state, and its clients' requests."""

import asyncio
from collections.abc import AsyncIterator
from itertools import count
from typing import cast

import msgpack
import structlog

from ...config.schema.players import PlayerSettings
from ...config.schema.settings import Limits
from ...native.logged_events import EventBlock
from ...native.published import RELAY_VERSION, FieldLayout, Published
from ...protocol.framing import VERSION, Decoder, Message, with_length
from ..net.access import Identity
from ..net.audience import Audience
from ..net.catalog import Catalog
from ..net.counters import Counters
from ..net.event_log import EventLog
from ..net.hub import Peer, pack
from ..net.subscription import Source
from ..net.tcp import KEEPALIVE
from ..platforms import keep_alive, monotonic
from . import link
from .forwarder import Forwarder

# The least seconds between two batches: one with a request that waits for its answer, and one that
# has only reports, which wait for the world's next tick anyway.
REQUEST_GAP, REPORT_GAP = 0.002, 0.008
# After so long on the ticks that have come at once, it passes over all but the last.
CATCH_UP_SECONDS = 0.01
MAX_BATCH_BYTES = 256 * 1024
BATCH_HEAD = pack({"op": "relayed", "items": None})[:-1]
DAMAGE = ValueError, TypeError, LookupError, OverflowError, MemoryError
log = structlog.get_logger()


class LinkError(Exception):
    """The server refused the gateway, or is not one that it can serve."""

    def __init__(self, message: str, code: str) -> None:
        super().__init__(message)
        self.code = code


class Upstream(asyncio.Protocol):
    """One connection to the world. `ready` resolves once it has an audience, or raises."""

    audience: Audience

    def __init__(self, world: str | None, token: str | None, counters: Counters) -> None:
        self._world = world
        self.token, self._counters, self._loop = token, counters, asyncio.get_running_loop()
        self.ready: asyncio.Future[None] = self._loop.create_future()
        self.lost: asyncio.Future[None] = self._loop.create_future()
        self.role, self.http_port, self.silent_seconds = "", None, 0.0
        self.clients: dict[int, Forwarder] = {}
        # While the world is not reading: the clients whose reports wait for it.
        self.blocked: list[Peer] | None = None
        self._decoder, self._numbers = Decoder(), count(1)
        self._items: list[bytes] = []
        self._bytes, self._sent_at, self._due_at = 0, 0.0, 0.0
        self._timer: asyncio.Handle | None = None
        # How many ticks have come in this pass of the loop, and when the first did.
        self._ticks_at_once, self._busy_since = 0, 0.0
        # Whether it has passed over the frames of a tick in this pass, and whether it expects to.
        self._owes_frames = self._behind = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._transport.set_write_buffer_limits(high=8 * MAX_BATCH_BYTES)
        keep_alive(transport.get_extra_info("socket"), *KEEPALIVE)
        hello = {"op": "hello", "version": VERSION, "token": self.token, "world": self._world}
        hello["relay"] = True  # so that a server does not lead it on to another
        for message in (hello, {"op": "relay", "version": RELAY_VERSION}):
            self._transport.write(with_length(pack(message)))

    def connection_lost(self, error: Exception | None) -> None:
        self._fail(ConnectionError("the server closed the connection"))
        self.lost.set_result(None)

    def _fail(self, error: Exception) -> None:
        if not self.ready.done():
            self.ready.set_exception(error)
        self.close()

    def close(self) -> None:
        self._transport.abort()

    def finish(self) -> None:
        """Sends what waits, and then closes."""
        self._flush()
        self._transport.close()

    async def beats(self) -> AsyncIterator[None]:
        """Yields at each heartbeat until the link is lost. It ends a link that stays silent."""
        while not (await asyncio.wait([self.lost], timeout=link.HEARTBEAT_SECONDS))[0]:
            self._write([])
            self.silent_seconds += link.HEARTBEAT_SECONDS
            if self.silent_seconds > self.audience.limits.stall_seconds + 1:
                self.close()
            yield

    def pause_writing(self) -> None:
        self.blocked = []

    def resume_writing(self) -> None:
        blocked, self.blocked = self.blocked or [], None
        for peer in blocked:
            self._loop.call_soon(peer.release)

    # From the gateway to the world

    def open(self, peer: Peer, identity: Identity) -> Forwarder:
        number = next(self._numbers)
        self.clients[number] = Forwarder(self, number, peer, identity)
        return self.clients[number]

    def post(self, client: int, kind: int, ref: object, payload: object) -> None:
        self._items.append(item := pack((client, kind, ref, payload)))
        self._bytes += len(item)
        if self._bytes > MAX_BATCH_BYTES:
            self._flush()
        elif self._timer is None or kind != link.REPORT:
            self._send_by(self._sent_at + (REPORT_GAP if kind == link.REPORT else REQUEST_GAP))

    def _send_by(self, due_at: float) -> None:
        if self._timer and self._due_at <= due_at:
            return
        if self._timer:
            self._timer.cancel()
        self._due_at = due_at
        self._timer = self._loop.call_later(max(due_at - monotonic(), 0), self._flush)

    def _flush(self) -> None:
        if self._timer:
            self._timer.cancel()
        items, self._items, self._bytes, self._timer = self._items, [], 0, None
        self._sent_at = monotonic()
        if items:
            self._write(items)

    def _write(self, items: list[bytes]) -> None:
        if not self._transport.is_closing():
            header = msgpack.Packer(buf_size=8).pack_array_header(len(items))  # type: ignore[call-arg]
            self._transport.write(with_length(b"".join([BATCH_HEAD, header, *items])))

    # From the world to the gateway

    def data_received(self, data: bytes) -> None:
        self._decoder.feed(data)
        self.silent_seconds = 0.0
        try:
            while (message := self._decoder.next()) is not None:
                self._take(message)
        except DAMAGE as error:
            if self.ready.done():
                log.error("the server sent what cannot be read", exc_info=error)
            self._fail(LinkError(f"it does not speak as Garrison does: {error}", "bad_frame"))

    def _take(self, message: Message) -> None:
        op = message["op"]
        if op == "state":
            self._take_state(message)
        elif op == "answers":
            for number, kind, payload in message["items"]:
                if client := self.clients.get(number):
                    client.take(kind, payload)
        elif op == "welcome":
            self.role = message["role"]
        elif op == "error":
            if self.ready.done():
                log.error("the server refused the gateway", error=message["message"])
            self._fail(LinkError(message["message"], message["code"]))

    def _take_state(self, message: Message) -> None:
        news, world, first = message["news"], message.get("world"), not self.ready.done()
        if world:
            state = Published.empty([FieldLayout(*field) for field in world["layout"]])
            source = Source(state, Catalog(*world["catalog"]), PlayerSettings(**world["players"]))
            limits, self.http_port = Limits(**world["limits"]), world["http_port"]
            if first:
                self.audience = Audience(source, EventLog(0), limits, self._counters)
            self.audience.limits = limits
        else:
            source = self.audience.source
        audience = self.audience
        if "rewound" in news:
            audience.log = EventLog(0)
        if "changes" in message:
            source.state.read_relay(message["changes"])
            audience.log.copy([EventBlock(*parts) for parts in message["blocks"]], *message["span"])
        if world:
            audience.switch(source, "loaded" in news, "rewound" in news)
        audience.set_ticking(message["ticking"])
        if "forced" in news or not audience.ticking or ("ticked" in news and self._has_time()):
            self._publish("forced" in news, "ticked" in news)
        if first:
            self.ready.set_result(None)

    def _has_time(self) -> bool:
        """A gateway that is behind writes no frames until it has read all that has come."""
        if not self._ticks_at_once:
            self._busy_since = monotonic()
            self._loop.call_soon(self._catch_up)
        self._ticks_at_once += 1
        self._owes_frames = self._behind or monotonic() - self._busy_since > CATCH_UP_SECONDS
        return not self._owes_frames

    def _catch_up(self) -> None:
        if self._owes_frames:
            self._publish(forced=False, ticked=True)
        was_slow = monotonic() - self._busy_since > CATCH_UP_SECONDS
        self._behind = self._owes_frames and was_slow and self._ticks_at_once > 1
        self._ticks_at_once, self._owes_frames = 0, False

    def _publish(self, forced: bool, ticked: bool) -> None:
        tick = self.audience.source.state.tick
        if ticked:
            self.audience.begin_tick(tick)
        self.audience.publish(tick, forced, ticked)
