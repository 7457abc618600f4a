"""Obstacles stop feet, sight and shots, push bodies aside, and leave the ground as it was."""

import itertools
import math
import random

import pytest

from garrison.config import ScenarioError
from garrison.server import CommandError, World
from scenes import Scene, open_ground, scene, walked

RADIUS = 0.3
YARD = open_ground(24, 14)
HALL = """
    ##############
    ......#.......
    ..............
    ......#.......
    ##############
"""


def soldier(at, name="A", **more):
    return {"name": name, "type": "soldier", "side": "watch", "at": at} | more


def put(world, name="crate", **fields):
    return world.do("obstacle", name=name, **fields)


def boxes(world):
    things = world.query({"what": "things"})
    return {thing["name"]: thing for thing in things if thing["kind"] == "obstacle"}


def gap(box, point):
    """Metres from a point to a box, and less than 0 inside it."""
    turn, x, y = math.radians(box["heading"]), point[0] - box["x"], point[1] - box["y"]
    ahead = abs(x * math.cos(turn) + y * math.sin(turn)) - box["length"] / 2
    aside = abs(y * math.cos(turn) - x * math.sin(turn)) - box["width"] / 2
    return math.hypot(ahead, aside) if min(ahead, aside) > 0 else max(ahead, aside)


def path(world, start, end, **more):
    return world.query({"what": "path", "from": start, "to": end} | more)


def line(world, start, end):
    return world.query({"what": "line", "from": start, "to": end})


def walk(world, to, seconds=30):
    """Sends A there. Returns its track, and the least gap to any obstacle on the way."""
    world.do("move", actor="A", to=to)
    world.log.clear()
    track, least = [], math.inf
    for _ in world.ticks(seconds):
        track.append(world.at("A"))
        least = min([least, *(gap(box, track[-1]) for box in boxes(world).values())])
        if world.events("arrived") or world.events("stuck"):
            break
    assert world.events("arrived"), f"it is at {track[-1]}"
    return track, least


def test_an_obstacle_is_a_thing_that_keeps_what_is_not_sent_again():
    world = scene(YARD)
    thing = put(world, at=[5, 6], size=[3, 1, 2], heading=30)["thing"]
    assert put(world, at=[7, 6])["thing"] == put(world, heading=90)["thing"] == thing
    assert boxes(world)["crate"] == {
        "id": thing, "kind": "obstacle", "name": "crate", "x": 7, "y": 6, "z": 0, "heading": 90,
        "length": 3, "width": 1, "height": 2, "velocity_x": 0, "velocity_y": 0,
    }  # fmt: skip
    put(world, remove=True)
    assert not boxes(world)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"size": [1, 1, 1]}, "at: is required"),
        ({"at": [1, 1]}, "size: is required"),
        ({"at": [-1, 1], "size": [1, 1, 1]}, "at: is off the map"),
        ({"name": "crate", "at": [1, 99], "heading": 5}, "at: is off the map"),
        ({"at": [1, 1], "size": [1, 1]}, r"\[length, width, height\]"),
        ({"at": [1, 1], "size": [1, 0, 1]}, "size"),
        ({"at": [1, 1], "size": [101, 1, 1]}, "size.*100"),
        ({"name": "crate", "velocity": [90, 90]}, "velocity: is over 100"),
        ({"name": "crat", "remove": True}, 'unknown obstacle "crat".*crate'),
    ],
)
def test_a_bad_command_is_refused_and_changes_nothing(fields, message):
    world = scene(YARD)
    put(world, at=[5, 5], size=[1, 1, 1])
    before = world.digest()
    with pytest.raises(CommandError, match=message):
        put(world, **{"name": "new"} | fields)
    assert world.digest() == before


def test_a_full_table_refuses_another_until_one_has_gone():
    world = scene(YARD)
    for number in range(4096):
        put(world, f"{number}", at=[number % 24, 3], size=[1, 1, 1], velocity=[0, 1])
    with pytest.raises(CommandError, match="at most 4,096") as refusal:
        put(world, at=[5, 9], size=[1, 1, 1])
    assert refusal.value.code == "limit"
    put(world, "4095", remove=True)
    put(world, at=[5, 9], size=[1, 1, 1])
    assert not line(world, [1, 9, 0.5], [9, 9, 0.5])["clear"]


def test_a_scenario_can_start_with_obstacles():
    crate = {"at": [6.5, 2.5], "size": [1, 1, 1]}
    assert path(scene(HALL, ground={"obstacles": {"crate": crate}}), [1, 2], [12, 2]) is None
    with pytest.raises(ScenarioError, match=r"map\.obstacles\.crate\.at: is off the map"):
        scene(HALL, ground={"obstacles": {"crate": crate | {"at": [60, 2]}}})


@pytest.mark.parametrize("cell", [1, 0.25])
@pytest.mark.parametrize(("size", "heading"), [([6, 0.02, 1], 90), ([5, 2, 0.4], 55)])
def test_a_walker_goes_round_an_obstacle(cell, size, heading):
    ground = open_ground(int(24 / cell), int(14 / cell))
    world = scene(ground, ground={"cell": cell}, actors=[soldier([3, 7])])
    put(world, at=[10, 7], size=size, heading=heading)
    track, least = walk(world, [18, 7])
    assert least > RADIUS - 0.02
    assert 15 < walked(track) < 18.5


def test_a_crate_shuts_a_way_until_it_goes_and_never_shows_in_the_map():
    world = scene(HALL)
    cells, way = world.query({"what": "map"}), path(world, [1, 1.5], [12, 1.5])
    put(world, at=[6.5, 2.5], size=[0.8, 0.8, 0.8])
    assert path(world, [1, 1.5], [12, 1.5]) is None
    assert world.query({"what": "map"}) == cells
    put(world, at=[10.5, 3.5])
    assert path(world, [1, 1.5], [12, 1.5])
    put(world, at=[6.5, 2.5])
    put(world, remove=True)
    assert path(world, [1, 1.5], [12, 1.5]) == way


def test_cells_that_change_under_an_obstacle_keep_the_change():
    world = scene(HALL, ground={"doors": {"gate": {"at": [6.5, 2.5], "state": "open"}}})
    put(world, at=[6.5, 2.5], size=[1, 3, 1])
    put(world, "twin", at=[6.5, 2.5], size=[1, 3, 1])
    world.do("door", door="gate", state="locked")
    world.do("set_cells", rect=[6, 1, 7, 2], glyph=".")
    put(world, "twin", remove=True)
    assert path(world, [1, 2.5], [12, 2.5]) is None
    put(world, remove=True)
    assert {y for _, y in path(world, [1, 2.5], [12, 2.5])["points"]} == {1.5, 2.5}


@pytest.mark.parametrize("velocity", [[0, 0], [0.01, 0]])
def test_a_goal_inside_an_obstacle_means_the_nearest_place_beside_it(velocity):
    world = scene(YARD, actors=[soldier([3, 7])])
    put(world, at=[10.3, 7.2], size=[3, 3, 1], velocity=velocity)
    walk(world, [10.3, 8.2])
    assert world.off("A", (10.3, 9)) < 0.6
    # It now stands in a cell that the obstacle bars, and can still set out from there.
    walk(world, [10.3, 3])


def test_a_guard_goes_back_to_his_post_though_a_crate_now_stands_on_it():
    world = scene(YARD, actors=[soldier([12, 7], "B")])
    world.do("push", actor="B", by=[-7, 0])
    world.run(0.6)
    assert world.at("B")[0] < 9
    put(world, at=[12, 7], size=[4, 4, 2])
    world.run(15)
    assert 0 < gap(boxes(world)["crate"], world.at("B")) < 2


def test_spawning_and_placing_keep_out_of_an_obstacle():
    world = scene("p" + YARD[1:])
    put(world, at=[10, 7], size=[4, 2, 1], velocity=[1, 0])
    world.do("spawn", **soldier([10, 6.5]))
    world.do("place", actor="p", at=[11.8, 7])
    assert world.off("A", (10, 5.7)) < 0.05 and world.off("p", (12.3, 7)) < 0.05


def test_lines_meet_the_exact_box():
    world = scene(YARD)
    put(world, at=[10, 7], size=[4, 0.02, 1.5], heading=45)
    assert line(world, [5, 8, 1], [15, 8, 1])["at"] == pytest.approx([10.986, 8, 1], abs=0.002)
    assert line(world, [5, 8.45, 1], [15, 8.45, 1])["clear"]
    assert line(world, [5, 8, 1.55], [15, 8, 1.55])["clear"]
    assert line(world, [10, 7, 5], [10, 7, 0])["at"] == pytest.approx([10, 7, 1.5], abs=0.002)


@pytest.mark.parametrize(("height", "seen"), [(2.5, False), (0.8, True)])
def test_a_tall_obstacle_hides_players_and_a_low_one_does_not(height, seen):
    crate = {"at": [4.5, 1.5], "size": [0.5, 3, height]}
    world = scene(".........\nA......pq\n.........", ground={"obstacles": {"crate": crate}})
    world.run(3)
    assert bool(world.events("spotted")) == seen


@pytest.mark.parametrize(("height", "hit"), [(2.5, False), (0.5, True)])
def test_a_tall_obstacle_stops_a_shot(height, hit):
    world = scene("p..........q", "types.player.weapon = 'rifle'", q={"side": "other"})
    put(world, at=[6, 0.5], size=[0.05, 1, height])
    world.do("shoot", actor="p", target="q")
    world.run(1.5)
    assert bool(world.events("hit")) == hit


@pytest.mark.parametrize(("floor", "other"), [(0, 3), (3, 0)])
def test_an_obstacle_belongs_to_one_floor(floor, other):
    hall = open_ground(12, 3)
    cast = [soldier([6, 1.5, other]), soldier([6.2, 1.5, floor], "B")]
    world = scene(hall, floors={3: hall}, actors=cast)
    put(world, at=[6, 1.5, floor], size=[1, 3, 2.5])
    world.run(0.5)
    assert world.at("A") == (6, 1.5) and world.at("B")[0] > 6.75
    for z, is_open in ((floor, False), (other, True)):
        assert bool(path(world, [1, 1.5, z], [11, 1.5, z])) == is_open
        assert line(world, [1, 1.5, z + 1], [11, 1.5, z + 1])["clear"] == is_open
    put(world, at=[3, 1.5], size=[1, 3, 9])
    assert boxes(world)["crate"]["z"] == floor
    assert path(world, [1, 1.5, other], [11, 1.5, other])


def test_velocity_moves_an_obstacle_over_a_slope_until_it_meets_a_wall():
    world = scene("....11112222#...", ground={"legend": {"1": {"height": 0.5}, "2": {"height": 1}}})
    put(world, at=[1, 0.5], size=[2, 0.5, 1], velocity=[3, 0])
    world.run(2)
    assert [boxes(world)["crate"][key] for key in ("x", "z", "velocity_x")] == [7, 0.5, 3]
    world.run(2)
    assert [boxes(world)["crate"][key] for key in ("x", "z", "velocity_x")] == [11, 1, 0]
    put(world, velocity=[-100, 0])
    world.run(1)
    assert boxes(world)["crate"]["x"] == 1


@pytest.mark.parametrize("speed", [1, 6])
def test_a_cart_pushes_a_body_and_a_corpse_aside_without_throwing_them(speed):
    world = scene(YARD, actors=[soldier([6, 7]), soldier([7, 6.6], "B")])
    world.do("suspend", actor="A")  # or it would run to the corpse by itself
    world.do("damage", target="B", amount=1000)
    health = world.actor("A")["health"]
    put(world, at=[3, 7], size=[3, 2, 1.5], velocity=[speed, 0])
    track = [world.at("A")]
    for _ in world.ticks(12 / speed):
        track.append(world.at("A"))
        assert min(gap(boxes(world)["crate"], world.at(who)) for who in "AB") > RADIUS - 0.05
        assert world.actor("A")["mode"] == "ground"
    assert max(map(math.dist, track, track[1:])) * world.rate < speed + 2
    assert track[-1][0] < 13 and world.actor("A")["health"] == health


def test_an_obstacle_that_appears_on_a_body_moves_it_out_but_not_a_placed_player():
    world = scene("p" + YARD[1:], actors=[soldier([10, 7.5])], p={"side": "watch"})
    world.do("place", actor="p", at=[11, 7])
    put(world, at=[10, 7], size=[6, 4, 2])
    track = world.track("A", 1)
    assert max(map(math.dist, track, track[1:])) * world.rate < 4.1
    assert world.off("A", (10, 9.3)) < 0.05 and world.at("p") == (11, 7)


@pytest.mark.parametrize("end", ["#", "0"])
def test_a_body_that_is_pinched_goes_through_no_wall_and_off_no_ledge(end):
    rows = "\n".join([f"........{end}..."] * 9)
    world = scene(rows, ground={"legend": {"0": {"height": -5}}}, actors=[soldier([7.5, 4.4])])
    put(world, at=[4, 4.5], size=[2, 5, 1], velocity=[3, 0])
    assert max(x for x, _ in world.track("A", 3)) < 7.75
    assert world.z("A") == 0 and gap(boxes(world)["crate"], world.at("A")) > RADIUS - 0.02


def test_a_cart_pushes_nobody_through_a_fence():
    world = scene(YARD, actors=[soldier([9, 7])])
    put(world, "fence", at=[10, 7], size=[0.05, 14, 1])
    put(world, at=[6, 7], size=[2, 6, 1], velocity=[3, 0])
    assert max(x for x, _ in world.track("A", 3)) < 9.75


@pytest.mark.parametrize(
    ("at", "velocity"), [([16, 7], [-1, 0]), ([6, 7], [0.6, 0]), ([9, 2], [0, 1.2])]
)
def test_a_walker_steers_round_a_cart_without_asking_for_paths(at, velocity):
    world = scene(YARD, actors=[soldier([2, 7])])
    put(world, at=at, size=[3, 2, 1.5], velocity=velocity)
    track, least = walk(world, [22, 7])
    assert least > RADIUS - 0.05 and walked(track) < 23.5
    assert world._game.core.navigation.search_count() == 0
    swerves = (b[1] > a[1] for a, b in itertools.pairwise(track) if abs(b[1] - a[1]) > 0.005)
    assert len(list(itertools.groupby(swerves))) <= 4


def test_a_walker_waits_for_a_cart_that_fills_a_corridor():
    rows = ["......" + "#" * 8 + "......"] * 3
    world = scene("\n".join([*rows, "." * 20, *rows]), actors=[soldier([5.5, 3.5])])
    put(world, at=[13, 3.5], size=[2, 0.9, 1], velocity=[-0.7, 0])
    walk(world, [18, 3.5], seconds=40)


def test_an_obstacle_that_a_game_moves_on_every_tick_is_in_no_path_until_it_stops():
    world = scene(HALL)
    put(world, at=[6.5, 0.5], size=[1, 3, 1])
    for tick, _ in enumerate(world.ticks(1), 1):
        put(world, at=[6.5, 0.5 + 2 * tick / world.rate])
    assert path(world, [1, 2.5], [12, 2.5])
    world.run(1.1)
    assert path(world, [1, 2.5], [12, 2.5]) is None


@pytest.mark.parametrize("seed", range(3))
def test_a_world_with_obstacles_goes_on_the_same_after_a_restore(seed):
    rng = random.Random(seed)
    point = lambda: [rng.uniform(1, 23), rng.uniform(1, 13)]  # noqa: E731
    world = scene(YARD, actors=[soldier(point(), name) for name in "ABCDEFGH"])
    for _ in range(12):
        twin = Scene(World.restore(world.save(), audit=True))
        speed = rng.choice([0, 0.2, 3])
        box = {"at": point(), "size": [rng.uniform(0.05, 5), 1, 2], "heading": rng.uniform(0, 360)}
        box["velocity"] = [speed * rng.uniform(-1, 1) for _ in "xy"]
        name, goal, actor = rng.choice("abcde"), point(), rng.choice("ABCDEFGH")
        for each in (world, twin):
            each.do("move", actor=actor, to=goal)
            each.run(0.7)
            put(each, name, **box)
            each.run(0.5)
        assert world.digest() == twin.digest()
    before = world.digest()
    put(world, name, heading=1)
    assert world.digest() != before
