"""Hangs, crash loops, backups, and going back to a tick."""

import json
import os
import shutil
import signal

import pytest

from garrison.server.storage.journal import ServerState, tombstone
from scenes import scene
from wire import (
    MISBEHAVING,
    Wire,
    await_log,
    field,
    garrison,
    http_get,
    metric,
    serving,
    started,
    until,
    using,
)

SOLDIER = {"type": "soldier", "side": "players", "at": [40, 1]}


def spawn(wire, name):
    return wire.do("spawn", type="player", side="players", at=[5, 1], name=name)


def names(wire):
    return [actor["name"] for actor in wire.query("actors") if actor["name"] not in (None, "p")]


def told(*arguments):
    run = garrison(*arguments, "--json")
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


@pytest.fixture
def curse(tmp_path, monkeypatch):
    monkeypatch.setenv("CURSE", str(file := tmp_path / "curse"))
    monkeypatch.setenv("BUGGY_COMMANDS", "1")
    file.touch()
    return file


@pytest.fixture
def kept(tmp_path):
    scenario = field(tmp_path, using("spin"), [SOLDIER])
    return scenario, *MISBEHAVING, "--data", tmp_path / "data"


def test_a_hang_within_one_call_is_reported_and_its_backup_is_held_too(kept, curse, tmp_path):
    with serving(*kept, killed=True, env=os.environ | {"IN_ONE_CALL": "1"}) as server:
        assert "misbehaving.py" in await_log(server, "has not ended")["stack"]
        told("backup", kept[-1], tmp_path / "copy.db")
    told("restore", tmp_path / "copy.db", tmp_path / "other")
    for folder in (kept[-1], tmp_path / "other"):
        with serving(*kept[:-1], folder) as server:
            assert "hung or failed" in http_get(server, "/readyz")[1]


def test_a_removal_that_hung_is_not_asked_for_again():
    state = ServerState(scene("p").world)
    state.apply({"actor": "p", "own": {"on_close": "remove", "grace": 0}})
    assert state.owned
    state.apply(tombstone({"command": {"do": "remove", "actor": 1}}))
    assert not state.owned and state.world.actors()


def test_links_are_followed_and_what_is_no_file_is_left_alone(kept, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    kept[-1].mkdir()
    (kept[-1] / "world.db").symlink_to(disk / "real.db")
    (latest := tmp_path / "latest.db").symlink_to(disk / "copy.db")
    os.mkfifo(pipe := tmp_path / "pipe")
    with serving(*kept, "--paused", "--record", tmp_path / "a.rec", killed=True) as server:
        Wire(server).ask(op="step", ticks=9)
        assert told("backup", kept[-1], latest)["tick"] == 9
        assert "is using it" in garrison("run", "outpost", "--record", tmp_path / "a.rec").stderr
    assert "not an ordinary file" in garrison("backup", kept[-1], pipe).stderr
    assert latest.is_symlink() and (disk / "real.db").exists() and pipe.is_fifo()
    with serving(*kept, "--paused") as server:
        assert Wire(server).welcome["tick"] == 9


def test_a_tick_that_hangs_is_reported_can_be_stopped_and_is_not_run_again(kept, curse):
    with serving(*kept, killed=True, failing=True) as server:
        report = await_log(server, "has not ended")
        assert "misbehaving.py" in report["stack"] and "in resume" in report["stack"]
        server.send_signal(signal.SIGTERM)
        assert server.wait(30) == 1
    for _ in range(2):
        with serving(*kept, killed=True) as server:
            wire = Wire(server)
            assert wire.welcome["paused"]
            assert report["event"].startswith(f"tick {wire.welcome['tick'] + 1} ")
            status, text = http_get(server, "/readyz")
            assert status == 503 and "hung or failed" in text
    curse.unlink()
    with serving(*kept) as server:
        Wire(server).ask(op="resume")
        until(lambda: http_get(server, "/readyz")[0] == 200)


def test_a_command_that_hangs_is_left_out_and_the_rest_are_kept(kept, curse):
    with serving(*kept, "--paused", killed=True, failing=True) as server:
        wire = Wire(server)
        spawn(wire, "before")
        wire.send(op="command", key="k", command={"do": "hang"})
        await_log(server, "has not ended")
    with serving(*kept, "--paused") as server:
        wire = Wire(server)
        assert names(wire) == ["before"]
        assert "left out" in wire.ask(op="command", key="k", command={"do": "hang"})["message"]
    assert "hang" in next(line for line in server.logs.splitlines() if "left out" in line)


def test_a_replay_that_hangs_is_not_tried_blindly_and_an_operator_can_go_back(kept, curse):
    curse.unlink()
    with serving(*kept, "--paused", killed=True) as server:
        wire = Wire(server)
        for name in "abcde":
            spawn(wire, name)
            wire.ask(op="step", ticks=20)
    curse.touch()
    with started(*kept, waits=False) as server:
        try:
            assert await_log(server, "replaying")["to_tick"] == 100
            await_log(server, "has not ended")
        finally:
            server.kill()
    refused = garrison("serve", *kept, "--port=0")
    assert refused.returncode and "garrison recover" in refused.stderr
    assert told("recover", kept[-1]) == {"first": 0, "tick": 100}
    assert "from 0 to 100" in garrison("recover", kept[-1], "--to=101").stderr
    earlier = told("recover", kept[-1], "--to=25")["kept"]
    with serving(*kept, "--paused") as server:
        wire = Wire(server)
        assert (wire.welcome["tick"], names(wire)) == (25, ["a", "b"])
    curse.unlink()
    assert told("restore", earlier, kept[-1])["tick"] == 100


def test_a_replay_under_an_edited_plugin_warns(kept, tmp_path):
    plugin = shutil.copy(MISBEHAVING[1], tmp_path / "ours.py")
    for edit, warns in (("", False), ("", False), ("# edited\n", True)):
        plugin.write_text(plugin.read_text() + edit)
        with serving(kept[0], "--plugin", plugin, *kept[3:], "--paused", killed=True) as server:
            Wire(server).ask(op="step", ticks=5)
        assert ("other plugins" in server.logs) == warns


def test_a_backup_beside_a_running_server_is_restored_after_a_crash(kept, tmp_path):
    file, folder = tmp_path / "copy.db", kept[-1]
    with serving(*kept, "--paused", killed=True) as server:
        wire = Wire(server)
        spawn(wire, "kept")
        wire.ask(op="step", ticks=40)
        then, world = wire.query("digest"), wire.welcome["world"]
        assert told("backup", folder, file)["tick"] == 40
        assert "another server" in garrison("restore", file, folder).stderr
        spawn(wire, "later")
        wire.ask(op="save")
    assert (folder / "world.db-wal").stat().st_size
    told("backup", folder, tmp_path / "crashed.db")
    told("restore", file, folder)
    with serving(*kept, "--paused") as server:
        wire = Wire(server)
        assert wire.query("digest") == then and wire.welcome["world"] != world
    told("restore", tmp_path / "crashed.db", tmp_path / "new")
    with serving(*kept[:-1], tmp_path / "new", "--paused") as server:
        assert names(Wire(server)) == ["kept", "later"]


def test_what_is_no_whole_backup_is_neither_restored_nor_written_over(kept, tmp_path):
    with serving(*kept):
        pass
    told("backup", kept[-1], cut := tmp_path / "cut.db")
    os.truncate(cut, cut.stat().st_size // 2)
    before = (kept[-1] / "world.db").read_bytes(), kept[0].read_bytes()
    for arguments, named in (
        (("restore", cut, kept[-1]), "cut.db"),
        (("restore", kept[0], kept[-1]), "field.toml"),
        (("backup", kept[-1], kept[0]), "not written over"),
        (("backup", tmp_path, tmp_path / "x.db"), "world.db"),
    ):
        run = garrison(*arguments)
        assert run.returncode and named in run.stderr and "Traceback" not in run.stderr
    assert ((kept[-1] / "world.db").read_bytes(), kept[0].read_bytes()) == before


def test_a_snapshot_that_would_not_load_prunes_nothing_and_is_alarmed(kept, curse, tmp_path):
    (plugin := tmp_path / "spoil.py").write_text(
        "import os\n"
        "from garrison.server import World\n"
        "save = World.save\n"
        "cursed = lambda: os.path.exists(os.environ['CURSE'])\n"
        "World.save = lambda world: save(world)[: -9 if cursed() else None]\n"
    )
    curse.unlink()
    with serving(*kept, "--plugin", plugin, "--paused", killed=True, failing=True) as server:
        wire = Wire(server)
        curse.touch()
        for name in "abcd":
            spawn(wire, name)
            assert wire.ask(op="save")["code"] == "storage"
        assert metric(server, "storage_failing") == 1 and http_get(server, "/readyz")[0] == 503
        told("backup", kept[-1], tmp_path / "then.db")
        curse.unlink()
        until(lambda: http_get(server, "/readyz")[0] == 200)
        assert metric(server, "storage_failing") == 0
    told("restore", tmp_path / "then.db", kept[-1])
    with serving(*kept, "--paused") as server:
        assert names(Wire(server)) == list("abcd")


def test_a_restart_keeps_the_earlier_recording(kept, tmp_path):
    for killed in (True, False, False):
        with serving(*kept, "--paused", "--record", tmp_path / "a.rec", killed=killed) as server:
            Wire(server).ask(op="step", ticks=10)
    for name, first in (("a.1.rec", 0), ("a.2.rec", 10), ("a.rec", 20)):
        with serving(tmp_path / name, *MISBEHAVING, verb="view") as server:
            span = Wire(server).ask(op="status")["result"]["recording"]
            assert (span["first"], span["last"]) == (first, first + 10)


def padded():
    """A command that is refused, and journalled all the same."""
    return {"op": "command", "command": {"do": "remove", "actor": os.urandom(100_000).hex()}}


def test_a_capped_recording_keeps_its_latest_part(tmp_path):
    file = tmp_path / "a.rec"
    with serving(field(tmp_path), "--paused", "--record", file, "--record-megabytes=1") as server:
        wire = Wire(server)
        for _ in range(20):
            wire.ask(**padded())
            wire.ask(op="step")
            wire.ask(op="save")
    assert file.stat().st_size < 2 << 20
    assert 1 < told("verify", file)["ticks"] < 10


def test_the_write_ahead_log_stays_short_under_steady_commands(kept):
    with serving(*kept) as server:
        wire, longest = Wire(server), 0
        for _ in range(400):
            wire.ask(**padded())
            longest = max(longest, (kept[-1] / "world.db-wal").stat().st_size)
    assert longest < 32 << 20
