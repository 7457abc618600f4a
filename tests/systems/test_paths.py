"""The ways that are found."""

import heapq
import itertools
import math
import random

import pytest

from scenes import load_text, open_ground, scene, walked

WIDE = '[types.ox]\nextends = "soldier"\nbody = { radius = 0.9 }\n'


def least_cost(rows, heights, start, goal):
    """Dijkstra's search, as the rules state it."""

    def steps(a, b):
        on_map = 0 <= b[0] < len(rows[0]) and 0 <= b[1] < len(rows)
        return (
            on_map
            and rows[b[1]][b[0]] != "#"
            and abs(heights[a[1]][a[0]] - heights[b[1]][b[0]]) <= 1
        )

    heap, done = [(0.0, start)], set()
    while heap:
        cost, here = heapq.heappop(heap)
        if here == goal:
            return cost
        if here in done:
            continue
        done.add(here)
        for dx, dy in itertools.product((-1, 0, 1), repeat=2):
            there = here[0] + dx, here[1] + dy
            if all(
                steps(here, by) and steps(by, there)
                for by in [(there[0], here[1]), (here[0], there[1])]
            ):
                heapq.heappush(heap, (cost + math.hypot(dx, dy), there))
    return None


@pytest.mark.parametrize("seed", range(12))
def test_paths_are_the_shortest_and_touch_no_wall(seed):
    rng = random.Random(seed)
    width, height = rng.choice([(9, 9), (64, 12), (14, 130), (70, 66)])
    walls = rng.choice([0.03, 0.15, 0.3])
    rows = [
        "".join("#" if rng.random() < walls else "." for _ in range(width)) for _ in range(height)
    ]
    heights = [[rng.choice([0, 0, 0, 0, 1, 2]) * (seed % 3 == 0) for _ in row] for row in rows]
    world = scene("\n".join(rows), ground={"heights": heights})
    free = [(x, y) for y, row in enumerate(rows) for x, glyph in enumerate(row) if glyph == "."]
    for _ in range(12):
        start, goal = rng.choice(free), rng.choice(free)
        ends = [[x + 0.5, y + 0.5] for x, y in (start, goal)]
        way, best = world.path(*ends), least_cost(rows, heights, start, goal)
        if best is None:
            assert way is None
            continue
        assert way["grid_length"] == pytest.approx(best, abs=1e-3)
        points = way["points"]
        assert [points[0], points[-1]] == ends
        assert sum(map(math.dist, points, points[1:])) <= best + 1e-3
        for (x0, y0), (x1, y1) in itertools.pairwise(points):
            along = ((x0 + (x1 - x0) * n / 200, y0 + (y1 - y0) * n / 200) for n in range(201))
            assert all(rows[int(y)][int(x)] == "." for x, y in along)


def test_an_open_way_is_one_straight_run():
    assert scene(open_ground(9, 5)).path([0.5, 0.5], [8.5, 3.5])["points"] == [
        [0.5, 0.5],
        [8.5, 3.5],
    ]


def test_no_way_leads_between_diagonal_walls():
    assert scene(".# #.").path([0.5, 0.5], [1.5, 1.5]) is None
    assert scene(".# ..").path([0.5, 0.5], [1.5, 1.5])["grid_length"] == 2
    upstairs = scene(".. ..", floors={3: ".# .."})
    assert upstairs.path([0.1, 0.1, 3], [1.9, 1.9, 3])["grid_length"] == 2


def test_cell_size_and_origin_place_the_map():
    world = scene(".#. ...", ground={"cell": 2.0, "origin": [-100, 50]})
    assert world.path([-99, 51], [-95, 51])["grid_length"] == 8


@pytest.mark.parametrize(("rough", "straight"), [("~~~~~", False), ("..~..", True)])
def test_rough_ground_is_crossed_only_when_that_is_quicker(rough, straight):
    world = scene(f".{rough}. .#####. .#####. .......")
    assert (world.path([0.5, 0.5], [6.5, 0.5])["grid_length"] == 6) == straight


def test_smoothing_does_not_cut_across_rough_ground():
    way = scene(".~~~~~. .~~~~~. .......").path([0.5, 0.5], [6.5, 0.5])
    assert max(y for _, y in way["points"]) == 2.5


def test_a_wide_body_takes_only_the_gap_that_it_fits():
    rows = "....#.... ......... ....#.... ....#.... ......... ......... ....#...."
    world = scene(rows, WIDE)
    assert len(world.path([1.5, 1.5], [7.5, 1.5])["points"]) == 2
    assert max(y for _, y in world.path([1.5, 1.5], [7.5, 1.5], "ox")["points"]) == 5
    world.do("spawn", type="ox", side="watch", name="ox", at=[1.5, 1.5])
    world.do("move", actor="ox", to=[7.5, 1.5])
    assert max(y for _, y in world.track("ox", 15)) > 4.8
    assert world.events("arrived")
    world.do("set_cells", rect=[4, 5, 5, 6], glyph="#")
    assert world.path([1.5, 1.5], [7.5, 1.5], "ox") is None


def test_an_unreachable_goal_is_known_at_once_without_a_search():
    world = scene("S.#..")
    world.do("move", actor="S", to=[4.5, 0.5])
    world.run(0.1)
    assert len(world.events("stuck")) == 1
    assert world._game.core.navigation.search_count() == 0


def test_a_goal_in_a_wall_means_the_nearest_place_within_reach():
    world = scene("S...###.")
    world.do("move", actor="S", to=[6.9, 0.5])
    world.run(4)
    assert len(world.events("arrived")) == 1
    assert 3.4 < world.at("S")[0] < 4


def crowd_behind_a_wall(toml):
    rows = ["." * 20 + ("#" if y < 18 else ".") + "." * 20 for y in range(20)]
    crowd = {"name": "n", "type": "soldier", "side": "watch", "at": [6, 6], "count": 30}
    world = scene("\n".join(rows), toml, actors=[crowd])
    for number in range(1, 31):
        world.do("move", actor=f"n-{number}", to=[35.5, 3.5])
    return world


def test_many_with_one_goal_share_one_search():
    world = crowd_behind_a_wall("")
    world.run(0.1)
    assert all(world.why(f"n-{number}")["path"] for number in range(1, 31))
    assert world._game.core.navigation.search_count() == 1


def test_a_burst_of_requests_is_answered_in_order_within_the_budget():
    world = crowd_behind_a_wall("[movement]\npath_budget = 80")
    answered = []
    for _ in world.ticks(0.5):
        world.path([1, 1], [40, 1])
        answered.append([bool(world.why(f"n-{number}")["path"]) for number in range(1, 31)])
    assert all(row == sorted(row, reverse=True) for row in answered)
    assert [sum(row) for row in answered[:4]] == [0, 3, 6, 9]
    assert all(answered[-1])


STOREYS = {"drawing": ".123... .......", "floors": {3: "____... ____..."}}


def test_a_way_between_floors_has_heights_and_its_length_from_above():
    way = scene(**STOREYS).path([5.5, 1.5, 0], [5.5, 1.5, 3])
    assert [way["points"][0], way["points"][-1]] == [[5.5, 1.5, 0], [5.5, 1.5, 3]]
    seen_from_above = [point[:2] for point in way["points"]]
    assert way["length"] == pytest.approx(walked(seen_from_above), abs=0.01)
    assert 8 < way["length"] <= way["grid_length"]


@pytest.mark.parametrize("z", [0, 3])
def test_a_goal_in_a_wall_means_a_place_on_its_own_floor(z):
    world = scene(".123..... ......###", floors={3: "____..... ____...#."})
    assert world.path([0.5, 0.5], [7.5, 1.5, z])["points"][-1][2] == z


def test_a_teleporter_is_taken_across_open_ground_only_if_it_is_quicker():
    link = {"kind": "teleporter", "start": [1.5, 1.5], "end": [25.5, 1.5], "seconds": 1}
    world = scene(open_ground(28, 3), ground={"links": {"gate": link}})
    assert [25.5, 1.5] in world.path([0.5, 0.5], [27.5, 0.5])["points"]
    assert len(world.path([0.5, 0.5], [9.5, 0.5])["points"]) == 2


def test_a_useless_ladder_leaves_long_ways_optimal():
    walls = "map.size = [300, 300]\nmap.blocks = { count = 600, size = 6 }\n"
    walls += 'map.patches = [{ rect = [150, 150, 151, 156], glyph = "#" }]\n'
    ladder = (
        'map.links.l = { kind = "ladder", start = [149.5, 153], end = [151.5, 153], seconds = 20 }'
    )
    plain, laddered = load_text(walls), load_text(walls + ladder)
    for y in range(5, 300, 37):
        assert laddered.path([1, y], [298, 300 - y]) == plain.path([1, y], [298, 300 - y])
