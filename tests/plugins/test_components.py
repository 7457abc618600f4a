"""Components are on esper's entities, and a plugin's are saved like ours."""

import gzip
from dataclasses import dataclass, field
from pathlib import Path

import esper
import pytest
from structlog.testing import capture_logs

from garrison.components import Alertness, Band, Planner, ServiceSet, TargetTracker
from garrison.server import SnapshotError, World
from garrison.server.world.reloading import reloaded
from garrison.systems.plugins import Command, PluginError, System, command, component, system
from scenes import Scene, scene


@dataclass
class Meal:
    what: str
    eaten: set[int]


def hunger_class():
    @component("hunger", types=["soldier"])
    @dataclass
    class Hunger:
        level: int = 0
        meals: list[Meal] = field(default_factory=list)

    return Hunger


def inside(world, function):
    """Calls it with the game, as a plugin's command would."""
    found = []

    @command("inside")
    class Inside(Command):
        def apply(self, game):
            found.append(function(game))

    world.command({"do": "inside"})
    return found[0]


def having(world, kind):
    return inside(world, lambda game: [npc.name for npc, _ in game.each(kind)])


def test_an_actor_has_only_the_components_that_apply():
    world = scene("A.B.C.p", B={"leader": "A"})
    assert having(world, Planner) == having(world, TargetTracker) == ["A", "B", "C", "p"]
    assert having(world, Alertness) == having(world, ServiceSet) == ["A", "B", "C"]
    assert having(world, Band) == ["A", "B"]
    world.do("band", actor="B")
    assert having(world, Band) == []
    assert inside(world, lambda game: game.actor("p").get(Alertness)) is None


def test_npcs_of_its_types_are_given_one_and_each_goes_by_id():
    hunger = hunger_class()
    world = scene("A.B.p....")
    world.do("remove", actor="A")
    world.do("spawn", type="soldier", side="watch", at=[7, 0.5], name="in A's slot")
    world.do("spawn", type="archer", side="watch", at=[8, 0.5], name="archer")
    assert having(world, hunger) == ["B", "in A's slot"]


def test_it_is_saved_restored_reloaded_in_the_digest_and_shown():
    hunger = hunger_class()
    world = scene("A.B")
    before = world.digest()
    inside(world, lambda game: game.actor("A").add(hunger(3, [Meal("stew", {2, 1})])))
    inside(world, lambda game: game.actor("B").remove(hunger))
    assert world.digest() != before
    shown = {"hunger": {"level": 3, "meals": [{"what": "stew", "eaten": [1, 2]}]}}
    for later in (World.restore(world.save()), reloaded(world.world, world._game.scenario)):
        assert later.why("A")["components"] == shown and later.why("B")["components"] == {}
        assert inside(later, lambda game: game.actor("A").get(hunger).meals) == [
            Meal("stew", {1, 2})
        ]
    assert World.restore(world.save()).digest() == world.digest()


def test_what_version_3_saved_of_it_comes_back():
    hunger = hunger_class()
    sample = Path(__file__).parents[1] / "server/stored/3/component.gz"
    world = World.restore(gzip.decompress(sample.read_bytes()))
    found = inside(world, lambda game: [one for _, one in esper.get_component(hunger)])
    assert sorted(found, key=lambda one: one.level) == [
        hunger(3, [Meal("stew", {1, 2})]),
        hunger(7),
    ]


def test_entities_and_singletons_of_its_own_are_saved_because_they_exist():
    @component("campfire")
    @dataclass
    class Campfire:
        logs: int = 0

    @system("campfires")
    class Campfires(System):
        def __init__(self, game):
            self.total = game.singleton(Campfire)

        def process(self):
            self.total.logs += 1
            esper.create_entity(Campfire(self.total.logs))

    steady, hopping = scene("A"), scene("A")
    for _ in range(3):
        hopping = Scene(World.restore(hopping.save()))
        steady.run(0.1), hopping.run(0.1)
    logs = inside(hopping, lambda _: sorted(one.logs for _, one in esper.get_component(Campfire)))
    assert logs == [*range(1, 10), 9] and hopping.digest() == steady.digest()


def test_a_world_saved_without_the_plugin_gains_its_components():
    saved = scene("A.p").save()
    hunger = hunger_class()
    assert having(World.restore(saved), hunger) == ["A"]


def test_a_field_that_the_plugin_has_gained_or_lost_since_does_not_stop_a_restore(unload):
    hunger = hunger_class()
    world = scene("A")
    inside(world, lambda game: game.actor("A").add(hunger(4)))
    saved = world.save()
    unload()

    @component("hunger", types=["soldier"])
    @dataclass
    class Hunger:
        level: int = 0
        thirst: float = 0.5

    assert World.restore(saved).why("A")["components"] == {"hunger": {"level": 4, "thirst": 0.5}}


def test_a_snapshot_says_which_plugin_it_needs(unload):
    hunger_class()
    saved = scene("A").save()
    unload()
    with pytest.raises(
        SnapshotError, match=r"plugin \S*test_components, with the component hunger"
    ):
        World.restore(saved)


def test_a_field_that_cannot_be_saved_is_logged_and_the_rest_is_kept():
    hunger = hunger_class()
    world = scene("A")
    inside(world, lambda game: game.actor("A").add(hunger(2, [game.actor("A")])))
    with capture_logs() as logs:
        restored = World.restore(world.save())
    assert [(line["component"], line["key"]) for line in logs] == [("hunger", "'meals'")]
    assert restored.why("A")["components"] == {"hunger": {"level": 2, "meals": []}}
    assert world.why("A")["components"]["hunger"]["meals"] == ["<Npc>"]


def test_only_a_plugins_declared_components_can_be_added_or_removed():
    def refusals(game):
        npc = game.actor("A")
        with pytest.raises(TypeError, match="Meal has not been declared"):
            npc.add(Meal("stew", set()))
        with pytest.raises(TypeError, match="Garrison's own"):
            npc.remove(Planner)
        game.command({"do": "remove", "actor": "A"})
        with pytest.raises(LookupError, match="has left the world"):
            npc.add(hunger())
        return npc.get(hunger), npc.remove(hunger)

    hunger = hunger_class()
    assert inside(scene("A"), refusals) == (None, None)


def test_a_bad_declaration_says_what_is_wrong():
    with pytest.raises(PluginError, match="needs @dataclass"):
        component("mood")(type("Mood", (), {}))
    with pytest.raises(PluginError, match='"what" needs a default'):
        component("meal", types=["soldier"])(Meal)
    with pytest.raises(PluginError, match="should be a list"):
        component("meal", types="soldier")(Meal)
