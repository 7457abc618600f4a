"""The world's end of a gateway's link: it sends the published state, and answers its clients."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Any

import structlog

from ...native.published import RELAY_VERSION, Relay
from ...protocol.framing import PREFIX, Message, with_length
from ...systems.core import CommandError
from ..net.access import PLAYER, Identity, at_most
from ..net.hub import Move, pack, packed_answer, refusal
from ..net.maintenance import Maintenance
from ..net.requests import Requests
from ..net.session import Session
from ..net.throttle import SLICE_SECONDS
from ..platforms import monotonic
from . import link

BIN_32 = b"\xc6"
log = structlog.get_logger()


class RemoteClient:
    """One of the gateway's clients. Its requests wait here while an earlier one is under way."""

    __slots__ = ("_feed", "_number", "holds", "inbox", "requests")

    def __init__(self, feed: "Feed", number: int, identity: Identity) -> None:
        self._feed, self._number, self.holds, self.inbox = feed, number, 0, deque[list[Any]]()
        self.requests = Requests(feed.maintenance, self, identity)

    def send(self, message: bytes) -> None:
        self._feed.post(self._number, link.SEND, message)

    def answer(self, message: bytes) -> None:
        self._feed.post(self._number, link.ANSWER, message)

    def answer_in_pieces(self, pieces: list[bytes]) -> None:
        self._feed.post_pieces(self._number, pieces)

    def send_frame(self, only_if_owed: bool) -> None:
        self._feed.send_state()
        self._feed.post(self._number, link.FRAME, only_if_owed)

    def hold(self) -> None:
        self.holds += 1

    def release(self) -> None:
        self.holds -= 1
        if self.inbox and not self.holds:
            self._feed.give_turn(self)

    def expect_move(self) -> None:
        self._feed.post(self._number, link.EXPECT_MOVE, None)

    def carry(self, move: Move) -> None:
        self._feed.send_state()
        self._feed.post(self._number, link.CARRY, move)

    def handle(self, kind: int, ref: object, payload: Any) -> None:
        requests, feed = self.requests, self._feed
        if kind == link.REPORT:
            requests.report(ref, payload)
        elif kind == link.REQUEST:
            try:
                requests.request(ref, *payload)
            except Exception as error:
                packed = packed_answer(ref, refusal(error), feed.maintenance.host.counters)
                requests.settle(lambda: self.answer(packed))
        elif kind == link.GREET:
            requests.greet(lambda news: feed.post(self._number, link.DONE, news), *payload)
        elif kind == link.FOLLOW:
            requests.follow(*payload)
        elif kind == link.REFRESH:
            self.hold()
            requests.refresh(self._refreshed, *payload)
        elif kind == link.ROLE:
            requests.change_role(feed.granted(payload))
        else:
            feed.remove(self._number)

    def _refreshed(self, away: list[str | int]) -> None:
        self._feed.send_state()
        self._feed.post(self._number, link.DONE, away)
        self.release()


class Feed:
    """The backend of a session that is a gateway's link."""

    def __init__(
        self, maintenance: Maintenance, session: Session, identity: Identity, message: Message
    ) -> None:
        if message.get("version") != RELAY_VERSION:
            text = "relay: the gateway and the server should be the same version of Garrison"
            raise CommandError(text, "unsupported_version")
        self.maintenance, self._host, self._session = maintenance, maintenance.host, session
        self._role, self._loop = identity.role, asyncio.get_running_loop()
        self._clients: dict[int, RemoteClient] = {}
        # The clients that have a request to handle, in turn; and what waits to be sent to them.
        self._turns, self._working = deque[RemoteClient](), False
        self._items: list[tuple[int, int, object]] = []
        self._relay: Relay | None = None
        self._seq, self._scans, self._silent_beats, self._ended = 0, -1, 0, False
        # What the next state must say has happened, since the last that was sent.
        self._news = set[str]()
        self._task = self._host.start(self._begin(), critical=False)
        session.on_drained = self._catch_up

    async def _begin(self) -> None:
        """A client may come back here with any `since`, so the gateway gets the whole log."""
        await self._host.throttle.run("relay", self._host.audience.log.prepare(0), throttled=False)
        self._host.publisher.feeds.append(self)
        self.send_state()
        log.info("a gateway has linked", role=self._role)
        # In a small world, a stalled gateway would take hours to fill its buffers. It counts beats
        # and not time, so that a pause of this process is not held against the gateway.
        while self._silent_beats * link.HEARTBEAT_SECONDS <= self._host.limits.stall_seconds + 1:
            self._session.send(with_length(pack({"op": "answers", "items": []})))
            await asyncio.sleep(link.HEARTBEAT_SECONDS)
            self._silent_beats += not self._session.is_congested
        log.warning("dropped a gateway that has stalled")
        self._session.abort()

    def close(self) -> None:
        self._ended = True
        self._task.cancel()
        if self in self._host.publisher.feeds:
            self._host.publisher.feeds.remove(self)
            log.info("a gateway has gone", clients=len(self._clients))
        for number in list(self._clients):
            self.remove(number)

    # From the world to the gateway

    def offer(self, forced: bool, ticked: bool) -> None:
        """A gateway that does not read is sent nothing, and later all that it has missed as one."""
        self._news.update(("forced",) * forced, ("ticked",) * ticked)
        if not self._session.is_congested:
            self.send_state(always=True)

    def switch(self, loaded: bool, rewound: bool) -> None:
        self._news.update(("loaded",) * loaded, ("rewound",) * rewound)
        self._relay, self._seq = None, 0 if rewound else self._seq

    def _catch_up(self) -> None:
        if self._news:
            self.send_state()

    def _world(self) -> Message:
        host = self._host
        return {
            "catalog": host.audience.source.catalog,
            "layout": host.game.core.replication.layout,
            "limits": host.limits.model_dump(),
            "players": host.game.scenario.players.model_dump(),
            "http_port": self.maintenance.http_port,
        }

    def send_state(self, always: bool = False) -> None:
        try:
            self._send_state(always)
        except Exception:  # it may be called in a tick, which must not fail for one gateway
            log.exception("the state could not be relayed, and its gateway is dropped")
            self._session.abort()

    def _send_state(self, always: bool) -> None:
        host = self._host
        host.publisher.scan()
        events = host.audience.log
        is_current = self._relay and self._scans == host.publisher.scans
        if self._ended or (is_current and not (self._news or always)):
            return
        self._flush()
        message: Message = {"op": "state", "news": [*self._news], "ticking": host.audience.ticking}
        if self._relay is None:
            self._relay, message["world"] = Relay(host.audience.source.state), self._world()
        if not is_current:
            message["changes"] = self._relay.write()
            message["blocks"] = [block.parts for block in events.window(self._seq).blocks]
            message["span"] = events.first_seq, events.last_seq
        self._seq, self._scans, self._news = events.last_seq, host.publisher.scans, set()
        self._session.send(with_length(pack(message)))

    def post(self, client: int, kind: int, payload: object) -> None:
        if "forced" in self._news:
            self.send_state()
        if not self._items:
            self._loop.call_soon(self._flush)
        self._items.append((client, kind, payload))

    def post_pieces(self, client: int, pieces: list[bytes]) -> None:
        self._catch_up()
        self._flush()
        size = sum(map(len, pieces))
        head = pack({"op": "answers", "items": [(client, link.ANSWER, None)]})[:-1]
        lengths = BIN_32 + (PREFIX + size).to_bytes(4) + size.to_bytes(PREFIX)
        self._session.answer_in_pieces([head, lengths, *pieces])

    def _flush(self) -> None:
        items, self._items = self._items, []
        if items and not self._ended:
            self._session.send(with_length(pack({"op": "answers", "items": items})))

    # From the gateway to the world

    def granted(self, claimed: list[Any]) -> Identity:
        """A gateway checks its clients' tokens, and is believed as far as its own token goes."""
        role, actor, _ = claimed
        if (role == PLAYER) != isinstance(actor, str):
            raise ValueError("only a player has an actor")
        return Identity(at_most(role, self._role), actor)

    def _open(self, number: int, claimed: list[Any]) -> None:
        # Twice the limit, since some that the gateway has closed may still be finishing here.
        if len(self._clients) > 2 * self._host.limits.connections + 64:
            raise ValueError("the gateway has too many clients")
        self._clients[number] = RemoteClient(self, number, self.granted(claimed))

    def remove(self, number: int) -> None:
        if client := self._clients.pop(number, None):
            client.inbox.clear()
            client.requests.close()

    def request(self, ref: object, op: object, message: Message) -> None:
        if op != "relayed":
            raise CommandError("op: a gateway's link takes only `relayed`", "unknown_op")
        clients, turns, self._silent_beats = self._clients, self._turns, 0
        try:
            for item in message["items"]:
                client = clients.get(item[0])
                if client is None:
                    if item[1] == link.OPEN:
                        self._open(item[0], item[3])
                elif client.holds and item[1] == link.CLOSE:
                    self.remove(item[0])
                else:
                    if not (client.inbox or client.holds):
                        turns.append(client)
                    client.inbox.append(item)
        except (LookupError, TypeError, ValueError):
            self._break_off()
        if not self._working:
            self._work()

    def give_turn(self, client: RemoteClient) -> None:
        self._turns.append(client)
        if not self._working:
            self._working = True
            self._loop.call_soon(self._work)

    def _work(self) -> None:
        """Handles one request of each client in turn, and lets ticks run between slices."""
        self._working, turns, until = True, self._turns, monotonic() + SLICE_SECONDS
        while turns:
            client = turns.popleft()
            if client.holds or not client.inbox:
                continue
            try:
                _, kind, ref, payload = client.inbox.popleft()
                client.handle(kind, ref, payload)
            except (LookupError, TypeError, ValueError):
                self._break_off()
            if client.inbox and not client.holds:
                turns.append(client)
            if monotonic() > until:
                self._loop.call_soon(self._work)
                return
        self._working = False

    def _break_off(self) -> None:
        log.error("a gateway sent what cannot be read, and is dropped", exc_info=True)
        self._session.abort()

    # The rest of a Backend. A link is no client itself.

    def settle(self, then: Callable[[], None]) -> None:
        self._host.flush()
        self._flush()
        then()

    def _refuse(self, *_: object) -> None:
        raise CommandError("op: a gateway's link takes only `relayed`", "unknown_op")

    greet = follow = change_role = report = refresh = _refuse
