"""Drops and jumps, which are found from the geometry."""

import itertools

import pytest
from level_files import LevelFile

from garrison.server import World
from scenes import Scene, scene

CHASM = {"legend": {"_": {"gap": True}}}


def platform(drawing, height=1.5, toml="", **details):
    return scene(drawing, toml, ground={"legend": {"/": {"height": height}}}, **details)


def spawned(world, kind, at):
    world.do("spawn", type=kind, side="watch", name="it", at=at)
    return world


@pytest.mark.parametrize(("height", "drops"), [(1.5, True), (2.5, True), (2.6, False)])
def test_a_soldier_drops_to_his_enemy_if_the_fall_is_safe(height, drops):
    world = platform("p.......///// ......../////", height)
    world.do("spawn", type="soldier", side="watch", name="S", at=[11.5, 0.5], heading=180)
    world.run(6)
    assert bool(world.events("hit", "S")) == (world.z("S") == 0) == drops
    assert world.actor("S")["health"] == 100


def test_a_drop_is_one_way_and_only_for_a_type_that_makes_it():
    toml = '[types.timid]\nextends = "soldier"\nbody = { drop = 1 }'
    world, top, foot = platform("...///", toml=toml), [4.5, 0.5], [0.5, 0.5]
    assert world.path(top, foot, "soldier")["length"] == 4
    assert world.path(foot, top, "soldier") is None
    assert world.path(top, foot, "timid") is None
    assert world.path(top, foot) is None


def test_a_leap_plays_an_action_along_an_arc_and_outlasts_a_restore():
    world = spawned(platform("...///"), "soldier", [4.5, 0.5])
    world.do("move", actor="it", to=[0.5, 0.5])
    world.run_until(lambda: world.actor("it")["action"] == "jump", 3)
    world.run(0.1)
    twin = World.restore(world.save())
    heights = [world.z("it") for _ in world.ticks(3)]
    assert max(heights) > 1.7 and heights[-1] == 0
    assert max(abs(a - b) for a, b in itertools.pairwise(heights)) < 0.3
    assert world.events("arrived")
    twin.step(90)
    assert twin.digest() == world.digest()


@pytest.mark.parametrize(("stairs", "drops"), [("/", False), ("-", True)])
def test_a_guard_goes_down_to_look_only_if_he_can_come_back(stairs, drops):
    legend = {"/": {"height": 1.5}, "-": {"height": 0.75}}
    rows = ["....../////"] * 7 + [f"......{stairs}////"]
    world = spawned(scene(" ".join(rows), ground={"legend": legend}), "soldier", [8.5, 0.5])
    world.command({"do": "sound", "class": "interesting", "at": [1.5, 0.5], "radius": 20})
    actions = world.story("it", 9, "action")
    assert ("jump" in actions) == drops


def test_a_short_walk_is_better_than_a_drop():
    legend = {"/": {"height": 1.5}, "-": {"height": 0.75}}
    world = scene(".../// ...-//", ground={"legend": legend})
    assert max(y for _, y in world.path([4.5, 0.5], [1.5, 0.5], "soldier")["points"]) > 1


@pytest.mark.parametrize(
    ("between", "kind", "crosses"),
    [
        ("_", "wolf", True),
        ("__", "wolf", True),
        ("-", "wolf", True),
        ("_", "soldier", False),
        ("___", "wolf", False),
        ("#", "wolf", False),
        ("_#", "wolf", False),
        ("_+", "wolf", False),
    ],
)
def test_a_wolf_jumps_a_gap_and_nothing_else(between, kind, crosses):
    legend = CHASM["legend"] | {"-": {"height": -2}}
    world = spawned(scene(f"...{between}...", ground={"legend": legend}), kind, [0.5, 0.5])
    goal = [len(between) + 5.5, 0.5]
    world.do("move", actor="it", to=goal, gait="run")
    world.run(4)
    assert (world.off("it", goal) < 0.5) == crosses


@pytest.mark.parametrize(("below", "drops"), [(".", True), ("#", False)])
def test_a_soldier_drops_from_a_floor_but_not_on_to_a_wall(below, drops):
    world = scene(f"..{below * 2}...", floors={2.2: "____..."})
    assert bool(world.path([5.5, 0.5, 2.2], [0.5, 0.5, 0], "soldier")) == drops


def test_a_rider_takes_a_drop_with_his_horse():
    rider = {"name": "it", "type": "soldier", "side": "watch", "at": [7, 2], "mount": "horse"}
    world = platform("....////// " * 4, actors=[rider])
    world.do("move", actor="it", to=[1, 2])
    world.run(6)
    assert world.events("arrived") and not world.events("detached")
    assert all(actor["x"] < 2 for actor in world.actors())


def mesh_scene(folder, level):
    (folder / "level.glb").write_bytes(level.glb())
    (folder / "level.toml").write_text('map.file = "level.glb"')
    return Scene(World.load(folder / "level.toml", audit=True))


@pytest.mark.parametrize(
    ("kind", "wall", "crosses"),
    [("wolf", 0, True), ("soldier", 0, False), ("wolf", 0.05, False), ("wolf", 1, False)],
)
def test_a_wolf_jumps_a_gap_in_a_mesh_unless_a_wall_stands_in_it(tmp_path, kind, wall, crosses):
    level = LevelFile()
    level.box((0, 4.1), (0, 4), (-1, 0))
    level.box((5.1, 9), (0, 4), (-1, 0))
    if wall:
        level.box((4.6 - wall / 2, 4.6 + wall / 2), (0, 4), (-1, 3))
    world = spawned(mesh_scene(tmp_path, level), kind, [1, 2, 0])
    world.do("move", actor="it", to=[8, 2, 0], gait="run")
    world.run(4)
    assert (world.off("it", [8, 2]) < 0.5) == crosses


@pytest.mark.parametrize(("railing", "drops"), [(0, True), (1, False), (0.04, False)])
def test_a_soldier_drops_from_a_balcony_in_a_mesh_that_has_no_railing(tmp_path, railing, drops):
    level = LevelFile()
    level.box((0, 9), (0, 4), (-1, 0))
    level.box((5, 9), (0, 4), (2.1, 2.3))
    if railing:
        level.box((5, 5.1), (0, 4), (3.3 - railing, 3.3))
    world = spawned(mesh_scene(tmp_path, level), "soldier", [8, 2, 2.3])
    world.do("move", actor="it", to=[8, 2, 0], gait="run")
    world.run(5)
    assert (world.z("it") < 0.1 and world.off("it", [8, 2]) < 0.5) == drops
