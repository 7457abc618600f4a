"""A plugin's service runs at its interval, for each living NPC whose type names it."""

from collections import Counter

import pytest

from garrison.config import ScenarioError
from garrison.server import SnapshotError, World
from garrison.server.world.reloading import reloaded
from garrison.systems.plugins import event, service
from scenes import Scene, scene

USING = "[types.soldier]\nservices = {{ hum = {} }}"


def declare(every=0.5):
    kind = event("hummed", "An NPC has hummed.")
    service("hum", every=every)(lambda npc: npc.emit(kind))


def ticks(world, who):
    return [one["tick"] for one in world.events("hummed", who)]


def test_it_runs_at_its_interval_and_not_for_everyone_in_one_tick():
    declare()
    archer = {"name": "archer", "type": "archer", "side": "watch", "at": [7.5, 0.5]}
    toml = USING.format("{}") + "\n[types.archer]\nservices = { hum = false }"
    world = scene("A.B.C...", toml, actors=[archer])
    world.run(2)
    first = ticks(world, "A")[0]
    assert ticks(world, "A") == [first + 15 * run for run in range(4)]
    assert max(Counter(one["tick"] for one in world.events("hummed")).values()) == 1
    assert not ticks(world, "archer")


def test_a_type_can_change_the_interval_and_a_bad_key_is_named():
    declare()
    world = scene("A", USING.format("{ interval = 0.1 }"))
    world.run(1)
    assert len(ticks(world, "A")) == 10
    with pytest.raises(ScenarioError, match=r"services\.hum\.intervl"):
        scene("A", USING.format("{ intervl = 0.1 }"))


def test_it_rests_while_its_npc_is_dead():
    declare()
    world = scene("A", USING.format("{}"))
    world.do("set", actor="A", health=0)
    world.run(2)
    assert not ticks(world, "A")
    world.do("set", actor="A", health=1)
    world.run(2)
    assert len(ticks(world, "A")) == 4


def test_its_due_times_are_saved(unload):
    declare()
    steady, hopping = (scene("A.B.C", USING.format("{}")) for _ in range(2))
    for count in (1, 7, 15, 22):
        hopping = World.restore(hopping.save())
        assert hopping.step(count) == steady.step(count)
    assert hopping.digest() == steady.digest()
    saved = steady.save()
    unload()
    with pytest.raises(SnapshotError, match="the service hum"):
        World.restore(saved)


def test_a_reload_can_give_it_and_take_it_away():
    declare()
    bare = "[types.soldier]\nservices = false"
    without, given = (
        scene("A", bare),
        scene("A", "[parts.services.own]\nhum = {}\n" + bare.replace("false", '"own"')),
    )
    world = Scene(reloaded(without.world, given._game.scenario))
    world.run(1)
    assert len(ticks(world, "A")) == 2
    world = Scene(reloaded(world.world, without._game.scenario))
    world.run(1)
    assert not ticks(world, "A")


def test_it_may_remove_the_npcs_that_are_due_after_it():
    @service("hum", every=0)
    def banish(npc):
        for other in npc.game.query({"what": "actors"}):
            npc.game.command({"do": "remove", "actor": other["id"]})

    world = scene("A.B.C", USING.format("{}"))
    world.run(0.2)
    assert world.actors() == [] and not world.events("plugin_failed")


def test_one_that_raises_is_switched_off_for_everyone():
    calls = []
    service("hum")(lambda npc: calls.append(npc.id) or 1 / 0)
    world = scene("A.B.C", USING.format("{}"))
    world.run(3)
    assert len(calls) == 1
    assert [(one["what"], one["name"]) for one in world.events("plugin_failed")] == [
        ("service", "hum")
    ]
