"""A live world keeps its last minutes, and `/past` winds them back."""

import asyncio
import os
import ssl
import subprocess
import sys
from contextlib import closing

import pytest
from past_wire import Past, descendants, indexed, is_running

from garrison.server import World
from garrison.server.history.ring import History, Window
from garrison.server.storage.encoder import Encoder
from garrison.server.storage.journal import ServerState
from tools import certificate
from wire import Wire, field, serving, status, until

VIEWER = "viewer-token-1"
NO_FORK = 'import os\nvars(os).pop("fork", None)\n'
# In a process that replays history, this query never ends.
ENDLESS = '''
from garrison.systems.plugins import Query, query

print("a plugin may print")

@query("endless")
class Endless(Query):
    """Never ends."""

    def apply(self, game):
        while True:
            pass
'''
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")


def spawn(wire, x, **more):
    return wire.do("spawn", **{"type": "soldier", "side": "red", "at": [x, 1]} | more)["result"][
        "id"
    ]


def test_the_past_has_the_digests_of_the_live_world_and_leaves_it_alone(tmp_path):
    options = "--paused", "--no-watch", "--data", tmp_path / "data", "--history-seconds=3"
    with serving(field(tmp_path), *options) as server:
        wire, digests = Wire(server), {}

        def run(ticks):
            for _ in range(ticks):
                digests[status(wire)["clock"]] = wire.query("digest")
                wire.ask(op="step")

        spawn(wire, 20, name="first")
        run(20)
        wire.ask(op="save", slot="early")
        wolf = spawn(wire, 24, side="blue", name="wolf")
        run(30)
        field(tmp_path, "[types.soldier]\nhealth = 500\n")
        assert wire.ask(op="reload")["result"]["changed"] == ["types"]
        run(10)
        wire.ask(op="load", slot="early")
        run(10)
        assert spawn(wire, 40, name="fox") == wolf
        run(10)
        digests[80] = wire.query("digest")

        past = Past(server)
        assert past.welcome["paused"] and past.welcome["world"] != wire.welcome["world"]
        span = {"first": 0, "last": 80, "tick": 0, "exactly": True}
        assert status(past)["recording"] == span
        assert past.do("remove", actor="first")["code"] == "refused"
        for clock in (*range(81), 60, 44, 20):
            assert past.ask(op="seek", tick=clock)["result"] == {"tick": clock}
            assert past.query("digest") == digests[clock], clock
        assert past.subscribe()["full"]
        past.ask(op="speed", speed=100)
        past.ask(op="resume")
        until(lambda: status(past)["paused"])
        assert past.query("digest") == wire.query("digest") == digests[80]

        # The wolf and the fox have had the same id.
        live = wire.ask(op="timeline", actor=wolf)["result"]
        assert (live["track"]["from"], live["track"]["to"]) == (70, 80)
        assert indexed(past, op="timeline", actor=wolf) == live
        past.ask(op="seek", tick=0)
        earlier = indexed(past, op="timeline", actor=wolf)["track"]
        assert (earlier["from"], earlier["to"]) == (20, 59)
        spawns = indexed(past, op="events", kinds=["spawned"])["events"]
        named = [(event["clock"], event["actors"][0]["name"]) for event in spawns]
        assert named == [(0, "p"), (0, "first"), (20, "wolf"), (70, "fox")]
        (load,) = (mark for mark in live["marks"] if mark["class"] == "change")
        assert (load["clock"], load["event"]["tick"], load["event"]["where"]) == (60, 20, None)
        assert "/past" in wire.ask(op="events")["message"]


def test_a_long_seek_and_the_seeks_back_from_it_agree_with_the_live_world():
    with serving("outpost", "--paused") as server:
        wire, digests = Wire(server), {}
        for clock in range(100, 1000, 100):
            wire.ask(op="step", ticks=100)
            wire.do("damage", target=1, amount=1)
            digests[clock] = wire.query("digest")
        past = Past(server)
        for clock in (850, 900, 800, 500, 100):
            past.ask(op="seek", tick=clock)
            assert clock not in digests or past.query("digest") == digests[clock]
        assert indexed(past, op="events", kinds=["hit"])["total"] >= len(digests)


def test_old_history_is_dropped():
    with serving("outpost", "--speed=20", "--history-seconds=2") as server:
        wire = Wire(server)
        history = until(lambda: (now := status(wire)["history"])["first"] > 60 and now)
        assert history["last"] - history["first"] >= 60


def test_the_window_shortens_to_fit_the_memory(tmp_path):
    with serving(field(tmp_path), "--paused", "--history-megabytes=0.3") as server:
        wire = Wire(server)
        for _ in range(250):
            assert "result" in wire.do("set", actor="p", data={"noise": os.urandom(1800).hex()})
            wire.ask(op="step")
            assert status(wire)["history"]["bytes"] <= 0.3 * 2**20
        assert status(wire)["history"]["first"] > 0
        past = Past(server)
        past.ask(op="seek", tick=250)
        assert past.query("digest") == wire.query("digest")


def test_there_is_a_past_just_after_an_overflow_has_dropped_the_snapshot_under_way(tmp_path):
    state = ServerState(World.load(field(tmp_path)))

    async def overflow(encoder):
        history = History(state, encoder, Window(300, 0.3, asked_for=True))
        history.before_tick()
        state.world.step()
        history.before_entry({"command": {"noise": os.urandom(400_000)}})
        history.review()
        assert history.first == 1  # the stretch from tick 0 has gone
        return await history.kept()

    with closing(Encoder(forks=False)) as encoder:
        kept = asyncio.run(overflow(encoder))
    assert kept and [clock for clock, _, _ in kept.snapshots] == [1]


@pytest.mark.parametrize(
    ("options", "why"),
    [
        (["--history-seconds=0"], "--history-seconds is 0"),
        (["--history-megabytes=0.1"], "--history-megabytes"),
        (["--plugin=no_fork.py"], "cannot fork"),
    ],
)
def test_a_server_with_no_history_says_why(tmp_path, options, why):
    (tmp_path / "no_fork.py").write_text(NO_FORK)
    with serving("skirmish", "--npcs=600", "--paused", *options, cwd=tmp_path) as server:
        wire, past = Wire(server), Past(server)
        assert past.welcome["code"] == "refused" and why in past.welcome["message"]
        assert past.read() is None
        assert wire.ask(op="step")["result"] == {"tick": 1}
        assert status(wire)["history"] is None and why in status(wire)["no_history"]
        assert wire.ask(op="timeline")["code"] == "refused"


def test_the_past_has_the_guards_of_any_other_session(tmp_path):
    cert, key = certificate(tmp_path)
    tls, env = ssl.create_default_context(cafile=cert), {"GARRISON_VIEWER_TOKEN": VIEWER}
    scenario = field(tmp_path, "[limits]\nmessage_bytes = 1000\n")
    with serving(scenario, "--tls-cert", cert, "--tls-key", key, env=os.environ | env) as server:
        assert Past(server, False, tls=tls, headers="Origin: null\r\n").http_status == 403
        assert Past(server, tls=tls, token="wrong").welcome["code"] == "unauthorized"
        for first, code in (
            (b'{"op": "status"}', "hello_first"),
            (b'{"op": "hello", "version": 2}', "unsupported_version"),
            (b'{"op": "hello", "version": "x"}', "invalid"),
            (b"[", "bad_frame"),
            (b" " * 1001, "too_large"),
        ):
            (past := Past(server, False, tls=tls, text=True)).send_bytes(first)
            assert past.read()["code"] == code and past.read() is None

        past = Past(server, tls=tls, token=VIEWER, text=True)
        assert (past.welcome["role"], past.welcome["ref"]) == ("viewer", "hi")
        assert past.ask(op="seek", tick=0)["result"] == {"tick": 0}
        assert past.ask(op="seek", tick=10**6)["code"] == "invalid"
        past.send_bytes(b"[")
        assert past.read()["code"] == "bad_frame" and past.read() is None


@on_linux
def test_a_few_may_look_at_once_and_each_process_ends_with_its_connection(tmp_path):
    with serving(field(tmp_path), "--paused") as server:
        pasts = [Past(server, hello=False) for _ in range(5)]
        assert descendants(server.pid) == []
        for past in pasts:
            past.send(op="hello", version=1)
        answers = [past.read() for past in pasts]
        assert [one["code"] for one in answers if one["op"] == "error"] == ["limit"]
        assert len({one["world"] for one in answers if one["op"] == "welcome"}) == 4
        workers = descendants(server.pid)
        assert all(os.getpriority(os.PRIO_PROCESS, one) > 0 for one in workers)
        kept = pasts.pop([one["op"] for one in answers].index("welcome"))
        for past in pasts:
            past.close()
        until(lambda: len(descendants(server.pid)) == 1)
        assert status(kept)["paused"]
    until(lambda: not any(map(is_running, workers)))


@on_linux
def test_a_busy_replay_with_requests_waiting_ends_when_the_server_is_killed(tmp_path):
    (tmp_path / "endless.py").write_text(ENDLESS)
    options = "--plugin=endless.py", "--exit-on-eof"
    with serving(
        field(tmp_path), *options, cwd=tmp_path, stdin=subprocess.PIPE, killed=True
    ) as server:
        past = Past(server)
        past.ask(op="timeline")
        past.send(op="query", what="endless")
        for _ in range(50):
            past.send(op="status")
        assert status(Wire(server))["pause"] is None
        workers = descendants(server.pid)
    assert workers
    until(lambda: not any(map(is_running, workers)))
