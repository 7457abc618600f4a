"""Loading plugins, and what happens when two declarations want one name."""

import subprocess
import sys

import pytest
from structlog.testing import capture_logs

from garrison.components.registry import REGISTRIES
from garrison.components.reserved_names import RESERVED
from garrison.config.schema.alertness import Targeting
from garrison.server import World
from garrison.server.world.plugins import load_plugin
from garrison.systems.plugins import PluginError
from scenes import Scene, scene

HEAD = """
from dataclasses import dataclass
from garrison.systems.plugins import *
from garrison.systems.steps import Step, StepTuning, step
"""
DECLARING = {
    "command": '@command("{}")\nclass A(Command):\n    def apply(self, game): return dict(own=1)',
    "query": '@query("{}")\nclass A(Query):\n    def apply(self, game): return 1',
    "event": 'event("{}", __name__)',
    "step": '@step("{}")\nclass A(Step[StepTuning]): pass',
    "condition": 'condition("{}", "Its own.")',
    "select": '@select("{}")\ndef a(npc): pass',
    "service": '@service("{}")\ndef a(npc): pass',
    "system": '@system("{}")\nclass A(System): pass',
    "component": '@component("{}", types=["soldier"])\n@dataclass\nclass A:\n    own: int = 1',
}
TAKEN = {
    "command": "spawn",
    "query": "why",
    "event": "hit",
    "step": "attack",
    "condition": "afraid",
    "select": "lure",
    "service": "removal",
    "system": "morale",
}


def plugin(folder, kind, name, file="own.py"):
    (folder / file).parent.mkdir(exist_ok=True)
    (folder / file).write_text(HEAD + DECLARING[kind].format(name))
    return str(folder / file)


def test_every_reserved_name_is_one_of_ours():
    assert RESERVED.keys() == TAKEN.keys()
    assert not any(names - REGISTRIES[kind].keys() for kind, names in RESERVED.items())


def test_no_plugin_can_take_the_name_of_a_select_that_types_use_by_default():
    assert set(Targeting().selects) <= RESERVED["select"]


@pytest.mark.parametrize(("kind", "name"), TAKEN.items())
def test_a_name_of_the_first_release_is_refused(tmp_path, kind, name):
    ours = REGISTRIES[kind][name]
    with pytest.raises(PluginError, match=rf'own.py:\d: the {kind} "{name}" is already declared'):
        load_plugin(plugin(tmp_path, kind, name))
    assert REGISTRIES[kind][name] is ours


@pytest.mark.parametrize("kind", DECLARING)
def test_another_plugins_name_is_refused_and_one_file_may_be_named_twice(tmp_path, kind):
    for _ in range(2):
        load_plugin(plugin(tmp_path, kind, "roar"))
    with pytest.raises(PluginError, match=f'the {kind} "roar" is already declared by own'):
        load_plugin(plugin(tmp_path, kind, "roar", "other/own.py"))


def test_a_later_command_gives_way_with_a_warning(tmp_path):
    with capture_logs() as logs:
        load_plugin(plugin(tmp_path, "command", "muster"))
    assert [(line["log_level"], line["name"]) for line in logs] == [("warning", "muster")]
    world = scene("A")
    assert world.do("muster") == {"own": 1}
    assert world.do("garrison.muster") == {"waiting": 0}


def test_ours_gives_way_even_if_the_plugin_is_imported_first(tmp_path):
    code = f"""
from garrison.systems.core import Command, command
{DECLARING["command"].format("muster")}
from garrison.server import World
print(World.load("outpost").command(dict(do="muster")))
"""
    out = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "garrison.muster" in out and out.endswith("{'own': 1}\n")


def test_a_component_may_share_a_name_with_one_of_ours(tmp_path):
    load_plugin(plugin(tmp_path, "component", "job"))
    world = scene("A....")
    world.do("move", actor="A", to=[4, 0.5])
    restored = Scene(World.restore(world.save()))
    restored.run(5)
    assert restored.why("A")["components"] == {"job": {"own": 1}} and restored.events("arrived")


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("step", "circle_target"),
        ("step", "attack_preview"),  # which other steps push
        ("condition", "provoked"),
        ("service", "call_for_help"),
        ("system", "combat"),
        ("event", "hit"),
    ],
)
def test_shipped_content_keeps_what_has_given_way(tmp_path, monkeypatch, kind, name):
    def happenings():
        return World.load("brawl").step(600)

    before = happenings()
    monkeypatch.setitem(RESERVED, kind, RESERVED[kind] - {name})  # as if we had shipped it later
    load_plugin(plugin(tmp_path, kind, name))
    assert happenings() == before


def test_a_plugin_can_be_named_by_module_or_by_entry_point(tmp_path, monkeypatch):
    for module in ("by_module", "by_point"):
        plugin(tmp_path, "command", module, f"studio_{module}/__init__.py")
    (info := tmp_path / "studio-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: studio\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[garrison.plugins]\nhouse-rules = studio_by_point\n")
    monkeypatch.syspath_prepend(tmp_path)
    load_plugin("studio_by_module")
    load_plugin("house-rules")
    world = scene("A")
    assert world.do("by_module") == world.do("by_point") == {"own": 1}
    with pytest.raises(PluginError, match="house-ruls: no such file, entry point or module"):
        load_plugin("house-ruls")
