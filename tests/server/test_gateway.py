"""A gateway keeps a server's promises, and its clients come through its death and the world's."""

import asyncio
import os
import signal

import aiohttp
import pytest
from clusters import free_ports
from gateway_chaos import run_chaos
from past_wire import Past

from garrison.native.published import RELAY_VERSION
from garrison.protocol import BlockingClient
from wire import Wire, by_id, field, garrison, gateway, http_get, metric, serving, started, until

TOKENS = {"GARRISON_VIEWER_TOKEN": "a-viewers-token", "GARRISON_TOKEN": "a-token-of-a-game"}
HERO = {"do": "spawn", "type": "player", "side": "players", "at": [9, 1], "name": "hero"}


@pytest.mark.parametrize("encoding", ["plain", "packed", "compact"])
def test_a_client_cannot_tell_it_from_the_server(tmp_path, encoding):
    script = [
        {"op": "subscribe", "encoding": encoding, "since": 0, "area": [0, 0, 40, 40]},
        {"op": "step", "ticks": 100},
        {"op": "command", "command": HERO, "key": "k"},
        {"op": "subscribe", "encoding": encoding, "follow": ["hero"], "extra_fields": ["pitch"]},
        {"op": "command", "command": HERO, "key": "k"},
        {"op": "subscribe", "follow": "nobody"},
        {"op": "batch", "commands": [{"do": "set", "actor": "hero", "data": {"a": 1}}, {}]},
        {"op": "query", "what": "actors", "after_frame": True},
        {"op": "nonsense"},
        {"op": "save", "slot": "one"},
        {"op": "step", "ticks": 20},
        {"op": "load", "slot": "one"},
        {"op": "step", "ticks": 5},
        {"op": "query", "what": "digest"},
    ]

    def heard(front):
        wire, messages = Wire(front), []
        for ref, message in enumerate(script):
            wire.send(**message, ref=ref)
        while not messages or messages[-1].get("ref") != len(script) - 1:
            messages.append(wire.read())
        for message in messages:
            if message.get("ref") == 9:
                del message["result"]["saved_at"]
        return [wire.welcome | {"world": ""}, *messages]

    arguments = "skirmish", "--npcs=100", "--paused", "--data"
    with serving(*arguments, tmp_path / "a") as server:
        direct = heard(server)
    with serving(*arguments, tmp_path / "b") as server, gateway(server) as front:
        assert heard(front) == direct and len(direct) > 60


def test_it_grants_no_more_than_its_own_token_has_and_says_when_that_is_refused(tmp_path):
    env = os.environ | TOKENS
    with serving(field(tmp_path), env=env) as server:
        refused = garrison("gateway", server.address, "--port=0")
        assert refused.returncode == 2 and "one of its tokens" in refused.stderr
        with gateway(server, env=env | {"GARRISON_ADMIN_TOKEN": "not-the-worlds"}) as front:
            assert Wire(front, token="not-the-worlds").welcome["role"] == "game"
            assert Wire(front).welcome["code"] == "unauthorized"
            viewer = Wire(front, token=TOKENS["GARRISON_VIEWER_TOKEN"])
            assert viewer.do("remove", actor="p")["code"] == "forbidden"
            assert viewer.ask(op="report", places=[["p", 3, 1]])["code"] == "forbidden"
        link = Wire(server, token=TOKENS["GARRISON_VIEWER_TOKEN"])
        assert link.ask(op="relay", version=0)["code"] == "unsupported_version"
        assert link.ask(op="relay", version=RELAY_VERSION)["op"] == "state"
        remove = ["command", {"command": {"do": "remove", "actor": "p"}}]
        link.send(op="relayed", items=[[1, 2, None, ["admin", None, None]], [1, 1, 5, remove]])
        assert b"forbidden" in until(lambda: link.read().get("items"))[0][2]


@pytest.mark.parametrize(
    ("link", "roles"),
    [
        (TOKENS["GARRISON_TOKEN"], ["viewer", "game"]),
        (TOKENS["GARRISON_VIEWER_TOKEN"], ["viewer", "viewer"]),
        (None, ["viewer", "game"]),
    ],
)
def test_a_client_has_the_same_role_in_the_past_as_in_the_present(tmp_path, link, roles):
    own = {"GARRISON_VIEWER_TOKEN": "the-gateways-viewer", "GARRISON_ADMIN_TOKEN": "not-the-worlds"}
    env = os.environ | TOKENS
    with (
        serving(field(tmp_path), env=env) as server,
        gateway(server, env=env | own | ({"GARRISON_WORLD_TOKEN": link} if link else {})) as front,
    ):
        for route in (Wire, Past):
            welcomes = [route(front, token=token).welcome for token in own.values()]
            assert [welcome.get("role") for welcome in welcomes] == roles


def test_a_stalled_gateway_delays_nobody_and_then_catches_up():
    arguments = "skirmish", "--npcs=1500", "--paused"
    with serving(*arguments) as server, gateway(server) as stalled, gateway(server) as other:
        late, prompt = Wire(stalled), Wire(other)
        for wire in (late, prompt):
            wire.subscribe(area=[0, 0, 60, 60], rate=1)
        stalled.send_signal(signal.SIGSTOP)
        try:
            for _ in range(20):  # in parts, or the other gateway could fall as far behind
                prompt.ask(op="step", ticks=30)
        finally:
            stalled.send_signal(signal.SIGCONT)
        late.query("digest", after_frame=True)
        inside = by_id(prompt.query("actors", area=[0, 0, 60, 60]))
        assert inside and all(late.actors[id] == actor for id, actor in inside.items())
        assert len(late.frames) < len(prompt.frames)
        assert late.frames[-1]["seq"] == prompt.frames[-1]["seq"]
        assert not any("missed" in frame for frame in late.frames)


def test_an_owned_actor_outlasts_its_gateway_only_for_its_grace(tmp_path):
    with serving(field(tmp_path)) as server, gateway(server) as other:
        with gateway(server, killed=True) as doomed:
            wire = Wire(doomed)
            for name, grace in (("hero", 0), ("brief", 0.5), ("kept", 600)):
                spawned = wire.ask(
                    op="command", command=HERO | {"name": name}, own={"grace": grace}
                )
                assert "result" in spawned
        back = Wire(other)
        until(lambda: [one["name"] for one in back.query("actors")] == ["p", "kept"])
        assert back.ask(op="own", actor="kept", again=True)["op"] == "result"
        assert metric(server, "gateways") == 1
        back.close()
        until(lambda: len(Wire(server).query("actors")) == 1)


def test_it_waits_for_its_world_and_serves_the_viewer_and_the_past(tmp_path):
    with serving(field(tmp_path), f"--port={free_ports(1)[0]}") as gone:
        pass
    with gateway(gone) as front:
        assert http_get(front, "/readyz")[0] == 503 and http_get(front, "/healthz")[0] == 200
        with pytest.raises(ConnectionError):
            BlockingClient(front.address)
        with serving(field(tmp_path), f"--port={gone.port}"):
            until(lambda: http_get(front, "/readyz")[0] == 200)
            assert "<html" in http_get(front, "/")[1] and metric(front, "linked") == 1

            async def ask(path):
                url = f"http://127.0.0.1:{front.ports['http_port']}{path}"
                async with aiohttp.ClientSession() as session, session.ws_connect(url) as socket:
                    await socket.send_json({"op": "hello", "version": 1})
                    await socket.send_json({"op": "query", "what": "actor", "actor": "p"})
                    return [await socket.receive_json() for _ in range(2)]

            for path in ("/ws", "/past"):
                welcome, answer = asyncio.run(ask(path))
                assert ("past" in welcome["world"], answer["result"]["name"]) == (
                    path == "/past",
                    "p",
                )


def test_a_reload_and_a_seek_reach_its_clients(tmp_path):
    scenario, recording = field(tmp_path), tmp_path / "rec"
    with serving(scenario, "--paused", "--record", recording) as server, gateway(server) as front:
        wire = Wire(front)
        wire.subscribe()
        wire.ask(op="step", ticks=9)
        wire.ask(op="command", command=HERO)
        field(tmp_path, "[limits]\nbatch_commands = 1")
        wire.ask(op="reload")
        assert wire.frames[-1]["full"] and wire.actors == by_id(wire.query("actors"))
        assert wire.ask(op="report", places=[["p", 1, 1]] * 2)["code"] == "limit"
        wire.ask(op="step", ticks=9)
    with serving(recording, verb="view") as server, gateway(server) as front:
        wire = Wire(front)
        wire.subscribe()
        for tick, actors in ((15, 2), (3, 1)):
            wire.ask(op="seek", tick=tick)
            assert (wire.frames[-1]["tick"], len(wire.actors)) == (tick, actors)


def test_no_event_and_no_answered_command_is_lost_when_gateways_and_the_world_are_killed(tmp_path):
    report = run_chaos(tmp_path, started, seed=1, kills=5, clients=6)
    assert report["checked mirrors"] > 20 and report["world kills"] and report["gateway kills"]


def test_either_end_gives_up_on_a_link_that_has_gone_silent(tmp_path):
    scenario = field(tmp_path, "[limits]\nstall_seconds = 0.5")
    with serving(scenario, "--paused") as server, gateway(server) as front:
        for stopped, other, gauge in ((front, server, "gateways"), (server, front, "linked")):
            until(lambda: metric(server, "gateways") == metric(front, "linked") == 1)
            stopped.send_signal(signal.SIGSTOP)
            try:
                until(lambda: metric(other, gauge) == 0)  # noqa: B023 (it is called at once)
            finally:
                stopped.send_signal(signal.SIGCONT)
