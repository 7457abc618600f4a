"""The network client, for asyncio."""

import asyncio
import contextlib
import copy
import itertools
import random
import secrets
import socket
import ssl
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from types import TracebackType
from typing import Any, Self, TypeVar

from .errors import ServerError
from .frames import Mirror
from .framing import VERSION, Message, pack, with_length
from .incoming import Incoming
from .map_mirror import MapMirror
from .moves import Move, carry_subscription, read_move
from .reports import Reports

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 7700
READ_BYTES = 1 << 18
MAX_WAITING_FRAMES = 4096
MAX_WAITING_REFUSALS = MAX_WAITING_MOVES = 64
TLS = "tls://"
# Seconds between two tries to reconnect: the first delay, and the longest.
FIRST_RETRY, LAST_RETRY = 0.1, 3.0
WELCOME_SECONDS = 30.0
# The turns of the event loop between bytes at the socket and a message in the mirror.
LOOP_TURNS = 3
# What the server says, with no `ref`, of a request that it could not read.
UNREADABLE = "bad_frame", "too_large", "too_deep"
BAD_TOKEN = "unauthorized", "forbidden", "invalid"
# Refusals of a hello that may pass.
TEMPORARY = "limit", "unavailable"
KEYED = "command", "batch", "load", "create_world"
# Takes a request and its answer.
Accepted = Callable[[Message, Message], None]
T = TypeVar("T")


def split_address(address: str) -> tuple[str, int]:
    """Parses `host:port`, which may start with `tls://`. A missing half takes its default."""
    address = address.removeprefix(TLS)
    bare_host = address.endswith("]") or (":" not in address and not address.isdigit())
    host, _, port = (address, "", "") if bare_host else address.rpartition(":")
    if port and not (port.isascii() and port.isdigit() and 0 < int(port) < 1 << 16):
        raise ValueError(f'"{address}" should be host:port, with a port from 1 to 65535')
    return host.strip("[]") or DEFAULT_HOST, int(port or DEFAULT_PORT)


def _add_cells(subscription: Message) -> bool:
    """Adds `cells` to a subscription's events. Returns whether it lacked them."""
    events = subscription.get("events")
    if not isinstance(events, list | tuple) or "cells" in events:
        return False
    subscription["events"] = [*events, "cells"]
    return True


class Client:
    """The asyncio client. Until `poll` is called, it reads only while one of its calls is awaited.

    Every frame that it reads is applied to `mirror`. Frames that arrive while a request is awaited
    are kept for `frame`, up to the last few thousand.

    If the connection is lost, it tries to reconnect for `reconnect` seconds. It then subscribes
    again, owns its actors again, and resends the commands and queries that had no answer. Each
    command is applied only once. If it cannot reconnect, or the server now has a different world, a
    call raises ConnectionError.

    When its actors are transferred to another world, it goes with them: see `moves`.
    """

    def __init__(
        self,
        address: str = f"{DEFAULT_HOST}:{DEFAULT_PORT}",
        token: str | None = None,
        reconnect: float = 30.0,
        tls: ssl.SSLContext | None = None,
        world: str | None = None,
        stay: bool = False,
    ) -> None:
        """`tls` is needed only to trust a certificate that the system does not. `world` is the name
        of the world to join, by default the server's first. With `stay`, it is never moved."""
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
        self._reader: asyncio.Task[None] | None = None
        # Whether it is reconnecting. New requests then wait, and are sent after the older ones.
        self._resuming = False
        self._polled = False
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
        self._seq = 0
        self._map: MapMirror | None = None
        # The query that fetches or mends the map, while it has no answer.
        self._map_request: Message | None = None

    async def connect(self) -> Self:
        """Connects afresh, with no subscription. `async with` calls this, and later `close`."""
        await self.close()
        await self._handshake()
        self._unanswered.clear()
        self._moves.clear()
        self._seq, self._subscription, self._owned = self.welcome["seq"], None, {}
        self._map = self._map_request = None
        return self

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
        for actor, terms in self._owned.items():
            again = {"op": "own", "actor": actor, "again": True, "ref": next(self._refs)}
            self._send(terms | again)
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
        for request in (self._subscription, *self._unanswered.values()):
            if request and request["op"] == "subscribe":
                carry_subscription(request, move.ids)
        self._reports.clear()
        self._send({"op": "confirm"})
        if self._map:
            self._map.reset()
            self._map_request = None
        self._moves.append(move)

    async def close(self) -> None:
        """Closes the connection. Does nothing if the client is not connected."""
        self._reports.flush()
        if reader := self._reader:
            self._reader = None
            reader.cancel()
            await asyncio.gather(reader, return_exceptions=True)
        await self._disconnect()

    async def _disconnect(self) -> None:
        self._reports.clear()
        if self._stream is not None:
            (_, writer), self._stream = self._stream, None
            writer.close()
            with contextlib.suppress(OSError):
                await writer.wait_closed()

    async def __aenter__(self) -> Self:
        return await self.connect()

    async def __aexit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        await self.close()

    async def command(
        self, command: Mapping[str, Any], own: Mapping[str, Any] | None = None
    ) -> Any:
        """Sends a command, and returns its result. `own` is for a `spawn`, and has the keys
        `on_close` and `grace`."""
        request: Message = {"op": "command", "command": dict(command)}
        if own is None:
            return await self.request(request)
        return (await self._exchange(request | {"own": dict(own)}, self._owning(own)))["result"]

    def _owning(self, terms: Mapping[str, Any]) -> Accepted:
        return lambda _, answer: self._owned.update({answer["result"]["id"]: dict(terms)})

    def send(self, command: Mapping[str, Any]) -> None:
        """Sends a command, and waits for nothing. If it is refused, a later `poll` raises that."""
        self._start({"op": "command", "command": copy.deepcopy(dict(command))})

    def report(self, *rows: Sequence[Any]) -> None:
        """Says where players are, and waits for nothing. Each row is a list of actor, x, y, z,
        heading, velocity_x, velocity_y and more, as for the command `place_all`. With no connection
        it is dropped. If it is refused, a later `poll` raises that.

        Once the client is polled, only the latest row of each actor is sent: at most once a tick,
        and before any later request. Until then, each call sends at once."""
        if self._resuming or self._stream is None:
            return
        if not self._polled:
            self._send({"op": "report", "places": rows})
            return
        for row in rows:
            self._reports.add(row, self.welcome["rate"])

    async def renew(self, token: str) -> Any:
        """Gives a new token for the same player, and returns when that `expires`. Unless it is
        refused, later connections use it too."""
        old, self._token = self._token, token
        try:
            return await self.request({"op": "renew", "token": token})
        except ServerError as error:
            if error.code in BAD_TOKEN and self._token == token:
                self._token = old
            raise

    async def batch(self, commands: Iterable[Mapping[str, Any]]) -> Any:
        """Sends several commands, and returns `{result}` or `{code, message}` for each."""
        return await self.request({"op": "batch", "commands": list(map(dict, commands))})

    async def own(self, actor: int | str, **terms: Any) -> None:
        """Makes this client an actor's owner. The terms are `on_close` and `grace`."""
        await self._exchange({"op": "own", "actor": actor, **terms}, self._owning(terms))

    async def query(self, what: str, **fields: Any) -> Any:
        """Sends a query. Returns the answer, or raises ServerError."""
        return await self.request({"op": "query", "what": what, **fields})

    async def pause(self) -> Any:
        """Stops the server's clock."""
        return await self.request({"op": "pause"})

    async def resume(self) -> Any:
        """Starts the server's clock again."""
        return await self.request({"op": "resume"})

    async def step(self, ticks: int = 1) -> Any:
        """Makes the server run this many ticks, as fast as it can."""
        return await self.request({"op": "step", "ticks": ticks})

    async def save(self, slot: str, label: str | None = None) -> Any:
        """Saves the game in a slot, and returns its entry of `slots`. The server needs `--data`."""
        return await self.request({"op": "save", "slot": slot, "label": label})

    async def load(self, slot: str) -> Any:
        """Replaces the world with a saved game. With a subscription, `mirror` then shows it."""
        return await self.request({"op": "load", "slot": slot})

    async def slots(self) -> Any:
        """Lists the saved games, each with `slot`, `tick`, `saved_at`, `bytes` and `label`."""
        return await self.request({"op": "slots"})

    async def delete_slot(self, slot: str) -> Any:
        """Deletes a saved game."""
        return await self.request({"op": "delete_slot", "slot": slot})

    async def worlds(self) -> Any:
        """Lists the worlds, each with `name`, `server`, `scenario`, `state`, `actors` and
        `clients`."""
        return await self.request({"op": "worlds"})

    async def create_world(self, name: str, scenario: str, **options: Any) -> Any:
        """Makes a world. The options are `seed` and `empty_seconds`. It needs the role `admin`."""
        request = {"op": "create_world", "name": name, "scenario": scenario}
        return await self.request(request | options)

    async def destroy_world(self, name: str, force: bool = False) -> Any:
        """Ends a world. It needs the role `admin`."""
        return await self.request({"op": "destroy_world", "name": name, "force": force})

    def moves(self) -> list[Move]:
        """Takes the moves to other worlds since the last call, and waits for nothing. A game calls
        this after `poll`, and from then on reports only the new ids and places."""
        taken = list(self._moves)
        self._moves.clear()
        return taken

    async def next_move(self) -> Move:
        """Takes the oldest move that has not been taken, and waits for one if there is none."""
        return await self._take(self._moves)

    async def subscribe(self, **options: Any) -> None:
        """Starts frames, and returns once the first is in `mirror`. The options are those of the
        `subscribe` message."""
        request = {"op": "subscribe", **options}
        if self._map:
            self._cover_map(self._map, request)
        await self._exchange(request, self._on_subscribed)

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

    async def load_map(self) -> MapMirror:
        """Fetches the map, and returns a mirror of it that frames keep up to date. From then on,
        every subscription includes the event `cells`."""
        while self._map is None or self._map.stale or self._map_request:
            async with self._reading:
                if self._map is None:
                    self._map = MapMirror()
                    self._subscribe_to_cells()
                self._mend_map()
                if self._map_request:
                    await self._read_one()
        return self._map

    def _subscribe_to_cells(self) -> None:
        if self._map and self._subscription and _add_cells(self._subscription):
            self._send(self._subscription | {"since": None, "ref": "again"})
            self._map.stale = True

    def _mend_map(self) -> None:
        if self._map and self._map.stale and not self._map_request:
            # An answer to a query from before a move may be of either world.
            self._send(request := self._map.request() | {"ref": f"map {self._moved_at}"})
            self._map_request = request

    async def frame(self) -> Message:
        """Returns the next frame. `mirror` already has it, and perhaps later frames too."""
        return await self._take(self._frames)

    async def _take(self, waiting: deque[T]) -> T:
        while not waiting:
            async with self._reading:
                if not waiting:
                    await self._read_one()
        return waiting.popleft()

    async def poll(self, seconds: float = 0) -> None:
        """Reads what has arrived into `mirror`, and goes on for `seconds`. A game that draws calls
        this in each of its frames: it waits for nothing, not even for a reconnection."""
        self._polled = True
        reader = self._reader = self._reader or asyncio.create_task(self._read_all())
        await asyncio.wait([reader], timeout=seconds)
        for _ in range(LOOP_TURNS):
            await asyncio.sleep(0)
        if reader is self._reader and reader.done():
            self._reader = None
            reader.result()
        if self._refusals:
            raise self._refusals.popleft()

    async def _read_all(self) -> None:
        while True:
            async with self._reading:
                await self._read_one()

    async def frames(self) -> AsyncIterator[Message]:
        """Yields each frame in order, for `async for`."""
        while True:
            yield await self.frame()

    async def request(self, request: Message) -> Any:
        """Sends any message that is answered by a result, and returns that result."""
        return (await self._exchange(request))["result"]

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
        elif ref is None:
            if error.code in UNREADABLE:  # resending that request would never end
                self._unanswered.pop(min(self._unanswered, default=0), None)
            raise error
        elif ref == "again":
            if error.code == "not_found" and (asked := self._subscription) and asked.get("follow"):
                asked["follow"] = []
                self._send(asked | {"since": self._seq, "ref": "again"})
            raise error
