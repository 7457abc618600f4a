"""Reports, one write in a tick, even rates, and the memory of clients that do not read."""

import contextlib
import signal
from itertools import pairwise

import pytest

from wire import Wire, field, metric, reached, serving, until

both_ways = pytest.mark.parametrize("detour", [False, True], ids=["server", "gateway"])
OTHER = {"name": "q", "type": "player", "side": "players", "at": [50, 1]}


@both_ways
def test_reports_are_not_answered_and_only_the_latest_counts(tmp_path, detour):
    arguments = field(tmp_path, actors=[OTHER]), "--data", tmp_path / "data"
    with serving(*arguments, killed=True) as server, reached(server, detour) as front:
        wire = Wire(front)
        own = wire.query("actor", actor="p")
        wire.send(op="report", places=[["p", 30, 1], [own["id"], 40, 1], ["q", 51, 1], ["p", 1, 1]])
        moved = wire.ask(op="query", ref=7, what="actor", actor="p")
        assert moved["ref"] == 7 and moved["result"]["x"] == 1
        wire.send(op="report", places=[["q", 9, 1], ["q", 51.2, 1], ["ghost", 1, 1]])
        assert (refusal := wire.read())["ref"] == "report" and "ghost" in refusal["message"]
        assert wire.query("actor", actor="q")["teleports"] == 0
        for bad in ({}, {"places": 1}, {"places": [], "x": 1}, {"places": [[]] * 5000}):
            assert wire.ask(op="report", **bad)["ref"] == "report"
        wire.ask(op="pause")
        wire.subscribe()
        wire.send(op="report", places=[["p", 2, 1]])
        assert wire.read()["op"] == "frame" and wire.actors[own["id"]]["x"] == 2
    with serving(*arguments) as server:
        assert [actor["x"] for actor in Wire(server).query("actors")] == [2, 51.2]


@both_ways
def test_a_compact_subscriber_gets_one_write_in_a_tick_and_its_answers_in_order(tmp_path, detour):
    with serving(field(tmp_path)) as server, reached(server, detour) as front:
        wire = Wire(front)
        tick, writes = (
            wire.subscribe(encoding="compact", rate=10)["tick"],
            metric(front, "writes_total"),
        )
        for burst in range(12):
            for ref in range(5):
                wire.send(
                    op="command", ref=ref, command={"do": "place", "actor": "p", "at": [burst, 1]}
                )
            assert [wire.answer()["ref"] for _ in range(5)] == [*range(5)]
        written = metric(front, "writes_total") - writes
        assert 12 <= written <= wire.ask(op="status")["tick"] - tick + 1


def test_a_crowd_is_let_in_within_a_few_ticks_of_a_server_that_cannot_keep_up():
    with (
        serving("skirmish", "--npcs=300", "--speed=1000") as server,
        contextlib.ExitStack() as stack,
    ):
        server.send_signal(signal.SIGSTOP)
        crowd = [
            stack.enter_context(contextlib.closing(Wire(server, hello=False))) for _ in range(100)
        ]
        for wire in crowd:
            wire.send(op="hello", version=1)
        server.send_signal(signal.SIGCONT)
        ticks = [wire.read()["tick"] for wire in crowd]
        assert max(ticks) - min(ticks) < 30


def test_a_rate_that_does_not_divide_the_ticks_is_even_and_reported(tmp_path):
    with serving(field(tmp_path), "--paused") as server:
        wire = Wire(server)
        assert "rate" not in wire.subscribe(rate=10) and wire.subscribe(rate=7)["rate"] == 7.5
        wire.frames.clear()
        wire.ask(op="step", ticks=40)
        assert {b["tick"] - a["tick"] for a, b in pairwise(wire.frames)} == {4}


@both_ways
def test_clients_whose_frames_fall_in_different_ticks_stay_apart_after_a_load(tmp_path, detour):
    arguments = field(tmp_path), "--paused", "--data", tmp_path / "data"
    with serving(*arguments) as server, reached(server, detour) as front:
        game, wires = Wire(server), [Wire(front) for _ in range(3)]
        game.ask(op="save", slot="early")
        for wire in wires:
            wire.subscribe(rate=10)
            game.ask(op="step", ticks=1)
        game.ask(op="load", slot="early")
        game.ask(op="step", ticks=20)
        for wire in wires:
            wire.ask(op="status")
        beats = [{one["tick"] % 3 for one in wire.frames if 3 < one["tick"] < 20} for wire in wires]
        assert sorted(map(sorted, beats)) == [[0], [1], [2]]


def test_clients_that_do_not_read_share_a_few_buffers(tmp_path):
    """Alone, each would be sent a megabyte more than the kernel takes before it is skipped."""
    with serving("skirmish", "--npcs=300", "--paused") as server, contextlib.ExitStack() as stack:
        game, sent = Wire(server), []
        for count in (1, 24):
            stalled = [Wire(server, receive_buffer=4096) for _ in range(count)]
            for wire in stalled:
                stack.callback(wire.close)
                wire.send(op="subscribe")
            before = metric(server, "sent_bytes_total")

            def all_skipped():
                frames = metric(server, "frames_total")
                game.ask(op="step", ticks=20)
                return metric(server, "frames_total") == frames

            until(all_skipped)
            sent.append((metric(server, "sent_bytes_total") - before) / count)
        assert sent[1] < sent[0] - 600_000
