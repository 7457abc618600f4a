"""A gateway's route `/past`: checks a client's hello, and then relays to the server's own."""

import asyncio
import json
from contextlib import suppress

import aiohttp
from aiohttp import WSMsgType, web
from yarl import URL

from ...protocol import messages
from ...protocol.client import split_address
from ...protocol.framing import BrokenFrameError, Message, pack, unpack_either
from ...systems.core import CommandError
from ...systems.core.commands import validate_fields
from ..net.access import HELLO_FIRST, PLAYER, identify
from ..net.session import is_valid_ref
from .hub import GatewayHub

DATA = (WSMsgType.TEXT, WSMsgType.BINARY)
Socket = web.WebSocketResponse | aiohttp.ClientWebSocketResponse


async def _send(to: Socket, message: Message, as_text: bool) -> None:
    await (to.send_str(json.dumps(message)) if as_text else to.send_bytes(pack(message)))


async def _copy(source: Socket, to: Socket) -> None:
    async for message in source:
        if message.type not in DATA:
            break
        await (to.send_str if message.type == WSMsgType.TEXT else to.send_bytes)(message.data)


def _checked_hello(hub: GatewayHub, message: Message) -> Message:
    """The hello to pass on. Raises CommandError."""
    if message.pop("op", None) != "hello":
        raise CommandError(HELLO_FIRST, "hello_first")
    hello = validate_fields(messages.Hello, message, "hello")
    world = hub.audience.source.catalog.welcome["world_name"]
    if identify(hello, hub.tokens, world).role == PLAYER:
        raise CommandError("the past is not for the role player", "forbidden")
    return {"op": "hello", "version": hello.version, "token": hub.world.token or hello.token}


async def _relay(hub: GatewayHub, client: Socket, hello: Message, as_text: bool) -> None:
    world = hub.world
    scheme, host = "wss" if world.tls else "ws", split_address(world.address)[0]
    url = URL.build(scheme=scheme, host=host, port=hub.upstream.http_port, path="/past")
    async with (
        aiohttp.ClientSession() as session,
        session.ws_connect(url, ssl=world.tls or True, max_msg_size=0) as server,
    ):
        await _send(server, hello, as_text)
        halves = [
            asyncio.create_task(_copy(*ends)) for ends in ((client, server), (server, client))
        ]
        try:
            await asyncio.wait(halves, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for half in halves:
                half.cancel()
            await asyncio.gather(*halves, return_exceptions=True)


async def relay_past(
    hub: GatewayHub, client: web.WebSocketResponse, transport: asyncio.Transport | None
) -> None:
    limits, ref = hub.audience.limits, None
    with suppress(ConnectionError, TimeoutError):
        first = await client.receive(limits.hello_seconds)
        if first.type not in DATA:
            return
        as_text = first.type == WSMsgType.TEXT
        try:
            payload = first.data.encode() if as_text else first.data
            message = unpack_either(payload, as_text, limits.nesting, limits.message_bytes)
            ref = given if is_valid_ref(given := message.pop("ref", None)) else None
            await _relay(hub, client, _checked_hello(hub, message) | {"ref": ref}, as_text)
            return
        except (BrokenFrameError, CommandError) as error:
            code, text = error.code, str(error)
        except aiohttp.ClientError:
            code, text = "refused", "this gateway cannot reach the server's HTTP port"
        await _send(client, {"op": "error", "ref": ref, "code": code, "message": text}, as_text)
