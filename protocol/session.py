"""The life of a client's connection: handshake, answers, loss and return."""

import asyncio
import contextlib
import itertools
import random
import secrets
import socket
import ssl
from collections import deque
from collections.abc import Callable
from typing import TypeVar

from .address import TLS, split_address
from .errors import ServerError
from .frames import Mirror
from .framing import VERSION, Message, pack, with_length
from .incoming import Incoming
from .map_mirror import MapMirror
from .moves import Move, carry_subscription, read_move
from .reports import Reports

READ_BYTES = 1 << 18
MAX_WAITING_FRAMES = 4096
MAX_WAITING_REFUSALS = MAX_WAITING_MOVES = 64
# Seconds between two tries to reconnect: the first delay, and the longest.
FIRST_RETRY, LAST_RETRY = 0.1, 3.0
WELCOME_SECONDS = 30.0
# What the server says, with no `ref`, of a request that it could not read.
UNREADABLE = "bad_frame", "too_large", "too_deep"
# Refusals of a hello that may pass.
TEMPORARY = "limit", "unavailable"
KEYED = "command", "batch", "load", "create_world"
# Takes a request and its answer.
Accepted = Callable[[Message, Message], None]
T = TypeVar("T")


def _add_cells(subscription: Message) -> bool:
    """Adds `cells` to a subscription's events. Returns whether it lacked them."""
    events = subscription.get("events")
    if not isinstance(events, list | tuple) or "cells" in events:
        return False
    subscription["events"] = [*events, "cells"]
    return True


class Session:
    """What `Client` is built on. A game calls none of it."""

    def __init__(
        self,
        address: str,
        token: str | None,
        reconnect: float,
        tls: ssl.SSLContext | None,
        world: str | None,
        stay: bool,
    ) -> None:
        self.address = address
        self.welcome: Message = {}
        self.mirror = Mirror()
        self._token, self._reconnect = token, reconnect
        self._world, self._carry = world, "never" if stay else "confirm"
        self._moves: deque[Move] = deque(maxlen=MAX_WAITING_MOVES)
        # Requests with a lower ref were meant for a world that it has left.
        self._moved_at = 0
        self._tls = tls or (ssl.create_default_context() if address.startswith(TLS) else None)
        self._stream: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
        self._incoming = Incoming(self.mirror)
        self._welcome_seconds: float | None = WELCOME_SECONDS
        # Whether it is reconnecting. New requests then wait, and are sent after the older ones.
        self._resuming = False
        # The refusals of reports, and of commands that were given to `send`, for `poll` to raise.
        self._refusals: deque[ServerError] = deque(maxlen=MAX_WAITING_REFUSALS)
        self._reports = Reports(self._send)
        self._refs, self._name = itertools.count(1), secrets.token_urlsafe(12)
        self._answers: dict[int | None, Message | None] = {}
        self._unanswered: dict[int, Message] = {}
        # These run as soon as an answer is read, since a move may come before its call goes on.
        self._accepted: dict[int, Accepted] = {}
        self._frames: deque[Message] = deque(maxlen=MAX_WAITING_FRAMES)
        self._reading = asyncio.Lock()
        self._subscription: Message | None = None
        self._owned: dict[int, Message] = {}
        # The actors that it has asked to own again after a reconnection, by the request's ref.
        self._owning_again: dict[object, int] = {}
        self._seq = 0
        self._map: MapMirror | None = None
        # The query that fetches or mends the map, while it has no answer.
        self._map_request: Message | None = None

    # Connecting, and again

    async def _handshake(self) -> None:
        self._stream = await asyncio.open_connection(*split_address(self.address), ssl=self._tls)
        self._incoming = Incoming(self.mirror)
        try:
            # So that a server whose machine has gone is noticed.
            link = self._stream[1].get_extra_info("socket")
            link.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
            hello = {"op": "hello", "version": VERSION, "token": self._token}
            self._send(hello | {"world": self._world, "carry": self._carry})
            try:
                answer = await asyncio.wait_for(self._next(), self._welcome_seconds)
            except TimeoutError:
                raise ConnectionError(f"no welcome came from {self.address}") from None
            if answer["op"] == "error":
                raise ServerError(answer["code"], answer["message"])
            self.welcome, self._world = answer, answer.get("world_name", self._world)
        except BaseException:
            await self._disconnect()
            raise

    async def _resume(self, lost: OSError) -> None:
        loop, pause, world = asyncio.get_running_loop(), FIRST_RETRY, self.welcome["world"]
        deadline = loop.time() + self._reconnect
        await self._disconnect()
        while self._stream is None:
            if loop.time() + pause > deadline:
                raise ConnectionError(str(lost))
            # Jitter, so that clients do not all reconnect at once after a restart.
            await asyncio.sleep(pause * random.uniform(0.75, 1.25))
            pause = min(2 * pause, LAST_RETRY)
            try:
                await asyncio.wait_for(self._handshake(), max(deadline - loop.time(), LAST_RETRY))
            except OSError:
                pass
            except ServerError as refusal:
                if refusal.code not in TEMPORARY:
                    raise
        if self.welcome["world"] != world:
            await self._disconnect()
            raise ConnectionError("the server now has another world")
        self._owning_again = {next(self._refs): actor for actor in self._owned}
        for own_ref, actor in self._owning_again.items():
            again = {"op": "own", "actor": actor, "again": True, "ref": own_ref}
            self._send(self._owned[actor] | again)
        if self._subscription:
            self._send(self._subscription | {"since": self._seq, "ref": "again"})
        if self._map_request:
            self._send(self._map_request)
        for ref, request in list(self._unanswered.items()):
            if request["op"] == "step":  # some of its ticks may already have run
                self._give_up(ref, "the connection was lost during a step")
            elif ref < self._moved_at:
                self._give_up(ref, "the connection was lost after a move to another world")
            else:
                self._send(request)

    def _give_up(self, ref: int, reason: str) -> None:
        del self._unanswered[ref]
        if ref in self._answers:
            self._answers[ref] = {"op": "lost", "message": reason}
        else:
            self._refusals.append(ServerError("disconnected", reason))

    def _on_moved(self, welcome: Message) -> None:
        """The server has carried this connection after its actors. The mirror is empty by now."""
        move = read_move(welcome)
        self.welcome, self._world, self._seq = welcome, move.to_world, welcome["seq"]
        self._token, self._moved_at = welcome.get("token") or self._token, next(self._refs)
        self._owned = {move.ids[id]: terms for id, terms in self._owned.items() if id in move.ids}
        self._owning_again.clear()  # its ids are those of the old world
        for request in (self._subscription, *self._unanswered.values()):
            if request and request["op"] == "subscribe":
                carry_subscription(request, move.ids)
        self._reports.clear()
        self._send({"op": "confirm"})
        if self._map:
            self._map.reset()
            self._map_request = None
        self._moves.append(move)

    async def _disconnect(self) -> None:
        self._reports.clear()
        if self._stream is not None:
            (_, writer), self._stream = self._stream, None
            writer.close()
            with contextlib.suppress(OSError):
                await writer.wait_closed()

    # Subscriptions, and the map

    def _on_subscribed(self, request: Message, _frame: Message) -> None:
        self._subscription = request
        self._subscribe_to_cells()  # `load_map` may have been called in the meantime

    def _cover_map(self, world_map: MapMirror, subscription: Message) -> None:
        """Makes a subscription bring every change that the map's mirror lacks."""
        _add_cells(subscription)
        if subscription.get("since") is not None:
            world_map.stale |= subscription["since"] > world_map.revision
        elif self._subscription is None and self._map_request:
            world_map.stale = True
        elif self._subscription is None:
            subscription["since"] = world_map.revision

    def _subscribe_to_cells(self) -> None:
        if self._map and self._subscription and _add_cells(self._subscription):
            self._send(self._subscription | {"since": None, "ref": "again"})
            self._map.stale = True

    def _mend_map(self) -> None:
        if self._map and self._map.stale and not self._map_request:
            # An answer to a query from before a move may be of either world.
            self._send(request := self._map.request() | {"ref": f"map {self._moved_at}"})
            self._map_request = request

    # Sending

    def _start(self, request: Message) -> int:
        ref = next(self._refs)
        keyed = self._reconnect and request.get("op") in KEYED
        request = ({"key": f"{self._name}{ref}"} if keyed else {}) | request | {"ref": ref}
        if not self._resuming:
            self._reports.flush()
            self._send(request)
        self._unanswered[ref] = request
        return ref

    async def _exchange(self, request: Message, accepted: Accepted | None = None) -> Message:
        ref = self._start(request)
        self._answers[ref] = None
        if accepted:
            self._accepted[ref] = accepted
        try:
            while (answer := self._answers[ref]) is None:
                async with self._reading:
                    if self._answers[ref] is None:
                        await self._read_one()
        finally:
            del self._answers[ref]
            self._unanswered.pop(ref, None)
            self._accepted.pop(ref, None)
        if answer["op"] == "lost":
            raise ConnectionError(answer["message"])
        if answer["op"] == "error":
            raise ServerError(answer["code"], answer["message"])
        return answer

    def _streams(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        if self._stream is None:
            raise ConnectionError("the client is not connected")
        return self._stream

    def _send(self, message: Message) -> None:
        writer = self._streams()[1]
        if not writer.is_closing():
            writer.write(with_length(pack(message)))

    # Reading

    async def _take(self, waiting: deque[T]) -> T:
        while not waiting:
            async with self._reading:
                if not waiting:
                    await self._read_one()
        return waiting.popleft()

    async def _read_all(self) -> None:
        while True:
            async with self._reading:
                await self._read_one()

    async def _next(self) -> Message:
        while (message := self._incoming.next()) is None:
            data = await self._streams()[0].read(READ_BYTES)
            if not data:
                raise ConnectionError("the server closed the connection")
            self._incoming.feed(data)
        return message

    async def _read_one(self) -> None:
        try:
            message = await self._next()
        except OSError as lost:
            if self._stream is None:
                raise
            self._resuming = True
            try:
                await self._resume(lost)
            finally:
                self._resuming = False
            return
        ref = message.get("ref")
        if message["op"] == "frame":
            self._frames.append(message)
            self._seq = message["seq"]
            if self._map:
                self._map.apply(message)
        elif message["op"] == "welcome" and message.get("moved") is not None:
            self._on_moved(message)
        elif self._map and self._map_request and ref == self._map_request["ref"]:
            self._map_request = None
            if message["op"] == "error":
                self._map.stale = True
                raise ServerError(message["code"], message["message"])
            self._map.load(message["result"])
        self._mend_map()
        request = self._unanswered.pop(ref or 0, None)
        if ref in self._answers:
            self._answers[ref] = message
            if request and ref in self._accepted and message["op"] != "error":
                self._accepted[ref](request, message)
        elif message["op"] == "error":
            error = ServerError(message["code"], message["message"])
            error.actor, error.at = message.get("actor"), message.get("at")
            if ref is None and error.code == "unauthorized":
                await self._on_expired(error)
            else:
                self._on_error(error, ref, request)

    async def _on_expired(self, error: ServerError) -> None:
        """The server closes the connection next. A token that came too late is for the next one."""
        if all(request["op"] != "renew" for request in self._unanswered.values()):
            await self._disconnect()
            raise error

    def _on_error(self, error: ServerError, ref: object, request: Message | None) -> None:
        """Deals with an error that no call is waiting for."""
        if request or ref == "report":
            self._refusals.append(error)
        elif ref in self._owning_again and error.code == "not_found":
            self._owned.pop(self._owning_again[ref], None)
        elif ref is None:
            if error.code in UNREADABLE:  # resending that request would never end
                self._unanswered.pop(min(self._unanswered, default=0), None)
            raise error
        elif ref == "again":
            if error.code == "not_found" and (asked := self._subscription) and asked.get("follow"):
                asked["follow"] = []
                self._send(asked | {"since": self._seq, "ref": "again"})
            raise error
