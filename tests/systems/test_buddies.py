"""A player's buddies can be called off, hold their spot, and sneak."""

import math

import pytest

from garrison.server import World
from scenes import Scene, open_ground, scene

TOUGH = 'types.tough = { extends = "player", health = 100000 }\n'


def party(enemy_at, kind="soldier", enemy="tough", **more):
    actors = [
        {"name": "p", "type": "tough", "side": "us", "at": [30.5, 10.5]},
        {"name": "B", "type": kind, "side": "us", "at": [31.5, 10.5]},
        {"name": "e", "type": enemy, "side": "them", "at": enemy_at, **more},
    ]
    return scene(open_ground(70, 20), TOUGH, actors=actors)


def called_off(kind):
    world = party([40.5, 10.5], kind)
    world.do("buddy", actor="B", leader="p", order="attack", target="e")
    world.run_until(lambda: world.events("hit", "B"), 8)
    world.do("buddy", actor="B", leader="p")
    world.run(1)
    world.log.clear()
    return world


@pytest.mark.parametrize("kind", ["hound", "soldier", "archer"])
def test_a_buddy_that_is_called_off_comes_back_and_stays(kind):
    world = Scene(World.restore(called_off(kind).save(), audit=True))
    world.run(12)
    assert world.off("B", "p") < 3 and not world.events("attack", "B")


def test_a_buddy_that_was_called_off_still_defends_its_player():
    world = called_off("soldier")
    world.run(6)
    world.do("damage", target="p", amount=1, by="e")
    world.run_until(lambda: world.events("hit", "B"), 6)


def test_a_buddy_leaves_a_fight_that_its_player_has_run_from():
    world = party([36.5, 10.5])
    world.do("buddy", actor="B", leader="p")
    world.run_until(lambda: world.events("hit", "B"), 8)
    world.do("move", actor="p", to=[2, 10.5], gait="run")
    world.run(15)
    assert world.off("B", "p") < 3


@pytest.mark.parametrize(("x", "fights"), [(34, True), (45, False)])
def test_a_buddy_that_holds_fights_only_near_its_spot(x, fights):
    world = party([x, 10.5])
    world.do("buddy", actor="B", leader="p", order="hold")
    world.run(4)
    world.do("move", actor="e", to=[68, 10.5])
    assert max(x for x, _ in world.track("B", 10)) < 37
    assert bool(world.events("hit", "B")) == fights and world.off("B", (31.5, 10.5)) < 1


def test_a_gunman_that_holds_shoots_from_its_spot_and_does_not_run_for_cover():
    crate = {"rect": [6, 2, 7, 5], "glyph": "o"}
    ground = {"legend": {"o": {"blocked": True, "opaque": True, "tall": 1.1}}, "patches": [crate]}
    rows = ["." * 30] * 9 + [".p.B" + "." * 26]
    world = scene("\n".join(rows), ground=ground, B={"type": "rifleman", "side": "players"})
    world.do("buddy", actor="B", leader="p", order="hold")
    world.do("spawn", type="player", side="raiders", name="e", at=[22, 8])
    world.do("damage", target="p", amount=1, by="e")
    assert max(math.dist(at, (3.5, 9.5)) for at in world.track("B", 8)) < 1
    assert world.events("attack", "B")


@pytest.mark.parametrize(("gait", "noticed"), [("creep", False), ("walk", True)])
def test_a_buddy_creeps_past_a_guard_with_its_player(gait, noticed):
    world = party([36.5, 15.2], enemy="watchman", heading=90)
    world.do("buddy", actor="B", leader="p")
    world.do("move", actor="p", to=[44.5, 10.5], gait=gait)
    assert (world.story("e", 14, "alertness") != ["inactive"]) == noticed


def test_a_buddy_crouches_with_its_player_until_it_leaves():
    world = party([2, 2])
    world.do("buddy", actor="B", leader="p")
    world.do("set", actor="p", stance="crouch")
    world.run(0.5)
    assert world.actor("B")["stance"] == "crouch"
    world.do("band", actor="B")
    assert world.actor("B")["stance"] == "stand"


@pytest.mark.parametrize(
    ("verb", "fields"),
    [("buddy", {"leader": "p"}), ("lead", {"player": "p", "to": [27.5, 2.5]})],
)
def test_an_archer_leaves_its_post_for_a_player_until_its_job_is_resumed(verb, fields):
    actors = [
        {"name": "p", "type": "player", "side": "us", "at": [25.5, 2.5]},
        {"name": "B", "type": "archer", "side": "us", "at": "slit", "archer_post": "slit"},
    ]
    ground = {"nodes": {"slit": {"at": [2.5, 2.5], "tags": ["archer"]}}}
    world = scene(open_ground(30, 5), actors=actors, ground=ground)
    world.run(1)
    world.do(verb, actor="B", **fields)
    world.run(30)
    assert world.off("B", "p") < 4
    world.do("job", actor="B", resume=True)
    world.run(30)
    assert world.off("B", (2.5, 2.5)) < 1 and world.doing("B") == "use_fixed_archer_node"
