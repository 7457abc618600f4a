"""No request holds the clock up: it is refused, spread, sliced or paced."""

import asyncio
import json
import random
import socket

import msgpack
import pytest

from garrison.server.net import throttle
from garrison.server.net.transcoding import PIECE, as_json
from wire import HELD_BATCHES, Wire, by_id, field, serving, until

SPAWN = {"do": "spawn", "type": "player", "side": "players"}


def spawns(count):
    return [SPAWN | {"name": f"n{n}", "at": [n % 59 + 0.5, n % 3 + 0.5]} for n in range(count)]


def test_a_command_past_the_limit_on_work_is_refused_by_name(tmp_path):
    with serving(field(tmp_path, "[limits]\nrequest_work = 1"), "--paused") as server:
        wire = Wire(server)
        refusal = wire.ask(op="command", command=spawns(1)[0])
        assert refusal["code"] == "limit" and "limits.request_work" in refusal["message"]
        codes = [one["code"] for one in wire.ask(op="batch", commands=[*spawns(1), {}])["result"]]
        assert codes == ["limit", "invalid"] and len(wire.query("actors")) == 1


def test_a_heavy_batch_is_spread_over_ticks_in_order(tmp_path):
    with serving(field(tmp_path, "[limits]\nrequest_work = 1000"), "--speed=10") as server:
        wire = Wire(server)
        wire.subscribe(fields=["name"])
        wire.send(op="batch", commands=spawns(500))
        wire.send(op="query", what="actors")
        assert [one["result"]["id"] for one in wire.answer()["result"]] == list(range(2, 502))
        assert sum(bool(frame["entered"]) for frame in wire.frames) > 2
        assert len(wire.answer()["result"]) == 501


def test_a_batch_that_a_kill_cut_short_is_finished_by_its_resend(tmp_path):
    limits = "[limits]\nrequest_work = 1000\nkeys = 3\nanswer_bytes = 10"
    arguments = field(tmp_path, limits), "--data", tmp_path / "data"
    batch = {"op": "batch", "key": "k", "commands": spawns(800)}
    (tmp_path / "hold").touch()
    with serving(*arguments, *HELD_BATCHES, cwd=tmp_path, killed=True) as server:
        watcher = Wire(server)
        Wire(server).send(**batch)
        until(lambda: watcher.ask(op="status")["result"]["actors"] > 1)
    with serving(*arguments) as server:
        wire = Wire(server)
        assert 1 < len(wire.query("actors")) < 801
        other = Wire(server)
        for key in "abcde":
            other.ask(op="batch", key=key, commands=[])
        wire.send(**batch)
        for key in "fghij":
            other.ask(op="batch", key=key, commands=[])
        answer = wire.answer()
        assert [one["result"]["id"] for one in answer["result"]] == list(range(2, 802))
        assert len(wire.query("actors")) == 801


def test_viewers_together_get_their_share_and_cheap_requests_do_not_wait(monkeypatch):
    now = [100.0]

    async def sleep(seconds):
        now[0] += seconds

    monkeypatch.setattr(throttle, "monotonic", lambda: now[0])
    monkeypatch.setattr(throttle.asyncio, "sleep", sleep)

    async def hammer():
        limiter = throttle.Throttle(0.1)
        for _ in range(100):
            if limiter.must_wait("digest"):
                await limiter.wait()
            now[0] += 0.2
            limiter.charge("digest", 0.2)
            limiter.charge("actor", 0.0001)
            assert not limiter.must_wait("actor")

    asyncio.run(hammer())
    assert 0.09 < 100 * 0.2 / (now[0] - 100) < 0.11


@pytest.mark.parametrize("more", [{}, {"unknown": [0] * 150_000}], ids=["answered", "refused"])
def test_a_viewer_is_paced_and_a_game_is_not(tmp_path, more):
    (tokens := tmp_path / "tokens").write_text("viewer viewer-token-1\ngame game-token-123")
    (scenario := tmp_path / "s.toml").write_text(
        "[map]\nsize = [1000, 1000]\n[limits]\nviewer_share = 1e-6"
    )
    with serving(scenario, "--tokens", tokens, "--paused") as server:
        viewer, game = Wire(server, token="viewer-token-1"), Wire(server, token="game-token-123")
        viewer.socket.settimeout(1)
        with pytest.raises(TimeoutError):
            for _ in range(500):
                viewer.ask(op="query", what="digest", **more)
        assert len({game.query("digest") for _ in range(20)}) == 1
        assert Wire(server, token="viewer-token-1").ask(op="status")["op"] == "result"


@pytest.mark.parametrize(
    "view", [{}, {"area": [60, 60, 110, 110]}, {"events": ["died", "hit"], "follow": [5]}]
)
def test_coming_back_from_far_behind_brings_the_events_that_staying_did(view):
    with serving("skirmish", "--npcs=600", "--paused") as server:
        stayer = Wire(server)
        stayer.do("hide", actor=5)  # so that it lives to be followed
        since = stayer.subscribe(**view)["seq"]
        stayer.ask(op="step", ticks=400)
        back = Wire(server)
        assert stayer.frames[-1]["seq"] - since > 2000
        frame = back.subscribe(since=since, **view)
        assert frame["seq"] == stayer.frames[-1]["seq"] and "missed" not in frame
        if "follow" in view:  # its circle has moved meanwhile
            assert {event["kind"] for event in frame["events"]} <= set(view["events"])
        else:
            assert frame["events"] == stayer.events() != []


def test_a_link_that_is_slow_only_for_the_full_frame_gets_past_it(tmp_path):
    scenario = field(tmp_path, "[limits]\nbuffer_bytes = 4096\ncommands_per_second = 100000")
    with serving(scenario, "--paused") as server:
        driver, slow = Wire(server), Wire(server, receive_buffer=4096)
        for part in range(4):
            many = [one | {"name": f"{part}{one['name']:>60}"} for one in spawns(4000)]
            driver.ask(op="batch", commands=many)
        slow.send(op="subscribe")
        until(lambda: slow.socket.recv(1, socket.MSG_PEEK))
        driver.do("place", actor="p", at=[20, 1])
        driver.ask(op="step", ticks=3)
        assert [slow.read()["full"] for _ in range(2)] == [True, False]
        assert slow.actors == by_id(driver.query("actors"))


def tree(rng, depth):
    if not depth:
        return rng.choice([None, True, -1, 0.25, 'a"é\n' * rng.randint(0, 900), [], {}])
    items = [tree(rng, depth - 1) for _ in range(rng.randint(0, 9))]
    return rng.choice([items, {f'k"{n}': item for n, item in enumerate(items)}])


def test_a_large_message_is_the_same_in_json():
    messages = [{"op": "result", "result": tree(random.Random(seed), 4)} for seed in range(12)]
    assert sum(len(msgpack.packb(message)) > 3 * PIECE for message in messages) > 3
    for message in messages:
        assert json.loads(asyncio.run(as_json(msgpack.packb(message)))) == message
