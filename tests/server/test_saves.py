"""Saved games in named slots, on a server with clients."""

import gc
import json
import os
import random
import shutil
import sqlite3
import subprocess
import time
import unicodedata
from contextlib import closing
from pathlib import Path

import pytest

from garrison.protocol import BlockingClient
from garrison.protocol.messages import slot_name
from garrison.server import World
from garrison.server.storage import backups
from garrison.server.storage.journal import ServerState
from garrison.server.storage.replay import verify
from garrison.server.storage.slots import Slots, encode_slot, file_name
from garrison.server.storage.store import Store
from garrison.server.tools.bench_slots import bench_loads
from scenes import open_ground, scene_text
from tools import need
from wire import HELD_BATCHES, Wire, by_id, garrison, serving, until

HERE = Path(__file__).parent
GUARD = {"name": "guard", "type": "soldier", "side": "players", "at": [9, 1], "wander": 3}
TOKENS = {"GARRISON_TOKEN": "a-game-s-token", "GARRISON_VIEWER_TOKEN": "a-viewer-s-token"}


def level(path, toml="", width=60, **ground):
    drawing = "p" + open_ground(width, 3)[1:]
    path.write_text(scene_text(drawing, toml, ground=ground, actors=[GUARD]))
    return path


def arguments(folder, toml=""):
    return level(folder / "field.toml", toml), "--paused", "--no-watch", "--data", folder / "data"


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saves")
    limits = "[limits]\nslots = 8\nrequest_work = 300"
    with serving(*arguments(folder, limits), *HELD_BATCHES, cwd=folder) as server:
        server.folder = folder
        Wire(server).ask(op="save", slot="start")
        yield server


@pytest.fixture
def server(shared):
    """One server for several tests. Each finds its first world, and only the slot `start`."""
    with BlockingClient(shared.address) as client:
        client.load("start")
        for one in client.slots():
            if one["slot"] != "start":
                client.delete_slot(one["slot"])
    return shared


def spawn(wire, name=None, x=20, **more):
    command = {"do": "spawn", "type": "player", "side": "players", "name": name, "at": [x, 1]}
    return wire.ask(op="command", command=command, **more)["result"]["id"]


def test_a_load_gives_the_saved_world_and_the_same_future_and_seq_goes_on(server):
    wire, watcher = Wire(server), Wire(server)
    wire.subscribe()
    watcher.subscribe(rate=0.1)
    wire.ask(op="step", ticks=20)
    saved = wire.ask(op="save", slot="quick", label="By the well")["result"]
    assert saved in wire.ask(op="slots")["result"]
    assert (saved["tick"], saved["label"]) == (20, "By the well")
    assert abs(saved["saved_at"] - time.time()) < 60
    assert saved["bytes"] == (server.folder / "data/slots/quick.slot").stat().st_size
    digests = []
    for _ in range(2):
        digests.append([wire.query("digest")])
        spawn(wire, "late")
        wire.ask(op="step", ticks=90)
        digests[-1].append(wire.query("digest"))
        answer = wire.ask(op="load", slot="quick")
        assert (answer["tick"], answer["result"]) == (
            20,
            {"slot": "quick", "tick": 20, "changed": []},
        )
        assert wire.frames[-1]["full"] and wire.actors == by_id(wire.query("actors"))
    assert digests[0] == digests[1]
    assert by_id(watcher.query("actors")) == watcher.actors
    seqs = [event["seq"] for event in wire.events()]
    assert seqs == list(range(seqs[0], seqs[-1] + 1)) and watcher.events() == wire.events()
    assert Wire(server).subscribe(since=seqs[0] - 1)["events"] == wire.events()
    assert [event["slot"] for event in wire.events() if event["kind"] == "loaded"] == ["quick"] * 2


def test_packed_mirrors_and_map_mirrors_follow_a_load(server):
    with BlockingClient(server.address) as client, BlockingClient(server.address) as away:
        client.subscribe(encoding="packed")
        client.command({"do": "set_cells", "rect": [5, 0, 6, 1], "glyph": "#"})
        client.command({"do": "remove", "actor": "guard"})
        maps = client.load_map(), away.load_map()
        assert [one.glyphs(0)[5] for one in maps] == ["#", "#"]
        client.load("start")
        assert client.mirror.named("guard")["x"] == 9
        # Its first frame answers its request, so only the event can tell it of the load.
        away.subscribe()
        assert [one.load_map().glyphs(0)[5] for one in (client, away)] == [".", "."]


def test_a_view_follows_a_name_and_never_whoever_takes_an_id(server):
    wire, by_name, by_number = Wire(server), Wire(server), Wire(server)
    spawn(wire, "hero", x=50)
    wire.ask(op="save", slot="far")
    wire.ask(op="load", slot="start")
    stranger = spawn(wire, x=30)
    spawn(wire, "hero", x=20)
    by_name.subscribe(follow="hero", radius=2)
    by_number.subscribe(follow=stranger, radius=2)
    by_number.ask(op="break", actor="hero")
    wire.ask(op="load", slot="far")
    assert wire.query("actor", actor="hero")["id"] == stranger
    assert wire.ask(op="step", ticks=2)["op"] == "result"
    for client, seen in ((by_name, [50]), (by_number, [])):
        client.ask(op="status")
        assert [actor["x"] for actor in client.actors.values()] == seen


def test_an_owner_keeps_only_the_actors_that_the_saved_game_has(server):
    wire, owner = Wire(server), Wire(server)
    spawn(owner, "early", own={})
    wire.ask(op="save", slot="quick")
    late = spawn(owner, own={})
    wire.ask(op="load", slot="quick")
    assert spawn(wire, "other") == late
    assert owner.ask(op="own", actor=late, again=True)["code"] == "not_found"
    owner.close()
    until(lambda: "early" not in [actor["name"] for actor in wire.query("actors")])
    assert wire.query("actor", actor=late)["name"] == "other"


def test_no_request_from_before_a_load_is_applied_after_it(server):
    wire, busy, stepping = Wire(server), Wire(server), Wire(server)
    first = spawn(wire, "once", key="spawn")
    batch = {"op": "batch", "commands": [{"do": "place", "actor": "p", "at": [30, 1]}] * 4000}
    (hold := server.folder / "hold").touch()
    busy.send(**batch, key="batch")
    stepping.send(op="step", ticks=100_000)
    until(lambda: wire.query("actor", actor="p")["x"] == 30)
    load = wire.ask(op="load", slot="start", key="load")
    hold.unlink()
    assert "a saved game was loaded" in busy.answer()["message"] and stepping.answer()["tick"] == 0
    assert spawn(wire, "once", key="spawn") == first
    assert busy.ask(**batch, key="batch")["code"] == "refused"
    assert [actor["x"] for actor in wire.query("actors")] == [0.5, 9]
    wire.ask(op="step", ticks=3)
    assert wire.ask(op="load", slot="start", key="load") == load
    assert wire.ask(op="status")["tick"] == 3


def test_a_name_is_never_a_path_and_slots_are_bounded(server):
    wire = Wire(server)
    for name in ("../x", "a/b", "a\\b", "/x", "..", ".", "~", "C:x", "", " a", "a\0", "é" * 32, 7):
        for op in ("save", "load", "delete_slot"):
            refusal = wire.ask(op=op, slot=name)
            assert refusal["code"] == "invalid" and "slot" in refusal["message"]
    assert wire.ask(op="save", label="no slot")["code"] == "invalid"
    assert 'did you mean "start"' in wire.ask(op="load", slot="stat")["message"]
    assert wire.ask(op="delete_slot", slot="stat")["code"] == "not_found"
    names = ["CON", "Start", "a.b?", "con", "ゲーム 1", "é", "%41"]
    for name in names:
        assert wire.ask(op="save", slot=name)["result"]["slot"] == name
    assert [one["slot"] for one in wire.ask(op="slots")["result"]] == sorted([*names, "start"])
    assert "limits.slots" in wire.ask(op="save", slot="ninth")["message"]
    assert wire.ask(op="save", slot=unicodedata.normalize("NFD", "é"))["result"]["slot"] == "é"


def test_names_stay_apart_on_any_file_system():
    rng = random.Random(1)
    names = {
        slot_name("".join(rng.choices("aA+%41.é*conCON", k=3)).strip(".") or "a")
        for _ in range(3000)
    }
    files = {file_name(name) for name in names | {"con"}}
    assert len(files) == len(names | {"con"}) and "con.slot" not in files
    assert all(file.isascii() and file == file.lower() and "*" not in file for file in files)


def test_a_damaged_slot_leaves_the_world_as_it_was(server):
    wire, rng, path = Wire(server), random.Random(1), server.folder / "data/slots/bad.slot"
    whole = path.with_name("start.slot").read_bytes()
    wire.subscribe()
    wire.ask(op="step", ticks=5)
    before, frames = wire.query("digest"), len(wire.frames)
    damaged = [b"", whole[:20], whole[:-1], whole + b"more", encode_slot(b"no world", 0, 0.0, None)]
    for at in [*range(0, 64, 3), *rng.sample(range(len(whole)), 10)]:
        damaged.append(whole[:at] + bytes([whole[at] ^ 0x08]) + whole[at + 1 :])
    for content in damaged:
        path.write_bytes(content)
        refusal = wire.ask(op="load", slot="bad")
        assert refusal["code"] == "storage" and refusal["message"].startswith('slot: "bad"')
    path.write_bytes(encode_slot(World.load("outpost").save(), 0, 0.0, None))
    assert "another map" in wire.ask(op="load", slot="bad")["message"]
    path.write_bytes(whole[:8] + b"\0\x09" + whole[10:])
    assert "needs a newer Garrison" in wire.ask(op="slots")["result"][0]["error"]
    assert (wire.query("digest"), len(wire.frames)) == (before, frames)


def test_slots_need_a_data_folder_and_the_role_game(tmp_path):
    requests = [{"op": op, "slot": "a"} for op in ("save", "load", "delete_slot")] + [
        {"op": "slots"}
    ]
    with serving(level(tmp_path / "field.toml"), env=os.environ | TOKENS) as server:
        game, viewer = (Wire(server, token=token) for token in TOKENS.values())
        assert all("--data" in game.ask(**request)["message"] for request in requests)
        assert {viewer.ask(**request)["code"] for request in requests} == {"forbidden"}
        assert "admin" in game.ask(op="save", slot=None)["message"]


def test_a_crash_a_backup_and_a_recording_have_a_load_whose_slot_has_gone(tmp_path):
    kept, recording = arguments(tmp_path), tmp_path / "run.rec"
    with serving(*kept, "--record", recording, killed=True) as server:
        wire = Wire(server)
        wire.do("place", actor="p", at=[2.5, 0.5])
        wire.ask(op="step", ticks=10)
        wire.ask(op="save", slot="quick")
        wire.ask(op="step", ticks=50)
        wire.ask(op="save", slot="later")
        wire.ask(op="save")
        level(kept[0], patches=[{"rect": [2, 0, 3, 1]}])
        assert wire.ask(op="reload")["result"]["map"] == {"actors_moved": 1}
        wire.ask(op="load", slot="quick")
        wire.ask(op="step", ticks=5)
        assert wire.ask(op="save")["result"] == {"tick": 15}
        wire.ask(op="load", slot="quick")
        wire.ask(op="delete_slot", slot="quick")
        digest, seq = wire.query("digest"), Wire(server).welcome["seq"]
    assert backups.back_up(kept[-1], tmp_path / "backup.db") == {"first": 0, "tick": 65}
    (kept[-1] / "slots/later.slot").rename(kept[-1] / "slots/renamed.slot")
    done = json.loads(garrison("restore", tmp_path / "backup.db", kept[-1], "--json").stdout)
    assert os.listdir(done["kept_slots"]) == ["renamed.slot"]  # noqa: PTH208
    with serving(*kept) as server:
        wire = Wire(server)
        assert (wire.welcome["tick"], wire.welcome["seq"], wire.query("digest")) == (
            10,
            seq,
            digest,
        )
        assert wire.subscribe(since=seq - 1)["events"][0]["kind"] == "loaded"
        run = garrison("send", "--to", server.address, "load", "slot=later")
        assert json.loads(run.stdout)["tick"] == 60
    with closing(Store(recording)) as store:
        found = verify(store, lambda done, total: None)
    assert (found["ticks"], found["snapshots"], found["differs"]) == (65, 2, None)
    with serving(recording, verb="view") as server:
        wire = Wire(server)
        wire.subscribe(follow="guard")
        wire.ask(op="seek", tick=59)
        assert wire.ask(op="step", ticks=3)["tick"] == 12
        assert wire.ask(op="status")["result"]["recording"]["tick"] == 62
        wire.ask(op="seek", tick=65)
        assert wire.query("digest") == digest


def test_a_folder_and_its_slots_open_on_a_patched_game(tmp_path):
    kept = arguments(tmp_path)
    with serving(*kept, killed=True) as server:
        wire = Wire(server)
        wire.do("set_cells", rect=[5, 0, 6, 1], glyph="#")
        wire.do("place", actor="p", at=[2.5, 0.5])
        wire.ask(op="save", slot="old")
        wire.do("set_cells", rect=[6, 0, 7, 1], glyph="#")
    patch = {"patches": [{"rect": [2, 0, 3, 1]}], "nodes": {"well": {"at": [3, 2]}}}
    level(kept[0], "[types.soldier]\nhealth = 250", **patch)
    with serving(*kept) as server, BlockingClient(server.address) as client:
        world_map = client.load_map()
        assert "".join(world_map.glyphs(0)).startswith("..#..##.")
        loaded = client.load("old")
        assert loaded["changed"] == ["map", "types"]
        assert loaded["map"] == {"nodes_added": ["well"], "cells_kept": 1, "actors_moved": 1}
        assert client.query("map")["rows"][0].startswith("..#..#..")
        assert client.query("actor", actor="guard")["health"] == 250
        client.subscribe()
        wider = level(tmp_path / "wider.toml", "[types.soldier]\nhealth = 250", 65, **patch)
        client.delete_slot("old")
        check = [
            need("node"),
            HERE.parent / "protocol/saves_check.mjs",
            str(server.port),
            kept[0],
            wider,
        ]
        assert subprocess.check_output(check, text=True, timeout=60) == "loaded\n"
        client.query("digest")
        assert client.load_map().width == 65
        kept[0].write_text('extends = "outpost"\n[types.soldier]\nhealth = 250')
        assert "map" in client.request({"op": "reload"})["ignored"]
    logged = [line for line in map(json.loads, server.logs.splitlines()) if "map" in line]
    assert (logged[0]["event"], logged[0]["map"]["cells_kept"]) == ("reloaded", 2)


@pytest.mark.parametrize("pruned", [False, True])
def test_a_folder_of_version_1_opens_on_an_edited_map_if_it_has_its_first_cells(tmp_path, pruned):
    shutil.copytree(HERE / "stored/1", tmp_path, dirs_exist_ok=True)
    scenario = tmp_path / "edited.toml"
    scenario.write_text('extends = "field.toml"\nmap.patches = [{ rect = [20, 0, 21, 1] }]')
    if pruned:
        with closing(sqlite3.connect(tmp_path / "data/world.db")) as database, database:
            database.execute("DELETE FROM snapshots WHERE tick = 0")
        run = garrison("serve", scenario, "--data", tmp_path / "data", "--port=0")
        assert "Serve it once with that map" in run.stderr
        return
    with serving(scenario, "--data", tmp_path / "data", "--paused") as server:
        wire = Wire(server)
        assert wire.query("map")["rows"][0][20] == "#" and wire.query("actor", actor="journalled")


def test_the_stored_slot_of_each_version_still_loads():
    """The samples are never made again: a new version adds its own."""
    slots = Slots(HERE / "stored/4/data")
    assert slots.describe("Sample 1")["label"] == "In the loft"
    state = ServerState(World.load(HERE / "stored/4/field.toml", audit=True))
    assert state.apply({"load": "Sample 1", "world": slots.read("Sample 1", 1 << 20)})[:2] == (
        None,
        30,
    )
    state.world.step(30)
    assert state.world.actor("saved")["z"] == 3


def test_the_benchmark_loads_as_often_as_it_says():
    results = bench_loads(World.load("outpost"), 0.1, 2, lambda done, total: None)
    gc.enable()  # which the benchmark has taken over
    assert results["loads"] == 2 and results["load_ms"]["p50"] > 0
