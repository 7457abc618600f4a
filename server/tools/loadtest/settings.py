"""What a load test is asked to do."""

import ssl
from dataclasses import dataclass


@dataclass(frozen=True)
class LoadSettings:
    addresses: tuple[str, ...]
    token: str | None
    tls: ssl.SSLContext | None
    # With this, each client has a player's token.
    player_secret: str | None
    clients: int
    seconds: float
    rate: float
    commands: float
    moves: str
    radius: float
    encoding: str
    budget: float | None
    mirrors: int
    stalled: int
    churn: float
    world: str | None = None
