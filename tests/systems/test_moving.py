"""One body on the move, among walls, doors, links and heights."""

import itertools
import math
import random
from itertools import pairwise

import pytest

from garrison.server import CommandError
from garrison.systems.steps import Step, StepTuning, Wait, step
from scenes import open_ground, scene, walked


@step("test_drift")
class Drift(Step[StepTuning]):
    """Wants to go right, and down a little."""

    def start(self, npc):
        npc.desire(0, 0.8, "run")
        npc.desire(90, 0.2, "run")
        return Wait()


DRIFTER = """
[trees.drift]
entries = [{ step = "test_drift" }]
[types.drifter]
extends = "soldier"
tree = "drift"
"""


@pytest.mark.parametrize(
    ("order", "speed"),
    [
        ({}, 1.5),
        ({"gait": "creep"}, 0.7),
        ({"gait": "run"}, 4.5),
        ({"gait": "run", "aimed": True}, 2.7),
    ],
)
def test_gaits(order, speed):
    world = scene("p" + "." * 30)
    world.do("move", actor="p", to=[30.5, 0.5], **order)
    world.run(1)
    assert walked(world.track("p", 2)) == pytest.approx(speed * 2, rel=0.03)
    actor = world.actor("p")
    assert (actor["gait"], actor["action"]) == (order.get("gait", "walk"), "move")


def test_a_move_ends_in_one_arrival_and_the_goal_becomes_the_post():
    world = scene("S.#... ..#... ......")
    world.do("move", actor="S", to=[5.5, 0.5])
    world.run(20)
    assert len(world.events("arrived", "S")) == 1
    assert world.off("S", (5.5, 0.5)) < 0.03
    world.do("place", actor="S", at=[0.5, 0.5])
    world.run(8)
    assert world.off("S", (5.5, 0.5)) < 0.03
    assert len(world.events("arrived")) == 1


def test_a_second_move_replaces_the_first():
    world = scene("p........")
    world.do("move", actor="p", to=[8.5, 0.5])
    world.run(1)
    world.do("move", actor="p", to=[0.5, 0.5])
    world.run(8)
    assert (len(world.events("arrived")), world.doing("p")) == (1, None)
    assert world.off("p", (0.5, 0.5)) < 0.03


@pytest.mark.parametrize(
    ("mishap", "endings"),
    [
        ({"do": "move", "to": [0.5, 0.5]}, ["move_replaced", "arrived"]),
        ({"do": "place", "at": [0.5, 0.5]}, ["move_replaced"]),
        ({"do": "steer", "heading": 0}, ["move_replaced"]),
        ({"do": "set", "health": 0}, ["died"]),
        ({"do": "remove"}, ["removed"]),
    ],
)
def test_a_move_that_is_cut_short_still_ends_in_one_event(mishap, endings):
    world = scene("p........")
    world.do("move", actor="p", to=[8.5, 0.5])
    world.run(1)
    world.command(mishap | {"actor": "p"})
    world.run(8)
    ended = (event for event in world.log if event["kind"] in ("arrived", "stuck", "move_replaced"))
    assert [event.get("reason", event["kind"]) for event in ended] == endings


def test_going_to_an_actor_follows_it():
    world = scene("S...T......... ..............")
    world.do("move", actor="T", to=[13.5, 1.5])
    world.do("move", actor="S", target="T")
    world.run(12)
    assert len(world.events("arrived", "S")) == 1
    assert 0.6 < world.off("S", "T") < 1.4


def test_turning_has_a_rate_and_a_corner_is_taken_slowly_without_overshoot():
    world = scene("p......... #########. " + "#########. " * 8, p={"heading": 180})
    world.do("move", actor="p", to=[9.5, 9.5], gait="run")
    frames = [world.actor("p") for _ in world.ticks(6)]
    pairs = list(itertools.pairwise(frames))
    assert max(abs((b["heading"] - a["heading"] + 180) % 360 - 180) for a, b in pairs) < 12.1
    assert max(actor["x"] for actor in frames) <= 9.501
    at_corner = [b for a, b in pairs if math.dist((b["x"], b["y"]), (9.5, 0.5)) < 0.45]
    assert len(at_corner) > 0.9 / 4.5 * 30 + 2
    assert world.events("arrived")


def test_rough_ground_slows_the_walker():
    world = scene("p~~~~~~")
    world.do("move", actor="p", to=[6.5, 0.5])
    world.run(2)
    assert walked(world.track("p", 2)) == pytest.approx(1.0, rel=0.05)


@pytest.mark.parametrize("seed", range(5))
def test_nobody_gets_into_or_through_a_wall_at_any_speed(seed):
    rng = random.Random(seed)
    rows = [
        "".join("#" if x == y or rng.random() < 0.08 else "." for x in range(16)) for y in range(16)
    ]
    fast = '[types.bolt]\nextends = "soldier"\nspeed = { run = 900, acceleration = 1000 }'
    world = scene("\n".join(rows), fast)
    free = [(x + 0.5, y + 0.5) for y in range(16) for x in range(y + 1, 16) if rows[y][x] == "."]
    ids = [
        world.do("spawn", type="bolt", side="watch", at=rng.choice(free))["id"] for _ in range(25)
    ]
    for _ in range(30):
        for actor in rng.sample(ids, 8):
            world.do("move", actor=actor, to=rng.choice(free), gait="run")
        world.do(
            "push",
            actor=rng.choice(ids),
            by=[rng.uniform(-30, 0), rng.uniform(0, 30)],
            seconds=0.05,
        )
        for _ in world.ticks(0.2):
            assert all(int(x) > int(y) and rows[int(y)][int(x)] == "." for x, y in world.places())


def test_desires_add_up_and_slide_along_a_wall():
    world = scene("D........#. " + ".........#. " * 9, DRIFTER, D={"type": "drifter"})
    track = world.track("D", 6)
    assert (track[30][1] - 0.5) / (track[30][0] - 0.5) == pytest.approx(0.25, abs=0.01)
    assert track[-1][0] == pytest.approx(8.7, abs=0.01)
    assert track[-1][1] > 4


@pytest.mark.parametrize(("glyph", "stopped"), [("!", True), (".", False)])
def test_a_desire_never_crosses_a_dangerous_edge(glyph, stopped):
    world = scene(f"D...{glyph}....", DRIFTER, D={"type": "drifter"})
    world.run(3)
    assert (world.at("D")[0] < 4) == stopped


def test_a_closed_door_is_opened_and_a_locked_one_is_a_wall():
    world = scene("S..+...")
    world.do("move", actor="S", to=[6.5, 0.5])
    world.run(6)
    (opened,) = world.events("door", "S")
    assert (opened["door"], opened["state"]) == ("door_3_0", "open")
    world.do("door", at=[3.5, 0.5], state="locked")
    world.do("move", actor="S", to=[0.5, 0.5])
    world.run(3)
    assert (len(world.events("arrived")), len(world.events("stuck"))) == (1, 1)
    assert world.at("S")[0] > 4


@pytest.mark.parametrize(
    "change",
    [
        {"do": "door", "door": "gate", "state": "locked"},
        {"do": "set_cells", "rect": [6, 0, 7, 1], "glyph": "#"},
    ],
)
def test_a_change_takes_effect_on_a_path_being_walked(change):
    doors = {"gate": {"at": [6.5, 0.5], "state": "open"}}
    world = scene("S......... ......#... ......#... ..........", ground={"doors": doors})
    world.do("move", actor="S", to=[9.5, 0.5])
    world.run(1)
    world.command(change)
    assert max(y for _, y in world.track("S", 10)) > 3
    assert world.events("arrived")


def test_a_new_opening_is_used_at_once():
    world = scene("S...#.. " + "....#.. " * 8 + ".......")
    world.do("move", actor="S", to=[6.5, 0.5])
    world.run(0.5)
    world.do("set_cells", rect=[4, 0, 5, 2], glyph=".")
    assert max(y for _, y in world.track("S", 5)) < 2
    assert world.events("arrived")


def test_a_wall_built_on_someone_moves_them_and_they_step_clear():
    world = scene("....... ....... ...S... ....... .......")
    world.do("set_cells", rect=[3, 2, 4, 3], glyph="#")
    assert (int(world.at("S")[0]), int(world.at("S")[1])) != (3, 2)
    assert "leave_obstacle" in {world.doing("S") for _ in world.ticks(1)}
    world.run(20)
    assert walked(world.track("S", 20)) < 0.01


def test_the_last_ground_cannot_be_walled_up():
    world = scene("S.")
    with pytest.raises(CommandError, match="no ground"):
        world.do("set_cells", rect=[0, 0, 2, 1], glyph="#")


def test_fire_hurts_and_is_left_and_never_walked_into():
    world = scene("....... ....... ...S... ....... .......")
    world.do("set_cells", rect=[1, 1, 6, 4], glyph="^")
    world.run(3)
    health = world.actor("S")["health"]
    assert 50 < health < 100
    world.do("move", actor="S", to=[3.5, 4.5])
    world.run(20)
    assert world.actor("S")["health"] == health
    assert world.events("arrived")


def test_stairs_lead_to_a_wall_top_and_a_cliff_does_not():
    world = scene("S.... .....", ground={"heights": [[0, 0, 0, 0, 4], [0, 1, 2, 3, 4]]})
    world.do("move", actor="S", to=[4.5, 0.5])
    heights = [world.actor("S")["z"] for _ in world.ticks(7)]
    assert heights[-1] == 4 and all(-0.01 < b - a < 0.1 for a, b in pairwise(heights))
    assert scene("..", ground={"heights": [[0, 4]]}).path([0.5, 0.5], [1.5, 0.5]) is None


def test_whoever_is_pushed_off_a_wall_falls():
    world = scene("S....", ground={"heights": [[5, 5, 0, 0, 0]]})
    world.do("push", actor="S", by=[2.5, 0])
    modes = {world.actor("S")["mode"] for _ in world.ticks(2)}
    assert modes == {"airborne", "ground"}
    assert (world.actor("S")["z"], world.actor("S")["health"]) == (0, 50)
    assert world.events("landed")[0]["drop"] == 5


def test_a_crowd_pushes_nobody_off_a_wall():
    world = scene("... ... ...", ground={"heights": [[0, 0, 0], [0, 5, 0], [0, 0, 0]]})
    for _ in range(6):
        world.do("spawn", type="soldier", side="watch", at=[1.5, 1.5])
    world.run(5)
    assert {actor["z"] for actor in world.actors()} == {5}


def linked(link, toml="", **actor):
    links = {"way": {"start": [2.5, 0.5], "end": [4.5, 0.5]} | link}
    world = scene("S..#...", toml, ground={"links": links}, S=actor)
    world.do("move", actor="S", to=[6.5, 0.5])
    return world


@pytest.mark.parametrize(
    ("kind", "action"), [("ladder", "climb"), ("jump", "jump"), ("teleporter", "teleport")]
)
def test_a_link_joins_distant_cells(kind, action):
    world = linked({"kind": kind})
    seen = {(world.actor("S")["mode"], world.actor("S")["action"]) for _ in world.ticks(6)}
    assert ("link", action) in seen
    assert len(world.events("arrived")) == 1


@pytest.mark.parametrize(
    ("link", "allowed"),
    [
        ({"kind": "jump"}, True),
        ({"kind": "ladder"}, False),
        ({"kind": "jump", "types": ["archer"]}, False),
        ({"kind": "jump", "types": ["horse"], "sides": ["watch"]}, True),
        ({"kind": "jump", "sides": ["players"]}, False),
        ({"kind": "jump", "one_way": True, "start": [4.5, 0.5], "end": [2.5, 0.5]}, False),
    ],
)
def test_a_link_says_who_may_use_it(link, allowed):
    world = linked(
        link, '[types.horse]\nextends = "soldier"\nbody = { climbs = false }', type="horse"
    )
    world.run(6)
    assert (len(world.events("arrived")), len(world.events("stuck"))) == (allowed, not allowed)


def test_a_teleporter_is_taken_when_it_is_the_quicker_way():
    links = {"way": {"kind": "teleporter", "start": [0.5, 0.5], "end": [39.5, 0.5]}}
    world = scene("..S" + "." * 37, ground={"links": links})
    world.do("move", actor="S", to=[37.5, 0.5])
    world.run(5)
    assert world.events("arrived")


def test_a_file_of_climbers_all_get_up_one_ladder():
    links = {"up": {"kind": "ladder", "start": [5.5, 2.5], "end": [6.5, 2.5]}}
    crowd = {"name": "n", "type": "soldier", "side": "watch", "at": [2, 2.5], "count": 8}
    ground = {"links": links, "heights": [[0] * 6 + [4] * 6] * 5}
    world = scene(open_ground(12, 5), ground=ground, actors=[crowd])
    for number in range(1, 9):
        world.do("move", actor=f"n-{number}", to=[10.5, 2.5])
    world.run(30)
    assert len(world.events("arrived")) == 8
    assert {actor["z"] for actor in world.actors()} == {4}


def test_a_placed_player_stays_put_until_told_to_move():
    world = scene("p..#.... ........")
    assert world.do("place", actor="p", at=[3.2, 0.5], heading=90, gait="creep")["at"] == [2.7, 0.5]
    world.do("push", actor="p", by=[0, 1])
    world.do("spawn", type="soldier", side="players", at=[2.7, 0.5])
    world.run(2)
    actor = world.actor("p")
    assert (actor["x"], actor["y"], actor["heading"], actor["gait"]) == (2.7, 0.5, 90, "creep")
    assert world.events("pushed")[0]["to"] == [2.7, 1.5]
    world.do("move", actor="p", to=[7.5, 1.5])
    world.run(6)
    assert world.events("arrived", "p")


def test_a_player_is_steered_through_a_door_until_its_time_is_up_or_it_is_stopped():
    world = scene("p.+.........")
    world.do("steer", actor="p", heading=0, seconds=3)
    world.run(5)
    assert world.at("p")[0] == pytest.approx(4.9, abs=0.2)
    world.do("steer", actor="p", heading=0, gait="run", seconds=9)
    world.run(0.5)
    world.do("steer", actor="p")
    world.run(0.25)
    assert walked(world.track("p", 2)) == 0 and 6 < world.at("p")[0] < 8
