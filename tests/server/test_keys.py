"""A key makes a resend safe, and costs a bounded amount."""

import os
import random

import msgpack
import pytest

from garrison.config.schema.settings import Limits
from garrison.server.storage.idempotency import IdempotencyKeys, players_key, request_checksum
from wire import MISBEHAVING, Wire, field, serving

BUGGY = os.environ | {"BUGGY_COMMANDS": "1"}


def spawning(name):
    return {"do": "spawn", "type": "player", "side": "players", "at": [5, 1], "name": name}


@pytest.mark.parametrize("stored", [True, False])
def test_a_key_that_is_used_for_something_else_is_refused(tmp_path, stored):
    arguments = field(tmp_path), "--paused", *("--data", tmp_path / "data") * stored
    with serving(*arguments, killed=True) as server:
        one, other = Wire(server), Wire(server)
        first = one.ask(op="command", key="k", command=spawning("a"))
        shuffled = dict(reversed(spawning("a").items()))
        assert other.ask(op="command", key="k", command=shuffled) == first
        for request in (
            {"op": "command", "command": spawning("b")},
            {"op": "command", "command": spawning("a"), "own": {}},
            {"op": "batch", "commands": [spawning("a")]},
        ):
            assert other.ask(key="k", **request)["code"] == "key_reused"
        live = one.query("actors")
        assert [actor["name"] for actor in live] == ["p", "a"]
    if stored:
        with serving(*arguments) as server:
            wire = Wire(server)
            assert wire.query("actors") == live
            assert wire.ask(op="command", key="k", command=spawning("b"))["code"] == "key_reused"


def test_keys_that_collide_within_one_commit_leave_the_journal_and_the_world_alike(tmp_path):
    arguments = field(tmp_path), "--paused", "--data", tmp_path / "data"
    requests = [
        {"op": "command", "key": "k", "command": {"do": "weather", "weather": "fog"}},
        {"op": "command", "key": "k", "command": spawning("clash"), "own": {}},
        {"op": "command", "command": spawning("after")},
    ]
    with serving(*arguments, killed=True) as server:
        wire, bodies = Wire(server), map(msgpack.packb, requests)
        wire.socket.sendall(b"".join(len(body).to_bytes(4, "big") + body for body in bodies))
        assert [wire.answer().get("code") for _ in requests] == [None, "key_reused", None]
        live = wire.query("digest")
    with serving(*arguments) as server:
        assert Wire(server).query("digest") == live


@pytest.mark.parametrize("verb", ["half_done", "unsendable"])
def test_a_bug_in_one_request_spares_the_others_and_is_replayed_alike(tmp_path, verb):
    arguments = field(tmp_path), *MISBEHAVING, "--paused", "--data", tmp_path / "data"
    with serving(*arguments, killed=True, env=BUGGY, failing=True) as server:
        wire = Wire(server)
        wire.send(op="command", key="k", command={"do": verb})
        wire.send(op="command", command={"do": verb})
        wire.send(op="command", command=spawning("after"))
        assert [wire.answer().get("code") for _ in range(3)] == ["internal", "internal", None]
        assert wire.ask(op="command", key="k", command={"do": verb})["code"] == "internal"
        live = wire.query("digest")
    with serving(*arguments, env=BUGGY, failing=True) as server:
        assert Wire(server).query("digest") == live


def test_a_key_outlives_its_answer(tmp_path):
    arguments = field(tmp_path, "[limits]\nanswer_bytes = 100"), "--data", tmp_path / "data"
    with serving(*arguments) as server:
        wire = Wire(server)
        for name in "abcdefghijklmno":
            last = wire.ask(op="command", key=name, command=spawning(name * 2))
        wire.do("remove", actor="aa")
    with serving(*arguments) as server:
        wire = Wire(server)
        assert wire.ask(op="command", key="o", command=spawning("oo")) == last
        refusal = wire.ask(op="command", key="a", command=spawning("aa"))
        assert refusal["code"] == "answer_gone" and "limits.answer_bytes" in refusal["message"]
        assert "aa" not in [actor["name"] for actor in wire.query("actors")]


@pytest.mark.parametrize("seed", range(5))
def test_keys_stay_within_both_limits_and_are_saved_whole(seed):
    rng, limits, answers = random.Random(seed), Limits(keys=40, answer_bytes=3000), {}
    keys = IdempotencyKeys(limits, None)
    for number in range(400):
        key = f"k{number}"
        answers[key] = None, number, [rng.random() for _ in range(rng.choice([0, 3, 100]))]
        keys.put(key, request_checksum(key), answers[key])
        assert keys.lookup(key, request_checksum(key)) == answers[key]
        saved = keys.saved()
        assert saved["keys"] == list(answers)[-40:]
        assert sum(len(kept or b"") for kept in saved["answers"]) <= 3000
        if rng.random() < 0.2:
            keys = IdempotencyKeys(limits, msgpack.unpackb(msgpack.packb(saved)))
        old = rng.choice(saved["keys"])
        recalled = keys.lookup(old, request_checksum(old))
        assert recalled == answers[old] or recalled[0] == "answer_gone"


def test_a_player_pushes_out_only_its_own_keys_and_all_players_together_are_bounded():
    limits = Limits(keys=40)
    keys, quiet = IdempotencyKeys(limits, None), players_key("quiet", "k")
    for key in ("of the game", quiet, *(players_key("loud", str(n)) for n in range(500))):
        keys.put(key, 1, (None, 0, {}))
    assert "of the game" in keys and quiet in keys and len(keys.saved()["keys"]) == 66
    again = IdempotencyKeys(limits, keys.saved())
    for one in (keys, again):
        for number in range(300):
            one.put(players_key(str(number), "k"), 1, (None, 0, {}))
    assert keys.saved() == again.saved() and len(keys.saved()["keys"]) <= 161
    assert "of the game" in keys and quiet not in keys
