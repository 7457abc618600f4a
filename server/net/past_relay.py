"""The route `/past`: checks a client's hello, and then relays its messages to a worker."""

import asyncio
import secrets
from contextlib import suppress

import structlog
from aiohttp import WSMessage, WSMsgType, web

from ...protocol import messages
from ...protocol.framing import BrokenFrameError, Message, pack, unpack_either
from ...systems.core import CommandError
from ...systems.core.commands import validate_fields
from ..history.worker import Worker
from ..platforms import thread_time
from ..world import plugins
from .access import HELLO_FIRST, PLAYER, identify
from .catalog import MAIN_WORLD
from .host import Host
from .outbox import MIN_PROGRESS_BYTES
from .past_session import BINARY, TEXT
from .session import is_valid_ref
from .transcoding import as_json

MAX_CONNECTIONS = 4
DATA = (WSMsgType.TEXT, WSMsgType.BINARY)
log = structlog.get_logger()


class PastRelay:
    def __init__(self, host: Host) -> None:
        self._host = host
        # The connections that are open, and those of them that have a worker.
        self._open = self._replaying = 0

    async def serve(
        self, stream: web.WebSocketResponse, transport: asyncio.Transport | None
    ) -> None:
        """Returns once the connection has ended. The host ends it when the server stops."""
        self._open += 1
        task = self._host.start(_Connection(self, self._host, stream, transport).run(), False)
        try:
            await asyncio.wait([task])
        finally:
            self._open -= 1
            task.cancel()
        if not task.cancelled():
            task.result()

    def check_room(self) -> None:
        if self._open + len(self._host.audience.members) > (most := self._host.limits.connections):
            raise CommandError(f"limits.connections is {most}", "limit")

    def take_place(self) -> None:
        if self._replaying >= MAX_CONNECTIONS:
            message = f"{MAX_CONNECTIONS} clients are looking at the past already; close one"
            raise CommandError(message, "limit")
        self._replaying += 1

    def leave_place(self) -> None:
        self._replaying -= 1


class _Connection:
    def __init__(
        self,
        relay: PastRelay,
        host: Host,
        stream: web.WebSocketResponse,
        transport: asyncio.Transport | None,
    ) -> None:
        self._relay, self._host, self._stream, self._transport = relay, host, stream, transport
        # Both are of the hello.
        self._as_text, self._ref = False, None

    async def run(self) -> None:
        with suppress(ConnectionError):
            try:
                await self._serve()
            except BrokenFrameError as error:
                await self._refuse(error.code, str(error))
            except CommandError as error:
                await self._refuse(error.code, error.message)

    async def _refuse(self, code: str, text: str) -> None:
        self._host.counters.refusals[code] += 1
        packed = pack({"op": "error", "ref": self._ref, "code": code, "message": text})
        await self._send(self._as_text, await as_json(packed) if self._as_text else packed)

    async def _send(self, as_text: bool, payload: bytes) -> None:
        """Drops a client that does not read."""
        seconds = self._host.limits.stall_seconds * (1 + len(payload) // MIN_PROGRESS_BYTES)
        self._host.counters.sent_bytes += len(payload)
        try:
            async with asyncio.timeout(seconds):
                await self._stream.send_frame(payload, DATA[not as_text])
        except TimeoutError:
            self._host.counters.stalled_clients += 1
            if self._transport:
                self._transport.abort()
            raise ConnectionAbortedError from None

    def _payload(self, message: WSMessage) -> bytes:
        payload: bytes = message.data.encode() if message.type == WSMsgType.TEXT else message.data
        self._host.counters.received_bytes += len(payload)
        return payload

    async def _await_hello(self) -> Message:
        limits = self._host.limits
        try:
            async with asyncio.timeout(limits.hello_seconds):
                first = await self._stream.receive()
        except TimeoutError:
            late = f"no hello within limits.hello_seconds ({limits.hello_seconds:g})"
            raise CommandError(late, "timeout") from None
        if first.type not in DATA:
            raise ConnectionAbortedError
        self._as_text, payload = first.type == WSMsgType.TEXT, self._payload(first)
        return unpack_either(payload, self._as_text, limits.nesting, limits.message_bytes)

    async def _serve(self) -> None:
        self._relay.check_room()
        message = await self._await_hello()
        if not is_valid_ref(ref := message.pop("ref", None)):
            raise CommandError("ref: should be a number or a short string")
        self._ref = ref
        if message.pop("op", None) != "hello":
            raise CommandError(HELLO_FIRST, "hello_first")
        hello = validate_fields(messages.Hello, message, "hello")
        if (role := identify(hello, self._host.tokens, MAIN_WORLD).role) == PLAYER:
            raise CommandError("the past is not for the role player", "forbidden")
        self._relay.take_place()
        try:
            await self._replay(role)
        finally:
            self._relay.leave_place()

    async def _replay(self, role: str) -> None:
        host = self._host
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
            await worker.begin("past", kept, world, plugins.SOURCES, role, self._as_text, self._ref)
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
        halves = [asyncio.create_task(half(worker)) for half in (self._inward, self._outward)]
        try:
            done, _ = await asyncio.wait(halves, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for half in halves:
                half.cancel()
            await asyncio.gather(*halves, return_exceptions=True)
        with suppress(ConnectionError):
            done.pop().result()

    async def _inward(self, worker: Worker) -> None:
        async for message in self._stream:
            if message.type not in DATA:
                break
            # If the worker has ended, the other half still has its last messages to relay.
            with suppress(OSError):
                kind = TEXT if message.type == WSMsgType.TEXT else BINARY
                await worker.send(kind, self._payload(message))
            await asyncio.sleep(0)

    async def _outward(self, worker: Worker) -> None:
        welcomed = False
        while message := await worker.receive():
            if (kind := message[:1]) not in (TEXT, BINARY):
                self._ref = None if welcomed else self._ref
                raise self._failure(message[1:].decode())
            await self._send(kind == TEXT, message[1:])
            welcomed = True
            await asyncio.sleep(0)
        if not welcomed:
            raise self._failure("its process ended")
