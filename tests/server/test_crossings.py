"""A transfer happens exactly once, whatever becomes of the letters and of the two processes."""

import asyncio
import random
from collections import Counter

import msgpack
import pytest

from garrison.server.net.access import Tokens
from garrison.server.net.host import Host
from garrison.server.net.local_hub import LocalHub
from garrison.server.net.maintenance import Maintenance
from garrison.server.storage.crash_marker import CrashMarker
from garrison.server.storage.crossings import waiting
from garrison.server.storage.journal import ServerState
from garrison.server.storage.persistence import Persistence
from garrison.server.storage.store import encode_snapshot, restore_snapshot
from garrison.server.worlds import courier
from garrison.server.worlds.hosted import Hosted, Plan
from garrison.server.worlds.letters import BrokerAwayError, Letter, Place
from scenes import load_text

NAMES, ACTORS = "abc", 30


class Unreliable:
    """Three servers of one world each, and a post that loses, repeats and delays letters."""

    def __init__(self, rng):
        self.rng, self.loss, self.letters, self.servers = rng, 0.3, [], {}
        # The third world fills up, and so refuses some.
        for name, room in zip(NAMES, (ACTORS, ACTORS, 6), strict=True):
            world = load_text(f"map.size = [20, 20]\nlimits.actors = {room}")
            self.start(name, ServerState(world))

    def start(self, name, state):
        host = Host(state, name, Persistence(), Tokens(None, {}), [], CrashMarker(""), name=name)
        hosted = Hosted(
            name, name, Plan(), host.marker, None, hub=LocalHub(Maintenance(host, None, 0))
        )
        own = courier.Courier({name: hosted})
        own.post, self.servers[name] = self, (hosted, own)
        own.watch(hosted, host)

    def restart(self, name):
        hosted, own = self.servers[name]
        own.stop()
        hosted.live.on_departure = lambda: None
        state, hosted.hub = hosted.live.state, None
        self.start(name, restore_snapshot(encode_snapshot(state)))

    async def locate(self, name, fresh):
        if self.rng.random() < self.loss / 3:
            raise BrokerAwayError
        return Place(name, name, True) if name in NAMES else None

    def send(self, server, letter):
        if self.rng.random() >= self.loss:
            self.letters.append(msgpack.packb(letter))

    def deliver_one(self):
        packed = self.letters.pop(self.rng.randrange(len(self.letters)))
        if self.rng.random() < self.loss:
            self.letters.append(packed)
        letter = Letter.model_validate(msgpack.unpackb(packed))
        self.servers[letter.world][1].receive(letter, letter.sender)

    def host(self, name):
        return self.servers[name][0].live


async def _cross(seed):
    rng = random.Random(seed)
    post = Unreliable(rng)
    for tag in range(ACTORS):
        spawn = {"do": "spawn", "type": "soldier", "side": "s", "at": [9, 9], "data": {"tag": tag}}
        post.host("a").run_command({"command": spawn})
    for _ in range(600):
        name, luck = rng.choice(NAMES), rng.random()
        if luck < 0.01:
            post.restart(name)
        elif luck < 0.4 and (present := list(post.host(name).game.actors.by_id)):
            to = rng.choice([*NAMES.replace(name, ""), "nowhere"])
            post.host(name).run_command(
                {"command": {"do": "transfer", "actor": rng.choice(present), "world": to}}
            )
        elif post.letters:
            post.deliver_one()
        await asyncio.sleep(0.001 * (luck > 0.8))
    post.loss = 0
    async with asyncio.timeout(60):
        while any(hosted.has_transfers() for hosted, _ in post.servers.values()):
            while post.letters:
                post.deliver_one()
            # One that cannot come back to a full world waits for room there.
            full = post.host("c")
            if waiting(full.world) and full.game.actors.is_full:
                first = next(iter(full.game.actors.by_id))
                full.run_command({"command": {"do": "transfer", "actor": first, "world": "a"}})
            await asyncio.sleep(0.005)
    counts = sum((own.counts for _, own in post.servers.values()), Counter())
    return [one["data"]["tag"] for name in NAMES for one in post.host(name).world.actors()], counts


@pytest.mark.parametrize("seed", range(4))
def test_no_actor_is_lost_or_doubled(seed, monkeypatch):
    monkeypatch.setattr(courier, "POLL_SECONDS", 0.005)
    monkeypatch.setattr(courier, "RESEND_SECONDS", 0.01)
    monkeypatch.setattr("garrison.server.net.host.process_collector", lambda: Idle)
    tags, counts = asyncio.run(_cross(seed))
    assert sorted(tags) == list(range(ACTORS))
    assert counts["taken"] and counts["returned"]


class Idle:
    """The real one would turn off this process's garbage collection."""

    @staticmethod
    def between_ticks():
        pass
