"""Relays a client of `/past` to a worker that replays its world's history."""

import asyncio
import secrets
from collections.abc import MutableMapping
from contextlib import suppress
from dataclasses import dataclass

import structlog
from aiohttp import WSMessage, WSMsgType, web

from ...protocol.framing import pack
from ...systems.core import CommandError
from ..history.worker import Worker
from ..platforms import thread_time
from ..world import plugins
from .hub import Hub, Room
from .local_hub import LocalHub
from .outbox import MIN_PROGRESS_BYTES
from .past_session import BINARY, TEXT
from .tasks import first_to_end
from .transcoding import as_json

MAX_CONNECTIONS = 4
DATA = (WSMsgType.TEXT, WSMsgType.BINARY)
log = structlog.get_logger()


@dataclass
class PastClient:
    room: Room
    stream: web.WebSocketResponse
    transport: asyncio.Transport | None
    # These are of its hello. A gateway gives `relayed_role`, the role of its own client.
    as_text: bool = False
    ref: object = None
    relayed_role: str | None = None

    async def refuse(self, code: str, text: str) -> None:
        self.room.counters.refusals[code] += 1
        packed = pack({"op": "error", "ref": self.ref, "code": code, "message": text})
        await self.send(self.as_text, await as_json(packed) if self.as_text else packed)

    async def send(self, as_text: bool, payload: bytes) -> None:
        """Drops a client that does not read."""
        limits, counters = self.room.audience.limits, self.room.counters
        seconds = limits.stall_seconds * (1 + len(payload) // MIN_PROGRESS_BYTES)
        counters.sent_bytes += len(payload)
        try:
            async with asyncio.timeout(seconds):
                await self.stream.send_frame(payload, DATA[not as_text])
        except TimeoutError:
            counters.stalled_clients += 1
            if self.transport:
                self.transport.abort()
            raise ConnectionAbortedError from None

    def payload(self, message: WSMessage) -> bytes:
        payload: bytes = message.data.encode() if message.type == WSMsgType.TEXT else message.data
        self.room.counters.received_bytes += len(payload)
        return payload


class PastRelay:
    def __init__(self, hub: LocalHub, client: PastClient) -> None:
        self._hub, self._host, self._client = hub, hub.maintenance.host, client

    async def serve(self, role: str, replaying: MutableMapping[Hub, int]) -> None:
        """Returns once the connection has ended, which it does when the world stops. `replaying`
        has how many clients of each world have a worker."""
        if replaying.setdefault(self._hub, 0) >= MAX_CONNECTIONS:
            message = f"{MAX_CONNECTIONS} clients are looking at the past already; close one"
            raise CommandError(message, "limit")
        replaying[self._hub] += 1
        task = self._host.start(self._replay(role), critical=False)
        try:
            await asyncio.wait([task])
        finally:
            replaying[self._hub] -= 1
            task.cancel()
        if not task.cancelled():
            task.result()

    async def _replay(self, role: str) -> None:
        host, client = self._host, self._client
        kept = await host.kept_history()
        # Starting a process holds up the loop, which viewers may do only for their share.
        if throttled := "step" not in host.allowed_to(role):
            await host.throttle.wait()
        began, worker = thread_time(), None
        try:
            worker = await Worker.start()
            if throttled:
                host.throttle.charge("past", thread_time() - began)
            world = f"{host.world_id}-past-{secrets.token_hex(4)}"
            await worker.begin(
                "past", kept, world, host.name, plugins.SOURCES, role, client.as_text, client.ref
            )
            del kept
            await self._relay_both_ways(worker)
        except OSError as error:
            raise self._failure(str(error)) from None
        finally:
            if worker:
                await worker.close()

    def _failure(self, why: str) -> CommandError:
        log.error("the past could not be replayed", error=why)
        return CommandError("the past could not be replayed; see the server's log", "internal")

    async def _relay_both_ways(self, worker: Worker) -> None:
        half = await first_to_end(self._inward(worker), self._outward(worker))
        with suppress(ConnectionError):
            half.result()

    async def _inward(self, worker: Worker) -> None:
        async for message in self._client.stream:
            if message.type not in DATA:
                break
            # If the worker has ended, the other half still has its last messages to relay.
            with suppress(OSError):
                kind = TEXT if message.type == WSMsgType.TEXT else BINARY
                await worker.send(kind, self._client.payload(message))
            await asyncio.sleep(0)

    async def _outward(self, worker: Worker) -> None:
        welcomed = False
        while message := await worker.receive():
            if (kind := message[:1]) not in (TEXT, BINARY):
                self._client.ref = None if welcomed else self._client.ref
                raise self._failure(message[1:].decode())
            await self._client.send(kind == TEXT, message[1:])
            welcomed = True
            await asyncio.sleep(0)
        if not welcomed:
            raise self._failure("its process ended")
