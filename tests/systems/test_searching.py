"""Alertness, and what NPCs do about what they sense: glances, searches, bodies and lures."""

import itertools
import math

import pytest

from garrison.server import CommandError
from scenes import open_ground, scene, toml_value, walked

TOUGH = "[types.player]\nhealth = 100000\n"
CASES = ["strong_calm", "weak_calm", "strong_roused", "weak_roused"]
YARD = open_ground(50, 30)


def guard(name="S", at=(30.5, 15.5), **more):
    return {"name": name, "type": "soldier", "side": "watch", "at": list(at)} | more


def sound(world, kind, at, radius=60, **more):
    world.command({"do": "sound", "class": kind, "at": at, "radius": radius} | more)


def lines(world):
    return [event["line"] for event in world.events("talk")]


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
    world = scene(
        "S...........p....... ###################. ....................", toml, ground=ground
    )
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


def test_a_select_delay_holds_it_back():
    toml = "[types.soldier]\nalertness.startle = 0\ntargeting.tuning.combat_threat.delay = [2, 2]"
    world = scene("S....p", toml)
    world.run(1.5)
    assert (world.actor("S")["alertness"], world.actor("S")["target"]) == ("acquiring_target", None)
    world.run(1)
    assert world.actor("S")["target"]


@pytest.mark.parametrize(
    "targeting",
    [
        'selects = ["combat_threat"]',
        'tuning = { disturbance = { stimuli = ["glimpse"] } }',
        'tuning = { disturbance = { valid_in = ["lost_player"] } }',
    ],
)
def test_a_select_can_be_left_out_or_narrowed(targeting):
    world = scene(YARD, f"[types.soldier]\ntargeting = {{ {targeting} }}", actors=[guard()])
    sound(world, "gunfire", [20, 15])
    assert world.story("S", 3) == ["idle"] and world.actor("S")["alert"] == "high"


@pytest.mark.parametrize("limit", [1, 2, 4])
def test_alarm_passes_from_one_to_the_next_and_dies_out(limit):
    toml = f"""
        [types.soldier]
        services = false
        sight = {{ range = 9 }}
        speed = {{ walk = 0.01, run = 0.01 }}
        pursuit = {{ range = 99 }}
        targeting = {{ tuning = {{ alertness_source = {{ chain_limit = {limit} }} }} }}
    """
    world = scene(".......".join("FEDCBAp"), toml)
    world.run(10)
    assert (
        "".join(who for who in "BCDEF" if world.doing(who) == "find_alertness_source")
        == "BCDEF"[:limit]
    )
    assert world.knows("B", "p")["awareness"] == "strong"


def test_seeing_an_ally_hurt_sends_it_where_that_came_from():
    toml = "[types.soldier]\nservices = false\nsight = { range = 8 }"
    world = scene("S.....T........p", toml)
    world.do("suspend", actor="T")
    world.do("damage", target="T", amount=5, by="p")
    world.run(1.5)
    assert [(event["cause"], event["at"]) for event in world.events("disturbed", "S")] == [
        ("ally_damaged", [15.5, 0.5])
    ]


def test_an_ally_who_is_disturbed_draws_only_a_look():
    world = scene(YARD, actors=[guard(), guard("T", (22.5, 15.5))])
    sound(world, "interesting", [33, 15], radius=4)
    assert world.story("T", 20) == ["idle", "react_to_glimpsed", "idle"]


def test_the_noise_of_an_ally_draws_a_look_and_seeing_it_settles_that():
    world = scene(YARD, actors=[guard(), guard("T", (20.5, 15.5), heading=180)])
    sound(world, "melee", [20.5, 15.5], by="T")
    assert world.story("S", 4) == ["idle", "react_to_glimpsed", "idle"]
    assert world.off("S", (30.5, 15.5)) < 0.1 and world.knows("S", "T")


def test_an_ally_running_behind_it_turns_only_its_head():
    world = scene(YARD, actors=[guard(), guard("T", (25, 5))])
    world.do("move", actor="T", to=[25, 12], gait="run")
    seen = [world.actor("S") for _ in world.ticks(5)]
    assert {(actor["step"], actor["alert"], actor["heading"]) for actor in seen} == {
        ("idle", "lull", 0)
    }
    assert len({actor["look"] for actor in seen}) > 3


def test_guards_do_not_keep_each_other_alarmed():
    rooms = ["....#....#....#....", "....+....+....+....", "....#....#....#...."] * 4
    guards = [
        guard(f"g{n}", (2 + 5 * (n % 4), 1.5 + 3 * (n // 4)), patrol="map") for n in range(12)
    ]
    world = scene("\n".join(rooms), actors=guards)
    sound(world, "gunfire", [7, 5], radius=200)
    world.run(100)
    for _ in world.ticks(10):
        assert {actor["alert"] for actor in world.actors()} == {"lull"}


def test_a_body_is_examined_once_and_rouses_those_near():
    cast = [
        guard(),
        guard("T", (30.5, 17.5)),
        guard("U", (44, 15), heading=0),
        guard("far", (2, 2), heading=180),
        guard("X", (38, 15)),
    ]
    world = scene(YARD, "[world]\ncorpse_seconds = 500", actors=cast)
    world.do("set", actor="X", health=0)
    steps = {who: set() for who in ("S", "T", "U", "far")}
    for _ in world.ticks(8):
        for who in steps:
            steps[who].add(world.doing(who))
    assert ["react_to_dead_body_investigation" in steps[who] for who in "ST"].count(True) == 1
    assert ["react_to_known_dead_body" in steps[who] for who in "ST"].count(True) == 1
    assert (world.actor("U")["alert"], world.actor("far")["alert"]) == ("high", "lull")
    world.run(80)
    assert [event["target"] for event in world.events("body_found")] == [world.id("X")]
    assert {world.actor(who)["alert"] for who in "STU"} == {"lull"}


@pytest.mark.parametrize(("drawing", "found"), [("S....X", True), ("S..#.X", False)])
def test_a_body_must_be_seen(drawing, found):
    world = scene(drawing)
    world.do("set", actor="X", health=0)
    world.run(8)
    assert bool(world.events("body_found")) == found


def test_one_who_falls_beside_it_in_a_fight_is_no_mystery():
    world = scene("S.....p. X.......")
    world.run(1)
    world.do("set", actor="X", health=0)
    world.run(25)
    assert not world.actor("p")["alive"] and not world.events("body_found")


def test_only_the_nearest_goes_to_a_lure():
    world = scene(YARD, actors=[guard(), guard("T", (33, 15))])
    lure = world.do("lure", at=[24, 15])["lure"]
    world.run(7)
    assert world.actor("S")["action"] == "inspect" and world.off("T", (33, 15)) < 0.1
    world.run(15)
    assert [(event["lure"], event["state"], event["actor"]) for event in world.events("lure")] == [
        (lure, "laid", None),
        (lure, "taken", world.id("S")),
    ]
    assert world.off("S", (30.5, 15.5)) < 0.1 and world.query({"what": "security"})["lures"] == []


def test_a_lure_that_nobody_hears_expires():
    world = scene(YARD, actors=[guard()])
    world.do("lure", at=[2, 2], seconds=2)
    assert world.story("S", 3) == ["idle"] and world.events("lure")[-1]["state"] == "expired"


def test_beasts_go_to_bait_and_people_do_not():
    world = scene(YARD, actors=[guard(heading=90), guard("D", (33, 12), type="hound", count=2)])
    world.do("bait", at=[26, 12])
    world.run(5)
    assert [world.actor(who)["action"] for who in ("D-1", "D-2")] == ["feed"] * 2 and world.doing(
        "S"
    ) == "idle"


def test_a_distraction_turns_it_without_rousing_it():
    world = scene(YARD, actors=[guard()])
    world.do("distract", at=[25, 15.5], seconds=4)
    world.run(3.5)
    assert (world.actor("S")["heading"], world.actor("S")["alert"]) == (180, "lull")
    world.run(3)
    assert world.actor("S")["heading"] == 0


def test_a_crowd_does_not_all_speak_at_once():
    world = scene(YARD, TOUGH, actors=[guard(count=12, at=(20, 15), heading=0)])
    world.do("spawn", type="player", side="players", name="p", at=[32, 15])
    world.run(3)
    assert lines(world).count("spotted") == 1
    assert (
        world.do("say", actor="S-1", line="hail")["said"]
        and not world.do("say", actor="S-2", line="well_met")["said"]
    )


@pytest.mark.parametrize(
    ("profile", "start", "end", "level"),
    [
        ("default", "lull", "lull", "inactive"),
        ("monster", "lull", "lull", "inactive"),
        ("always_alert", "medium", "low", "base_low_alarm"),
        ("assault", "high", "medium", "base_high_alarm"),
    ],
)
def test_a_profile_gives_the_first_and_the_least_alert(profile, start, end, level):
    world = scene("S..", f'[types.soldier]\nalertness = "{profile}"')
    assert world.actor("S")["alert"] == start
    world.run(40)
    assert (world.actor("S")["alert"], world.actor("S")["alertness"]) == (end, level)


def test_alert_rises_as_a_job_starts():
    world = scene("S.........", "[types.soldier]\nalertness = { job_start = 'medium' }")
    world.run(30)
    world.do("move", actor="S", to=[9, 0.5])
    world.run(0.5)
    assert (world.actor("S")["alert"], world.actor("S")["gait"]) == ("medium", "run")


def test_a_buddy_is_alert_and_does_not_wander_off():
    world = scene("S..p..........", p={"side": "watch"}, S={"leader": "p"})
    sound(world, "gunfire", [13, 0.5])
    assert world.story("S", 3) == ["follow_leader"]
    assert (world.actor("S")["alertness"], world.actor("S")["alert"]) == ("active_buddy", "high")


def test_after_a_kill_it_stands_over_it_and_winds_down():
    world = scene("S...p")
    assert world.story("S", 20, "alertness")[-4:] == [
        "alert",
        "target_dead",
        "suspicious",
        "inactive",
    ]


def test_a_stealth_kill_is_for_one_who_has_not_noticed():
    world = scene("p...S...T", p={"at": [3.4, 0.5]})
    world.do("place", actor="p", at=[3.4, 0.5], gait="creep")
    world.run(1)
    assert world.actor("S")["context"] == ["stealth_kill", "talk", "dominate"]
    for target, action, why in [
        ("T", "stealth_kill", "out of reach"),
        ("S", "execute", "not open"),
        ("S", "talk", "is hostile"),
    ]:
        with pytest.raises(CommandError, match=why):
            world.do("context_action", actor="p", target=target, action=action)
    world.do("context_action", actor="p", target="S", action="stealth_kill")
    world.run(2)
    assert world.events("died")[0]["by"] == world.id("p") and world.actor("T")["alert"] == "lull"


def test_one_in_a_fight_can_only_be_executed_once_worn_down():
    world = scene("S.p", TOUGH)
    world.run(2)
    assert world.actor("S")["context"] == []
    world.do("damage", target="S", amount=80)
    world.do("context_action", actor="p", target="S", action="execute")
    assert not world.actor("S")["alive"]


def test_a_friend_who_is_spoken_to_turns_round():
    world = scene("pS.", p={"side": "watch"})
    world.do("context_action", actor="p", target="S", action="talk")
    world.run(1.5)
    assert math.isclose(world.actor("S")["look"], 180)
