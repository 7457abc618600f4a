"""Whatever appears or wanders near a point is near it on foot."""

import pytest
from battles import army, field, group

from scenes import open_ground, scene

# The only way past the wall at x = 10 is 36 m from y = 3.5.
WALL = "\n".join(["." * 10 + "#" + "." * 19] * 39 + ["." * 30])
IMPS = 'templates.imp = { type = "soldier", side = "watch" }\nchannels.imps.templates = ["imp"]\n'


def soldiers(at, **more):
    return {"type": "soldier", "side": "watch", "at": at, **more}


def test_the_summoned_appear_on_their_summoners_side_of_a_wall():
    world = scene(WALL, IMPS, actors=[soldiers([9.5, 3.5], name="M")])
    world.do("summon", channel="imps", count=8, by="M")
    world.run(0.3)
    assert [x < 10 for x, _ in world.places()] == [True] * 9


def test_a_summon_uses_the_node_that_is_nearest_on_foot():
    nodes = {name: {"at": [x, 3.5], "tags": ["entrance"]} for name, x in (("a", 12.5), ("b", 2.5))}
    world = scene(WALL, IMPS + 'summons.den.node_tag = "entrance"', ground={"nodes": nodes})
    world.do("summon", channel="imps", count=1, at=[9.5, 3.5], summon="den")
    world.run(0.1)
    assert world.places()[0][0] < 4


def test_a_spawners_npcs_appear_on_its_side_of_a_wall():
    spawner = '[[spawners]]\nat = [9.5, 3.5]\ntype = "soldier"\nside = "a"\nmax = 8\ndelay = 0.1'
    world = scene(WALL, spawner)
    world.run_until(lambda: len(world.places()) == 8, 10)
    assert max(x for x, _ in world.places()) < 10


@pytest.mark.parametrize(("y", "spreads"), [(3.5, False), (39.5, True)])
def test_a_count_spreads_past_a_wall_only_where_the_way_round_is_short(y, spreads):
    world = scene(WALL, actors=[soldiers([9.5, y], count=30)])
    assert any(x > 11 for x, _ in world.places()) == spreads


def test_a_crowd_too_large_for_its_room_spills_out_of_the_door():
    hut = "\n".join(["#####.....", "#...#.....", "#...#.....", "#.###.....", *["." * 10] * 4])
    assert len(scene(hut, actors=[soldiers([3.5, 1.5], count=25)]).places()) == 25


def test_a_battle_group_forms_up_on_one_side_of_a_wall():
    wall = [{"rect": [10, 0, 11, 39]}]
    world = field(army("red", group("soldier", 30, [9, 5], 90)), size=(30, 40), patches=wall)
    assert [x < 10 for x, _ in world.places()] == [True] * 30


def test_a_wanderer_does_not_go_round_a_long_wall():
    world = scene(WALL, actors=[soldiers([8.5, 3.5], name="W", wander=4)])
    track = world.track("W", 60)
    assert max(y for _, y in track) < 8 and len(set(track)) > 100


def test_a_parked_obstacle_counts_as_a_wall():
    fence = {"obstacles": {"o": {"at": [10.5, 19], "size": [1, 38, 2]}}}
    wanderer = {"type": "soldier", "side": "a", "at": [9.4, 3.5], "wander": 4}
    world = scene(open_ground(30, 40), ground=fence, actors=[wanderer])
    assert all(x < 10 and y < 12 for _ in world.ticks(120) for x, y in world.places())
