"""The route `/past`: checks a client's hello, and hands it on to the process with its world."""

import asyncio
from contextlib import suppress
from weakref import WeakKeyDictionary

from aiohttp import web

from ...protocol import messages
from ...protocol.framing import BrokenFrameError, unpack_either
from ...systems.core import CommandError
from ...systems.core.commands import validate_fields
from .access import HELLO_FIRST, PLAYER, ROLES, at_most, identify
from .hub import Front, Hub, Room
from .local_hub import LocalHub
from .past_relay import DATA, PastClient, PastRelay
from .refusals import BAD_REF, is_valid_ref, no_hello, no_room


class PastRoute:
    def __init__(self, front: Front) -> None:
        self._front, self._open = front, 0
        self._replaying = WeakKeyDictionary[Hub, int]()

    async def serve(
        self, room: Room, stream: web.WebSocketResponse, transport: asyncio.Transport | None
    ) -> None:
        """Returns once the connection has ended."""
        client = PastClient(room, stream, transport)
        self._open += 1
        try:
            with suppress(ConnectionError):
                try:
                    await self._serve(client)
                except (BrokenFrameError, CommandError) as error:
                    await client.refuse(error.code, str(error))
        finally:
            self._open -= 1

    async def _await_hello(self, client: PastClient) -> messages.Hello:
        limits = client.room.audience.limits
        try:
            async with asyncio.timeout(limits.hello_seconds):
                first = await client.stream.receive()
        except TimeoutError:
            raise CommandError(no_hello(limits), "timeout") from None
        if first.type not in DATA:
            raise ConnectionAbortedError
        client.as_text = first.type == DATA[0]
        payload = client.payload(first)
        message = unpack_either(payload, client.as_text, limits.nesting, limits.message_bytes)
        if not is_valid_ref(ref := message.pop("ref", None)):
            raise CommandError(BAD_REF)
        client.ref = ref
        if message.pop("op", None) != "hello":
            raise CommandError(HELLO_FIRST, "hello_first")
        if message.get("relayed_role") in ROLES:
            client.relayed_role = message["relayed_role"]
        return validate_fields(messages.Hello, message, "hello")

    async def _find_hub(self, world: str | None) -> Hub:
        """With no world named, it tries again if the search has chosen a new default."""
        front = self._front
        while True:
            name = world or front.default_world
            try:
                return front.hub_now(name) or await front.hub_for(name, here_only=False)
            except CommandError:
                if world or name == front.default_world:
                    raise

    async def _serve(self, client: PastClient) -> None:
        front, audience = self._front, client.room.audience
        if self._open + len(audience.members) > audience.limits.connections:
            raise no_room(audience.limits)
        hello = await self._await_hello(client)
        role = identify(hello, front.tokens, hello.world or front.default_world).role
        if role == PLAYER:
            raise CommandError("the past is not for the role player", "forbidden")
        role = at_most(role, client.relayed_role or role)
        hub = client.room = await self._find_hub(hello.world)
        if isinstance(hub, LocalHub):
            await PastRelay(hub, client).serve(role, self._replaying)
        else:
            from ..gateway.past import relay_past

            await relay_past(hub, client, role)
