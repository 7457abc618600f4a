"""The world outlives a plugin's mistakes, and the errors say what was wrong."""

from dataclasses import dataclass

import esper
import pytest
from structlog.testing import capture_logs

from garrison.components import Planner
from garrison.server import CommandError, World
from garrison.server.world.plugins import load_plugin
from garrison.systems import plugins
from garrison.systems.plugins import Command, PluginError, Query, command, component, query
from garrison.systems.steps import Is, step
from scenes import Scene, scene


def do(world, function):
    @command("do")
    class Do(Command):
        def apply(self, game):
            function(game)

    world.command({"do": "do"})


def mark_class():
    @component("mark")
    @dataclass
    class Mark:
        times: int = 0

    return Mark


def test_a_deferred_delete_is_saved_and_a_second_one_does_no_harm():
    mark = mark_class()

    def delete(game):
        kept, gone, twice = (esper.create_entity(mark(times)) for times in range(3))
        for entity in (gone, twice, kept + 1000):
            esper.delete_entity(entity)
        esper.delete_entity(twice, immediate=True)

    world, left = scene("A"), []
    do(world, delete)
    restored = World.restore(world.save())
    assert restored.step(5) == world.step(5) and restored.digest() == world.digest()
    do(restored, lambda _: left.extend(one.times for _, one in esper.get_component(mark)))
    assert left == [0]


@pytest.mark.parametrize("immediate", [False, True])
def test_deleting_an_actors_entity_removes_the_actor(immediate):
    world = scene("A.B.C", B={"leader": "A"})
    do(world, lambda game: esper.delete_entity(game.actor("A").entity, immediate))
    restored = Scene(World.restore(world.save(), audit=True))
    restored.run(1)
    assert [actor["name"] for actor in restored.actors()] == ["B", "C"]
    assert len(restored.events("removed")) == 1


def test_an_npc_that_has_been_removed_does_not_become_the_next_in_its_slot():
    def replace(game):
        old = game.actor("A")
        game.command({"do": "remove", "actor": "A"})
        game.command({"do": "spawn", "type": "soldier", "side": "x", "at": [1, 0.5], "name": "B"})
        assert old.id == 1 and not old.alive
        for use in (lambda: old.position, lambda: old.set_condition(Is.COWERING, True)):
            with pytest.raises(LookupError, match="actor 1 has left the world"):
                use()

    world = scene("A..")
    do(world, replace)
    assert world.why("B")["conditions"] == []


@pytest.mark.parametrize(
    "change",
    [lambda game: game.random("dice"), lambda game: game.command({"do": "remove", "actor": "A"})],
)
def test_a_query_changes_nothing(change):
    mark = mark_class()

    @query("peek")
    class Peek(Query):
        changes: bool

        def apply(self, game):
            return change(game) if self.changes else game.singleton(mark).times

    world = scene("A")
    before = world.digest()
    assert world.query({"what": "peek", "changes": False}) == 0
    with pytest.raises(CommandError, match="a query must change nothing"):
        world.query({"what": "peek", "changes": True})
    assert world.digest() == before


@pytest.mark.parametrize("name", ["component", "system", "command", "query", "select", "service"])
def test_a_decorator_without_a_name_is_refused(name):
    with pytest.raises(PluginError, match=f"@{name} needs a name"):
        getattr(plugins, name)(lambda npc: None)


def test_an_async_service_and_a_condition_by_its_name_are_refused():
    @plugins.service("nap")
    async def nap(npc):
        pass

    with pytest.raises(PluginError, match='"nap" cannot be async'):
        scene("A")
    with pytest.raises(TypeError, match="a condition is a bit"):
        step("eat", needs="hungry")


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda npc, mark: npc.add(mark), r"such as Mark\(\), not a class"),
        (lambda npc, mark: npc.get(mark()), "expected a class of component"),
        (lambda npc, mark: npc.set_condition("hungry", True), "a condition is a bit"),
        (lambda npc, mark: npc.game.singleton(Planner), "belongs to actors"),
    ],
)
def test_a_wrong_argument_is_explained(misuse, message):
    mark = mark_class()
    with pytest.raises(CommandError, match=message):
        do(scene("A"), lambda game: misuse(game.actor("A"), mark))


def test_a_type_that_the_scenario_lacks_is_warned_of():
    component("mark", types=["solider"])(dataclass(type("Mark", (), {"__module__": __name__})))
    with capture_logs() as logs:
        scene("A")
    assert [(line["component"], line["type"]) for line in logs] == [("mark", "solider")]


BAG = """
from dataclasses import dataclass, field
from enum import Enum

from garrison.systems.plugins import component

class Metal(Enum):
    TIN = 1

@dataclass
class Coin:
    metal: Metal = Metal.TIN

@component("bag", types=["soldier"])
@dataclass
class Bag:
    coin: Coin = field(default_factory=Coin)
"""


@pytest.mark.parametrize("order", [("bag", "thief"), ("thief", "bag")])
def test_one_plugin_can_import_another(tmp_path, order):
    (tmp_path / "bag.py").write_text(BAG)
    (tmp_path / "thief.py").write_text("from bag import Bag")
    for name in order:
        load_plugin(str(tmp_path / f"{name}.py"))
    assert "bag" in scene("A").why("A")["components"]


def test_a_plugin_that_has_moved_into_a_package_gets_its_classes_back(
    tmp_path, unload, monkeypatch
):
    (tmp_path / "bag.py").write_text(BAG)
    load_plugin(str(tmp_path / "bag.py"))
    world = scene("A")
    saved, digest = world.save(), world.digest()
    unload()
    (tmp_path / "studio").mkdir()
    (tmp_path / "studio" / "__init__.py").touch()
    (tmp_path / "bag.py").rename(tmp_path / "studio" / "bag.py")
    monkeypatch.syspath_prepend(tmp_path)
    load_plugin("studio.bag")
    restored = World.restore(saved)
    assert restored.why("A")["components"] == {"bag": {"coin": {"metal": "TIN"}}}
    assert restored.digest() == digest
