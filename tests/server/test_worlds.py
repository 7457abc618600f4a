"""Many worlds in one server."""

import gc
import json
import os
import shutil
import sqlite3
import time
import weakref
from contextlib import closing
from pathlib import Path

import pytest
from clusters import listed

from garrison.server import World
from scenes import open_ground, scene_text
from wire import (
    MISBEHAVING,
    Wire,
    field,
    garrison,
    http_get,
    reached,
    serving,
    until,
    using,
    welcomed,
)

ADMIN, GAME = "the-token-of-the-admin", "the-token-of-the-game"
PLUGIN = '''
from dataclasses import dataclass, field
from garrison.systems.plugins import System, command, Command, component, system

@component("purse", types=["soldier"])
@dataclass
class Purse:
    coins: set = field(default_factory=set)

@command("pay")
class Pay(Command):
    """Adds a coin."""
    actor: str
    def apply(self, game):
        game.actor(self.actor).get(Purse).coins.add((1, 2))

@system("burden")
class Burden(System):
    """Takes as long as the scenario says, or fails as a bug of the server's own would."""
    def process(self):
        import time
        variables = self.game.environment.variables
        time.sleep(variables.get("sleep", 0))
        if variables.get("fail_at") == self.game.tick:
            self.game.core.out_of_memory = lambda: True
'''
# Writes down whose each tick is.
NOTING = """
from garrison.server.net.host import Host

FILE = open("ticks", "w")

def tick(host, tick=Host.tick):
    print(host.name, file=FILE, flush=True)
    return tick(host)

Host.tick = tick
"""


@pytest.fixture
def scenes(tmp_path):
    (folder := tmp_path / "scenes").mkdir()

    def write(name, toml="", drawing=None, **details):
        text = scene_text(drawing or open_ground(20, 5), toml, **details)
        (folder / f"{name}.toml").write_text(text)

    write("empty")
    write.option, write.folder = f"--scenarios={folder}", folder
    return write


@pytest.fixture
def plugin(tmp_path):
    (tmp_path / "purses.py").write_text(PLUGIN)
    return f"--plugin={tmp_path / 'purses.py'}"


def create(wire, name, scenario="empty", **more):
    return wire.ask(op="create_world", name=name, scenario=scenario, **more)


def tick(server, world):
    with closing(Wire(server, world=world)) as wire:
        return wire.welcome["tick"]


@pytest.mark.parametrize("through_gateway", [False, True])
def test_worlds_are_made_listed_and_destroyed(scenes, tmp_path, through_gateway):
    with (
        serving(field(tmp_path), scenes.option) as server,
        reached(server, through_gateway) as front,
    ):
        main = Wire(front)
        assert create(main, "Match 1")["result"] == {"name": "Match 1", "server": "main"}
        create(main, "camp", "outpost", seed=7)
        match, camp = Wire(front, world="Match 1"), Wire(front, world="camp")
        assert match.welcome["world_name"] == "Match 1" and match.query("actors") == []
        assert len({wire.welcome["world"] for wire in (main, match, camp)}) == 3

        stopped = match.ask(op="pause")["tick"]
        until(lambda: tick(front, "camp") > stopped + 10)
        assert tick(front, "Match 1") == stopped
        about = {"name": "Match 1", "server": "main", "scenario": "empty", "state": "paused"}
        until(lambda: listed(front)["Match 1"] == about | {"actors": 0, "clients": 1})

        assert match.ask(op="destroy_world", name="Match 1")["result"] == {"name": "Match 1"}
        assert match.read() is None
        assert Wire(front, world="Match 1").welcome["code"] == "not_found"
        assert sorted(listed(front)) == ["camp", "main"]
        assert "result" in create(main, "Match 1")


def test_a_world_runs_as_its_scenario_and_its_seed_do_alone():
    alone = json.loads(garrison("run", "outpost", "--seed=5", "--seconds=3", "--json").stdout)
    with serving("outpost", "--speed=0.001") as server:
        create(Wire(server), "other", "outpost", seed=5)
        (other := Wire(server, world="other")).ask(op="step", ticks=90)
        assert other.query("digest") == alone["digest"]


def test_bad_requests_get_clear_errors(scenes, tmp_path):
    (scenes.folder / "broken.toml").write_text("[map]\nsize = 3")
    (tmp_path / "secret.toml").write_text("[map]\nsize = [3, 3]")
    env = os.environ | {"GARRISON_TOKEN": GAME, "GARRISON_ADMIN_TOKEN": ADMIN}
    with serving(field(tmp_path), scenes.option, "--max-worlds=2", env=env) as server:
        admin, game = Wire(server, token=ADMIN), Wire(server, token=GAME)

        def refusal(answer):
            return f"{answer['code']}: {answer['message']}"

        assert "needs the role admin" in refusal(create(game, "x"))
        assert "needs the role admin" in refusal(game.ask(op="destroy_world", name="x"))
        for path in ("../secret", str(tmp_path / "secret.toml"), "a\\b", ".", "~"):
            assert "scenario: should be a name and not a path" in refusal(create(admin, "x", path))
            assert "name: should be a name and not a path" in refusal(create(admin, path[-30:]))
        assert 'did you mean "empty"' in refusal(create(admin, "x", "emty"))
        assert "broken.toml:2: map.size" in refusal(create(admin, "x", "broken"))
        assert 'a world named "main" already' in refusal(create(admin, "main"))
        assert create(admin, "x", key="k")["result"] == create(admin, "x", key="k")["result"]
        assert refusal(create(admin, "x", key="other")).startswith("refused")
        assert refusal(create(admin, "y")) == "limit: there are too many worlds: --max-worlds is 2"
        assert refusal(admin.ask(op="destroy_world", name="y")).startswith("not_found")
        assert "first world" in refusal(admin.ask(op="destroy_world", name="main"))
        assert "--nats" in refusal(admin.ask(op="drain", server="main"))
        assert refusal(admin.ask(op="hello", version=1, token=ADMIN, world="x")).startswith(
            "refused"
        )
        assert Wire(server, world="y").welcome["code"] == "unauthorized"


def test_a_transfer_that_cannot_succeed_is_refused_and_changes_nothing(scenes, tmp_path):
    scenes("taken", drawing="p...")
    scenes("full", "[limits]\nactors = 1", drawing="q...")
    rider = {"name": "r", "type": "squire", "side": "players", "at": [9, 1]}
    here = field(tmp_path, '[types.squire]\nextends = "soldier"', [rider])
    with serving(here, scenes.option, "--paused") as server:
        wire = Wire(server)
        for name in ("taken", "full", "empty"):
            create(wire, name, name)
        digest = wire.query("digest")
        for actor, world, more, code, words in (
            ("p", "nowhere", {}, "not_found", 'unknown world "nowhere"'),
            ("p", "main", {}, "refused", "in this world already"),
            ("p", "taken", {}, "refused", '"taken" has an actor named "p" already'),
            ("p", "full", {}, "limit", '"full" is full'),
            ("r", "empty", {}, "not_found", 'has no type "squire"'),
            ("p", "empty", {"at": "gate"}, "not_found", 'has no node "gate"'),
            ("p", "empty", {"at": [900, 1]}, "refused", "[900, 1]"),
            ("z", "empty", {}, "not_found", 'unknown actor "z"'),
        ):
            answer = wire.do("transfer", actor=actor, world=world, **more)
            assert answer["code"] == code and words in answer["message"], answer
        assert wire.query("digest") == digest

        wire.subscribe()
        wire.ask(op="batch", commands=[{"do": "transfer", "actor": "p", "world": "nowhere"}])
        assert wire.query("actor", actor="p")["id"] == wire.events()[-1]["actor"]
        assert wire.events()[-1]["error"] == 'the world "nowhere" does not exist'


def test_all_come_back_after_a_kill_and_each_replays_alone(scenes, tmp_path, plugin):
    soldier = {"name": "s", "type": "soldier", "side": "players", "at": [9, 1]}
    data, recording = tmp_path / "data", tmp_path / "night.rec"
    arguments = field(tmp_path, actors=[soldier]), scenes.option, plugin, f"--data={data}"
    with serving(*arguments, killed=True) as server:
        main = Wire(server)
        for name in ("Cellar", "gone", "orphan"):
            scenes(name.lower())
            create(main, name, name.lower())
        main.do("pay", actor="s")
        main.do("transfer", actor="s", world="Cellar", at=[3, 3])
        main.ask(op="destroy_world", name="gone")
        cellar = Wire(server, world="Cellar")
        cellar.ask(op="pause")
        cellar.ask(op="save", slot="quick")
        digest = cellar.query("digest")
    (scenes.folder / "orphan.toml").unlink()

    with serving(*arguments, f"--record={recording}") as server:
        states = {name: one["state"] for name, one in listed(server).items()}
        assert states == {"main": "running", "Cellar": "paused", "orphan": "running"}
        again = Wire(server, world="Cellar")
        assert (again.welcome["world"], again.query("digest")) == (cellar.welcome["world"], digest)
        assert again.query("why", actor="s")["components"] == {"purse": {"coins": [[1, 2]]}}
        assert [one["slot"] for one in again.ask(op="slots")["result"]] == ["quick"]
        assert Wire(server).ask(op="slots")["result"] == []
        again.do("transfer", actor="s", world="main")
        Wire(server).do("transfer", actor="s", world="Cellar")
        again.ask(op="step", ticks=10)
    assert sorted(path.name for path in (data / "worlds").iterdir()) == ["+cellar", "orphan"]
    for file in (recording, tmp_path / "night.worlds" / "+cellar.rec"):
        verified = garrison("verify", file, plugin, "--json")
        assert verified.returncode == 0 and json.loads(verified.stdout)["snapshots"], (
            verified.stderr
        )


def test_an_actor_is_there_once_its_transfer_is_answered(scenes, tmp_path):
    with serving(field(tmp_path), scenes.option, "--paused") as server:
        create(Wire(server), "e\u0301")
        wires = [(Wire(server), "main"), (Wire(server, world="\u00e9"), "e\u0301")]
        for _ in range(50):
            (sender, _), (receiver, name) = wires
            assert "result" in sender.do("transfer", actor="p", world=name)
            assert receiver.query("actor", actor="p")["name"] == "p"
            wires.reverse()


def test_a_key_makes_one_world(scenes, tmp_path):
    with serving(field(tmp_path), scenes.option) as server:
        wire = Wire(server)
        assert create(wire, "x", key="k")["result"] == create(wire, "x", key="k")["result"]
        assert create(wire, "y", key="k")["code"] == "key_reused"
        assert create(wire, "x", "outpost", key="k")["code"] == "key_reused"


@pytest.mark.parametrize("scenario", ["outpost", "keep", "siege"])
def test_a_world_that_has_ended_frees_its_c_world_with_no_collection(scenario):
    world = World.load(scenario)
    world.step(30)
    pointer = weakref.ref(world._game.core._world)
    gc.disable()
    try:
        world._dismantle()
        assert pointer() is None
    finally:
        gc.enable()


def test_a_world_that_nothing_refers_to_frees_its_c_world_with_no_collection():
    world = World.load("outpost")
    world.step(30)
    pointer = weakref.ref(world._game.core._world)
    gc.disable()
    try:
        del world
        assert pointer() is None
    finally:
        gc.enable()


def test_a_kill_and_a_backup_keep_every_tick_of_a_further_world(scenes, tmp_path):
    arguments = field(tmp_path), scenes.option, f"--data={tmp_path / 'data'}"
    with serving(*arguments, killed=True) as server:
        create(Wire(server), "x", "outpost")
        wire = Wire(server, world="x")
        wire.ask(op="pause")
        for _ in range(3):
            wire.ask(op="step")
        last, digest = tick(server, "x"), wire.query("digest")
    for command in (["recover"], ["backup", tmp_path / "copy.db"]):
        done = garrison(command[0], tmp_path / "data/worlds/x", *command[1:], "--json")
        assert json.loads(done.stdout)["tick"] == last
    with serving(*arguments) as server:
        assert (tick(server, "x"), Wire(server, world="x").query("digest")) == (last, digest)


@pytest.mark.parametrize("sample", sorted(Path(__file__).parent.glob("stored/*/worlds")))
def test_stored_worlds_open_and_their_transfers_finish(sample, tmp_path):
    copy = shutil.copytree(sample, tmp_path / "copy")
    with serving(copy / "field.toml", f"--scenarios={copy}", f"--data={copy / 'data'}") as server:
        cave = Wire(server, world="Cave")
        until(lambda: len(cave.query("actors")) == 3)
        found = {one["name"]: one["data"] for one in cave.query("actors")}
        assert found == {name: {"gold": 3} for name in "abc"}
        assert Wire(server).query("actors") == [] and listed(server)["Cave"]["scenario"] == "cave"


def test_a_damaged_world_does_not_keep_the_others_from_starting(scenes, tmp_path):
    arguments = field(tmp_path), scenes.option, f"--data={tmp_path / 'data'}"
    with serving(*arguments) as server:
        create(Wire(server), "x")
    (tmp_path / "data/worlds/x/world.db").write_text("nonsense")
    with serving(*arguments) as server:
        wire = Wire(server)
        assert (
            listed(server)["x"]["state"] == "failed" and "damaged" in listed(server)["x"]["error"]
        )
        assert "cannot be opened" in wire.do("transfer", actor="p", world="x")["message"]
        assert wire.ask(op="destroy_world", name="x")["code"] == "refused"
        assert "result" in wire.ask(op="destroy_world", name="x", force=True)
        assert "result" in create(wire, "x")


def test_a_misnamed_folder_is_left_alone_and_the_log_says_what_to_call_it(scenes, tmp_path):
    arguments = field(tmp_path), scenes.option, f"--data={tmp_path / 'data'}"
    with serving(*arguments) as server:
        create(Wire(server), "x")
    worlds = tmp_path / "data/worlds"
    misnamed = (worlds / "x").rename(worlds / "Old Cave")
    (worlds / "My Notes").mkdir()  # with no world in it, so there is nothing to say
    with serving(*arguments) as server:
        assert list(listed(server)) == ["main"]
    (said,) = [line for line in map(json.loads, server.logs.splitlines()) if "folder" in line]
    assert (said["level"], said["event"]) == ("warning", "a folder is left out; rename it")
    assert said["folder"] == str(misnamed) and (worlds / "My Notes").exists()

    misnamed.rename(worlds / said["to"])
    with serving(*arguments) as server:
        assert listed(server)["Old Cave"]["state"] == "running"


def test_one_world_stores_nothing_of_all_this(tmp_path):
    with serving("outpost", f"--data={tmp_path}"):
        pass
    assert sorted(path.name for path in tmp_path.iterdir()) == ["lock", "world.db"]
    with closing(sqlite3.connect(tmp_path / "world.db")) as db:
        assert {name for (name,) in db.execute("SELECT name FROM facts")} == {
            "world",
            "map",
            "build",
            "tick",
        }


def test_a_load_does_not_send_an_actor_again_or_forget_the_next(scenes, tmp_path):
    with serving(field(tmp_path), scenes.option, f"--data={tmp_path / 'data'}") as server:
        wire = Wire(server)
        create(wire, "x")
        wire.ask(op="save", slot="before")
        for _ in range(2):
            actor = wire.do("spawn", type="player", side="players", at=[3, 1])["result"]["id"]
            wire.do("transfer", actor=actor, world="x")
            wire.ask(op="load", slot="before")
        assert len(Wire(server, world="x").query("actors")) == 2


def test_a_world_ends_once_it_has_been_empty_for_a_while(scenes, tmp_path):
    with serving(field(tmp_path), scenes.option) as server:
        main = Wire(server)

        def make_and_join():
            create(main, "used", empty_seconds=1)
            return welcomed(Wire(server, world="used"))

        client = until(make_and_join)
        create(main, "unused", empty_seconds=1.2)
        until(lambda: "unused" not in listed(server))
        assert "used" in listed(server)
        client.close()
        until(lambda: list(listed(server)) == ["main"])


def test_an_edit_reaches_every_world_of_the_scenario(scenes, tmp_path):
    scenes("duel", drawing="A...")
    with serving(field(tmp_path), scenes.option) as server:
        for seed in (1, 2):
            create(Wire(server), f"d{seed}", "duel", seed=seed)
        scenes("duel", "[types.soldier]\nhealth = 321", drawing="A...")
        for name in ("d1", "d2"):
            wire = Wire(server, world=name)
            until(lambda: wire.query("actor", actor="A")["health"] == 321)  # noqa: B023
            assert wire.ask(op="status")["result"]["reload"]["ignored"] == []


@pytest.mark.parametrize("stored", [False, True])
def test_a_world_that_fails_leaves_the_others_running(scenes, tmp_path, plugin, stored):
    scenes("doomed", "[variables]\nfail_at = 8")
    data = [f"--data={tmp_path / 'data'}"] * stored
    with serving(field(tmp_path), scenes.option, plugin, *data, failing=True) as server:
        create(main := Wire(server), "doomed", "doomed")
        until(lambda: listed(server)["doomed"]["state"] == ("paused" if stored else "failed"))
        if stored:
            status = Wire(server, world="doomed").ask(op="status")["result"]
            assert (status["tick"], status["pause"]["why"]) == (7, "fatal_tick")
            assert "another server" in garrison("serve", "--port=0", *data).stderr
        else:
            assert "MemoryError" in listed(server)["doomed"]["error"]
            assert Wire(server, world="doomed").welcome["code"] == "internal"
        assert "result" in main.ask(op="step") and http_get(server, "/readyz")[0] == 200
        assert "result" in main.ask(op="destroy_world", name="doomed")
    failure = next(
        line for line in map(json.loads, server.logs.splitlines()) if "exception" in line
    )
    assert (failure["event"], failure["world"]) == ("a tick failed", "doomed")


def test_a_world_that_hangs_is_stopped_and_the_others_go_on(scenes, tmp_path):
    scenes("spinning", using("spin"), drawing="A...")
    env = os.environ | {"CURSE": str(Path(__file__))}
    with serving(field(tmp_path), scenes.option, *MISBEHAVING, env=env, failing=True) as server:
        create(Wire(server), "stuck", "spinning")
        until(lambda: listed(server)["stuck"]["state"] == "failed")
        assert "had not ended" in listed(server)["stuck"]["error"]
        now = tick(server, "main")
        until(lambda: tick(server, "main") > now)


def test_a_world_that_overruns_slows_only_itself(scenes, tmp_path, plugin):
    scenes("slow", "[variables]\nsleep = 0.25")
    (tmp_path / "noting.py").write_text(NOTING)

    def keeps_its_pace():
        """In turn, or with the usual limit on catching up, it never gets over four ticks to one."""
        turns = (tmp_path / "ticks").read_text().split("slow")[1:-1]
        return len(turns) >= 6 and all(turn.count("main") > 5 for turn in turns[-6:])

    arguments = field(tmp_path), scenes.option, plugin, "--plugin=noting.py"
    with serving(*arguments, cwd=tmp_path) as server:
        create(Wire(server), "slow", "slow")
        until(keeps_its_pace)


def test_each_world_has_its_own_metrics_and_history(scenes, tmp_path):
    with serving(field(tmp_path), scenes.option) as server:
        create(main := Wire(server), 'a "b"')
        main.do("transfer", actor="p", world='a "b"')
        everything = http_get(server, "/metrics")[1]
        for line in ("actors 0.0", "worlds 2.0", r'world_actors{world="a \"b\""} 1.0'):
            assert f"\ngarrison_{line}\n" in everything
        assert 'garrison_transfers_total{outcome="sent"} 1.0' in everything
        assert "\ngarrison_actors 1.0\n" in http_get(server, "/metrics?world=a%20%22b%22")[1]
        assert http_get(server, "/metrics?world=c")[0] == 404
        assert main.ask(op="status")["result"]["history"]
        status = Wire(server, world='a "b"').ask(op="status")["result"]
        assert "--history-seconds" in status["no_history"]


def test_a_client_may_close_long_after_its_world_was_freed(tmp_path):
    plugin = tmp_path / "hasty.py"
    plugin.write_text("from garrison.server.worlds import closing\nclosing.LINGER_SECONDS = 0.1\n")
    with serving("outpost", f"--plugin={plugin}") as server:
        main = Wire(server)
        create(main, "brief", "outpost")
        idle = Wire(server, world="brief")
        main.ask(op="destroy_world", name="brief", force=True)
        time.sleep(0.6)
        idle.close()
        time.sleep(0.1)
        assert "result" in main.ask(op="worlds")


def test_an_owners_grace_ends_with_its_world(tmp_path):
    plugin = tmp_path / "hasty.py"
    plugin.write_text("from garrison.server.worlds import closing\nclosing.LINGER_SECONDS = 0.1\n")
    with serving("outpost", f"--plugin={plugin}") as server:
        create(main := Wire(server), "brief", "outpost")
        owner = Wire(server, world="brief")
        assert "result" in owner.ask(op="own", actor="sentry", on_close="remove", grace=0.5)
        main.ask(op="destroy_world", name="brief")
        assert owner.read() is None
        time.sleep(1)
        assert "result" in main.ask(op="worlds")
    assert '"error"' not in server.logs
