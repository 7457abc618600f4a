"""The unconscious: they sense nothing, are left alone by enemies, and are found and woken."""

import pytest

from garrison.server import CommandError, World
from scenes import scene

ROOMS = """
    ........#.........
    ..pA....#......B..
    ........#.........
    ..................
"""


def knocked_out(drawing=ROOMS, toml="", **details):
    world = scene(drawing, toml, **details)
    world.do("context_action", actor="p", target="A", action="knock_out")
    return world


def test_a_knocked_out_guard_lies_still_and_notices_nothing():
    world = knocked_out()
    world.do("place", actor="p", at=[5.5, 1.5])
    world.do("sound", at=[4.5, 1.5], radius=3, **{"class": "gunfire"})
    world.run(5)
    guard = world.actor("A")
    assert (guard["alive"], guard["unconscious"], guard["action"], guard["health"]) == (
        True,
        True,
        "unconscious",
        100,
    )
    assert (
        world.events("knocked_out", "A")
        and not world.events("spotted")
        and not world.events("disturbed")
    )
    assert world.at("A") == (3.5, 1.5) and world.actor("B")["alert"] == "lull"


def test_it_wakes_in_time_and_is_on_its_guard():
    world = knocked_out(toml="[types.soldier]\ncombat = { unconscious_seconds = 4 }")
    world.do("remove", actor="p")
    world.run(2)
    world.world = World.restore(world.save(), audit=True)
    world.run(1.8)
    assert not world.events("woke")
    world.run(0.5)
    assert world.events("woke", "A") and world.actor("A")["alert"] == "high"
    assert not world.actor("A")["unconscious"]


def test_an_ally_finds_it_and_wakes_it_each_time():
    world = knocked_out(B={"heading": 180, "at": [14.5, 3.5], "route": [[14.5, 3.5], [5.5, 3.5]]})
    world.do("remove", actor="p")
    for times in (1, 2):
        world.run_until(lambda times=times: len(world.events("woke", "A")) == times, 60)
        assert len(world.events("body_found", "B")) == times and world.off("A", "B") < 2.5
        world.run(3)
        world.do("set", actor="A", unconscious=True)


def test_a_body_that_is_carried_out_of_sight_is_not_found():
    world = knocked_out(B={"heading": 90})
    world.run(1.1)
    world.do("carry", actor="p", target="A")
    world.do("move", actor="p", to=[0.5, 0.5])
    world.run(5)
    world.do("detach", actor="p")
    world.run(5)
    assert world.off("A", (0.5, 0.5)) < 1.5 and world.actor("A")["unconscious"]
    assert not world.events("body_found")


@pytest.mark.parametrize(("edit", "held"), [({"glyph": "~"}, True), ({"height": -2}, False)])
def test_a_load_is_dropped_by_an_edit_of_the_ground_only_if_its_carrier_falls(edit, held):
    world = knocked_out(ground={"max_step": 0.5})
    world.run(1.1)
    world.do("carry", actor="p", target="A")
    world.do("set_cells", rect=[0, 0, 6, 4], **edit)
    world.run(1)
    assert bool(world.world._game.actors.find("p").partner) == held


def test_enemies_leave_the_unconscious_alone_and_fight_it_when_it_wakes():
    world = scene("A.....B", B={"side": "raiders", "heading": 180})
    world.run(0.8)
    assert world.actor("B")["target"] == world.id("A")
    world.do("damage", target="A", amount=0, effect="knockout")
    world.run(8)
    assert world.actor("B")["target"] is None and world.actor("A")["health"] == 100
    world.do("set", actor="A", unconscious=False)
    world.run(8)
    assert world.actor("A")["health"] < 100


def test_a_weapon_can_knock_out():
    world = scene(
        "p.....A", '[types.player]\nweapon = { extends = "rifle", damage = 1, effect = "knockout" }'
    )
    world.do("shoot", actor="p", target="A")
    world.run(2)
    assert world.actor("A")["unconscious"]


def test_a_push_does_not_wake_it_and_death_ends_it():
    world = knocked_out()
    world.do("push", actor="A", by=[2, 0])
    world.run(1)
    assert world.actor("A")["unconscious"] and world.at("A")[0] > 5
    world.do("damage", target="A", amount=500)
    assert not world.actor("A")["unconscious"]
    world.do("set", actor="A", health=50)
    world.run(2)
    assert not world.events("woke") and world.actor("A")["action"] != "unconscious"


def test_an_npc_that_is_fighting_or_immune_cannot_be_knocked_out_by_hand():
    fighting = scene("pA", A={"heading": 180})
    fighting.run(1)
    immune = scene("pA", "[types.soldier]\ncombat = { unconscious_seconds = 0 }")
    for world in (fighting, immune):
        with pytest.raises(CommandError, match="not open to knock_out"):
            world.do("context_action", actor="p", target="A", action="knock_out")


def test_one_that_is_carried_notices_nothing():
    world = scene(".pA......B", B={"heading": 0})
    world.do("set", actor="A", unconscious=True)
    world.do("carry", actor="p", target="A")
    world.run(5)
    assert not world.why("A")["facts"] and not world.events("spotted")
