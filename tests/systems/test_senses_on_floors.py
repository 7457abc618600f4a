"""Sight, sound, smell and searching on a level with floors."""

import math

import pytest

from garrison.native import Spot
from scenes import scene

# A hall with a yard to its south. Stairs rise along the north wall to a loft, which has a balcony.
GROUND = """
    ##############
    #.123........#
    #............#
    #............#
    #............#
    ##############
    ..............
    ..............
    ..............
    ..............
    ..............
"""
LOFT = [
    "##############",
    "#    ........#",
    "#............#",
    "#............#",
    "#............#",
    "#########.####",
    "        ...   ",
    *[" " * 14] * 4,
]
LEGEND = {
    "1": {"height": 0.75},
    "2": {"height": 1.5},
    "3": {"height": 2.25},
    "%": {"opaque": True},
    "*": {"hiding": True},
}
DOG = '[types.dog]\nextends = "soldier"\nsensors = { observers = ["smell"] }\n'


def house(*actors, toml="", loft=LOFT, ground=GROUND, **more):
    level = {"legend": LEGEND, "floors": [{"height": 3, "rows": loft}]} | more
    return scene(ground, toml, ground=level, actors=actors)


def guard(at, name="G", **more):
    return {"name": name, "type": "soldier", "side": "watch", "at": at} | more


def player(at, name="p"):
    return {"name": name, "type": "player", "side": "players", "at": at}


def knows(world, who="G", about="p"):
    return world.query({"what": "knows", "actor": who, "target": about})


def line(world, start, end, **more):
    return world.query({"what": "line", "from": start, "to": end} | more)


@pytest.mark.parametrize(
    ("start", "end", "at"),
    [
        ([8, 3, 5], [10, 3, 1], [9, 3, 3]),  # the loft's floor
        ([8, 3, 1], [8, 3, 9], [8, 3, 2.98]),  # the hall's ceiling
        ([2, 8, 2], [5, 8, -1], [4, 8, 0]),  # the ground
        ([9.5, 3], [9.5, 8], [9.5, 5, 1.6]),  # the hall's wall, at the height of the eyes
        ([9.5, 3, 4.6], [9.5, 8, 4.6], None),  # the doorway above that wall
        ([1.5, 1.5, 0], [1.5, 1.5, 9], None),  # the stairwell
    ],
)
def test_the_line_query_gives_the_point_of_the_hit(start, end, at):
    assert line(house(), start, end) == {"clear": at is None, "at": at}


def test_a_node_stands_for_eyes_above_its_floor():
    world = house(nodes={"up": {"at": [9.5, 3, 3]}, "down": {"at": [9.5, 3]}})
    assert line(world, "up", "down")["at"] == [9.5, 3, 3]


def test_smoke_stops_sight_on_its_own_storey_and_never_a_shot():
    world = house(ground=GROUND.replace("#............#", "#......%.....#"))
    assert not line(world, [5, 3, 1], [10, 3, 1])["clear"]
    assert line(world, [5, 3, 1], [10, 3, 1], kind="shot")["clear"]
    assert line(world, [5, 3, 4], [10, 3, 4])["clear"]


@pytest.mark.parametrize("floor", [0, 3])
def test_a_shut_door_stops_lines_on_its_own_storey(floor):
    world = house(doors={"door": {"at": [7.5, 3.5, floor]}})
    for z in (0, 3):
        assert line(world, [5, 3.5, z + 1], [10, 3.5, z + 1])["clear"] == (z != floor)


@pytest.mark.parametrize("y", [7.9, 8.5, 10.5])
@pytest.mark.parametrize("look_down", [None, 0])
def test_a_guard_on_a_balcony_sees_the_yard(y, look_down):
    toml = "" if look_down is None else f"types.soldier.sight.look_down = {look_down}"
    world = house(guard([9.5, 6.5, 3], heading=90), player([9.5, y]), toml=toml)
    world.run(1)
    assert bool(knows(world)) == (look_down is None or y > 10)


@pytest.mark.parametrize(("z", "seen"), [(0, False), (3, True)])
@pytest.mark.parametrize("x", [8.3, 12])
def test_nobody_is_seen_through_a_floor(x, z, seen):
    others = player([x, 3, z]), player([x, 4, z], "q")
    world = house(guard([7.5, 3, 3]), *others, toml="types.soldier.sight.vertical_angle = 180")
    world.run(1)
    assert bool(knows(world)) == seen


@pytest.mark.parametrize(("reach", "seen"), [(4.5, False), (5.5, True)])
def test_the_range_of_sight_counts_height(reach, seen):
    toml = f"types.soldier.sight.range = {reach}"
    world = house(guard([9.5, 6.5, 3], heading=90), player([9.5, 10.5]), toml=toml)
    world.run(1)
    assert bool(knows(world)) == seen


@pytest.mark.parametrize(("z", "near"), [(0, 0), (3, 1)])
def test_only_allies_on_the_same_storey_count_as_near(z, near):
    world = house(guard([8, 3, 3]), guard([9, 3, z], "H"))
    world.run(0.3)
    assert max(world._game.tables.ints("identities.friends_near")[:2]) == near


@pytest.mark.parametrize(("stairwell", "heard"), [(True, True), (False, False)])
def test_a_sound_comes_down_a_stairwell(stairwell, heard):
    loft = LOFT if stairwell else [LOFT[0], LOFT[2], *LOFT[2:]]
    world = house(guard([7.5, 2.5]), loft=loft, toml="senses.wall_muffling = 0.1")
    world.do("sound", at=[9.5, 3.5, 3], radius=11, **{"class": "interesting"})
    world.run(0.3)
    assert (world.actor("G")["alert"] != "lull") == heard


@pytest.mark.parametrize(("radius", "heard"), [(7, False), (8, True)])
def test_a_floor_muffles_a_sound_as_a_wall_does(radius, heard):
    world = house(guard([12.5, 4.5]))
    world.do("sound", at=[12.5, 4.5, 3], radius=radius, **{"class": "interesting"})
    world.run(0.3)
    assert (world.actor("G")["alert"] != "lull") == heard


@pytest.mark.parametrize("z", [0, 3])
def test_a_guard_goes_to_look_on_the_floor_where_the_noise_was(z):
    world = house(guard([9.5, 3.5]))
    world.do("sound", at=[11.5, 3.5, z], radius=30, **{"class": "melee"})
    world.run(1)
    world.run_until(lambda: world.off("G", (11.5, 3.5)) < 2.1 and world.actor("G")["z"] == z, 20)


@pytest.mark.parametrize(("z", "smelt"), [(0, False), (3, True)])
def test_nobody_is_smelt_through_a_floor(z, smelt):
    world = house(guard([11.5, 3.5, 3], type="dog"), player([12.5, 3.5, z]), toml=DOG)
    world.run(0.5)
    assert bool(knows(world)) == smelt


def test_a_trail_does_not_erase_the_one_below_it():
    world = house(player([9, 3]), player([9, 3, 3], "q"))
    world.run(0.3)
    trails = world.query({"what": "traces"})["trails"]
    assert sorted((x, y, z) for x, y, _, z in trails) == [(9, 3, 0), (9, 3, 3)]


@pytest.mark.parametrize(("radius", "upstairs"), [(3, False), (9, True)])
def test_a_hiding_place_upstairs_is_searched_if_the_walk_to_it_is_short(radius, upstairs):
    loft = [*LOFT[:2], "#.....*......#", *LOFT[3:]]
    world = house(guard([5.5, 3.5]), loft=loft)
    npc = world._game.actors.find_npc("G")
    found = npc.map.hiding_point(Spot(4.5, 3.5, 0), radius)
    assert (math.dist((*found, found.z), (6.5, 2.5, 3)) == 0) == upstairs
    assert found.z == 3 * upstairs
