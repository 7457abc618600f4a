"""A server spreads an army that is too large for one tick, and its client need not know."""

import pytest

from wire import Wire, serving


def raising(count, **more):
    groups = [{"type": "soldier", "count": count}]
    return {"do": "raise_army", "side": "red", "commander": "player", "groups": groups} | more


@pytest.fixture
def plain(tmp_path):
    path = tmp_path / "plain.toml"
    path.write_text("map.size = [200, 200]\n")
    return path


def counts(wire):
    return [one["count"] for one in wire.query("groups")]


@pytest.mark.parametrize("options", [["--paused"], []])
def test_every_figure_is_there_by_the_answer(plain, options):
    with serving(plain, *options) as server:
        wire = Wire(server)
        assert wire.ask(op="command", command=raising(2000))["result"] == {"groups": [1]}
        assert counts(wire) == [2000]
        assert wire.do("regroup", actors=list(range(1, 2001)))["result"] == {"group": 2}
        assert counts(wire)[-1] == 2000


def test_what_follows_in_a_batch_finds_the_whole_army(plain):
    with serving(plain, "--paused") as server:
        wire = Wire(server)
        commands = [raising(1), raising(2000), {"do": "remove", "actor": 2001}]
        answers = wire.ask(op="batch", commands=commands, key="once")["result"]
        assert [one["result"] for one in answers] == [{"groups": [1]}, {"groups": [2]}, {}]
        assert wire.ask(op="batch", commands=commands, key="once")["result"] == answers
        assert len(wire.query("actors")) == 2000


def test_it_is_replayed_after_a_kill_and_not_raised_twice(plain, tmp_path):
    arguments = plain, "--paused", "--data", tmp_path / "data"
    with serving(*arguments, killed=True) as server:
        wire = Wire(server)
        answer = wire.ask(op="command", command=raising(2000), key="once")["result"]
        digest = wire.query("digest")
    with serving(*arguments) as server:
        wire = Wire(server)
        assert wire.ask(op="command", command=raising(2000), key="once")["result"] == answer
        assert wire.query("digest") == digest


def test_one_that_cannot_be_checked_in_time_or_is_wrong_is_refused(plain):
    with serving(plain, "--paused") as server:
        wire = Wire(server)
        huge = raising(1, groups=[{"type": "soldier", "count": 10_000}] * 10)
        assert wire.ask(op="command", command=huge)["code"] == "limit"
        assert wire.ask(op="command", command=raising(2000, side=7))["code"] == "invalid"
        assert wire.ask(op="command", command=raising(2000, at=[-9, 0]))["code"] == "refused"
        assert wire.query("actors") == []
