"""The load test: its clients, and the checks that it makes of what they are sent."""

import asyncio
import json
import math
import os
import socket
from types import SimpleNamespace

import pytest
from clients.writing import ACTOR, Writer, framed
from clients.writing_compact import CompactWriter

from garrison.protocol import BlockingClient
from garrison.protocol.compact import CompactUnpacker
from garrison.server.tools.loadtest import endpoints
from garrison.server.tools.loadtest.readers import BinaryReader, PlainReader
from garrison.server.tools.loadtest.stats import Stats
from garrison.server.tools.loadtest.walking import Ground, Walker
from wire import garrison, serving

TOKEN = "a-token-for-the-load"
ENV = os.environ | {"GARRISON_TOKEN": TOKEN, "GARRISON_PLAYER_SECRET": "s" * 32}
CAST = {1: {}, 2: {"x": 3.0, "heading": 359.9, "data": {"a": [1]}}, 3: {"x": 10.5}}
encodings = pytest.mark.parametrize("encoding", ["compact", "packed", "plain"])


@pytest.fixture(scope="module")
def server():
    with serving("skirmish", "--npcs=100", env=ENV) as server:
        yield server


def load(*arguments, env=ENV):
    """For long enough that some of it is left after a stall."""
    return garrison("loadtest", "--clients=6", "--seconds=3", "--json", *arguments, env=env)


def passed(run):
    assert run.returncode == 0, run.stdout + run.stderr
    report = json.loads(run.stdout)
    assert report["answers"] and report["bytes_per_changed_actor"] and report["own_cpu_share"]
    return report


def test_it_checks_every_mirror_and_fails_on_a_missed_threshold(server):
    report = passed(load(server.address, "--stalled=1", "--churn=6", "--budget=5000"))
    assert report["checked_mirrors"] > 6 and report["wrong_mirrors"] == report["dropped"] == 0
    run = load(
        server.address, "--encoding=plain", "--moves=place", "--min-frames=99", "--max-p99=0"
    )
    assert run.returncode == 1 and "p99" in run.stderr and "--min-frames" in run.stderr
    assert json.loads(run.stdout)["answers"] > 6 and "mirror" not in run.stderr


def test_players_with_tokens_are_spread_over_the_addresses_and_are_removed(server):
    with serving(server.address, verb="gateway", env=ENV) as gateway:
        passed(load(gateway.address, server.address, "--players", "--encoding=packed"))
    with BlockingClient(server.address, token=TOKEN) as client:
        assert not [one for one in client.query("actors") if "load-" in (one["name"] or "")]
    run = load(server.address, "--players", env=ENV | {"GARRISON_PLAYER_SECRET": ""})
    assert run.returncode == 2 and "GARRISON_PLAYER_SECRET" in run.stderr


def test_a_name_stands_for_all_of_its_addresses_in_the_family_that_listens(monkeypatch):
    async def listens(ip, port):
        return ":" not in ip

    ips = ("::1", socket.AF_INET6), ("127.0.0.2", socket.AF_INET), ("127.0.0.1", socket.AF_INET)
    found = [(family, 0, 0, "", (ip, 9)) for ip, family in ips]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: found)
    monkeypatch.setattr(endpoints, "_listens", listens)
    spread = asyncio.run(endpoints.find_endpoints(SimpleNamespace(addresses=["g:9"], tls=None)))
    assert [one[:2] for one in spread] == [("127.0.0.1", 9), ("127.0.0.2", 9)]


class Watcher:
    """A reader that follows actor 1 at 10 m, and is given its messages in small pieces."""

    def __init__(self, encoding, is_player=False):
        self.out, self.stats = (CompactWriter if encoding == "compact" else Writer)(), Stats()
        self.unpacker = CompactUnpacker(self.out.welcome) if encoding == "plain" else None
        plain = PlainReader(self.stats, True)
        self.reader = plain if self.unpacker else BinaryReader(self.stats.tally)
        self.reader.restart()
        self.reader.follow(1, 10, is_player)
        assert self.give(self.out.welcome) == [self.out.welcome]
        self.frame(0, entered=CAST, full=True)

    def give(self, *messages):
        data = b"".join(map(framed, messages))
        return [one for at in range(0, len(data), 99) for one in self.reader.read(data[at:][:99])]

    def frame(self, *arguments, **keys):
        frame = self.out.frame(*arguments, **keys)
        assert self.give(self.unpacker.expand(frame) if self.unpacker else frame) == []

    def finds_wrong(self, cast):
        before = self.stats.totals()
        truth = [ACTOR | {"id": id} | fields for id, fields in cast.items()]
        for actor in truth if self.unpacker else ():
            actor["heading"] = round(actor["heading"] * 256 / 360) % 256 * 360 / 256
        self.give({"op": "result", "ref": "check", "result": truth})
        counted = self.stats.totals() - before
        assert counted["checked_mirrors"] == 1 and not counted["bytes"]
        return bool(counted["wrong_mirrors"])


@encodings
def test_each_way_for_a_mirror_to_be_wrong_is_found(encoding):
    watcher = Watcher(encoding)
    assert not watcher.finds_wrong(CAST | {4: {"y": 10.5}}) and not watcher.reader.fault
    changes = {"x": 3.02}, {"heading": 2.0}, {"action": "run"}, {"data": {"a": [2]}}, {"target": 1}
    casts = [CAST | {2: CAST[2] | change} for change in changes]
    casts += [CAST | {4: {"y": 9.0}}, *({id: CAST[id] for id in CAST if id != n} for n in CAST)]
    assert all(map(watcher.finds_wrong, casts)) and "actor 3" in watcher.reader.fault
    watcher.frame(3, {3: {"x": 11.5}})
    assert watcher.finds_wrong(CAST | {3: {"x": 11.5}})


@encodings
def test_a_players_list_may_lack_only_the_actors_that_linger(encoding):
    watcher = Watcher(encoding, is_player=True)
    assert not watcher.finds_wrong({1: {}, 2: CAST[2]}) and watcher.finds_wrong({1: {}, 3: CAST[3]})


@encodings
def test_changes_and_events_that_are_repeated_or_missed_are_counted(encoding):
    watcher = Watcher(encoding)
    watcher.frame(3, {1: {"x": 1}, 2: {"x": 1}}, events=[{"kind": "a"}, {"kind": "b"}])
    watcher.frame(6, events=[{"kind": "b", "seq": 2}], missed=4)
    totals = watcher.stats.totals()
    names = "frames", "changed", "events", "disordered", "missed", "tick"
    assert [totals[name] for name in names] == [3, 2, 3, 1, 4, 6]


def test_a_frame_that_cannot_be_read_says_why():
    watcher = Watcher("compact")
    with pytest.raises(ValueError, match="frame: compact"):
        watcher.give(watcher.out.frame(3) | {"compact": b"\xff"})


def test_a_walker_keeps_to_open_ground():
    rows = ["........", "..###...", "........", "........"]
    legend = {glyph: {"blocked": glyph == "#", "door": False, "harm": 0} for glyph in ".#"}
    ground = Ground({"origin": [0, 0], "cell": 1, "width": 8, "rows": rows, "legend": legend})
    walker = Walker(ground, 10, 9)
    walker.heading = 0
    walker.put((5.5, 3))
    for _ in range(200):
        for _ in range(9):
            walker.step()
            assert min(walker.x, walker.y) > 0
            assert rows[math.floor(walker.y)][math.floor(walker.x)] == "."
        walker.turn()
