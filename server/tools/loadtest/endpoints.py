"""Finds every server behind a load test's addresses."""

import asyncio
import socket
import ssl
from typing import NamedTuple

from ....protocol.address import TLS, split_address
from .settings import LoadSettings

PROBE_SECONDS = 5.0


class Endpoint(NamedTuple):
    ip: str
    port: int
    tls: ssl.SSLContext | None
    name: str

    async def connect(self, protocol: asyncio.Protocol) -> None:
        name = self.name if self.tls else None
        await asyncio.get_running_loop().create_connection(
            lambda: protocol, self.ip, self.port, ssl=self.tls, server_hostname=name
        )


async def _listens(ip: str, port: int) -> bool:
    try:
        _, writer = await asyncio.wait_for(asyncio.open_connection(ip, port), PROBE_SECONDS)
    except OSError:
        return False
    writer.close()
    return True


async def _ips_of(host: str, port: int) -> list[str]:
    """Those of one family, since a server may have an address in each, or listen in only one."""
    families: dict[int, list[str]] = {}
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    for family, *_, address in found:
        families.setdefault(family, []).append(str(address[0]))
    *others, last = (sorted(set(ips)) for ips in families.values())
    for ips in others:
        if await _listens(ips[0], port):
            return ips
    return last


async def find_endpoints(load: LoadSettings) -> list[Endpoint]:
    endpoints = []
    for address in load.addresses:
        host, port = split_address(address)
        tls = load.tls or (ssl.create_default_context() if address.startswith(TLS) else None)
        endpoints += [Endpoint(ip, port, tls, host) for ip in await _ips_of(host, port)]
    return endpoints
