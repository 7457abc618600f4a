"""Relays a client of `/past` to the same route of the server that has its world."""

import json
from typing import Any

import aiohttp
from aiohttp import WSMsgType, web
from yarl import URL

from ...protocol.address import split_address
from ...protocol.framing import VERSION, pack
from ...systems.core import CommandError
from ..net.past_relay import DATA, PastClient
from ..net.tasks import first_to_end

Socket = web.WebSocketResponse | aiohttp.ClientWebSocketResponse


async def _copy(source: Socket, to: Socket) -> None:
    async for message in source:
        if message.type not in DATA:
            break
        await (to.send_str if message.type == WSMsgType.TEXT else to.send_bytes)(message.data)


async def relay_past(hub: Any, client: PastClient, role: str) -> None:
    """`hub` is a GatewayHub, and `role` is that of the client's token. Raises CommandError."""
    world = hub.world
    scheme, host = "wss" if world.tls else "ws", split_address(world.address)[0]
    url = URL.build(scheme=scheme, host=host, port=hub.upstream.http_port, path="/past")
    first = {"op": "hello", "version": VERSION, "ref": client.ref, "world": hub.name}
    # The server may not know the client's token. It grants the lower of these two roles.
    first |= {"token": hub.upstream.token, "relayed_role": role}
    try:
        async with (
            aiohttp.ClientSession() as session,
            session.ws_connect(url, ssl=world.tls or True, max_msg_size=0) as server,
        ):
            if client.as_text:
                await server.send_str(json.dumps(first))
            else:
                await server.send_bytes(pack(first))
            await first_to_end(_copy(client.stream, server), _copy(server, client.stream))
    except aiohttp.ClientError:
        raise CommandError("this gateway cannot reach the server's HTTP port", "refused") from None
