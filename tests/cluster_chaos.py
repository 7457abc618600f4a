"""Keeps actors crossing between the worlds of three servers on three NATS nodes, while it kills and
pauses all of them. Every actor must be in exactly one world at the end.

For a longer run: PYTHONPATH=tests python tests/cluster_chaos.py SEED FAULTS
"""

import asyncio
import contextlib
import json
import random
import re
import signal
import sys
import tempfile
import time
from collections import Counter
from http.client import HTTPConnection
from pathlib import Path

from clusters import Cluster, free_ports, listed

from garrison.protocol import Client, ServerError
from wire import Wire, http_get, until

ACTORS, SERVERS, GATEWAYS, FOLLOWERS = 1000, ("a", "b", "c"), 2, 6
# Each world's exit leads to the next. The last two are made at run time.
WORLDS = (*SERVERS, "d", "e")
SCENE = """
[map]
size = [24, 40]
nodes.gate.at = [6, 20]
areas.out.rect = [20, 0, 24, 40]
exits.out = {{ world = "{next}", at = "gate" }}

[limits]
transfer_seconds = 2

[[script]]
event = "transferred_in"
do = "set"
actor = "$actor"
add = {{ hops = 1 }}
optional = true

[[script]]
event = "transfer_failed"
do = "place"
actor = "$actor"
at = [6, 20]
optional = true

[[script]]
event = "spawned"
after = 0.2
do = "move"
actor = "$actor"
within = "out"
gait = "run"
optional = true
"""


class Run:
    def __init__(self, cluster, seed):
        self.cluster, self.rng, self.report = cluster, random.Random(seed), Counter()
        self.scenes = cluster.folder / "scenes"
        self.scenes.mkdir()
        for name, following in zip(WORLDS, (*WORLDS[1:], WORLDS[0]), strict=True):
            (self.scenes / f"{name}.toml").write_text(SCENE.format(next=following))
        ports = free_ports(len(SERVERS) + GATEWAYS)
        self.ports = dict(zip((*SERVERS, *range(GATEWAYS)), ports, strict=True))
        self.processes = {}
        for name in self.ports:
            self.start(name)

    def start(self, name):
        port = f"--port={self.ports[name]}"
        if name in SERVERS:
            more = port, f"--scenarios={self.scenes}", "--snapshot-seconds=5", "--history-seconds=0"
            self.processes[name] = self.cluster.server(name, self.scenes / f"{name}.toml", *more)
        else:
            self.processes[name] = self.cluster.gateway(port)

    def populate(self):
        """Half have no name, since a world would refuse the double of one that has."""
        first = Wire(self.processes["a"])
        for name in WORLDS[len(SERVERS) :]:
            assert "result" in first.ask(op="create_world", name=name, scenario=name)
        for number, world in enumerate(WORLDS):
            spawns = [
                {"do": "spawn", "type": "soldier", "side": "porters", "data": {"tag": tag}}
                | {
                    "at": [1 + tag // 5 % 18, 2 + tag // 90 * 3],
                    "name": f"n{tag}" * (tag % 2) or None,
                }
                for tag in range(number, ACTORS, len(WORLDS))
            ]
            answers = Wire(self.processes[0], world=world).ask(op="batch", commands=spawns)
            assert all("result" in one for one in answers["result"]), answers

    # Faults

    def wait(self, longest):
        time.sleep(self.rng.uniform(0, longest))

    def restart(self, *names, longest=1.0):
        for name in names:
            self.processes[name].kill()
            self.processes[name].wait()
        self.wait(longest)
        for name in names:
            self.start(name)

    def kill_a_server(self):
        self.restart(self.rng.choice(SERVERS), longest=self.rng.choice((0.5, 0.5, 0.5, 9)))

    def kill_two_servers(self):
        self.restart(*self.rng.sample(SERVERS, 2))

    def kill_a_gateway(self):
        self.restart(self.rng.randrange(GATEWAYS))

    def leader(self):
        """Of JetStream itself, or of one of the streams."""
        nodes, pick = self.cluster.nodes, self.rng.random()
        for port in self.cluster.monitors:
            with contextlib.suppress(OSError, LookupError):
                link = HTTPConnection("127.0.0.1", port, timeout=2)
                link.request("GET", "/jsz?streams=true")
                state = json.load(link.getresponse())
                streams = state["account_details"][0]["stream_detail"]
                groups = [state["meta_cluster"], *(stream["cluster"] for stream in streams)]
                return nodes[int(groups[int(pick * len(groups))]["leader"].removeprefix("nats-"))]
        return nodes[int(pick * len(nodes))]

    def kill_the_leader(self):
        (node := self.leader()).kill()
        self.wait(2)
        node.start()

    def pause_the_leader(self):
        (node := self.leader()).pause()
        self.wait(4)
        node.resume()

    def pause_the_broker(self):
        for node in self.cluster.nodes:
            node.pause()
        self.wait(4)
        for node in self.cluster.nodes:
            node.resume()

    def pause_a_server(self):
        (process := self.processes[self.rng.choice(SERVERS)]).send_signal(signal.SIGSTOP)
        self.wait(3)
        process.send_signal(signal.SIGCONT)

    def drain_and_kill(self):
        """The kill comes before, in or after the moves, and hits either end."""
        name, other = self.rng.sample(SERVERS, 2)
        with contextlib.suppress(OSError, TypeError):
            wire = Wire(self.processes[name], hello=False)
            wire.send(op="hello", version=1, world=self.rng.choice(WORLDS))
            wire.send(op="drain", server=name)
            self.wait(0.6)
            if self.rng.random() < 0.5:
                self.restart(other, longest=0.2)
            wire.close()
        self.restart(name, longest=0.2)

    def crossings(self):
        """Since each server's last start."""
        pattern = r'garrison_transfers_total\{outcome="taken"\} (\S+)'
        texts = (http_get(self.processes[name], "/metrics")[1] for name in SERVERS)
        return sum(float(re.search(pattern, text)[1]) for text in texts)

    def make_faults(self, count, say):
        kinds = [self.kill_a_server, self.kill_the_leader, self.pause_the_broker]
        kinds += [self.kill_a_gateway, self.drain_and_kill, self.kill_a_server]
        kinds += [self.kill_two_servers, self.pause_the_leader, self.pause_a_server]
        # So that the first faults hit a stream of transfers, however slow the machine is.
        until(lambda: self.crossings() > ACTORS / 4, 90)
        for number in range(count):
            # Every kind comes once before any comes again.
            fault = kinds[number] if number < len(kinds) else self.rng.choice(kinds)
            fault()
            self.report[fault.__name__] += 1
            # Mostly, the next fault waits until actors are crossing again.
            before, began = self.crossings(), time.monotonic()
            if self.rng.random() < 0.7:
                until(lambda: self.crossings() > before, 90)  # noqa: B023
            say(f"{number} {fault.__name__} {time.monotonic() - began:.1f} s")
            self.wait(0.3)

    # Clients

    @contextlib.asynccontextmanager
    async def client(self, rng, **options):
        address = f"127.0.0.1:{self.ports[rng.randrange(GATEWAYS)]}"
        client = Client(address, reconnect=120, **options)
        try:
            with contextlib.suppress(OSError, ServerError):
                await client.connect()
            yield client
        finally:
            await client.close()

    async def send_actors_about(self, rng):
        """By command, to any world, and to one that does not exist."""
        while True:
            async with self.client(rng, world=rng.choice(WORLDS)) as client:
                with contextlib.suppress(OSError, ServerError):
                    actors = await client.query("actors")
                    commands = [
                        {"do": "transfer", "actor": one["id"], "at": "gate"}
                        | {"world": rng.choice((*WORLDS, "nowhere"))}
                        for one in rng.sample(actors, min(len(actors), 20))
                    ]
                    self.report["commands"] += len(await client.batch(commands))
            await asyncio.sleep(0.3)

    async def follow(self, rng, name, followers):
        """Finds an actor, and from then on is carried along with it."""
        while True:
            async with self.client(rng, world=rng.choice(WORLDS)) as client:
                with contextlib.suppress(OSError, ServerError):
                    await client.subscribe(follow=name, radius=1, rate=5, events=[])
                    followers[name] = client
                    await client.poll(1e6)
            self.report["followers lost"] += followers.pop(name, None) is not None
            await asyncio.sleep(0.2)

    # The count

    def stop_the_clocks(self):
        def is_paused(name):
            with (
                contextlib.suppress(OSError, TypeError),
                contextlib.closing(Wire(self.processes[0], world=name)) as wire,
            ):
                return wire.welcome["op"] == "welcome" and "result" in wire.ask(op="pause")

        def are_all_paused():
            return all(map(is_paused, WORLDS))

        def on_their_way():
            texts = "".join(http_get(self.processes[name], "/metrics")[1] for name in SERVERS)
            return re.findall(r"garrison_world_departures\{.*\} (\S+)", texts)

        until(are_all_paused, 90)
        until(lambda: on_their_way() == ["0.0"] * len(WORLDS), 90)

    def count(self):
        found = {name: Wire(self.processes[0], world=name).query("actors") for name in WORLDS}
        tags = Counter(actor["data"]["tag"] for actors in found.values() for actor in actors)
        wrong = {tag: tags[tag] for tag in range(ACTORS) if tags[tag] != 1}
        assert not wrong and len(tags) == ACTORS, f"lost or doubled: {wrong}"
        assert sorted(listed(self.processes[0])) == list(WORLDS)
        self.report["actors"] = tags.total()
        self.report["crossings"] = sum(
            actor["data"].get("hops", 0) for actors in found.values() for actor in actors
        )
        return {actor["name"]: world for world, actors in found.items() for actor in actors}


async def _play(run, seed, faults, say):
    followers, names = {}, [f"n{2 * number + 1}" for number in range(FOLLOWERS)]
    sender = asyncio.create_task(run.send_actors_about(random.Random(f"{seed} commands")))
    tasks = [
        asyncio.create_task(run.follow(random.Random(f"{seed} {name}"), name, followers))
        for name in names
    ]
    try:
        await asyncio.to_thread(run.make_faults, faults, say)
        assert not any(task.done() for task in (sender, *tasks))
        sender.cancel()
        await asyncio.to_thread(run.stop_the_clocks)
        worlds = await asyncio.to_thread(run.count)

        def is_with_its_actor(name):
            client = followers.get(name)
            is_there = client and client.welcome["world_name"] == worlds[name]
            return is_there and client.mirror.named(name)

        await asyncio.to_thread(until, lambda: all(map(is_with_its_actor, names)))
    finally:
        for task in (sender, *tasks):
            task.cancel()
        await asyncio.gather(sender, *tasks, return_exceptions=True)


def run_chaos(folder, seed, faults, say=lambda text: None):
    with Cluster(folder, nodes=3) as cluster:
        run = Run(cluster, seed)
        run.populate()
        asyncio.run(_play(run, seed, faults, say))
        for name in (*SERVERS, "gateway"):
            assert "Traceback" not in cluster.log_of(name), name
    return run.report


if __name__ == "__main__":
    print("The logs are in", folder := Path(tempfile.mkdtemp()), flush=True)
    print(dict(run_chaos(folder, *map(int, sys.argv[1:]), lambda text: print(text, flush=True))))
