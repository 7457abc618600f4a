"""The network client, for programs with no event loop."""

import asyncio
import ssl
from collections.abc import Coroutine, Iterable, Iterator, Mapping, Sequence
from types import TracebackType
from typing import Any, Self, TypeVar

from .address import DEFAULT_ADDRESS
from .client import Client
from .framing import Message
from .map_mirror import MapMirror
from .moves import Move

T = TypeVar("T")


class BlockingClient:
    """The synchronous form of `Client`. It connects when it is created. A call that takes longer
    than `timeout` seconds raises TimeoutError."""

    def __init__(
        self,
        address: str = DEFAULT_ADDRESS,
        timeout: float | None = 30.0,
        token: str | None = None,
        reconnect: float = 30.0,
        tls: ssl.SSLContext | None = None,
        world: str | None = None,
        stay: bool = False,
    ) -> None:
        self.timeout = timeout
        self._loop = asyncio.new_event_loop()
        self._client = Client(address, token, reconnect, tls, world, stay)
        self._client._welcome_seconds = None  # `timeout` covers it
        self.mirror = self._client.mirror
        try:
            self.connect()
        except BaseException:
            self._loop.close()
            raise

    def _run(self, call: Coroutine[Any, Any, T]) -> T:
        task = self._loop.create_task(asyncio.wait_for(call, self.timeout))
        try:
            return self._loop.run_until_complete(task)
        except KeyboardInterrupt:
            task.cancel()
            self._loop.run_until_complete(asyncio.gather(task, return_exceptions=True))
            raise

    @property
    def welcome(self) -> Message:
        """The latest welcome, which is another after a move."""
        return self._client.welcome

    def connect(self) -> Self:
        self._run(self._client.connect())
        return self

    def close(self) -> None:
        if not self._loop.is_closed():
            self._run(self._client.close())
            self._loop.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.close()

    def command(self, command: Mapping[str, Any], own: Mapping[str, Any] | None = None) -> Any:
        return self._run(self._client.command(command, own))

    def send(self, command: Mapping[str, Any]) -> None:
        async def in_the_loop() -> None:
            self._client.send(command)

        self._run(in_the_loop())

    def report(self, *rows: Sequence[Any]) -> None:
        async def in_the_loop() -> None:
            self._client.report(*rows)

        self._run(in_the_loop())

    def renew(self, token: str) -> Any:
        return self._run(self._client.renew(token))

    def batch(self, commands: Iterable[Mapping[str, Any]]) -> Any:
        return self._run(self._client.batch(commands))

    def own(self, actor: int | str, **terms: Any) -> None:
        self._run(self._client.own(actor, **terms))

    def query(self, what: str, **fields: Any) -> Any:
        return self._run(self._client.query(what, **fields))

    def pause(self) -> Any:
        return self._run(self._client.pause())

    def resume(self) -> Any:
        return self._run(self._client.resume())

    def step(self, ticks: int = 1) -> Any:
        return self._run(self._client.step(ticks))

    def save(self, slot: str, label: str | None = None) -> Any:
        return self._run(self._client.save(slot, label))

    def load(self, slot: str) -> Any:
        return self._run(self._client.load(slot))

    def slots(self) -> Any:
        return self._run(self._client.slots())

    def delete_slot(self, slot: str) -> Any:
        return self._run(self._client.delete_slot(slot))

    def worlds(self) -> Any:
        return self._run(self._client.worlds())

    def create_world(self, name: str, scenario: str, **options: Any) -> Any:
        return self._run(self._client.create_world(name, scenario, **options))

    def destroy_world(self, name: str, force: bool = False) -> Any:
        return self._run(self._client.destroy_world(name, force))

    def moves(self) -> list[Move]:
        return self._client.moves()

    def next_move(self) -> Move:
        return self._run(self._client.next_move())

    def request(self, request: Message) -> Any:
        return self._run(self._client.request(request))

    def subscribe(self, **options: Any) -> None:
        self._run(self._client.subscribe(**options))

    def load_map(self) -> MapMirror:
        return self._run(self._client.load_map())

    def frame(self) -> Message:
        return self._run(self._client.frame())

    def poll(self, seconds: float = 0) -> None:
        self._run(self._client.poll(seconds))

    def frames(self) -> Iterator[Message]:
        while True:
            yield self.frame()
