"""Changing an actor's type, and types that are fixed in place."""

from itertools import pairwise

import pytest

from garrison.server import CommandError, World
from scenes import open_ground, scene

TYPES = """
    [types.player]
    health = 100000
    [types.ogre]
    extends = "soldier"
    tree = "brute"
    rank = "giant"
    health = 400
    weapon = "maul"
    body = { radius = 0.9 }
    data = { phase = 2, size = "big" }
    [types.camera]
    tree = "camera"
    body = { fixed = true, turn_rate = 45, look_limit = 0 }
    sight = { angle = 30, peripheral_range = 0, delay = 0.2 }
    [types.turret]
    extends = "camera"
    tree = "turret"
    weapon = "rifle"
    [trees.camera]
    entries = [
      { step = "wait", needs = ["has_target"] },
      { step = "sweep", tuning = { arc = 90, pause = 0.5 } },
    ]
    [trees.turret]
    entries = [{ step = "attack" }, { step = "sweep" }]
"""


def test_a_new_type_brings_its_weapon_and_tree_in_the_middle_of_a_fight():
    world = scene("........\n.A.p....\n........", TYPES, A={"data": {"phase": 1}})
    world.do("set", actor="A", health=50)
    world.run_until(lambda: world.events("hit"), 4)
    before = world.id("A")
    world.do("set", actor="A", type="ogre")
    ogre = world.actor("A")
    assert (ogre["id"], ogre["type"], ogre["health"], ogre["weapon"]) == (
        before,
        "ogre",
        200,
        "maul",
    )
    assert ogre["data"] == {"phase": 1, "size": "big"} and world.why("A")["tree"] == "brute"
    world.world = World.restore(world.save(), audit=True)
    world.run(5)
    assert (
        world.events("hit")[-1]["weapon"] == "maul"
        and world.events("type_changed")[0]["was"] == "soldier"
    )


def test_a_new_type_keeps_the_job_and_takes_a_given_health():
    world = scene("A.......", TYPES, A={"route": [[0.5, 0.5], [7.5, 0.5]]})
    world.do("set", actor="A", type="hound", health=7)
    world.run(3)
    assert world.at("A")[0] > 5 and world.actor("A")["health"] == 7


def test_a_larger_body_is_moved_clear_of_the_wall():
    world = scene("A....\n#####\n.....\n.....\n.....", TYPES)
    world.do("set", actor="A", type="ogre")
    world.run(1)
    assert min(world.at("A")[0], world.at("A")[1] - 2) >= 0.89


@pytest.mark.parametrize(
    ("actor", "kind", "message"),
    [
        ("A", "player", "player"),
        ("p", "soldier", "player"),
        ("A", "ogre", "no room"),
        ("A", "oger", "ogre"),
    ],
)
def test_a_type_that_will_not_do_is_refused(actor, kind, message):
    world = scene("\n".join(["A#########p..", *["##########..."] * 3]), TYPES)
    before = world.digest()
    with pytest.raises(CommandError, match=f"type: .*{message}"):
        world.do("set", actor=actor, type=kind, side="other")
    assert world.digest() == before


def watching(kind="camera", *others):
    return scene(
        open_ground(14, 14),
        TYPES,
        actors=[{"name": "A", "type": kind, "side": "watch", "at": [2, 7], "heading": 0}, *others],
    )


def test_a_camera_sweeps_its_arc_at_its_turn_rate():
    world = watching()
    headings = [(world.actor("A")["heading"] + 180) % 360 - 180 for _ in world.ticks(10)]
    assert (min(headings), max(headings)) == pytest.approx((-45, 45), abs=0.1)
    assert max(abs(a - b) for a, b in pairwise(headings)) < 1.6


@pytest.mark.parametrize(("at", "seen"), [([8, 2], True), ([2, 13], False)])
def test_a_camera_sees_what_its_sweep_comes_to(at, seen):
    world = watching("camera", {"name": "p", "type": "player", "side": "players", "at": at})
    world.run(1)
    assert not world.events("spotted")
    world.run(6)
    assert bool(world.events("spotted")) == seen


def test_a_turret_shoots_and_nothing_moves_it():
    crowd = {"type": "ogre", "side": "watch", "at": [1, 7], "count": 3, "route": [[1, 7], [4, 7]]}
    world = watching("turret", crowd)
    world.do("push", actor="A", by=[3, 0])
    world.do("obstacle", name="cart", at=[2, 4], size=[1, 1, 1], velocity=[0, 3])
    world.run(3)
    world.do("spawn", type="player", side="players", at=[12, 7])
    world.run(3)
    assert not world.events("shot", "A")  # its friends are in the way
    for ogre in world.actors():
        if ogre["type"] == "ogre":
            world.do("remove", actor=ogre["id"])
    world.run(2)
    assert world.at("A") == (2, 7) and world.events("shot", "A") and not world.events("pushed", "A")
    for verb, fields in (("move", {"to": [5, 5]}), ("job", {"post": [5, 5]})):
        with pytest.raises(CommandError, match="fixed in place"):
            world.do(verb, actor="A", **fields)


@pytest.mark.parametrize(("kind", "found"), [("camera", False), ("soldier", True)])
def test_a_wrecked_camera_is_no_body(kind, found):
    world = watching(kind, {"type": "soldier", "side": "watch", "at": [9, 7], "heading": 180})
    world.do("set", actor="A", health=0)
    world.run(8)
    assert bool(world.events("body_found")) == found
