"""The server, over a socket."""

import asyncio
import contextlib
import socket

import msgpack
import pytest
from past_wire import Past

from garrison.protocol import BlockingClient, Client, ServerError
from garrison.protocol.framing import with_length
from garrison.server import World
from wire import Wire, by_id, field, serving, until, welcomed


def crowded(tmp_path, limits):
    (tmp_path / "crowd.toml").write_text(f'extends = "skirmish"\n[limits]\n{limits}')
    return tmp_path / "crowd.toml"


@pytest.fixture(scope="module")
def outpost():
    with serving("--paused") as server:
        yield server


def test_a_plain_client_mirrors_the_world_and_changes_no_digest():
    twin = World.load("skirmish", npcs=80)
    with serving("skirmish", "--npcs=80", "--paused") as server:
        wire, slow = Wire(server), Wire(server)
        assert wire.subscribe(since=0)["full"] and slow.subscribe(rate=2)["full"]
        events = []
        for ticks in (1, 1, 50, 7, 100, 141):
            wire.ask(op="step", ref=1, ticks=ticks)
            events += twin.step(ticks)
            assert wire.actors == by_id(wire.query("actors")) == by_id(twin.actors())
            assert wire.things == by_id(wire.query("things"))
        assert wire.query("digest") == slow.query("digest") == twin.digest()
        assert wire.events() == events
        assert [frame["tick"] for frame in wire.frames] == list(range(301))
        assert any(frame["things"]["changed"] for frame in wire.frames)
        assert slow.actors == wire.actors and 20 <= len(slow.frames) <= 27
        assert slow.events() == events[80:]


def test_a_frame_holds_only_what_changed_and_comes_before_the_result(tmp_path):
    with serving(field(tmp_path), "--paused") as server:
        wire = Wire(server)
        wire.subscribe(rate=0.1)
        wire.do("damage", target="p", amount=30)
        assert wire.frames[-1]["changed"] == [{"id": 1, "health": 70}]
        assert [event["kind"] for event in wire.frames[-1]["events"]] == ["hit"]


@pytest.mark.parametrize("view", [{"area": [0, 0, 20, 3]}, {"follow": "p", "radius": 19.5}])
def test_a_subscription_has_only_what_is_near_and_does_not_flicker(tmp_path, view):
    with serving(field(tmp_path), "--paused") as server:
        wire = Wire(server)
        wire.subscribe(**view)
        other = wire.do("spawn", type="player", side="players", at=[40, 0.5])["result"]["id"]
        seen = []
        for x in (20.5, 19.9, 20.5, 19.9, 22):
            wire.do("place", actor=other, at=[x, 0.5])
            seen.append(other in wire.actors)
        assert seen == [False, True, True, True, False]
        wire.do("damage", target=other, amount=1)
        assert wire.events() == []
        wire.do("damage", target="p", amount=1, by=other)
        assert len(wire.events()) == 1


def test_since_resumes_and_says_what_the_log_has_lost(tmp_path):
    with serving(field(tmp_path, "[limits]\nevent_count = 5"), "--paused") as server:
        wire = Wire(server)
        for _ in range(9):
            wire.do("damage", target="p", amount=1)
        recent, old = wire.subscribe(since=7), wire.subscribe(since=0)
        assert ([event["seq"] for event in recent["events"]], "missed" in recent) == (
            [8, 9, 10],
            False,
        )
        assert (len(old["events"]), old["missed"], old["full"]) == (5, 5, True)


def test_requests_are_answered_in_order_even_after_the_client_has_finished_sending(outpost):
    wire = Wire(outpost)
    wire.send(op="step", ref="a", ticks=300.0)
    wire.send(op="query", ref="b", what="path", to=[2, 1], **{"from": [1, 1]})
    wire.send(op="nothing", ref="c")
    wire.socket.shutdown(socket.SHUT_WR)
    answers = list(iter(wire.read, None))
    assert [(answer["ref"], answer["op"]) for answer in answers] == [
        ("a", "result"),
        ("b", "result"),
        ("c", "error"),
    ]
    assert answers[1]["tick"] == wire.welcome["tick"] + 300


@pytest.mark.parametrize(
    ("message", "code", "text"),
    [
        (
            {"op": "command", "command": {"do": "remove", "actor": "nobody"}},
            "not_found",
            "remove: actor:",
        ),
        ({"op": "command", "command": {"do": "fly"}}, "unknown_command", "do:"),
        ({"op": "command", "command": 3}, "invalid", "command:"),
        ({"op": "query", "what": "why"}, "invalid", "give either actor or group"),
        ({"op": "query", "what": "who"}, "unknown_query", 'did you mean "why"'),
        ({"op": "step", "ticks": 10**9}, "limit", "limits.step_ticks"),
        ({"op": "step", "ticks": 1.5}, "invalid", "ticks:"),
        ({"op": "subscribe", "area": [0, 0, float("nan"), 1]}, "invalid", "area[2]:"),
        ({"op": "subscribe", "follow": "nobody"}, "not_found", "follow:"),
        ({"op": ["x"]}, "unknown_op", "op:"),
    ],
)
def test_a_bad_request_gets_an_error_and_the_connection_stays(outpost, message, code, text):
    wire = Wire(outpost)
    before = wire.query("digest")
    error = wire.ask(ref=5, **message)
    assert (error["op"], error["ref"], error["code"]) == ("error", 5, code)
    assert text in error["message"]
    assert wire.query("digest") == before


@pytest.mark.parametrize(
    ("hello", "data", "code"),
    [
        (True, b"\x00\x00\x00\x01\xc1", "bad_frame"),
        (True, b"\x7f\xff\xff\xff" + b"x" * 300_000, "too_large"),
        (True, with_length(msgpack.packb({"op": "status", "x": [[]] * 900_000})), "too_large"),
        (False, b"GET / HTTP/1.1\r\n\r\n", "too_large"),
        (False, b"\x00\x00\x00\x0a\x81\xa2op\xa5pause", "hello_first"),
        (False, b"\x00\x00\x00\x13\x82\xa2op\xa5hello\xa7version\x02", "unsupported_version"),
    ],
    ids=range(6),
)
def test_a_broken_frame_gets_an_error_and_the_connection_closes(outpost, hello, data, code):
    wire = Wire(outpost, hello)
    wire.socket.sendall(data)
    assert (wire.read()["code"], wire.read()) == (code, None)
    assert Wire(outpost).query("actors")


def test_a_later_client_can_say_hello(outpost):
    for version, answer in ((1, None), (2, "unsupported_version")):
        wire = Wire(outpost, hello=False)
        assert wire.ask(op="hello", version=version, features=["new"]).get("code") == answer


def test_a_client_that_does_not_say_hello_in_time_is_closed(tmp_path):
    with serving(field(tmp_path, "[limits]\nhello_seconds = 1"), "--paused") as server:
        eager = until(lambda: welcomed(Wire(server)))
        assert Wire(server, hello=False).read()["code"] == "timeout"
        assert Past(server, hello=False).read()["code"] == "timeout"
        assert eager.ask(op="status")["op"] == "result"


def test_the_limits_on_connections_and_requests(tmp_path):
    limits = "[limits]\nconnections = 2\ncommands_per_second = 5"
    with serving(field(tmp_path, limits), "--paused") as server:
        eager, silent, extra = Wire(server), Wire(server, hello=False), Wire(server, hello=False)
        assert extra.read()["code"] == "limit"
        silent.close()
        for ref in range(40):
            eager.send(op="pause", ref=ref)
        codes = [eager.read().get("code") for _ in range(40)]
        assert codes[:4] == [None] * 4 and codes.count("rate_limited") > 20


def test_a_client_that_stops_reading_delays_nobody_and_then_catches_up(tmp_path):
    with serving(crowded(tmp_path, "buffer_bytes = 65536"), "--paused") as server:
        stalled, driver = Wire(server, receive_buffer=4096), Wire(server)
        first = stalled.subscribe()
        driver.ask(op="step", ref=1, ticks=1200)
        assert by_id(stalled.query("actors")) == stalled.actors
        assert len(stalled.frames) < 600 and stalled.frames[-1]["full"]
        seqs = [event["seq"] for event in stalled.events()]
        assert seqs == list(range(len(first["entered"]) + 1, Wire(server).welcome["seq"] + 1))


def test_a_client_that_stays_stalled_is_dropped(tmp_path):
    with serving(crowded(tmp_path, "stall_seconds = 0.05"), "--paused") as server:
        stalled = Wire(server, receive_buffer=4096)
        stalled.subscribe()
        Wire(server).ask(op="step", ref=1, ticks=2000)
        with contextlib.suppress(ConnectionResetError):
            while stalled.socket.recv(1 << 20):
                pass
    assert "dropped a client" in server.logs


def test_a_world_that_cannot_keep_up_says_so_skips_no_tick_and_still_answers():
    with serving("skirmish", "--speed=1000") as server:
        wire = Wire(server)
        start = wire.subscribe(area=[0, 0, 1, 1])["tick"]
        assert [wire.read()["tick"] for _ in range(200)] == list(range(start + 1, start + 201))
        paused_at = wire.ask(op="pause", ref=1)["tick"]
        assert wire.ask(op="resume", ref=1)["tick"] == paused_at
    assert "cannot keep up" in server.logs


def test_the_python_clients(outpost):
    async def session():
        async with Client(outpost.address) as client:
            await client.subscribe()
            frames = asyncio.gather(client.frame(), client.frame())
            await asyncio.gather(client.step(2), client.query("map"), client.pause())
            assert [frame["full"] for frame in await frames] == [True, False]
            assert client.mirror.actors == by_id(await client.query("actors"))

    asyncio.run(session())
    with BlockingClient(outpost.address, timeout=0.5) as client:
        with pytest.raises(TimeoutError):
            client.frame()
        client.timeout = 30
        client.subscribe(area=[20, 10, 30, 30])
        assert client.mirror.named("sentry") == client.query("actor", actor="sentry")
        with pytest.raises(ServerError, match="unknown actor"):
            client.command({"do": "remove", "actor": "nobody"})
