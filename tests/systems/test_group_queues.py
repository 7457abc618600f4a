"""Groups queue at ladders and gaps, make way for their friends, and close up in a fight."""

import itertools
import math

import pytest
from battles import army, field, figures, group, groups, place
from sieges import STEADY, besiegers, garrison, town

from garrison.server import World
from scenes import Scene


def touching(actors):
    """How many pairs of soldiers on the ground press into each other."""
    points = [(*place(one), one["z"]) for one in actors if one["mode"] == "ground"]
    return sum(math.dist(*pair) < 0.5 for pair in itertools.combinations(points, 2))


@pytest.mark.parametrize("equipment", [{}, {"equipment": "tower"}])
def test_figures_stand_in_files_at_the_wall_and_all_go_up(equipment):
    climbers = group(count=36, at=[82, 25], heading=0, **equipment)
    scene = town(besiegers(climbers, commander="player"), garrison(commander="player"), toml=STEADY)
    scene.do("group_dock", group=1, at=[90, 25])
    scene.run_until(lambda: scene.events("entry_point"), 20)
    scene.do("group_move", group=1, to=[108, 25], gait="run")
    scene.run(6)
    below = [one for one in figures(scene, 1) if one["z"] == 0 and one["x"] < 88]
    assert len(below) > 9 and touching(below) == 0
    assert max(one["y"] for one in below) - min(one["y"] for one in below) < 4.5
    twin = Scene(World.restore(scene.save(), audit=True))
    assert twin.step(600) == scene.step(600) and twin.digest() == scene.digest()
    assert min(one["x"] for one in figures(scene, 1)) > 92


def test_a_group_files_through_a_doorway_with_no_heap():
    wall = [{"rect": [40, 0, 42, 19]}, {"rect": [40, 21, 42, 40]}]
    scene = field(army("red", group(count=40, at=[32, 20], heading=0)), size=(70, 40), patches=wall)
    scene.do("group_move", group=1, to=[55, 20], gait="run")
    assert max(touching(figures(scene, 1)) for tick in scene.ticks(20) if tick % 15 == 0) < 8
    assert min(one["x"] for one in figures(scene, 1)) > 45


def closest_approach(friend_at, heading, friend_to, toml=""):
    ours, theirs = group(count=16, at=[15, 30], heading=0), group("soldier", 16, friend_at, heading)
    scene = field(army("red", ours, theirs), size=(70, 60), toml=toml)
    scene.do("group_move", group=1, to=[50, 30], gait="run")
    if friend_to:
        scene.do("group_move", group=2, to=friend_to, gait="run")
    closest = min(
        math.dist(place(one), place(other))
        for tick in scene.ticks(20)
        if tick % 6 == 0
        for one, other in itertools.product(figures(scene, 1), figures(scene, 2))
    )
    assert math.dist(place(groups(scene)[1]), (50, 30)) < 1
    return closest


@pytest.mark.parametrize(
    "friend", [([32, 31], 0, None), ([50, 30], 180, [15, 30]), ([32, 13], 90, [32, 50])]
)
def test_a_group_goes_round_a_friend_or_waits_for_it(friend):
    assert closest_approach(*friend) > 1


def test_with_no_give_way_range_it_marches_through():
    assert closest_approach([32, 31], 0, None, "battles.march.give_way_range = 0") < 1


def test_the_rear_ranks_close_up_behind_the_fighting():
    scene = field(
        army("red", group(count=40, at=[20, 20], heading=0, width=8)),
        army("blue", group(count=40, at=[40, 20], heading=180, width=8)),
        size=(60, 40),
        toml="types.soldier.health = 1000",
    )
    scene.do("group_attack", group=1, target=2)
    scene.do("group_attack", group=2, target=1)
    scene.run(8)
    xs = sorted((one["x"] for one in figures(scene, 1)), reverse=True)
    # The middle of the third rank, and of the two that fight.
    assert sum(xs[:16]) / 16 - xs[20] < 2.2
