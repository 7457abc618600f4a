"""A server does little before `welcome`, and what it puts off still works."""

import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from wire import Wire, garrison, http_get, serving, until

# The libraries that `outpost` needs. Before you add one, time it with `garrison bench --starts`.
NEEDED = {
    *("garrison", "click", "esper", "msgpack", "structlog", "uvloop", "xxhash", "zstandard"),
    *("pydantic", "pydantic_core", "annotated_types", "typing_extensions", "typing_inspection"),
}
# What those libraries import if it happens to be installed.
OPTIONAL = {"greenlet", "colorama"}
LOADED = '''
import sys
from garrison.systems.core.queries import Query, query


@query("modules")
class Modules(Query):
    """The modules that have been imported from files."""

    def apply(self, game):
        return [name for name, module in sys.modules.items() if getattr(module, "__file__", None)]
'''


def libraries(modules):
    packages = {name.partition(".")[0] for name in modules}
    return {name for name in packages - sys.stdlib_module_names if not name.startswith("_")}


def modules_at_welcome(scenario, folder):
    (folder / "loaded.py").write_text(LOADED)
    with serving(scenario, "--plugin", folder / "loaded.py", cold=True) as server:
        return set(Wire(server).query("modules")) - {"loaded", "sitecustomize"}


@pytest.mark.parametrize(("scenario", "more"), [("outpost", set()), ("keep", {"numpy"})])
def test_a_server_imports_only_what_it_needs_before_welcome(tmp_path, scenario, more):
    modules = modules_at_welcome(scenario, tmp_path)
    assert libraries(modules) - OPTIONAL == NEEDED | more
    assert not modules & {"urllib.request", "http.client", "xml.sax", "multiprocessing"}
    tools = {name.rpartition(".")[2] for name in modules if ".server.tools." in name}
    assert tools == {"printable"}


def test_no_command_has_its_schema_built_at_import():
    code = """
from garrison.server import World
from garrison.protocol.messages import REQUESTS
from garrison.systems.core import COMMANDS, QUERIES
models = [model for table in (REQUESTS, COMMANDS, QUERIES) for model in table.values()]
print(len(models) > 100, [model.__name__ for model in models if model.__pydantic_complete__])
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "True []"


def test_the_first_http_clients_are_all_answered_though_the_very_first_has_gone():
    with serving("outpost", cold=True) as server, ThreadPoolExecutor(4) as pool:
        socket.create_connection(("127.0.0.1", server.ports["http_port"])).close()
        answers = pool.map(lambda _: http_get(server, "/healthz"), range(4))
        assert list(answers) == [(200, "ok\n")] * 4


def test_a_game_is_served_while_http_is_loading(tmp_path):
    """The plugin holds up the import of aiohttp until a file exists."""
    (tmp_path / "slow.py").write_text(f"""
import os, sys, time

class Slow:
    def find_spec(self, name, *_):
        while name == "aiohttp" and not os.path.exists({str(tmp_path / "go")!r}):
            open({str(tmp_path / "waiting")!r}, "w").close()
            time.sleep(0.01)

sys.meta_path.insert(0, Slow())
""")
    with (
        serving("outpost", "--plugin", tmp_path / "slow.py", cold=True) as server,
        ThreadPoolExecutor() as pool,
    ):
        try:
            answer = pool.submit(http_get, server, "/readyz")
            until((tmp_path / "waiting").exists)
            wire = Wire(server)
            assert wire.subscribe()["tick"] < wire.read()["tick"]
            assert not answer.done()
        finally:
            (tmp_path / "go").touch()
        assert answer.result() == (200, "ok\n")


def test_the_benchmark_starts_servers_with_the_plugins_and_not_the_variables(tmp_path):
    (tmp_path / "counting.py").write_text('print("hello")\nopen("starts", "a").write("x")')
    variables = os.environ | {"GARRISON_DATA": "precious"}
    arguments = "outpost", "--starts=2", "--plugin=counting.py", "--json"
    done = garrison("bench", *arguments, cwd=tmp_path, env=variables)
    figures = json.loads(done.stdout.splitlines()[-1])
    assert 0 < figures["welcome_ms"]["min"] <= figures["welcome_ms"]["p50"]
    assert (tmp_path / "starts").read_text() == "xxx"  # the benchmark itself, and two servers
    assert not (tmp_path / "precious").exists()


DATACLASSES = """
import dataclasses
from garrison.server.cli.importing import quick_imports

before = dict(vars(dataclasses))
with quick_imports():

    @dataclasses.dataclass(frozen=True, slots=True)
    class Point:
        x: int
        y: int = 0

    class Child(Point):
        pass

assert vars(dataclasses) == before
for _ in range(2):
    assert Child(1) == Child(1, 0) != Child(2) and Point(1) != Child(1)
    assert len({Point(1), Point(1), Point(2)}) == 2 and repr(Point(1)) == "Point(x=1, y=0)"
    try:
        Point(1).x = 2
    except dataclasses.FrozenInstanceError:
        print("frozen")
import rich
"""


def test_the_quick_imports_change_no_dataclass_and_hide_no_library():
    assert subprocess.check_output([sys.executable, "-c", DATACLASSES]).split() == [b"frozen"] * 2
