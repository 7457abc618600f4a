"""A data folder, through kills, full disks and damage."""

import contextlib
import gzip
import os
import random
import resource
import shutil
import signal
import sqlite3
import threading
from pathlib import Path

import pytest

from garrison.server import World
from garrison.server.storage import replay
from wire import Wire, field, garrison, serving, until

SAMPLES = Path(__file__).parent / "stored"
NOISE = {"do": "sound", "class": "danger", "at": [30, 20], "radius": 40}


def spawn(wire, name):
    return wire.do("spawn", type="player", side="players", at=[5, 1], name=name)


def names(wire):
    return {actor["name"] for actor in wire.query("actors")}


def edit(folder, statement):
    with contextlib.closing(sqlite3.connect(folder / "world.db")) as db, db:
        return db.execute(statement).fetchall()


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.fixture
def kept(tmp_path):
    return field(tmp_path), "--data", tmp_path / "data"


def test_no_answered_command_is_lost_to_a_kill_at_any_moment(kept):
    rng, answered, tick = random.Random(0), {}, 0
    for life in range(int(os.environ.get("KILLS", "3")) + 1):
        with serving(*kept, "--snapshot-seconds=0.2", killed=True) as server:
            wire = Wire(server)
            assert wire.welcome["tick"] >= tick
            present = {actor["name"]: actor["id"] for actor in wire.query("actors")}
            assert answered.items() <= present.items()
            threading.Timer(rng.uniform(0.05, 0.7), server.kill).start()
            with contextlib.suppress(OSError, TypeError, ValueError):
                for number in range(40):
                    answer = spawn(wire, name := f"p{life}_{number}")
                    answered[name], tick = answer["result"]["id"], answer["tick"]
                    tick = wire.ask(op="step", ticks=rng.randint(0, 30))["tick"]
            server.wait()
    assert answered


def test_a_killed_world_and_a_stopped_one_go_on_as_the_same_world(tmp_path):
    arguments, twin = ("stealth", "--paused", "--data", tmp_path), World.load("stealth")
    for killed in (True, False, True):
        with serving(*arguments, killed=killed) as server:
            wire = Wire(server)
            assert wire.query("actors") == twin.actors()
            wire.ask(op="command", command=NOISE)
            twin.command(NOISE)
            wire.ask(op="step", ticks=40)
            twin.step(40)


def test_a_damaged_snapshot_falls_back_loudly_and_old_ones_are_pruned(kept):
    kept = *kept[:2], kept[2].with_name("it needs care")  # the words of another refusal
    with serving(*kept, "--paused") as server:
        wire = Wire(server)
        for name in "abcde":
            spawn(wire, name)
            assert wire.ask(op="save")["op"] == "result"
    assert edit(kept[2], "SELECT count(*) FROM snapshots") == [(3,)]
    damage = "UPDATE snapshots SET body = substr(body, 1, 300)"
    edit(kept[2], f"{damage} WHERE id > (SELECT min(id) FROM snapshots)")
    with serving(*kept) as server:
        assert names(Wire(server)) >= set("abcde")
    assert "a snapshot is damaged" in server.logs
    edit(kept[2], damage)
    assert "cannot be recovered" in garrison("serve", *kept, "--port=0").stderr


def test_a_full_disk_refuses_commands_and_loses_nothing(kept):
    ignore = lambda: signal.signal(signal.SIGXFSZ, signal.SIG_IGN)  # noqa: E731
    with serving(*kept, "--paused", killed=True, preexec_fn=ignore) as server:
        wire, unlimited = Wire(server), resource.RLIM_INFINITY
        spawn(wire, "before")
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (64, unlimited))
        refusal = spawn(wire, "during")
        assert refusal["code"] == "storage" and "world.db" in refusal["message"]
        assert wire.ask(op="save")["code"] == "storage"
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        assert spawn(wire, "after")["op"] == "result"
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (64, unlimited))
        assert wire.ask(op="step", ticks=7)["tick"] == 7
    with serving(*kept, "--paused") as server:
        wire = Wire(server)
        assert names(wire) & {"before", "during", "after"} == {"before", "after"}
        assert wire.welcome["tick"] == 7


def test_a_folder_in_use_or_for_another_map_or_version_is_refused_untouched(kept):
    with serving(*kept) as server:
        second = garrison("serve", *kept, "--port=0")
        assert second.returncode and "another server is using" in second.stderr
        assert spawn(Wire(server), "still")["op"] == "result"
    before = contents(kept[2])
    assert "another map" in garrison("serve", "outpost", *kept[1:], "--port=0").stderr
    assert contents(kept[2]) == before
    edit(kept[2], "PRAGMA user_version = 99")
    before = contents(kept[2])
    assert "needs a newer Garrison" in garrison("serve", *kept, "--port=0").stderr
    assert contents(kept[2]) == before


def test_a_recording_verifies_and_can_be_wound_to_any_tick(tmp_path):
    file, seen = tmp_path / "run.rec", {}
    with serving("stealth", "--paused", "--record", file) as server:
        wire = Wire(server)
        for tick in (20, 40, 60):
            assert wire.ask(op="command", command=NOISE)["op"] == "result"
            wire.ask(op="step", ticks=10)
            seen[tick - 10] = wire.query("actors"), wire.query("why", actor=2)
            wire.ask(op="step", ticks=10)
            wire.ask(op="save")
    assert garrison("verify", file).returncode == 0
    with serving(file, verb="view") as server:
        wire = Wire(server)
        assert wire.ask(op="status")["result"]["recording"]["last"] == 60
        for tick in (50, 10, 30):
            wire.ask(op="seek", tick=tick)
            assert (wire.query("actors"), wire.query("why", actor=2)) == seen[tick]
        assert wire.do("remove", actor=2)["code"] == "refused"
        assert "0 to 60" in wire.ask(op="seek", tick=61)["message"]
    with contextlib.closing(sqlite3.connect(file)) as db, db:
        db.execute("UPDATE journal SET tick = tick + 5 WHERE id = 2")
    run = garrison("verify", file)
    assert run.returncode == 1 and "at tick 40, differs in" in run.stdout + run.stderr


def test_verify_says_that_a_recording_has_too_few_snapshots(tmp_path):
    with replay.recorder(file := tmp_path / "run.rec", World.load("outpost")):
        pass
    with contextlib.closing(sqlite3.connect(file)) as db, db:
        db.execute("DELETE FROM snapshots WHERE id > (SELECT min(id) FROM snapshots)")
    run = garrison("verify", file)
    assert run.returncode == 0 and run.stdout.startswith("Nothing was checked")
    with contextlib.closing(sqlite3.connect(file)) as db, db:
        db.execute("DELETE FROM snapshots")
    run = garrison("verify", file)
    assert run.returncode == 2 and "has no snapshot" in run.stderr


def test_a_change_to_the_c_library_makes_another_build(tmp_path, monkeypatch):
    monkeypatch.setattr(replay, "files", lambda package: tmp_path / package)
    (source := tmp_path / "garrison.native/src/sight.c").parent.mkdir(parents=True)
    builds = []
    for text in ("one", "two", "one"):
        source.write_text(text)
        builds.append(replay.build_id.__wrapped__())
    assert builds[0] == builds[2] != builds[1]


def test_snapshots_are_taken_by_themselves(kept):
    with serving(*kept, "--snapshot-seconds=0.1"):
        until(lambda: edit(kept[2], "SELECT max(tick) FROM snapshots")[0][0] > 0)


@pytest.mark.parametrize("version", "1234")
def test_what_each_version_stored_still_opens(tmp_path, version):
    """The samples are never made again: a new version adds its own."""
    shutil.copytree(SAMPLES / version, tmp_path, dirs_exist_ok=True)
    world = World.restore(gzip.decompress((tmp_path / "snapshot.gz").read_bytes()))
    assert world.tick == 30 and world.actor("saved")["x"] == 5
    world.step(30)
    with serving(tmp_path / "field.toml", "--data", tmp_path / "data", "--paused") as server:
        wire = Wire(server)
        assert wire.welcome["tick"] == 45 and names(wire) >= {"saved", "journalled"}
    with serving(tmp_path / "recording", verb="view") as server:
        wire = Wire(server)
        wire.ask(op="seek", tick=45)
        assert names(wire) >= {"saved", "journalled"}


def test_keys_and_the_parts_of_a_batch_that_version_2_stored_answer_as_before(tmp_path):
    shutil.copytree(SAMPLES / "2", tmp_path, dirs_exist_ok=True)
    with serving(tmp_path / "field.toml", "--data", tmp_path / "data", "--paused") as server:
        wire = Wire(server)
        place = {"do": "place", "actor": "p", "at": [2, 1]}
        for key, tick in (("saved", 0), ("journalled", 30)):
            answer = wire.ask(op="batch", key=key, commands=[place] * 200)
            assert (answer["tick"], len(answer["result"])) == (tick, 200)
            assert wire.ask(op="batch", key=key, commands=[place])["code"] == "key_reused"


def test_keys_of_version_1_answer_as_before_and_a_map_that_it_misread_keeps_its_cells(tmp_path):
    shutil.copytree(SAMPLES / "1/tiled", tmp_path, dirs_exist_ok=True)
    for warns in (True, False):
        with serving(tmp_path / "yard.tmx", "--data", tmp_path / "data", "--paused") as server:
            wire = Wire(server)
            for key, tick, actor in (("saved", 0, 1), ("journalled", 5, 4)):
                answer = wire.ask(op="command", key=key, command=NOISE)
                assert (answer["tick"], answer["result"]) == (tick, {"id": actor})
            assert len(wire.ask(op="batch", key="batch", commands=[NOISE] * 3)["result"]) == 2
            assert names(wire) == set("abcd") and wire.query("map")["rows"][3] == ".#........"
        assert ("now reads differently" in server.logs) == warns
    assert World.load(tmp_path / "yard.tmx").query({"what": "map"})["rows"][3] == "...#......"
