"""Position queries, as designers write them and as clients, trees and plugins run them."""

import math
import random

import pytest
from storeys import boxes, guard, hall, player

from garrison.config import ScenarioError
from garrison.server import CommandError, World
from scenes import Scene, load_text, open_ground, scene, toml_value

YARD = """
    ....................
    ....................
    ....................
    ........#...........
    ..S.....#.......p...
    ........#...........
    ....................
    ....................
    ....................
"""
STILL = "types.soldier.tree = 'still'\ntrees.still.entries = [{ step = 'wait' }]\n"
GRID = {"grid": {"radius": 14}}


def find(world, candidates=GRID, actor="S", target="p", **tests):
    definition = {"candidates": candidates, "tests": tests}
    asked = {"actor": actor, "target": target, "definition": definition, "explain": True}
    return world.query({"what": "position"} | asked)


def passed(answer):
    return [one["at"] for one in answer["candidates"] if one["failed"] is None]


def sees(world, start, end):
    return world.query({"what": "line", "from": [*start, 1.6], "to": [*end, 1.6]})["clear"]


def test_hidden_and_line_of_fire_agree_with_the_walls():
    yard = scene(YARD, STILL + "types.soldier.weapon = 'bow'")
    hidden, firing = (passed(find(yard, **{test: {}})) for test in ("hidden_from", "line_of_fire"))
    assert len(hidden) > 10 and len(firing) > 40
    assert not any(sees(yard, yard.at("p"), at) for at in hidden)
    assert all(sees(yard, yard.at("p"), at) for at in firing)


def test_cover_is_found_from_the_geometry_and_leans_out_to_fire():
    yard = scene(YARD, STILL + "types.soldier.weapon = 'bow'")
    answer = find(yard, {"cover": {}}, covered_from={}, line_of_fire={"within": 1.5})
    assert 7 < answer["at"][0] < 8 and 3 < answer["at"][1] < 6
    assert not sees(yard, yard.at("p"), answer["at"])
    assert sees(yard, yard.at("p"), answer["fire_from"])


def test_walk_is_on_foot_and_distance_is_not():
    world = scene("S#p\n.#.\n.#.\n.#.\n...", STILL)
    (one,) = find(
        world,
        {"point": {"around": "target"}},
        walk={"weight": 1},
        distance={"of": "self", "most": 9},
    )["candidates"]
    assert one["values"]["distance"] == 2 and 8 < one["values"]["walk"] <= 10


def test_a_place_with_no_way_to_it_is_never_the_answer():
    answer = find(scene("S#p", STILL), {"point": {"around": "target"}})
    assert answer["at"] is None and answer["candidates"][0]["failed"] == "no_way"


def test_height_light_and_nodes_score():
    ground = {
        "light": 0.1,
        "lights": {"lamp": {"at": [1.5, 2.5], "radius": 2}},
        "legend": {"1": {"height": 0.3}},
        "nodes": {
            "pew_1": {"at": [3.5, 0.5]},
            "pew_2": {"at": [7.5, 2.5], "tags": ["rally"]},
            "x": {"at": [4.5, 1.5]},
        },
    }
    world = scene("....S..1.\n........p\n.........", STILL, ground=ground)
    assert find(world, height={"weight": 1})["at"] == [7.5, 0.5]
    assert find(world, light={"weight": 1})["at"] == [1.5, 2.5]
    assert find(world, {"nodes": {"prefix": "pew"}}, walk={"weight": -1})["node"] == "pew_1"
    assert find(world, {"nodes": {"tag": "rally"}}, walk={"weight": -1})["node"] == "pew_2"


def test_an_allys_place_is_taken():
    world = scene("S..T....p", STILL)
    assert passed(find(world, taken={"within": 0.5})) == [[3.5, 0.5]]


def test_a_loft_is_higher_and_is_hidden_from_below():
    world = hall(guard([3.5, 3.5]), player([4.5, 3.5]), toml=STILL)
    answer = find(world, {"grid": {"radius": 17}}, height={"least": 2}, hidden_from={})
    assert answer["at"][2] > 2


def test_cover_is_found_on_a_mesh(tmp_path):
    world = boxes(
        tmp_path, [(0, 0, -1, 20, 10, 0), (8, 3, 0, 8.6, 7, 1.1)], guard([3, 5]), player([15, 5])
    )
    answer = find(world, {"cover": {}}, covered_from={"stance": "crouch"}, walk={"weight": -1})
    assert 7 < answer["at"][0] < 8 and 3 < answer["at"][1] < 7


@pytest.mark.parametrize("seed", range(4))
def test_the_answer_is_the_best_candidate_however_many_are_skipped(seed):
    rng = random.Random(seed)
    rows = [[rng.choice("#.......") for _ in range(16)] for _ in range(12)]
    rows[2][2], rows[9][13], rows[3][3] = "S", "p", "T"
    world = scene("\n".join(map("".join, rows)), STILL)
    kinds = ("distance", "walk", "along", "hidden_from", "covered_from", "taken", "clearance")
    for _ in range(15):
        tests = {kind: {"weight": rng.uniform(-3, 3)} for kind in rng.sample(kinds, 3)}
        sets = {rng.choice(("grid", "ring")): {"radius": 5}, "cover": {"radius": 6}}
        full = find(world, sets, **tests)
        asked = {"actor": "S", "target": "p", "definition": {"candidates": sets, "tests": tests}}
        quick = world.query({"what": "position"} | asked)
        scores = [one["score"] for one in full["candidates"] if one["failed"] is None]
        assert full["complete"] and quick["score"] == full["score"] == max(scores)


def test_a_query_changes_nothing():
    asked, plain = scene(YARD), scene(YARD)
    for _ in asked.ticks(3):
        find(asked, random={"weight": 1})
    plain.run(3)
    assert asked.digest() == plain.digest()


HIDERS = """
    variables.raid = false
    types.hider = { extends = "soldier", tree = "hider" }
    [position_queries.nook]
    extends = "shelter"
    tests.distance = false
    [[trees.hider.entries]]
    step = "move_to_position"
    when = "variables.raid"
    tuning = { query = "nook", point = [39, 15] }
    cooldown = 1000
"""


def hiders(count, budget):
    ground = {"patches": [{"rect": [x, 2, x + 1, 28]} for x in (12, 22)]}
    crowd = {"type": "hider", "side": "a", "at": [17, 15], "count": count}
    text = f"movement.position_budget = {budget}\n{HIDERS}"
    world = scene(open_ground(40, 30), text, ground=ground, actors=[crowd])
    world.do("set_variable", variable="raid", value=True)
    return world


def set_out(world):
    return sum(bool(world.why(one["id"])["path"]) for one in world.actors())


def test_a_tree_runs_a_designers_query_and_no_two_take_one_place():
    world = hiders(6, 1e6)
    world.run(8)
    assert not any(sees(world, (39, 15), at) for at in world.places())
    assert world.closest_pair() > 0.85


def test_a_burst_waits_its_turn_and_a_saved_game_keeps_the_queue():
    world = hiders(12, 60)
    world.run(0.2)
    assert 0 < set_out(world) < 6
    restored = Scene(World.restore(world.save()))
    for one in (world, restored):
        one.run(12)
    assert restored.digest() == world.digest()
    assert all(math.dist(at, (17, 15)) > 2 for at in world.places())


def test_a_client_sees_the_last_query_of_an_npc_and_the_list_of_them():
    world = hiders(1, 1e6)
    npc = world.actors()[0]["id"]
    assert world.query({"what": "position", "actor": npc}) is None
    world.run(0.2)
    assert world.query({"what": "position", "actor": npc})["query"] == "nook"
    nook = world.query({"what": "position_queries"})["nook"]
    assert "covered_from" in nook["tests"] and "distance" not in nook["tests"]


@pytest.mark.parametrize(
    ("query", "key", "says"),
    [
        ({"candidates": GRID, "tests": {"hiden_from": {}}}, "tests", "hidden_from"),
        ({"tests": {"hidden_from": {}}}, "", "has no candidates"),
        ({"candidates": {"grid": {"radius": 50}}}, "candidates.grid", "past the limit"),
        ({"candidates": {"ring": {"count": 900}} | GRID}, "", "past the limit"),
        ({"candidates": {"spiral": {}}}, "candidates", "unknown pattern"),
        ({"candidates": {"nodes": {}}}, "candidates.nodes", "need a tag"),
        ({"candidates": GRID, "tests": {"walk": {}}}, "tests.walk", "does nothing"),
        ({"candidates": GRID, "tests": {"hiding": {"least": 5}}}, "tests.hiding", "never pass"),
        ({"candidates": GRID, "tests": {"hiding": {"unit": "reach"}}}, "tests.hiding", "lengths"),
        ({"extends": "covr"}, "extends", "cover"),
    ],
)
def test_a_bad_query_is_named(query, key, says):
    with pytest.raises(ScenarioError) as refused:
        load_text(f"map.size = [9, 9]\nposition_queries.mine = {toml_value(query)}")
    text = str(refused.value)
    assert "scene.toml:2" in text and f"position_queries.mine.{key}".strip(".") in text
    assert says in text


def test_a_tree_that_names_an_unknown_query_is_refused():
    with pytest.raises(ScenarioError, match=r"unknown position query .*nok"):
        scene("...", HIDERS.replace('query = "nook"', 'query = "nok"'))


@pytest.mark.parametrize(
    ("asked", "says"),
    [
        ({"query": "covr"}, "query: unknown position query"),
        ({"query": "flank"}, "target: is required"),
        ({"query": "cover", "definition": {"candidates": GRID}}, "either"),
        ({"definition": {"candidates": GRID, "tests": {"hidden_from": {}}}}, "target: is required"),
        ({"definition": {}}, "definition: has no candidates"),
        ({"query": "retreat", "distance": 1e9}, "distance"),
    ],
)
def test_a_clients_bad_query_is_refused(asked, says):
    with pytest.raises(CommandError, match=says):
        scene(YARD, STILL).query({"what": "position", "actor": "S"} | asked)
