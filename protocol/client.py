"""The network client, for asyncio."""

import asyncio
import copy
import ssl
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from types import TracebackType
from typing import Any, Self

from .address import DEFAULT_ADDRESS
from .errors import ServerError
from .framing import Message
from .map_mirror import MapMirror
from .moves import Move
from .session import Accepted, Session

# The turns of the event loop between bytes at the socket and a message in the mirror.
LOOP_TURNS = 3
BAD_TOKEN = "unauthorized", "forbidden", "invalid"


class Client(Session):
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
        address: str = DEFAULT_ADDRESS,
        token: str | None = None,
        reconnect: float = 30.0,
        tls: ssl.SSLContext | None = None,
        world: str | None = None,
        stay: bool = False,
    ) -> None:
        """`tls` is needed only to trust a certificate that the system does not. `world` is the name
        of the world to join, by default the server's first. With `stay`, it is never moved."""
        super().__init__(address, token, reconnect, tls, world, stay)
        self._reader: asyncio.Task[None] | None = None
        self._polled = False

    async def connect(self) -> Self:
        """Connects afresh, with no subscription. `async with` calls this, and later `close`."""
        await self.close()
        await self._handshake()
        self._unanswered.clear()
        self._moves.clear()
        self._seq, self._subscription, self._owned = self.welcome["seq"], None, {}
        self._map = self._map_request = None
        return self

    async def close(self) -> None:
        """Closes the connection. Does nothing if the client is not connected."""
        self._reports.flush()
        if reader := self._reader:
            self._reader = None
            reader.cancel()
            await asyncio.gather(reader, return_exceptions=True)
        await self._disconnect()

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

    async def frame(self) -> Message:
        """Returns the next frame. `mirror` already has it, and perhaps later frames too."""
        return await self._take(self._frames)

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

    async def frames(self) -> AsyncIterator[Message]:
        """Yields each frame in order, for `async for`."""
        while True:
            yield await self.frame()

    async def request(self, request: Message) -> Any:
        """Sends any message that is answered by a result, and returns that result."""
        return (await self._exchange(request))["result"]
