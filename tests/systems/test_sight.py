"""What NPCs see and remember."""

import itertools
import random

import pytest

from scenes import open_ground, scene

STILL = '[types.still]\nextends = "soldier"\ntree = "idle"\n'
WATCHER = {"type": "still"}


@pytest.mark.parametrize(
    ("between", "seen"), [(".", True), ("=", True), ("#", False), ("%", False), ("+", False)]
)
def test_what_stops_sight(between, seen):
    world = scene(f".S...{between}...p.", STILL, S=WATCHER)
    world.run(2)
    assert (world.knows("S", "p") is not None) == seen
    assert len(world.events("spotted")) == seen


@pytest.mark.parametrize(
    ("at", "seen"),
    [((39.5, 20.5), True), ((41.5, 20.5), False), ((25.5, 28.5), True), ((25.5, 33), False)],
)
def test_sight_has_a_range_and_a_cone(at, seen):
    sentry = {"name": "S", "type": "still", "side": "watch", "at": [20.5, 20.5]}
    world = scene(open_ground(44, 40), STILL, actors=[sentry])
    world.do("spawn", type="player", side="players", name="p", at=at)
    world.run(1)
    assert (world.knows("S", "p") is not None) == seen


@pytest.mark.parametrize(("corner", "seen"), [("#", False), (".", True)])
def test_sight_does_not_slip_between_diagonal_walls(corner, seen):
    world = scene(f"S... ..{corner}. .{corner}.. ...p", STILL, S=WATCHER | {"heading": 45})
    world.run(1)
    assert (world.knows("S", "p") is not None) == seen


def test_two_pressed_against_either_side_of_a_wall_see_nothing():
    world = scene("S#p", STILL, S=WATCHER | {"at": [0.9999, 0.5]}, p={"at": [2.0, 0.5]})
    world.run(1)
    assert world.knows("S", "p") is None


@pytest.mark.parametrize("seed", range(4))
def test_sight_is_the_same_both_ways_and_never_through_a_wall(seed):
    rng = random.Random(seed)
    rows = ["".join(rng.choices(".#", [6, 1], k=16)) for _ in range(16)]
    heights = [[rng.choice([0, 0, 0, 1, 2]) * (seed % 2) for _ in row] for row in rows]
    world = scene("\n".join(rows), ground={"heights": heights})
    line = world._game.core.map.sight_line
    answers = []
    for _ in range(3000):
        x0, y0, x1, y1 = (rng.randrange(64) / 4 for _ in range(4))
        answers.append(line(x0, y0, 0, x1, y1, 0, 1.6))
        assert answers[-1] == line(x1, y1, 0, x0, y0, 0, 1.6)
        if answers[-1]:
            points = ((x0 + (x1 - x0) * n / 97, y0 + (y1 - y0) * n / 97) for n in range(98))
            assert all(rows[int(y)][int(x)] == "." for x, y in points)
    assert 100 < sum(answers) < 2900


@pytest.mark.parametrize(("own_height", "seen"), [(0, False), (4, True)])
def test_only_those_on_a_wall_top_see_over_it(own_height, seen):
    heights = [[own_height, 4, 0, 0, 0, 0, 0, 0, 0, 0]]
    world = scene("S........p", STILL, ground={"heights": heights}, S=WATCHER)
    world.run(1)
    assert (world.knows("S", "p") is not None) == seen


@pytest.mark.parametrize(("tall", "seen"), [(1.0, True), (3.0, False)])
def test_a_low_wall_is_seen_over(tall, seen):
    legend = {'"_"': {"blocked": True, "opaque": True, "tall": tall}}
    world = scene("S.._..p", STILL, ground={"legend": legend}, S=WATCHER)
    world.run(1)
    assert (world.knows("S", "p") is not None) == seen


@pytest.mark.parametrize(("x", "seen"), [(2.2, True), (5.5, False)])
def test_a_hiding_place_hides_all_but_the_nearest(x, seen):
    world = scene("S.****", STILL, S=WATCHER)
    world.do("spawn", type="player", side="players", name="p", at=[x, 0.5])
    world.run(1)
    assert (world.knows("S", "p") is not None) == seen


def test_memory_fades_and_keeps_the_last_place_seen():
    world = scene("S....p#..", STILL, S=WATCHER)
    world.run(1)
    assert world.knows("S", "p") | {"age": 0} == {
        "awareness": "definite",
        "visible": True,
        "at": [5.5, 0.5],
        "age": 0,
        "sense": "sight",
        "relation": "hostile",
        "detection": 1,
        "startled": True,
        "given_up": False,
    }
    world.do("place", actor="p", at=[8.5, 0.5])
    for seconds, awareness in [(2.5, "definite"), (1, "strong"), (10, "weak"), (20, "forgotten")]:
        world.run(seconds)
        fact = world.knows("S", "p")
        assert (fact["awareness"], fact["visible"], fact["at"]) == (awareness, False, [5.5, 0.5])
    assert [event["target"] for event in world.events("lost")] == [world.id("p")]


def test_an_enemy_rouses_and_quiet_calms():
    world = scene("S....p", STILL, S=WATCHER)
    assert world.actor("S")["alert"] == "lull"
    world.run(1)
    assert (world.actor("S")["alert"], world.actor("S")["alertness"]) == ("combat", "alert")
    world.do("remove", actor="p")
    world.run(3)
    assert world.actor("S")["alert"] == "combat"
    grades = [
        grade for grade, _ in itertools.groupby(world.actor("S")["alert"] for _ in world.ticks(30))
    ]
    assert grades == ["combat", "high", "medium", "low", "lull"]
    assert world.actor("S")["alertness"] == "inactive"


def test_a_crowd_of_enemies_does_not_push_a_player_out_of_mind():
    crowd = {"type": "still", "side": "mob", "at": [8, 10], "count": 40}
    sentry = {"name": "S", "type": "still", "side": "watch", "at": [1.5, 10.5]}
    world = scene(open_ground(24, 20), STILL, actors=[crowd, sentry])
    world.run(1)
    world.do("spawn", type="player", side="players", name="p", at=[19.5, 10.5])
    world.run(1)
    settled = len(world.events("spotted", "S"))
    world.run(3)
    assert world.knows("S", "p")["visible"]
    assert len(world.events("spotted", "S")) == settled


def test_sight_follows_the_look_and_a_glance_turns_only_the_head():
    world = scene(
        "..... ..S.. .....", ground={"areas": {"a": {"rect": [2, 1, 3, 2]}}}, S={"patrol": "a"}
    )
    turns = [world.actor("S") for _ in world.ticks(10)]
    apart = [abs((actor["look"] - actor["heading"] + 180) % 360 - 180) for actor in turns]
    assert 55 < max(apart) <= 80.01
