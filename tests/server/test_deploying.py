"""What a server meets where it is deployed: replaced files, set variables, and other encoders."""

import json
import os
import random
import resource
import shutil
from functools import cache
from types import SimpleNamespace

from chaos import random_command

from garrison.protocol.messages import REQUESTS
from garrison.server import CommandError, World
from garrison.server.cli.serving import serve
from garrison.systems.core import COMMANDS, QUERIES
from garrison.systems.core.commands import validate_fields
from wire import MISBEHAVING, Wire, await_log, field, serving, until, using

HEAD = "type octile\nheight 2\nwidth 4\nmap\n"
SOLDIER = {"name": "s", "type": "soldier", "side": "players", "at": [40, 1]}


def release(folder, health):
    folder.mkdir(exist_ok=True)
    return field(folder, f"[types.soldier]\nhealth = {health}", [SOLDIER])


def reaches(wire, health):
    until(lambda: wire.query("actor", actor="s")["health"] == health)


def test_watching_outlasts_whatever_replaces_the_files(tmp_path):
    release(tmp_path / "one", 110)
    (link := tmp_path / "current").symlink_to("one")
    with serving(link / "field.toml") as server:
        wire = Wire(server)
        release(two := tmp_path / "two", 120)
        (tmp_path / "next").symlink_to("two")
        (tmp_path / "next").replace(link)
        reaches(wire, 120)
        shutil.rmtree(two)
        await_log(server, "refused")
        file = release(two, 130)
        reaches(wire, 130)
        # Through another name for the same file, as a bind mount is.
        os.link(file, mounted := tmp_path / "mounted")
        mounted.write_text(file.read_text().replace("130", "140"))
        reaches(wire, 140)
        plain = field(two, actors=[SOLDIER])
        plain.write_text('extends = "../base.toml"\n' + plain.read_text())
        await_log(server, "refused")
        for health in (150, 160):
            (tmp_path / "base.toml").write_text(f"[types.soldier]\nhealth = {health}")
            reaches(wire, health)


def test_an_error_while_watching_is_logged_and_the_watch_goes_on(tmp_path):
    (plugin := tmp_path / "flaky.py").write_text(
        "from garrison.server.net.file_watcher import ScenarioFiles as Files\n"
        "look, errors = Files.have_changed, [OSError('no more watches')]\n"
        "def flaky(files):\n"
        "    if errors: raise errors.pop()\n"
        "    return look(files)\n"
        "Files.have_changed = flaky\n"
    )
    with serving(release(tmp_path, 110), "--plugin", plugin) as server:
        assert "no more watches" in await_log(server, "failed")["exception"]
        release(tmp_path, 120)
        reaches(Wire(server), 120)


def test_an_edit_to_the_cells_of_the_map_is_taken(tmp_path):
    (tmp_path / "s.toml").write_text('[map]\nfile = "cells.map"')
    (tmp_path / "cells.map").write_text(HEAD + "....\n....\n")
    with serving(tmp_path / "s.toml") as server:
        (tmp_path / "cells.map").write_text(HEAD + "....\n.@..\n")
        assert await_log(server, "reloaded")["changed"] == ["map"]
        wire = Wire(server)
        assert wire.query("map")["rows"] == ["....", ".#.."]
        assert wire.ask(op="reload")["result"] == {"changed": [], "ignored": []}


def test_limits_can_be_raised_on_a_folder_that_exists(tmp_path):
    def spawns(wire, count):
        spawn = {"do": "spawn", "type": "player", "side": "players", "at": [5, 1]}
        answer = wire.ask(op="batch", commands=[spawn] * count)
        return sum("result" in one for one in answer.get("result", ()))

    arguments = tmp_path / "field.toml", "--data", tmp_path / "data", "--paused"
    field(tmp_path, "[limits]\nactors = 3\nbatch_commands = 5")
    with serving(*arguments) as server:
        wire = Wire(server)
        assert (spawns(wire, 6), spawns(wire, 5)) == (0, 2)
    field(tmp_path, "[limits]\nactors = 100\nbatch_commands = 500")
    with serving(*arguments, killed=True) as server:
        wire = Wire(server)
        assert spawns(wire, 400) == 97
        wire.ask(op="step", ticks=5)
        live = wire.query("digest")
    with serving(*arguments) as server:
        assert Wire(server).query("digest") == live


def test_every_line_of_the_log_is_json_and_few_open_files_are_warned_of(tmp_path):
    few = lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))  # noqa: E731
    scenario = field(tmp_path, using("noisy"), [SOLDIER])
    with serving(scenario, *MISBEHAVING, preexec_fn=few, failing=True) as server:
        Wire(server).ask(op="step", ticks=5)
    lines = [json.loads(line) for line in server.logs.splitlines()]
    for text in (
        "by logging",
        "by warnings",
        "by raising",
        "a bad format",
        "by printing",
        "open files",
    ):
        assert any(text in str(line) for line in lines)


def test_the_variables_that_kubernetes_sets_for_a_service_are_ignored(monkeypatch):
    url = "tcp://10.0.0.1:7700"
    with serving(env=os.environ | {"GARRISON_HTTP_PORT": url}) as server:
        assert Wire(server).welcome["op"] == "welcome"
    # Only parsed, since the default port may be in use.
    for value, port in ((url, 7700), ("7800", 7800)):
        monkeypatch.setenv("GARRISON_PORT", value)
        assert serve.make_context("serve", []).params["port"] == port


def with_nils(model, fields):
    declared = model.model_fields.items()
    return {one.alias or name: None for name, one in declared if not one.is_required()} | fields


def test_nil_for_an_optional_field_of_any_command_means_its_default():
    rng, world, verbs = random.Random(1), World.load("outpost"), set()
    actors, ask = world.actors(), cache(lambda what: world.query({"what": what}))
    seen = SimpleNamespace(
        actors=lambda: actors, actor=world.actor, query=lambda message: ask(message["what"])
    )
    for _ in range(1500):
        fields = random_command(rng, seen)
        verb = fields.pop("do")
        try:
            plain = validate_fields(COMMANDS[verb], fields, verb)
        except CommandError:
            continue
        verbs.add(verb)
        padded = validate_fields(COMMANDS[verb], with_nils(COMMANDS[verb], fields), verb)
        assert padded.model_dump() == plain.model_dump(), verb
    assert len(verbs) > len(COMMANDS) * 0.9


def test_nil_works_within_records_and_in_requests_and_queries(tmp_path):
    with serving(field(tmp_path), "--paused") as server:
        wire = Wire(server)
        assert wire.subscribe(**with_nils(REQUESTS["subscribe"], {}))["full"]
        assert wire.ask(op="step", ticks=None)["tick"] == 1
        spawn = with_nils(COMMANDS["spawn"], {"do": "spawn"} | SOLDIER)
        own = {"on_close": None, "grace": None}
        assert wire.ask(op="command", key=None, command=spawn, own=own)["op"] == "result"
        assert wire.query("actors", **with_nils(QUERIES["actors"], {})) == wire.query("actors")
        assert "type" in wire.do("spawn", **SOLDIER | {"type": None})["message"]
        assert "tpye" in wire.do("spawn", **SOLDIER | {"tpye": None})["message"]


def test_a_paused_server_frees_its_connections_and_saves_at_its_own_priority(tmp_path):
    (plugin := tmp_path / "spy.py").write_text(
        "import logging, os, weakref\n"
        "from garrison.server import World\n"
        "from garrison.server.world import collector\n"
        "from garrison.server.net.session import Session\n"
        "collector.YOUNG_OBJECTS = 500\n"
        "begin, save, log = Session.__init__, World.save, logging.getLogger().warning\n"
        "def watched(session, *more):\n"
        "    begin(session, *more)\n"
        "    weakref.finalize(session, log, 'freed')\n"
        "Session.__init__ = watched\n"
        "World.save = lambda world: log(f'niceness {os.nice(0)}') or save(world)\n"
    )
    arguments = field(tmp_path), "--plugin", plugin, "--paused", "--data", tmp_path / "data"
    with serving(*arguments) as server:
        await_log(server, "niceness")
        Wire(server).ask(op="save")
        assert await_log(server, "niceness")["event"] == f"niceness {os.nice(0)}"
        for _ in range(200):
            Wire(server).close()
        await_log(server, "freed")
