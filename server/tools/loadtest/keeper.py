"""The game's side of a load test with players' tokens: it spawns, revives and removes players."""

import asyncio
import secrets
from collections.abc import Sequence
from typing import Any

from ....protocol import Client
from ...net import player_tokens
from .settings import LoadSettings
from .walking import Point

PLAYER = {"do": "spawn", "type": "player", "side": "players"}
FULL_HEALTH = 100
# How long a token outlasts the measuring, and the time between two rounds of revivals.
SPARE_SECONDS, REVIVE_SECONDS = 3600.0, 0.1
AT_ONCE = 200


class Keeper:
    def __init__(self, load: LoadSettings, secret: str) -> None:
        self._client = Client(
            load.addresses[0], load.token, tls=load.tls, world=load.world, stay=True
        )
        self._secret, self._seconds = secret, load.seconds + SPARE_SECONDS
        self._players: list[int] = []
        self.dead: set[int] = set()

    async def spawn(self, places: Sequence[Point]) -> list[tuple[int, str]]:
        """Returns each player's id and token. It owns them, so they go even if it is killed."""
        await self._client.connect()
        world, run = self._client.welcome["world_name"], secrets.token_hex(4)
        names = [f"load-{run}-{number}" for number in range(len(places))]
        requests = [
            {"op": "command", "command": PLAYER | {"name": name, "at": at}, "own": {}}
            for name, at in zip(names, places, strict=True)
        ]
        for first in range(0, len(requests), AT_ONCE):
            results = map(self._client.request, requests[first : first + AT_ONCE])
            self._players += [one["id"] for one in await asyncio.gather(*results)]
        tokens = (player_tokens.make(self._secret, name, world, self._seconds) for name in names)
        return list(zip(self._players, tokens, strict=True))

    async def _batch(self, actors: list[int], **command: Any) -> None:
        for first in range(0, len(actors), AT_ONCE):
            await self._client.batch(
                command | {"actor": actor} for actor in actors[first : first + AT_ONCE]
            )

    async def keep_alive(self) -> None:
        while True:
            await asyncio.sleep(REVIVE_SECONDS)
            dead, self.dead = list(self.dead), set()
            await self._batch(dead, do="set", health=FULL_HEALTH)

    async def remove_all(self) -> None:
        try:
            await self._batch(self._players, do="remove")
        finally:
            await self._client.close()
