"""Kills gateways and their world at random, while clients play and check all that they are sent.

For a longer run: PYTHONPATH=tests python tests/gateway_chaos.py SEED KILLS CLIENTS
"""

import asyncio
import contextlib
import os
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from clusters import free_ports

from garrison.protocol import Client
from garrison.server.net import player_tokens

GAME, SECRET = "the-token-of-the-game", "a secret of more than thirty-two letters"
ENV = os.environ | {"GARRISON_TOKEN": GAME, "GARRISON_PLAYER_SECRET": SECRET}
GATEWAYS, ENCODINGS = 3, ("compact", "plain", "packed")


class Roaming(Client):
    """Comes back through any gateway, as it would behind a load balancer."""

    def __init__(self, gateways, token, rng):
        super().__init__(token=token, reconnect=120)
        self._gateways, self._rng, self.connections = gateways, rng, 0

    async def _handshake(self):
        self.address = self._rng.choice(self._gateways).address
        await super()._handshake()
        self.connections += 1

    async def join(self):
        while True:
            with contextlib.suppress(OSError):
                return await self.connect()
            await asyncio.sleep(0.1)


def differs(name, own, true):
    if not isinstance(true, float):
        return own != true
    if name in ("heading", "look"):
        return abs((own - true + 180) % 360 - 180) > 0.72
    return abs(own - true) > 0.0101


async def check_mirror(client, report):
    truth = await client.query("actors", after_frame=True)
    mirror = client.mirror.actors
    # A player's view keeps an actor for a metre more than its listing does.
    assert len(mirror) >= len(truth) if "actor" in client.welcome else len(mirror) == len(truth)
    for actor in truth:
        wrong = [key for key, true in actor.items() if differs(key, mirror[actor["id"]][key], true)]
        assert not wrong, (actor, wrong)
    report["checked mirrors"] += 1


async def play(client, name, encoding, over, report):
    """Counts in its own actor's data, so that a command that is lost or repeated shows."""
    is_player, events, count = "actor" in client.welcome, [], 0
    await client.subscribe(encoding=encoding, rate=10, since=0)
    while True:
        last = over.is_set()
        if is_player:
            await client.command({"do": "steer", "heading": 40 * count % 360})
        else:
            await client.command({"do": "set", "actor": name, "add": {"count": 1}})
        count += 1
        await check_mirror(client, report)
        assert is_player or client.mirror.named(name)["data"] == {"count": count}
        while client._frames:
            frame = await client.frame()
            assert "missed" not in frame
            events += frame["events"]
        if last:
            report["commands"] += count
            report["connections"] += client.connections
            return events
        await asyncio.sleep(0.1)


async def _run(folder, start, rng, kills, clients, running):
    def world():
        arguments = "skirmish", "--npcs=60", "--data", folder / "data", "--snapshot-seconds=1000"
        return start(*arguments, f"--port={port}", env=ENV, stderr=log)

    def gateway():
        return start(running[0].address, verb="gateway", env=ENV, stderr=log)

    log, report, over = (folder / "log").open("ab"), Counter(), asyncio.Event()
    (port,) = free_ports(1)
    running.append(world())
    running += [gateway() for _ in range(GATEWAYS)]
    gateways, games = running[1:], []
    game = await Roaming(gateways, GAME, rng).join()
    for number in range(clients):
        name, is_player = f"hero {number}", number % 3 == 2
        spawn = {"do": "spawn", "type": "player", "side": "players", "name": name, "at": [9, 9]}
        token = player_tokens.make(SECRET, name, "main", 3600) if is_player else GAME
        client = await Roaming(gateways, token, rng).join()
        await (game.command(spawn) if is_player else client.command(spawn, own={"grace": 100}))
        await game.command({"do": "set", "actor": name, "health": 1e6})
        encoding = ENCODINGS[(number + number // 3) % 3]
        games.append((is_player, asyncio.create_task(play(client, name, encoding, over, report))))

    for kill in range(kills):
        await asyncio.sleep(rng.uniform(0.2, 1.2))
        victim = 0 if kill == 2 else 1 if kill == 0 else rng.randrange(len(running))
        with running[victim] as dying:
            dying.kill()
        report["gateway kills" if victim else "world kills"] += 1
        running[victim] = await asyncio.to_thread(gateway if victim else world)
        gateways[:] = running[1:]
    over.set()
    heard = [(is_player, await events) for is_player, events in games]
    await game.subscribe(since=0)
    truth = (await game.frame())["events"]
    for is_player, events in heard:
        seqs = [event["seq"] for event in events]
        assert seqs == sorted(set(seqs)) and (is_player or len(seqs) == seqs[-1])
        known = {event["seq"]: event for event in events}
        assert all(known.get(event["seq"], event) == event for event in truth)
        report["events"] += len(events)
    log.close()
    assert "Traceback" not in (folder / "log").read_text()
    return report


def run_chaos(folder, start, seed, kills, clients):
    running = []
    try:
        work = _run(folder, start, random.Random(seed), kills, clients, running)
        return asyncio.run(asyncio.wait_for(work, 120 + 10 * kills))
    finally:
        for process in running:
            with process:
                process.kill()


if __name__ == "__main__":
    from wire import started

    with tempfile.TemporaryDirectory() as made:
        print(dict(run_chaos(Path(made), started, *map(int, sys.argv[1:]))))
