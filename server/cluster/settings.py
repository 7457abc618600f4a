"""How a process joins a cluster. Reading this does not import the NATS client."""

import ipaddress
import socket
import ssl
from dataclasses import dataclass, field
from pathlib import Path

from ...protocol.address import TLS

# Of what servers say to each other, and keep in NATS. It is not the version of Garrison.
VERSION = 1
# Seconds that a start waits for a NATS that is there, but still electing its leaders.
JOIN_SECONDS = 15.0


class JoinError(Exception):
    """NATS, or the cluster, refuses this process. The message never has a password."""


@dataclass(frozen=True)
class Nats:
    # With no user or password, which are for every node, even one that the others tell of.
    urls: tuple[str, ...]
    user: str | None
    password: str | None = field(repr=False)
    credentials: Path | None
    tls: ssl.SSLContext | None

    def __str__(self) -> str:
        return ",".join(self.urls)


@dataclass(frozen=True)
class Joining:
    nats: Nats
    name: str
    # The host at which others reach this server, if that is not the one that it listens on.
    advertise: str | None
    # For its links to other servers.
    tls: ssl.SSLContext | None

    def address(self, host: str, port: int, secure: bool) -> str:
        host = self.advertise or (socket.gethostname() if _is_any(host) else host)
        return f"{TLS * secure}{f'[{host}]' if ':' in host else host}:{port}"


def _is_any(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_unspecified
    except ValueError:
        return not host
