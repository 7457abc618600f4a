"""Servers and gateways on a real NATS."""

import asyncio
import json
import shutil
import time
from contextlib import closing
from pathlib import Path

import msgpack
import nats
import pytest
from cluster_chaos import ACTORS, run_chaos
from clusters import Cluster, free_ports, listed, names
from past_wire import Past

from garrison.protocol import BlockingClient
from garrison.server.cluster.identity import folder_id
from garrison.server.storage.store import StorageError, Store
from scenes import open_ground, scene_text
from wire import Wire, garrison, http_get, metric, serving, until, welcomed

PURSES = """
from dataclasses import dataclass
from garrison.systems.plugins import component

@component("purse", types=["soldier"])
@dataclass
class Purse:
    coins: int = 3
"""
# Holds a server between opening its worlds and entering them in the directory.
SLOW_TO_JOIN = """
import asyncio, pathlib
from garrison.server.cluster.member import Member

async def begin(member, begin=Member.begin):
    pathlib.Path("waiting").touch()
    while not pathlib.Path("go").exists():
        await asyncio.sleep(0.01)
    await begin(member)

Member.begin = begin
"""
# Loses all of a server's letters, once there is a file named "mute".
MUTED = """
import pathlib
from garrison.server.cluster.mail import Mail

def send(mail, *letter, send=Mail.send):
    if not pathlib.Path("mute").exists():
        send(mail, *letter)

Mail.send = send
"""


def room(folder, name, toml="", top=""):
    path = folder / f"{name}.toml"
    path.write_text(scene_text(top + open_ground(20, 5)[len(top) :], toml))
    return path


def await_event(wire, kind):
    def found():
        wire.read()
        return [event for event in wire.frames[-1]["events"] if event["kind"] == kind]

    return until(found)[0]


def test_a_kill_run_counts_every_actor_once(tmp_path):
    report = run_chaos(tmp_path, seed=1, faults=5)
    assert report["actors"] == ACTORS and report["crossings"] > ACTORS / 4


def test_worlds_are_found_made_and_destroyed_from_anywhere(tmp_path):
    (scenes := tmp_path / "scenes").mkdir()
    room(scenes, "only-b")
    with Cluster(tmp_path) as cluster:
        a = cluster.server("a", "outpost", "--max-worlds=2")
        b = cluster.server("b", room(tmp_path, "b"), "--max-worlds=3", f"--scenarios={scenes}")
        gateway = cluster.gateway()
        wire = Wire(gateway)
        assert wire.welcome["world_name"] == "a"

        def create(name, scenario="outpost", through=wire):
            answer = through.ask(op="create_world", name=name, scenario=scenario)
            return answer.get("result", {}).get("server") or answer["message"]

        assert create("é.1 *") == "b"
        assert "already" in create("é.1 *", through=Wire(b))
        assert create("second", "only-b") == "b"
        assert 'unknown scenario "only-b"' in create("third", "only-b")
        assert create("third") == "a"
        assert "too many worlds" in create("fourth")
        expected = {"a": "a", "b": "b", "é.1 *": "b", "second": "b", "third": "a"}
        for front in (a, b, gateway):
            assert {name: one["server"] for name, one in listed(front).items()} == expected
            assert "sentry" in names(front, "é.1 *")
            assert Wire(front, world="nowhere").welcome["code"] == "not_found"
        assert "result" in Wire(a).ask(op="destroy_world", name="é.1 *")
        assert wire.ask(op="destroy_world", name="é.1 *")["code"] == "not_found"

        racing = [Wire(a), Wire(b)]
        for one in racing:
            one.send(op="create_world", name="prize", scenario="outpost")
        assert sorted(one.answer()["op"] for one in racing) == ["error", "result"]
        twin = garrison("serve", "--port=0", f"--nats={cluster.url}", "--name=a")
        assert twin.returncode == 2 and 'another server of the cluster is named "a"' in twin.stderr


@pytest.mark.parametrize("route", [Wire, Past])
def test_a_hello_that_names_no_world_gets_another_as_soon_as_the_default_is_destroyed(
    tmp_path, route
):
    with Cluster(tmp_path) as cluster:
        a, _, c = (cluster.server(name, room(tmp_path, name)) for name in "abc")
        admin, gateway = Wire(c), cluster.gateway()
        assert "result" in admin.ask(op="drain", server="a")
        for front in (a, gateway):
            assert Wire(front).welcome["world_name"] == "a"
        watchers = [Wire(front) for front in (a, gateway)]
        assert "result" in admin.ask(op="destroy_world", name="a")
        assert [watcher.read() for watcher in watchers] == [None, None]
        for front in (a, gateway):
            assert route(front).welcome.get("world_name") == "b"
            assert Wire(front, world="a").welcome["code"] == "not_found"


def test_a_transfer_waits_for_nats_or_comes_back_and_each_world_replays_alone(tmp_path):
    (tmp_path / "purses.py").write_text(PURSES)
    plugin = f"--plugin={tmp_path / 'purses.py'}"
    with Cluster(tmp_path) as cluster:
        scene = room(tmp_path, "a", "[limits]\ntransfer_seconds = 0.5", "pqrs.........A")
        a = cluster.server("a", scene, plugin, f"--record={tmp_path / 'a.rec'}", "--paused")
        b = cluster.server("b", room(tmp_path, "b", top="q"), f"--record={tmp_path / 'b.rec'}")
        wire = Wire(a)
        wire.subscribe()
        assert 'unknown world "c"' in wire.do("transfer", actor="p", world="c")["message"]
        for actor, words in (("A", 'no plugin with the component "purse"'), ("q", '"q" already')):
            wire.do("transfer", actor=actor, world="b")
            assert words in await_event(wire, "transfer_failed")["error"]

        (node,) = cluster.nodes
        node.kill()
        until(lambda: metric(a, "broker_away"))
        assert "result" in wire.do("transfer", actor="p", world="b")
        assert wire.ask(op="create_world", name="c", scenario="outpost")["code"] == "unavailable"
        time.sleep(1)
        assert (names(a, "a"), names(b, "b"), list(listed(a))) == (list("Aqrs"), ["q"], ["a"])
        shutil.rmtree(node.folder)  # it has even lost the directory
        node.start()
        until(lambda: "p" in names(a, "a") + names(b, "b") and len(listed(a)) == 2)
        until(lambda: not metric(a, "broker_away") and not metric(b, "broker_away"))
        # A server is listed again a moment before its worlds are in the directory.
        until(lambda: welcomed(Wire(a, world="b"))).close()
        wire.do("transfer", actor="r", world="b")
        until(lambda: "r" in names(b, "b"))

        b.terminate()
        assert b.wait() == 0 and listed(a)["b"]["state"] == "unreachable"
        time.sleep(1)  # for which a server is remembered
        wire.do("transfer", actor="s", world="b")
        assert await_event(wire, "transfer_failed")["code"] == "unavailable"
        assert wire.ask(op="destroy_world", name="b")["code"] == "unavailable"
        assert "result" in wire.ask(op="destroy_world", name="b", force=True)
        a.terminate()
        assert a.wait() == 0
    for arguments in ((tmp_path / "a.rec", plugin), (tmp_path / "b.rec",)):
        verified = garrison("verify", *arguments, "--json")
        assert verified.returncode == 0 and json.loads(verified.stdout)["snapshots"]


def _stop(*processes):
    for process in processes:
        process.kill()
        process.wait()


def _has_settled_all(server, world):
    return f'departures{{world="{world}"}} 0.0' in http_get(server, "/metrics")[1]


def _lose_the_directory(cluster):
    (node,) = cluster.nodes
    node.kill()
    shutil.rmtree(node.folder)
    node.start()


@pytest.mark.parametrize("comes_back", [True, False])
def test_an_actor_that_was_sent_waits_for_a_world_that_is_merely_not_found(tmp_path, comes_back):
    scenes = room(tmp_path, "a", top="pq"), room(tmp_path, "b")
    (muted := tmp_path / "muted.py").write_text(MUTED)
    with Cluster(tmp_path) as cluster:
        a = cluster.server("a", scenes[0])
        b = cluster.server("b", scenes[1], f"--plugin={muted}", cwd=tmp_path)
        # Both arrive, but only the verdict on q gets back.
        Wire(a).do("transfer", actor="q", world="b")
        until(lambda: _has_settled_all(a, "a"))
        (tmp_path / "mute").touch()
        Wire(a).do("transfer", actor="p", world="b")
        until(lambda: names(b, "b") == ["p", "q"])
        _stop(a, b)
        _lose_the_directory(cluster)

        log = tmp_path / "alone.log"
        with serving(scenes[0], "--name=a", f"--data={tmp_path / 'a'}", stderr=log.open("w")) as a:
            until(lambda: "actors wait for a world" in log.read_text())
            assert names(a, "a") == []
        a = cluster.server("a", scenes[0])
        until(lambda: "actors wait for a world" in cluster.log_of("a"))
        assert names(a, "a") == []
        if comes_back:
            assert names(cluster.server("b", scenes[1]), "b") == ["p", "q"]
        else:
            assert "result" in Wire(a).ask(op="destroy_world", name="b", force=True)
        until(lambda: _has_settled_all(a, "a"))
        assert names(a, "a") == ([] if comes_back else ["p"])


def test_a_world_is_not_lost_to_a_wrong_folder_a_wrong_name_or_an_empty_directory(tmp_path):
    scene = room(tmp_path, "a")
    with Cluster(tmp_path) as cluster:

        def refusal(*arguments):
            started = garrison("serve", scene, "--port=0", f"--nats={cluster.url}", *arguments)
            assert started.returncode == 2
            return started.stderr

        a, x = cluster.server("a", scene), cluster.server("x", scene, data=False)
        gateway = cluster.gateway()
        Wire(a).do("spawn", type="soldier", side="s", name="ada", at=[2, 2])
        assert "has no --data" in Wire(x).ask(op="drain", server="a")["message"]
        _stop(x)  # a drain that moved nothing leaves the server open to new worlds
        assert (
            Wire(a).ask(op="create_world", name="m", scenario="outpost")["result"]["server"] == "a"
        )
        assert "result" in Wire(a).ask(op="destroy_world", name="m")
        x = cluster.server("x", scene, data=False)
        _stop(a)
        assert 'The world "x" can be' in Wire(gateway).welcome["message"]
        assert 'in another data folder: "a"' in refusal("--name=a", f"--data={tmp_path / 'new'}")
        assert 'belongs to the server "a"' in refusal("--name=c", f"--data={tmp_path / 'a'}")

        a, b = cluster.server("a", scene), cluster.server("b", scene)
        Wire(a).ask(op="speed", speed=0.5)
        assert Wire(b).ask(op="drain", server="a")["result"] == {"moved": {"a": "b"}}
        assert Wire(b, world="a").ask(op="status")["result"]["speed"] == 0.5
        _stop(a, b, x, gateway)
        _lose_the_directory(cluster)
        a, b = cluster.server("a", scene), cluster.server("b", scene)
        assert names(a, "a") == ["ada"]

        # Once it has really ended, its server begins it anew.
        assert "result" in Wire(b).ask(op="destroy_world", name="a")
        _stop(a)
        assert names(cluster.server("a", scene), "a") == []


def test_a_stored_world_whose_name_was_taken_is_never_written_over(tmp_path):
    scene = room(tmp_path, "a")
    with Cluster(tmp_path) as cluster:
        b = cluster.server("b", scene)
        Wire(b).ask(op="create_world", name="m", scenario="outpost")
        Wire(b, world="m").do("remove", actor="sentry")
        _stop(b)
        _lose_the_directory(cluster)
        a = cluster.server("a", scene)
        Wire(a).ask(op="create_world", name="m", scenario="outpost")
        b = cluster.server("b", scene)
        assert "has a closed world of that name" in Wire(b).ask(op="drain", server="a")["message"]
        assert "result" in Wire(b).ask(op="destroy_world", name="m")
        assert Wire(b).ask(op="create_world", name="m", scenario="outpost")["code"] == "refused"
        _stop(b)
        assert "sentry" not in names(cluster.server("b", scene), "m")


def test_a_move_whose_outcome_nats_has_lost_leaves_the_later_copy(tmp_path):
    scene = room(tmp_path, "a")
    with Cluster(tmp_path) as cluster:
        a = cluster.server("a", scene)
        Wire(a).ask(op="create_world", name="m", scenario="outpost")
        old = shutil.copytree(tmp_path / "a/worlds/m", tmp_path / "old")
        b = cluster.server("b", scene)
        Wire(b).ask(op="drain", server="a")
        Wire(b, world="m").do("remove", actor="sentry")
        _stop(a, b)
        # As if both had been killed just after the move was decided.
        for folder, mark in ((old, "out 1"), (tmp_path / "b/worlds/m", "in 1")):
            with closing(Store(folder / "world.db", writes=True)) as store:
                store.set_metadata("move", mark)
        old.rename(tmp_path / "a/worlds/m")
        _lose_the_directory(cluster)
        b = cluster.server("b", scene)
        assert "sentry" not in names(b, "m")
        a = cluster.server("a", scene)
        until(lambda: not (tmp_path / "a/worlds/m").exists())
        assert "sentry" not in names(a, "m")


def test_a_stored_name_of_a_server_is_read(tmp_path):
    assert folder_id(Path(__file__).parent / "stored/4/joined", "east") == "5f1c0a9be2d34477"
    for text, words in (('{"version": 2}', "newer version"), ("[]", "damaged"), ("", "damaged")):
        (tmp_path / "cluster.json").write_text(text)
        with pytest.raises(StorageError, match=words):
            folder_id(tmp_path, "east")


def test_a_server_starts_and_serves_while_nats_is_away(tmp_path):
    with Cluster(tmp_path) as cluster:
        cluster.nodes[0].kill()
        a, gateway = cluster.server("a", room(tmp_path, "a", top="p")), cluster.gateway()
        assert names(a, "a") == ["p"]
        cluster.nodes[0].start()
        assert until(lambda: Wire(gateway, world="a").welcome["op"] == "welcome")


def test_a_server_that_is_still_starting_lists_its_worlds_but_makes_none(tmp_path):
    (slow := tmp_path / "slow.py").write_text(SLOW_TO_JOIN)

    async def call(url, op, **fields):
        """As another server does."""
        client, request = await nats.connect(url), {"call": op, "op": op, "fields": fields}
        answer = await client.request(
            "garrison.server.a", msgpack.packb(request | {"version": 1}), 10
        )
        await client.close()
        return msgpack.unpackb(answer.data)

    with Cluster(tmp_path) as cluster:
        b, port = cluster.server("b", room(tmp_path, "b")), free_ports(1)[0]
        arguments = room(tmp_path, "a"), f"--plugin={slow}", f"--port={port}"
        a = cluster.server("a", *arguments, waits=False, cwd=tmp_path)
        a.port = port
        until((tmp_path / "waiting").exists)

        (own,) = asyncio.run(call(cluster.url, "worlds"))["result"]
        assert (own["name"], own["server"], own["state"]) == ("a", "a", "running")
        refusal = asyncio.run(call(cluster.url, "create_world", name="m", scenario="outpost"))
        assert refusal == {"code": "unavailable", "message": "the server is starting or stopping"}
        # Its own client hears of all the worlds, and the others' clients not yet of its own.
        assert [one["state"] for one in listed(a).values()] == ["running", "running"]
        assert list(listed(b)) == ["b"]

        (tmp_path / "go").touch()
        assert json.loads(a.stdout.readline())["port"] == port
        assert listed(b)["a"]["state"] == "running"


def test_a_drained_server_gives_its_worlds_away_and_clients_carry_on(tmp_path):
    (tmp_path / "purses.py").write_text(PURSES)
    port = f"--port={free_ports(1)[0]}"
    with Cluster(tmp_path) as cluster:
        arguments = "a", room(tmp_path, "a", top="p"), port
        a = cluster.server(*arguments)
        wire = Wire(a)
        assert "no other server has room" in wire.ask(op="drain", server="a")["message"]
        assert wire.ask(op="drain", server="z")["code"] == "not_found"
        wire.ask(op="create_world", name="match", scenario="outpost")
        match = Wire(a, world="match")
        match.ask(op="pause")
        match.ask(op="save", slot="quick")
        digest = match.query("digest")
        cluster.server("b", room(tmp_path, "b"))
        gateway = cluster.gateway()
        with BlockingClient(a.address) as direct, BlockingClient(gateway.address) as relayed:
            for client in (direct, relayed):
                client.subscribe(follow="p")
            direct.own("p", grace=60)
            assert wire.ask(op="drain", server="a")["result"] == {"moved": {"match": "b", "a": "b"}}
            for x, client in enumerate((direct, relayed), 5):
                client.command({"do": "place", "actor": "p", "at": [x, 2]})
                until(lambda: client.frame() and client.mirror.named("p")["x"] == x)  # noqa: B023

            a.terminate()
            assert a.wait() == 0
            assert relayed.query("actor", actor="p")["x"] == 6
            alone = garrison("serve", arguments[1], "--port=0", f"--data={tmp_path / 'a'}")
            assert alone.returncode == 2 and "serve it with --nats" in alone.stderr
            cluster.server(*arguments)
            assert direct.query("actor", actor="p")["x"] == 6
        moved = Wire(gateway, world="match")
        assert (moved.welcome["world"], moved.query("digest")) == (match.welcome["world"], digest)
        assert [one["slot"] for one in moved.ask(op="slots")["result"]] == ["quick"]

        picky = cluster.server("c", "outpost", f"--plugin={tmp_path / 'purses.py'}")
        stuck = Wire(picky)
        assert "needs the plugin purses" in stuck.ask(op="drain", server="c")["message"]
        assert stuck.query("actor", actor="sentry") and listed(picky)["c"]["state"] == "running"


def test_a_message_from_another_version_is_refused_and_loses_nobody(tmp_path):
    async def pose_as_a_later_version(url):
        client = await nats.connect(url)
        js, later = client.jetstream(), {"version": 2}
        await js.publish("garrison.mail.a", msgpack.packb(later | {"post": []}))
        await js.publish("garrison.mail.a", b"\xc1")
        await js.publish("$KV.garrison-servers.z", json.dumps(later | {"name": "z"}).encode())
        entry = later | {"id": "1", "server": "z"}
        await js.publish("$KV.garrison-worlds.world.z", json.dumps(entry).encode())
        answer = await client.request("garrison.server.a", msgpack.packb(later), 10)
        await client.close()
        return msgpack.unpackb(answer.data)

    with Cluster(tmp_path) as cluster:
        wire = Wire(cluster.server("a", room(tmp_path, "a", top="p")))
        wire.subscribe()
        assert asyncio.run(pose_as_a_later_version(cluster.url))["code"] == "unsupported_version"
        wire.do("transfer", actor="p", world="z")
        assert await_event(wire, "transfer_failed")["code"] == "unsupported_version"
        until(lambda: "cannot be read" in cluster.log_of("a"))
        assert "from another version" in cluster.log_of("a")
