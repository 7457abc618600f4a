"""The command line."""

import json
import os
import signal
import socket
from xml.etree import ElementTree

import pytest

from wire import Wire, garrison, serving

PLUGIN = '''
from garrison.systems.steps import Step, StepTuning, event, step

WAVED = event("waved", "It waved.")

@step("wave")
class Wave(Step[StepTuning]):
    """Waves."""

    def start(self, npc):
        npc.emit(WAVED)
        return npc.act("wave", 1.0)
'''


def output(*arguments, **options):
    done = garrison(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def refusal(*arguments, status=2, **options):
    done = garrison(*arguments, **options)
    assert (done.returncode, done.stdout, "Traceback" in done.stderr) == (status, "", False)
    return done.stderr


def test_new_writes_a_scenario_that_checks_runs_and_draws(tmp_path):
    assert garrison("new", "camp", cwd=tmp_path).returncode == 0
    report = output("check", "camp/scenario.toml", "--json", cwd=tmp_path)
    assert (report["width"], report["height"], report["blocked"]) == (26, 8, 75)
    files = ["--events=events.jsonl", "--picture=run.svg"]
    run = output("run", "camp", "--seconds=30", "--audit", "--json", *files, cwd=tmp_path)
    assert (run["ticks"], run["alive"], run["events"]["died"]) == (
        900,
        {"watch": 2, "players": 0},
        1,
    )
    lines = (tmp_path / "events.jsonl").read_text().splitlines()
    assert len([json.loads(line) for line in lines]) == sum(run["events"].values())
    assert "there already" in refusal("new", "camp", cwd=tmp_path)
    assert "sentry" in "".join(ElementTree.parse(tmp_path / "run.svg").getroot().itertext())


def test_names_stay_text_in_a_picture(tmp_path):
    actor = '{ name = "<b>&\\u001b", type = "player", side = "</svg>", at = [0.5, 0.5] }'
    (tmp_path / "a.toml").write_text(f'map.rows = ["."]\nactors = [{actor}]')
    output("run", "a.toml", "--seconds=0", "--picture=a.svg", "--json", cwd=tmp_path)
    assert "<b>&\ufffd" in "".join(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())


def test_a_side_named_after_a_colour_is_drawn_in_it(tmp_path):
    sides = ["watch", "red", "blue"]
    actors = [f'{{ type = "player", side = "{side}", at = [1, 1] }}' for side in sides]
    (tmp_path / "a.toml").write_text(f"map.size = [4, 4]\nactors = [{', '.join(actors)}]")
    output("run", "a.toml", "--seconds=0", "--picture=a.svg", "--json", cwd=tmp_path)
    key = ElementTree.parse(tmp_path / "a.svg").findall(".//{*}tspan")
    colours = {entry.text: bytes.fromhex(entry.get("fill")[1:]) for entry in key}
    assert [colours[side].index(max(colours[side])) for side in sides] == [1, 0, 2]


def test_check_reports_on_every_file(tmp_path):
    (tmp_path / "bad.toml").write_text("[map]\nrwos = []")
    done = garrison("check", "outpost", "bad.toml", "missing.toml", "--json", cwd=tmp_path)
    assert done.returncode == 2
    assert [report["ok"] for report in json.loads(done.stdout)] == [True, False, False]
    assert 'bad.toml:2: map.rwos: unknown key (did you mean "rows"?)' in done.stderr


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        (["run", "outpots"], 'did you mean "outpost"'),
        (["run", "outpost", "--seconds=nan"], "--seconds"),
        (["run", "outpost", "--events=no/such/folder"], "cannot be written"),
        (["run", "outpost", "--plugin=nothing.py"], "nothing.py: no such file"),
        (["serve", "--host=0.0.0.0"], "--open"),
        (["bench", "paths"], "--map"),
        (["bench", "outpost", "--loads=1", "--reloads=1"], "only one of --loads and --reloads"),
        (["send", "mvoe"], 'did you mean "move"'),
        (["send", "SPAWN"], 'did you mean "spawn"'),
        (["send", "move", "hero"], "key=value"),
        (["watch", "localhost:port"], "host:port"),
        (["watch", "--floor=1", "--follow=a"], "only one of"),
    ],
)
def test_bad_input_exits_2(arguments, text):
    assert text in refusal(*arguments)


def test_a_port_in_use_is_one_line_and_a_missing_server_exits_1():
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        port = taken.getsockname()[1]
        assert "cannot reach" in refusal("send", "pause", f"--to=127.0.0.1:{port}", status=1)
        taken.listen()
        (line,) = refusal("serve", env=os.environ | {"GARRISON_PORT": str(port)}).splitlines()
    assert f"port {port} is already in use" in line


def test_a_player_sent_in_is_watched_and_killed():
    with serving("--speed=20", "--paused") as server:
        to = f"--to={server.address}"
        hero = output("send", "spawn", "type=player", "side=raiders", "name=007", "at=14,20", to)
        wire = Wire(server)
        wire.subscribe(since=0)
        wire.ask(op="resume")
        while not any(event["kind"] == "died" for event in wire.events()):
            assert wire.read()["tick"] < 20_000
        assert wire.actors[hero["id"]]["name"] == "007"
        assert output("send", "why", "actor=sentry", to)["stack"]
        assert "unknown actor" in refusal("send", "remove", "actor=nobody", to)
        lines = garrison("watch", server.address, "--json", "--frames=3").stdout.splitlines()
        assert [json.loads(line)["full"] for line in lines] == [True, False, False]
        screen = garrison("watch", server.address, "--frames=2").stdout
        assert "#####" in screen and "follow_route" in screen
        server.send_signal(signal.SIGINT)
        assert server.wait(20) == 0


def test_a_plugin_adds_a_step(tmp_path):
    (tmp_path / "waving.py").write_text(PLUGIN)
    trees = '[trees.fighter]\nentries = [{ step = "wave" }]'
    (tmp_path / "a.toml").write_text(f'extends = "outpost"\n{trees}')
    assert "needs --plugin" in refusal("run", "a.toml", cwd=tmp_path)
    run = output("run", "a.toml", "--plugin=waving.py", "--seconds=1", "--json", cwd=tmp_path)
    assert run["events"]["waved"] == 9
    steps = output("list", "steps", "--plugin=waving", "--json", cwd=tmp_path)
    assert {"name": "wave", "summary": "Waves."} in steps


@pytest.mark.parametrize("what", ["scenarios", "types", "trees", "steps", "commands", "events"])
def test_everything_listed_has_a_summary(what):
    listed = output("list", what, "--json")
    assert listed and all(item["name"] and item["summary"] for item in listed)


def test_the_schema_describes_a_file_as_it_is_written():
    assert {"extends", "map", "actors"} <= output("schema")["properties"].keys()


def test_bench_counts_what_happened():
    figures = output("bench", "skirmish", "--npcs=200", "--seconds=3", "--runs=2", "--json")
    assert (figures["npcs"], figures["ticks"]) == (200, 90)
    assert figures["hits"] > figures["deaths"] > 0 and 0.8 < figures["engaged_share"] <= 1
    assert sum(figures["phases"].values()) == pytest.approx(1, abs=0.01)


def test_bench_paths_counts_only_the_lengths_that_agree(tmp_path):
    (tmp_path / "a.map").write_text("type octile\nheight 2\nwidth 3\nmap\n.@.\n...\n")
    (tmp_path / "a.map.scen").write_text(
        "version 1\n0 a 3 2 0 0 2 0 4\n\n0\ta\t3\t2\t0\t0\t2\t0\t2.83\n"
    )
    figures = output("bench", "paths", "--map=a.map", "--json", cwd=tmp_path)
    assert (figures["paths"], figures["optimal"]) == (2, 1)
