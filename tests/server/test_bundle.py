"""`garrison bundle` makes a server that runs where there is no Python, and no source of its own."""

import json
import shutil
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace

from level_files import LevelFile
from past_wire import Past, indexed

from garrison.protocol import BlockingClient
from garrison.protocol.local_server import FLAGS
from garrison.server.cli.bundled import Bundled, serve_arguments
from wire import Wire, garrison, until

PLUGIN = """
import os
from pathlib import Path
from garrison.systems.plugins import Query, query

vars(os).pop("fork", None)  # so that a save runs as it does on Windows
HERE = Path(__file__).parent
GREETING = (HERE / "greeting.txt").read_text("utf-8")

@query("greeting")
class Greeting(Query):
    "Needs what is imported and read only now."
    def apply(self, game):
        import colorsys
        from words.loud import shout
        return shout(GREETING + (HERE / "late" / "name.txt").read_text("utf-8"))
"""
SCENARIO = """
extends = "../common/base.toml"
[map]
file = "meshes/hall.gltf"
[[actors]]
type = "soldier"
side = "watch"
at = [3, 3]
"""
TILED = """<map orientation="orthogonal" width="2" height="2" tilewidth="16" tileheight="16">
<tileset firstgid="1" source="../sets/walls.tsx"/>
<layer name="ground" width="2" height="2"><data encoding="csv">1,1,1,1</data></layer></map>"""


def write(folder, files):
    for name, content in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def check_an_exit_between_new_worlds(address):
    with BlockingClient(address) as client:
        for name in ("cellars", "harbour"):
            client.create_world(name, name)
    with BlockingClient(address, world="harbour") as client:
        client.command({"do": "place", "actor": "harbour_master", "at": [36, 14]})
    with BlockingClient(address, world="cellars") as client:
        until(lambda: "harbour_master" in [one["name"] for one in client.query("actors")])


def test_a_moved_bundle_serves_with_nothing_else(tmp_path):
    hall, source, made = LevelFile(), tmp_path / "source", tmp_path / "made"
    hall.box((0, 8), (0, 8), (-1, 0))
    files = {
        "levels/hall.toml": SCENARIO,
        "levels/meshes/hall.gltf": hall.gltf("hall%20é.bin"),
        "levels/meshes/hall é.bin": hall.data,
        "levels/secret.toml": "",
        "common/base.toml": "[types.soldier]\nhealth = 77",
        "mods/greeter.py": PLUGIN,
        "mods/greeting.txt": "grüß ",
        "mods/late/name.txt": "zoë",
        "mods/words/__init__.py": "",
        "mods/words/loud.py": "shout = str.upper",
    }
    write(source, files)
    write(made, {"game.txt": "kept", "garrison-files/bundle.json": "", "garrison-files/old": ""})
    options = "--plugin=mods/greeter.py", "--include=mods/late"
    done = garrison("bundle", "levels/hall.toml", made, *options, cwd=source, timeout=600)
    assert done.returncode == 0, done.stderr
    shutil.rmtree(source)
    home = made.rename(tmp_path / "Mes jeux vidéo")
    assert (home / "game.txt").exists() and not (home / "garrison-files" / "old").exists()
    assert not [*home.rglob("secret.toml"), *home.rglob("direct_url.json")]
    for flag, said in (("-h", b"Usage: garrison-server"), ("--version", b"garrison-server, vers")):
        assert subprocess.check_output([home / "garrison-server", flag]).startswith(said)
    for part in ("python", "garrison", "pyinstaller", "msgpack", "numpy", "pydantic_core"):
        assert next((home / "garrison-licenses" / part).iterdir()).stat().st_size > 200

    as_in_the_editor = "serve", "levels/hall.toml", "--plugin", "mods/greeter.py"
    command = (
        home / "garrison-server",
        *as_in_the_editor,
        "--data",
        tmp_path / "mes parties é",
        "--paused",
        "--history-seconds=60",
        *FLAGS,
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env={}, cwd="/", **pipes) as server:
        ports = json.loads(server.stdout.readline())
        with BlockingClient(f"127.0.0.1:{ports['port']}") as client:
            assert client.query("actors")[0]["health"] == 77
            assert client.query("greeting") == "GRÜSS ZOË"
            client.step(30)
            client.save("quick")
            client.step(30)
            assert client.load("quick")["tick"] == 30
            digest = client.query("digest")
        past = Past(SimpleNamespace(ports=ports))
        past.ask(op="seek", tick=60)
        assert past.query("digest") == digest
        assert indexed(past, op="events", kinds=["loaded"])["total"] == 1
        for page in ("/", "/garrison.mjs", "/metrics"):
            (web := HTTPConnection("127.0.0.1", ports["http_port"], 30)).request("GET", page)
            assert web.getresponse().status == 200
            web.close()
        log = server.communicate(timeout=60)[1].decode()
    assert server.returncode == 0 and '"error"' not in log and '"warning"' not in log, log
    with subprocess.Popen([home / "garrison-server", *FLAGS], **pipes) as server:
        port = json.loads(server.stdout.readline())["port"]
        assert Wire(SimpleNamespace(port=port)).ask(op="status")["result"]["history"] is None
        check_an_exit_between_new_worlds(f"127.0.0.1:{port}")

    assert not [*(home / "garrison-licenses").glob("n[ak]*")]  # nats-py and nkeys
    command = home / "garrison-server", "--port=0", "--nats=127.0.0.1:1", "--name=one"
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert done.returncode == 2 and "a bundle cannot join a cluster" in done.stderr, done.stderr


def test_a_bundle_serves_its_own_scenario_unless_it_is_given_another(tmp_path, monkeypatch):
    def served(*given):
        own = Bundled("hall", "scenario/scenario.toml")
        return serve_arguments(given, Path("b"), own, [])[0]

    monkeypatch.chdir(tmp_path)
    copy = "b/scenario/scenario.toml"
    write(tmp_path, {copy: "1", "same/hall/scenario.toml": "1", "dlc/hall/scenario.toml": "2"})
    assert served() == served("serve", "--seed", "2") == served("--data", "yard") == copy
    for name in ("hall", "gone/hall", "gone/hall/scenario.toml", "same/hall"):
        assert served(name) == served("serve", "--paused", "--seed", "2", name) == copy
    for name in ("maps/yard.toml", "gone/crypt/scenario.toml", "dlc/hall", "keep"):
        assert served(name) == served("--data=saves", name) == name


def test_a_bundled_plugin_loads_once_by_any_of_its_names(tmp_path, monkeypatch):
    def others(*given):
        own = [Bundled("ogre", "plugins/ogre.py"), Bundled("cold", "studio.cold")]
        arguments = serve_arguments(given, Path("b"), Bundled("keep", "keep"), own)
        assert arguments[2:4] == ["--plugin=b/plugins/ogre.py", "--plugin=studio.cold"]
        return arguments[4:]

    monkeypatch.chdir(tmp_path)
    write(tmp_path, {"b/plugins/ogre.py": "1", "mods/ogre.py": "1", "dlc/ogre.py": "2"})
    for name in ("ogre", "gone/ogre.py", "mods/ogre.py", "cold", "studio.cold"):
        assert others("--plugin", name) == others(f"--plugin={name}") == []
    for name in ("dlc/ogre.py", "studio.heat"):
        assert others("--plugin", name) == [f"--plugin={name}"]


def gathered(folder, scenario, includes=()):
    """In another process, since the audit hook cannot be removed."""
    code = "from garrison.server.tools.bundle.content import *\n"
    code += f"gather({scenario!r}, [], [*map(Path, {includes!r})], Path('out').absolute())"
    subprocess.run([sys.executable, "-c", code], cwd=folder, check=True)
    return sorted(path.name for path in (folder / "out").glob("*/**/*") if path.is_file())


def test_a_folder_goes_in_with_its_links_but_with_no_secrets_or_earlier_bundle(tmp_path):
    names = "assets/a.txt", "data/old.py", "data/.env", "data/.git/config", "data/garrison-files/x"
    write(tmp_path, dict.fromkeys(names, "print 'not Python'"))
    (tmp_path / "data" / "voice").symlink_to("../assets")
    (tmp_path / "assets" / "loop").symlink_to("../data")
    assert gathered(tmp_path, "outpost", ["data"]) == ["a.txt", "old.py"]


def test_a_tiled_map_takes_its_tileset_along(tmp_path):
    tileset = '<tileset name="walls" tilewidth="16" tileheight="16" tilecount="1" columns="1"/>'
    write(tmp_path, {"maps/yard.tmx": TILED, "sets/walls.tsx": tileset, "sets/other.tsx": ""})
    assert gathered(tmp_path, "maps/yard.tmx") == ["walls.tsx", "yard.tmx"]


def test_what_cannot_be_bundled_is_refused_with_its_reason(tmp_path):
    base = tmp_path / "base.toml"
    write(tmp_path, {"base.toml": 'extends = "outpost"', "top.toml": f"extends = '{base}'"})
    write(tmp_path, {"taken/garrison-server": "the user's own"})
    write(tmp_path, {"far.py": f"open('{base}').close()", "near.py": "open('base.toml').close()"})
    write(tmp_path, {"quits.py": "raise SystemExit"})
    for arguments, reason in (
        (("outpost", "out", "--plugin=far.py"), f"reads {base} by an absolute path"),
        (("outpost", "out", "--plugin=near.py"), "find it from __file__"),
        (("outpost", "out", "--plugin=quits.py"), "quits.py: exits as it loads"),
        (("top.toml", "out"), f"names {base} by an absolute path"),
        (("outpost", "taken"), "is not from an earlier bundle"),
    ):
        refused = garrison("bundle", *arguments, cwd=tmp_path)
        assert refused.returncode == 2 and reason in refused.stderr
    assert not (tmp_path / "out").exists()
