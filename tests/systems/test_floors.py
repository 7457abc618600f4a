"""Jobs, commands and knowledge keep to their floor, where floors lie above one another."""

import pytest
from storeys import DOWN, LOFT, UP, boxes, friend, guard, hall, player

from garrison.server import CommandError
from scenes import open_ground, scene

BOTH = pytest.mark.parametrize("z", [0, 3])
BALCONY = "\n".join(["____....____________"] * 8)
WHOLE = {"rect": [4, 0, 20, 8]}
# A yard that a wall, 2 m thick and 3 m high, cuts in two.
WALLED = [(0, 0, -1, 12, 6, 0), (5, 0, 0, 7, 6, 3)]


def heights(world):
    return {round(actor["z"]) for actor in world.actors()}


def lowest_while(world, who, seconds):
    return min(world.z(who) for _ in world.ticks(seconds))


def refused(world, verb, **fields):
    try:
        world.do(verb, **fields)
    except CommandError:
        return True
    return False


# Placing


@BOTH
def test_a_player_that_is_placed_without_z_stays_on_its_floor(z):
    world = hall(player([5.5, 4.5, z]))
    for x in range(6, 19):
        assert world.do("place", actor="p", at=[x, 4.5])["at"] == [x, 4.5, z]


def test_a_player_that_is_placed_step_by_step_climbs_the_stairs():
    world = hall(player([0.5, 0.5]))
    track = [world.do("place", actor="p", at=[0.5 + step / 4, 0.5])["at"][2] for step in range(24)]
    assert track == sorted(track) and track[-1] == 3


def test_place_with_z_changes_the_floor():
    world = hall(player(DOWN))
    assert world.do("place", actor="p", at=[12.5, 4.5, 3.4]) == {"at": UP}


def test_a_flat_map_takes_z_and_gives_none():
    world = scene("p...")
    assert world.do("place", actor="p", at=[2.5, 0.5, 7]) == {"at": [2.5, 0.5]}


@pytest.mark.parametrize(("start", "side"), [(3.5, -1), (0.5, -1), (7.5, 1), (10.5, 1)])
@pytest.mark.parametrize("x", [4.05, 5.5, 6.95])
def test_a_blocked_place_is_on_the_side_that_the_actor_came_from(start, side, x):
    world = scene("\n".join(["....###...."] * 5), actors=[player([start, 1.5])])
    at = world.do("place", actor="p", at=[x, 2.5])["at"]
    assert 1.5 <= (at[0] - 5.5) * side <= 2.1 and at[1] == pytest.approx(2.5, abs=0.1)


def test_an_open_point_beyond_a_wall_is_taken_as_it_is():
    world = scene("p#.")
    assert world.do("place", actor="p", at=[2.5, 0.5]) == {"at": [2.5, 0.5]}


@pytest.mark.parametrize("z", [(), (0,)])
@pytest.mark.parametrize("x", [5.1, 6.2])
def test_a_player_that_leans_into_the_wall_of_a_mesh_stays_before_it(tmp_path, x, z):
    world = boxes(tmp_path, WALLED, player([4.4, 3]))
    at = world.do("place", actor="p", at=[x, 3, *z])["at"]
    assert 4.2 < at[0] < 5 and at[2] == pytest.approx(0, abs=0.1)
    assert world.do("place", actor="p", at=[6, 3, 3])["at"] == pytest.approx([6, 3, 3], abs=0.1)


# Jobs


@pytest.mark.parametrize(("start", "goal"), [(DOWN, UP), (UP, DOWN)])
def test_a_move_to_the_floor_above_or_below_takes_the_stairs(start, goal):
    world = hall(guard(start))
    world.do("move", actor="S", to=goal, gait="run")
    world.run_until(lambda: world.events("arrived"), 15)
    assert world.z("S") == goal[2] and world.off("S", goal[:2]) < 0.5


@BOTH
def test_a_move_without_z_keeps_to_the_actors_floor(z):
    world = hall(guard([8.5, 4.5, z]))
    world.do("move", actor="S", to=[12.5, 4.5], gait="run")
    world.run_until(lambda: world.events("arrived"), 3)
    assert world.z("S") == z


def test_a_guard_that_is_put_under_its_post_goes_back_up():
    world = hall(guard([6.5, 1.5, 3]))
    world.do("place", actor="S", at=[6.5, 1.5, 0])
    world.run_until(lambda: world.z("S") == 3 and world.off("S", (6.5, 1.5)) < 1, 20)


def test_a_route_goes_between_floors():
    world = hall(guard([6.5, 1.5], route=[[6.5, 1.5, 0], [6.5, 1.5, 3], [9.5, 1.5]]))
    world.run_until(lambda: world.z("S") == 3 and world.off("S", (9.5, 1.5)) < 1, 25)


def test_a_stroll_on_a_balcony_stays_on_it():
    world = hall(guard([6, 4, 3], wander=6), loft=BALCONY)
    assert lowest_while(world, "S", 40) == 3 and world.off("S", (6, 4)) > 0.1


def test_a_patrol_keeps_to_the_heights_of_its_area():
    areas = {"loft": {"rect": [6, 0, 20, 8], "heights": [2, 4]}}
    world = hall(guard(UP, patrol="loft"), areas=areas)
    assert lowest_while(world, "S", 30) == 3 and world.off("S", UP[:2]) > 1


def test_nodes_above_one_another_are_held_apart():
    nodes = {"up": {"at": UP}, "down": {"at": DOWN[:2]}, "beside": {"at": [13, 4.5, 3]}}
    world = hall(guard([8, 4, 3]), guard([8, 4], "T"), nodes=nodes)
    world.do("use_node", actor="S", node="up", seconds=30)
    world.run(0.5)
    assert refused(world, "use_node", actor="T", node="beside")
    assert not refused(world, "use_node", actor="T", node="down")


def test_a_guide_has_not_arrived_while_it_is_under_its_goal():
    world = hall(guard(DOWN), friend([13.5, 4.5]))
    world.do("lead", actor="S", player="p", to=UP)
    world.run(2)
    assert world.doing("S") == "lead_player"
    world.do("lead", actor="S", player="p", to=[13, 4.5])
    world.run(3)
    assert world.doing("S") != "lead_player"


# Knowledge


def test_a_guard_goes_upstairs_to_look_into_a_noise():
    world = hall(guard([6.5, 4.5]))
    world.do("sound", at=[8.5, 4.5, 3], radius=40, **{"class": "gunfire"})
    world.run_until(lambda: world.z("S") == 3 and world.off("S", (8.5, 4.5)) < 3, 20)
    assert world.events("disturbed")[0]["at"] == [8.5, 4.5, 3]


def test_a_guard_knows_which_floor_it_was_told_of():
    world = hall(guard([6.5, 4.5]), player(UP))
    world.do("make_aware", actor="S", target="p", awareness="strong")
    assert world.knows("S", "p")["at"] == UP


def test_an_alarm_sends_guards_to_the_floor_of_the_enemy():
    areas = {"house": {"rect": [0, 0, 20, 8], "alarm": {"side": "watch"}}}
    world = hall(guard([6.5, 4.5]), areas=areas)
    world.do("trip_alarm", area="house", at=UP)
    world.run_until(lambda: world.z("S") == 3, 15)
    assert world.events("alarm")[0]["at"] == UP


def test_a_lure_upstairs_is_taken_from_upstairs():
    world = hall(guard([6.5, 1.5]))
    world.do("lure", at=[6.5, 1.5, 3], radius=40, seconds=60)
    world.run_until(lambda: len(world.events("lure")) == 2, 30)
    assert world.z("S") == 3 and world.events("lure")[1]["state"] == "taken"


@BOTH
def test_a_script_borrows_the_floor_of_an_event(z):
    script = '[[script]]\nevent = "died"\ndo = "lure"\nat = "$at"'
    world = hall(guard([12.5, 4.5, z]), toml=script)
    world.do("damage", target="S", amount=1000)
    world.run(0.2)
    assert world.events("lure")[0]["at"] == [12.5, 4.5, z]


# Reach


@pytest.mark.parametrize(
    ("verb", "fields", "other"),
    [
        ("mount", {}, {"type": "horse", "side": "players"}),
        ("carry", {}, {"side": "players"}),
        ("steal", {"item": "key"}, {"items": ["key"]}),
        ("context_action", {"action": "stealth_kill"}, {"type": "watchman"}),
    ],
)
@BOTH
def test_nobody_is_within_reach_through_a_floor(verb, fields, other, z):
    world = hall(player(DOWN), guard([13.3, 4.5, z], **other), toml="[items.key]")
    assert refused(world, verb, actor="p", target="S", **fields) == (z == 3)


@BOTH
def test_a_drop_is_picked_up_only_on_its_floor(z):
    world = hall(player(DOWN), guard([13, 4.5, z], items=["key"]), toml="[items.key]")
    world.do("drop", actor="S", item="key")
    drop = world.query({"what": "things"})[-1]
    assert refused(world, "pick_up", actor="p", thing=drop["id"]) == (z == 3)


@BOTH
def test_a_console_is_used_only_from_its_floor(z):
    world = hall(friend(DOWN), nodes={"bell": {"at": [13, 4.5, z], "tags": ["alarm_console"]}})
    world.do("place", actor="p", at=DOWN)
    assert refused(world, "use_console", actor="p", console="bell") == (z == 3)


# Spawning


@pytest.mark.parametrize(
    ("span", "expected"), [({}, {0, 3}), ({"heights": [2, 4]}, {3}), ({"heights": [0, 1]}, {0})]
)
def test_actors_within_an_area_are_on_its_floors(span, expected):
    crowd = {"type": "soldier", "side": "watch", "count": 16, "within": "all"}
    assert heights(hall(crowd, areas={"all": WHOLE | span})) == expected


def test_a_crowd_on_a_balcony_does_not_spill_onto_the_ground():
    crowd = {"type": "soldier", "side": "watch", "count": 12, "at": [7.5, 4, 3]}
    assert heights(hall(crowd, loft=BALCONY)) == {3}


@pytest.mark.parametrize(("span", "expected"), [({}, {0}), ({"heights": [-1, 9]}, {0, 3})])
def test_nobody_is_spawned_on_a_roof_unless_the_area_says_so(tmp_path, span, expected):
    crowd = {"type": "soldier", "side": "watch", "count": 16, "within": "all"}
    roofed = [(0, 0, -1, 8, 8, 0), (-1, -1, 2.8, 9, 9, 3)]
    areas = {"all": {"rect": [-1, -1, 9, 9]} | span}
    assert heights(boxes(tmp_path, roofed, crowd, areas=areas)) == expected


@BOTH
def test_spawners_and_summons_keep_their_floor(z):
    toml = f"""
        [channels.few]
        side = "watch"
        templates = ["one"]
        [templates.one]
        type = "soldier"
        [[spawners]]
        at = [16.5, 4.5, {z}]
        channel = "few"
        max = 2
    """
    world = hall(guard([10.5, 4.5, z]), toml=toml)
    world.do("summon", by="S", channel="few", count=2)
    world.run_until(lambda: len(world.actors()) == 5, 10)
    assert heights(world) == {z}
    assert world.query({"what": "spawners"})[0]["at"] == [16.5, 4.5, z]


# Packs and armies


def pack_at(x, y, z):
    return (
        f'[[packs]]\nname = "P"\nside = "crypt"\ncreatures = ["creature"]\nat = [{x}, {y}, {z}]\n'
    )


@BOTH
def test_a_pack_attacks_only_a_party_on_its_own_floor(z):
    sealed = scene(
        open_ground(12, 2),
        pack_at(3, 1, 3),
        floors={3: open_ground(12, 2)},
        actors=[player([7, 1, z])],
    )
    assert lowest_while(sealed, 2, 8) == 3
    assert bool(sealed.events("hit")) == (z == 3)


def test_packs_share_a_square_on_different_floors_but_not_on_one():
    world = hall(toml=pack_at(13, 5, 3))
    spawn = {"side": "crypt", "creatures": ["creature"]}
    assert refused(world, "spawn_pack", at=[13, 5, 3], **spawn)
    assert not refused(world, "spawn_pack", at=[13, 5], **spawn)
    assert [pack["at"] for pack in world.query({"what": "packs"})] == [[13, 5, 3], [13, 5, 0]]


def test_a_pack_does_not_step_off_a_balcony():
    world = hall(toml=pack_at(7, 5, 3), loft="\n".join(["______......________"] * 8))
    visited = {world.at(1) for _ in world.ticks(20) if world.z(1) == 3 or pytest.fail("it fell")}
    assert len(visited) > 20


@BOTH
def test_a_group_forms_and_marches_on_its_floor(z):
    toml = f"""
        [[armies]]
        side = "red"
        commander = "player"
        at = [9, 4, {z}]
        heading = 0
        groups = [{{ type = "soldier", count = 4 }}]
    """
    world = hall(toml=toml)
    world.do("group_move", group=1, to=[16, 4], gait="run")
    world.run(6)
    assert heights(world) == {z} and min(x for x, _ in world.places()) > 14


# Changing the map


def stands(world, *at):
    return not refused(world, "spawn", type="player", side="a", at=at)


@pytest.mark.parametrize(("given", "layer"), [({}, 0), ({"z": 0}, 0), ({"z": 3}, 1)])
def test_set_cells_changes_one_floor(given, layer):
    world = hall()
    world.do("set_cells", rect=[10, 2, 14, 6], glyph="#", **given)
    world.run(0.1)
    assert [stands(world, 12, 4, z) for z in (0, 3)] == [layer != 0, layer != 1]
    assert [(one["floor"], one["cells"]) for one in world.events("cells")] == [
        (layer, [10, 2, 4, 4])
    ]


def test_set_cells_upstairs_does_not_reach_down_a_stairwell():
    world = hall()
    world.do("set_cells", rect=[0, 2, 6, 6], glyph="#", z=3)
    assert stands(world, 2, 4) and not stands(world, 5, 4, 3)


def test_set_cells_keeps_the_headroom_between_floors():
    world = hall()
    assert refused(world, "set_cells", rect=[10, 2, 14, 6], height=1.5)
    assert refused(world, "set_cells", rect=[10, 2, 14, 6], height=1.5, z=3)
    assert not refused(world, "set_cells", rect=[10, 2, 14, 6], height=1)
    low = scene(open_ground(20, 8), floors={1.5: LOFT})
    low.do("set_cells", rect=[0, 0, 20, 8], glyph=".")
    assert not stands(low, 12, 4) and stands(low, 2, 4)


def test_one_floor_can_be_filled_but_not_the_last():
    world = hall()
    assert not refused(world, "set_cells", rect=[0, 0, 20, 8], glyph="#")
    assert refused(world, "set_cells", rect=[0, 0, 20, 8], glyph="#", z=3)


def test_a_link_joins_two_floors():
    ladder = {"ladder": {"kind": "ladder", "start": [8.5, 4.5], "end": [7.5, 4.5, 3]}}
    world = scene(
        open_ground(20, 8), floors={3: BALCONY}, ground={"links": ladder}, actors=[guard([9, 4])]
    )
    world.do("move", actor="S", to=[5.5, 4.5, 3], gait="run")
    world.run_until(lambda: world.events("arrived"), 8)
    assert world.z("S") == 3


def test_a_new_wall_pushes_an_actor_aside_on_its_own_floor():
    world = hall(guard(UP), guard(DOWN, "T"))
    world.do("set_cells", rect=[12, 4, 13, 5], glyph="#", z=3)
    world.run(0.1)
    assert [(one["actor"], one["to"][2]) for one in world.events("pushed")] == [(world.id("S"), 3)]


# Going between floors


def test_a_follower_comes_up_to_its_leader():
    world = hall(guard([7.5, 2.5, 3]), guard([7.5, 2.5], "T", leader="S"))
    world.run_until(lambda: world.z("T") == 3 and world.off("T", "S") < 4, 20)


def test_a_prisoner_under_its_node_goes_up_to_it():
    nodes = {"cell": {"at": [6.5, 1.5, 3], "tags": ["confinement"], "radius": 4}}
    world = hall(guard([6.5, 1.5], type="prisoner", confinement="cell"), nodes=nodes)
    world.run_until(lambda: world.z("S") == 3, 20)


def test_a_teleporter_takes_a_pack_to_another_floor():
    well = {"well": {"kind": "teleporter", "start": [3, 1], "end": [3, 1, 3], "one_way": True}}
    corridor = open_ground(4, 2)
    world = scene(corridor, pack_at(1, 1, 0), floors={3: corridor}, ground={"links": well})
    world.run_until(lambda: world.z(1) == 3, 30)
    assert world.query({"what": "packs"})[0]["at"] == [3, 1, 3]


def test_a_pack_climbs_stairs_that_are_as_wide_as_its_square():
    stairs = scene(
        "..112233....\n..112233....",
        pack_at(1, 1, 0),
        floors={3: "________....\n________...."},
        actors=[player([11, 1, 3])],
    )
    stairs.run_until(lambda: stairs.events("hit"), 60)
    assert stairs.z(2) == 3
