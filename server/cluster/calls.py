"""Requests from one server to another. One that is sent again is carried out only once."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any

import msgpack
import nats.errors
import structlog
from nats.aio.msg import Msg

from ...config.loading.faults import quote
from ...systems.core import CommandError
from ..net.hub import refusal
from ..platforms import monotonic
from .broker import FAILURES, Broker, as_token
from .settings import VERSION, JoinError

# Seconds: until a server says that it is still at work; until a request is sent again; without any
# word, until it is given up; and that an answer is kept for a request that comes again.
BUSY_SECONDS, RESEND_SECONDS, SILENT_SECONDS, KEPT_SECONDS = 1.0, 2.0, 6.0, 60.0
Handle = Callable[[str, dict[str, Any]], Awaitable[Any]]
Start = Callable[[Coroutine[Any, Any, Any]], asyncio.Task[Any]]
log = structlog.get_logger()


class NoAnswerError(CommandError):
    """The request may have been carried out, or not."""

    def __init__(self, server: str) -> None:
        super().__init__(f"the server {quote(server)} does not answer", "unavailable")


class Calls:
    def __init__(self, broker: Broker, name: str, handle: Handle, start: Start) -> None:
        self._broker, self._name, self._handle, self._start = broker, name, handle, start
        self._process, self._has_joined = secrets.token_hex(8), False
        self._running: dict[str, asyncio.Task[dict[str, Any]]] = {}
        broker.on_connect.append(self._listen)

    @staticmethod
    def _subject(server: str) -> str:
        return f"garrison.server.{as_token(server)}"

    async def _listen(self) -> None:
        client, subject = self._broker.client, self._subject(self._name)
        with suppress(nats.errors.NoRespondersError, TimeoutError):
            # NATS says at once if nobody listens. A silent listener is stalled, or dead and not yet
            # missed; or, once this process has joined, its own lost connection.
            patience = BUSY_SECONDS if self._has_joined else SILENT_SECONDS
            other = await client.request(subject, b"", patience)
            if other.data != self._process.encode():
                text = f"another server of the cluster is named {quote(self._name)}"
                raise JoinError(f"{text}: give this one its own --name")
        await client.subscribe(subject, cb=self._take)
        self._has_joined = True

    async def call(self, server: str, op: str, **fields: Any) -> Any:
        """Raises CommandError."""
        if server == self._name:
            return await self._handle(op, fields)
        call = {"version": VERSION, "call": secrets.token_hex(8), "op": op, "fields": fields}
        packed, heard_at = msgpack.packb(call), monotonic()
        while monotonic() < heard_at + SILENT_SECONDS:
            try:
                reply = await self._broker.client.request(
                    self._subject(server), packed, RESEND_SECONDS
                )
            except nats.errors.NoRespondersError:
                break
            except FAILURES:
                await asyncio.sleep(BUSY_SECONDS / 4)
                continue
            answer, heard_at = msgpack.unpackb(reply.data), monotonic()
            if "code" in answer:
                raise CommandError(answer["message"], answer["code"])
            if "result" in answer:
                return answer["result"]
        raise NoAnswerError(server)

    async def _take(self, message: Msg) -> None:
        self._start(self._reply(message))

    async def _reply(self, message: Msg) -> None:
        answer = msgpack.packb(await self._answer(message.data)) if message.data else None
        with suppress(*FAILURES):
            await message.respond(answer or self._process.encode())

    async def _answer(self, data: bytes) -> dict[str, Any]:
        try:
            call = msgpack.unpackb(data)
            if call["version"] != VERSION:
                text = f"the server {quote(self._name)} speaks version {VERSION} to other servers"
                return {"code": "unsupported_version", "message": text}
            key, op, fields = str(call["call"]), str(call["op"]), dict(call["fields"])
        except (ValueError, TypeError, LookupError, msgpack.UnpackException):
            return {"code": "invalid", "message": "the request from another server cannot be read"}
        if key not in self._running:
            task = self._running[key] = self._start(self._carry_out(op, fields))
            later = asyncio.get_running_loop().call_later
            task.add_done_callback(lambda _: later(KEPT_SECONDS, self._running.pop, key))
        done, _ = await asyncio.wait([self._running[key]], timeout=BUSY_SECONDS)
        return done.pop().result() if done else {}

    async def _carry_out(self, op: str, fields: dict[str, Any]) -> dict[str, Any]:
        try:
            return {"result": await self._handle(op, fields)}
        except Exception as error:
            code, _, text = refusal(error)
            return {"code": code, "message": text}
