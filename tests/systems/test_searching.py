"""What a guard does about a sound or a lost enemy: glances, searches and giving up."""

import itertools
import math

import pytest
from guards import TOUGH, YARD, guard, lines, sound

from scenes import scene, toml_value, walked

CASES = ["strong_calm", "weak_calm", "strong_roused", "weak_roused"]


@pytest.mark.parametrize("job", [{}, {"route": [[30.5, 15.5], [40, 15.5]]}, {"patrol": "a"}])
def test_whatever_its_job_it_goes_to_a_sound_looks_for_ten_seconds_and_goes_back(job):
    toml = "[types.soldier]\npursuit = { strong_calm = 'none' }"
    world = scene(
        YARD, toml, actors=[guard(**job)], ground={"areas": {"a": {"rect": [28, 12, 36, 18]}}}
    )
    world.run(1)
    work = world.doing("S")
    sound(world, "interesting", [20, 10])
    steps = [(world.doing("S"), world.off("S", (20, 10))) for _ in world.ticks(45)]
    assert [step for step, _ in itertools.groupby(step for step, _ in steps)] == [
        work,
        "react_to_glimpsed",
        "investigate",
        "investigating",
        "react_to_alertness_change",
        work,
    ]
    looking = [off for step, off in steps if step == "investigating"]
    assert abs(len(looking) - 300) < 5 and max(looking) < 0.5
    assert lines(world) == ["heard", "all_clear"]
    assert (world.actor("S")["alert"], world.actor("S")["alertness"]) == ("lull", "inactive")


@pytest.mark.parametrize(
    "toml",
    [
        "[types.soldier]\npursuit = { range = 5 }",
        "[types.soldier]\nalertness = { investigate = 'medium' }",
    ],
)
def test_it_only_glances_at_what_is_too_far_off_or_too_slight(toml):
    world = scene(YARD, toml, actors=[guard()])
    world.run(0.2)
    sound(world, "interesting", [35, 24])
    seen = [world.actor("S") for _ in world.ticks(6)]
    assert {actor["step"] for actor in seen} == {"idle", "react_to_glimpsed"}
    assert {(actor["x"], actor["heading"]) for actor in seen} == {(30.5, 0)}
    assert max(actor["look"] for actor in seen) == pytest.approx(62, abs=1)


def test_a_glimpse_turns_its_head_and_then_it_recognises():
    world = scene(YARD, actors=[guard()])
    world.do("spawn", type="player", side="players", name="p", at=[31, 24])
    assert world.story("S", 2, "alertness") == ["inactive", "suspicious", "surprised", "alert"]
    assert world.story("S", 0.1, "icon") == ["alert"] and world.actor("S")["weapon_ready"]


@pytest.mark.parametrize(("kind", "least", "most"), [("danger", 5, 7), ("melee", 0, 1)])
def test_it_keeps_back_from_a_danger_and_runs_to_a_fight(kind, least, most):
    world = scene(YARD, actors=[guard()])
    sound(world, kind, [12, 15.5])
    assert "run" in world.story("S", 10, "gait")
    assert least <= world.off("S", (12, 15.5)) <= most


def searched(case, behaviour, kind):
    pursuit = dict.fromkeys(CASES, "none") | {case: behaviour, "look_seconds": 2}
    toml = f"[types.soldier]\npursuit = {toml_value(pursuit)}"
    world = scene(YARD, toml, actors=[guard()])
    world.do("spawn", type="player", side="players", name="p", at=[20, 15])
    if "roused" in case:
        world.do("set_alert", actor="S", alert="high")
    world.do("make_aware", actor="S", target="p", awareness=kind)
    world.do("place", actor="p", at=[49, 29], gait="creep")
    world.do("blind", actor="S")
    world.run_until(lambda: world.doing("S") == "investigating", 20)
    world.run(2.1)
    return world, [
        actor for _ in world.ticks(14) if (actor := world.actor("S"))["step"] == "investigating"
    ]


@pytest.mark.parametrize("case", CASES)
def test_each_case_has_a_behaviour_of_its_own(case):
    _, seen = searched(case, "wait", case.split("_")[0])
    assert len(seen) > 300


@pytest.mark.parametrize(
    ("behaviour", "moves", "turns", "looks"),
    [
        ("wait", False, False, False),
        ("glance", False, False, True),
        ("look", False, True, True),
        ("go_to", False, True, True),
        ("move", True, True, True),
        ("hunt", True, True, True),
    ],
)
def test_what_each_behaviour_looks_like(behaviour, moves, turns, looks):
    _, seen = searched("strong_calm", behaviour, "strong")
    seen = seen[30:]
    assert (walked([(actor["x"], actor["y"]) for actor in seen]) > 5) == moves
    assert (len({actor["heading"] for actor in seen}) > 3) == turns
    assert (len({actor["look"] for actor in seen}) > 3) == looks


@pytest.mark.parametrize(("behaviour", "left"), [("none", "weak"), ("forget", "forgotten")])
def test_none_and_forget_end_at_once(behaviour, left):
    world, seen = searched("strong_calm", behaviour, "strong")
    assert not seen and world.knows("S", "p")["awareness"] == left


@pytest.mark.parametrize(("behaviour", "found"), [("hunt", True), ("look", False)])
def test_a_hunt_finds_one_in_a_hiding_place(behaviour, found):
    rows = ["." * 24] * 4 + ["." * 14 + "**" + "." * 8] + ["." * 24] * 7
    world = scene(
        "\n".join(rows),
        f"[types.soldier]\npursuit = {{ strong_roused = '{behaviour}' }}",
        actors=[guard(at=(1.5, 10.5))],
    )
    world.do("spawn", type="player", side="players", name="p", at=[15, 4.5])
    sound(world, "gunfire", [11, 9])
    world.run(35)
    assert bool(world.events("spotted")) == found


def test_searchers_spread_out():
    world = scene(YARD, actors=[guard(count=5, at=(40, 15))])
    sound(world, "gunfire", [20, 15])
    world.run(9)
    assert world.closest_pair() > 1.8
    world.run(7)
    gaps = [world.closest_pair() for _ in world.ticks(9)]
    assert sum(gaps) / len(gaps) > 1.8


def test_hunters_do_not_look_where_another_just_has():
    walls = [{"rect": [x, y, x + 2, y + 2]} for x in range(8, 34, 6) for y in range(4, 28, 6)]
    hunts = "types.soldier.pursuit.strong_roused = 'hunt'"
    world = scene(YARD, hunts, ground={"patches": walls}, actors=[guard(count=3, at=(40, 15))])
    sound(world, "gunfire", [18, 15])
    world.run(7)
    goals = {}
    for tick in world.ticks(20):
        for name in ("S-1", "S-2", "S-3") if tick % 5 == 0 else ():
            if world.doing(name) == "investigating" and (path := world.why(name)["path"]):
                goals[tuple(path[-1])] = name
    assert len(goals) >= 6
    pairs = itertools.combinations(goals, 2)
    assert min(math.dist(a, b) for a, b in pairs if goals[a] != goals[b]) > 2


def test_a_place_that_it_cannot_reach_is_searched_from_as_near_as_can_be():
    world = scene("S..........=....")
    sound(world, "interesting", [14, 0.5])
    assert max(x for x, _ in world.track("S", 50)) > 10
    assert world.doing("S") == "idle" and world.off("S", (0.5, 0.5)) < 0.1


def test_a_new_sound_moves_the_search():
    world = scene(YARD, actors=[guard()])
    sound(world, "interesting", [25, 15])
    world.run(8)
    sound(world, "interesting", [15, 22])
    world.run(11)
    assert world.off("S", (15, 22)) < 1


def lose(toml="", **ground):
    world = scene(f"S...........p{'.' * 11} {'#' * 23}. {'.' * 24}", toml, ground=ground)
    world.run(1.5)
    world.do("place", actor="p", at=[0.5, 2.5])
    return world


def test_one_who_keeps_looking_hunts_and_then_goes_home():
    world = lose()
    assert world.story("S", 45) == [
        "attack",
        "find_perceived_opponent",
        "investigating",
        "react_to_alertness_change",
        "idle",
    ]
    levels = [event["level"] for event in world.events("alertness")]
    assert levels[-4:] == ["alert", "lost_player", "suspicious", "inactive"]
    assert "lost_target" in lines(world) and world.off("S", (0.5, 0.5)) < 0.1


def test_one_who_returns_to_its_job_does_not_search():
    world = lose("[types.soldier]\npursuit = { lost = 'return_to_job' }")
    assert "investigating" not in world.story("S", 15)
    assert world.actor("S")["target"] is None and world.off("S", (0.5, 0.5)) < 0.1


@pytest.mark.parametrize("state", ["active", "off"])
def test_one_who_finds_the_alarm_goes_home_if_there_is_none(state):
    nodes = {"bell": {"at": [3.5, 0.5], "tags": ["alarm_console"], "state": state}}
    world = lose("[types.soldier]\npursuit = { lost = 'find_alarm' }", nodes=nodes)
    assert "investigating" not in world.story("S", 20)
    assert [event["at"] for event in world.events("alarm")] == [[12.5, 0.5]] * (state == "active")
    assert world.off("S", (0.5, 0.5)) < 0.1


def test_it_is_startled_by_an_enemy_only_once():
    world = scene(
        "S......=p=#.", "[types.soldier]\nmemory = { definite = 1, strong = 1, weak = 1 }"
    )
    for _ in range(2):
        world.do("place", actor="p", at=[8.5, 0.5])
        world.run(3)
        world.do("place", actor="p", at=[11.5, 0.5])
        world.run(60)
        assert (world.knows("S", "p")["awareness"], world.actor("S")["alert"]) == (
            "forgotten",
            "lull",
        )
    assert len(world.events("spotted")) == 2
    assert [event["level"] for event in world.events("alertness")].count("surprised") == 1


def test_it_gives_up_on_one_that_it_cannot_reach_and_ignores_it_for_a_while():
    world = scene("S........=.p")
    world.run_until(lambda: world.events("gave_up"), 55)
    assert world.knows("S", "p")["given_up"] and "give_up" in lines(world)
    assert world.story("S", 19, "target") == [None]
    assert world.off("S", (0.5, 0.5)) < 0.1
    world.run(3)
    assert world.doing("S") == "attack"


def test_a_blow_ends_its_indifference():
    world = scene("S........=.p")
    world.run_until(lambda: world.events("gave_up"), 55)
    world.do("damage", target="S", amount=1, by="p")
    world.run(0.2)
    assert world.actor("S")["target"] == world.id("p")


@pytest.mark.parametrize(("area", "farthest"), [({"pursuit_area": "a"}, 16), ({}, 60)])
def test_it_breaks_off_at_the_edge_of_its_area(area, farthest):
    world = scene(
        "S.......p" + "." * 50, TOUGH, ground={"areas": {"a": {"rect": [0, 0, 14, 1]}}}, S=area
    )
    world.run(0.6)
    world.do("move", actor="p", to=[26, 0.5], gait="run")
    seen = [world.actor("S") for _ in world.ticks(25)]
    assert (max(actor["x"] for actor in seen) < 16) == (farthest == 16)
    named = (actor["step"].removesuffix("_preview") for actor in seen)
    steps = [step for step, _ in itertools.groupby(named)]
    assert steps.count("return_to_pursuit_constraint") == bool(area) and len(steps) < 6


def kennel():
    return scene(
        "........#.... ......S.+.p.. ........#....",
        TOUGH,
        ground={"doors": {"d": {"at": [8, 1], "state": "locked"}}},
        S={"type": "hound"},
    )


@pytest.mark.parametrize("paces", [False, True])
def test_a_hound_searches_once_for_one_behind_a_locked_door_and_again_when_it_is_opened(paces):
    world = kennel()
    for turn in range(10):
        if paces:
            world.do("move", actor="p", to=[10.5, 0.5 + turn % 2 * 2], gait="creep")
        world.run(4)
    assert len(world.events("disturbed")) == 1
    assert (world.doing("S"), world.actor("S")["alert"]) == ("idle", "lull")
    world.do("door", door="d", state="open")
    world.run_until(lambda: world.events("hit", "S"), 10)


@pytest.mark.parametrize("ticks", range(0, 30, 3))
def test_a_smell_that_it_has_done_with_drowns_out_no_sound(ticks):
    world = kennel()
    world.run(20 + ticks / 30)
    sound(world, "interesting", [1, 1])
    world.run(1)
    assert [event["cause"] for event in world.events("disturbed")] == ["smell", "interesting"]


@pytest.mark.parametrize(
    ("between", "toml", "goes"),
    [
        ("=", "", True),
        (".", "pursuit = { range = 8 }", False),
        (".", "alertness = { investigate = 'high' }", False),
    ],
)
def test_a_shape_that_it_cannot_or_will_not_go_to_is_looked_at_once(between, toml, goes):
    toml = "[types.soldier]\nsight = { recognise_range = 5 }\n" + toml
    world = scene(f"S...{between}..........p", toml)
    story = world.story("S", 45)
    assert (story.count("react_to_glimpsed"), story[-1]) == (1, "idle")
    assert ("investigate" in story) == goes
    world.do("move", actor="p", to=[13.5, 0.5], gait="walk")
    world.run(3)
    assert (len(world.events("disturbed")) == 1) == goes


def test_it_gives_up_on_one_on_a_wall_top_whom_it_sees_only_now_and_then():
    world = scene("..S..3333p", ground={"legend": {"3": {"height": 3}}})
    for x in [5.5, 8.5] * 5:
        world.do("place", actor="p", at=[x, 0.5])
        world.run(5)
    gave_up = world.events("gave_up")[0]
    assert sum(event["tick"] < gave_up["tick"] for event in world.events("lost")) > 1


def test_it_leaves_its_area_only_for_one_who_shoots_from_near_by():
    area = {"areas": {"a": {"rect": [0, 0, 14, 1]}}}
    world = scene("S" + "." * 20 + "p", TOUGH, ground=area, S={"pursuit_area": "a"})
    assert max(x for x, _ in world.track("S", 4)) < 2
    world.do("damage", target="S", amount=1, by="p")
    assert max(x for x, _ in world.track("S", 10)) > 19
    world.run(30)
    assert world.at("S")[0] < 14


@pytest.mark.parametrize("respects", [False, True])
def test_an_order_to_attack_keeps_to_the_area_if_its_select_says_so(respects):
    tuning = toml_value({"scripted": {"respects_area": respects}})
    world = scene(
        "S.......p" + "." * 50,
        f"{TOUGH}\n[types.soldier]\ntargeting.tuning = {tuning}",
        ground={"areas": {"a": {"rect": [0, 0, 14, 1]}}},
        S={"pursuit_area": "a"},
    )
    world.do("attack", actor="S", target="p")
    world.do("move", actor="p", to=[40, 0.5], gait="run")
    assert (5 < max(x for x, _ in world.track("S", 20)) < 16) == respects
