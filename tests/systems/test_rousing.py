"""What rouses a guard, or fails to: allies, bodies, lures, its profile and a player's approach."""

import math

import pytest
from guards import TOUGH, YARD, guard, lines, sound

from garrison.server import CommandError
from scenes import scene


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
    world.run(0.5)
    held = world.actor("S")
    assert (held["step"], held["action"], held["context"]) == (
        "perform_sync_action",
        "executed",
        [],
    )
    world.run(0.6)
    assert world.events("died", "S")[0]["by"] == world.id("p")


def test_an_execution_fails_if_the_player_dies_meanwhile():
    world = scene("S.p")
    world.run(1)
    world.do("damage", target="S", amount=80)
    world.do("context_action", actor="p", target="S", action="execute")
    world.do("set", actor="p", health=0)
    world.run(2)
    assert world.actor("S")["alive"] and world.doing("S") != "perform_sync_action"


def test_a_knockout_does_not_save_the_victim_of_an_execution():
    world = scene("S.p")
    world.run(1)
    world.do("damage", target="S", amount=80)
    world.do("context_action", actor="p", target="S", action="execute")
    world.do("damage", target="S", amount=1, effect="knockout")
    world.run(2)
    assert not world.actor("S")["alive"] and not world.events("knocked_out")


def test_a_friend_who_is_spoken_to_turns_round():
    world = scene("pS.", p={"side": "watch"})
    world.do("context_action", actor="p", target="S", action="talk")
    world.run(1.5)
    assert math.isclose(world.actor("S")["look"], 180)


def fighter_and(at):
    world = scene(YARD, TOUGH, actors=[guard(at=(20.5, 15.5))])
    world.do("spawn", type="player", side="players", name="p", at=[22, 15.5])
    world.run(2)
    world.do("spawn", type="player", side="players", name="q", at=at)
    return world


def test_one_who_is_fighting_hears_another_enemy_and_fights_on():
    world = fighter_and([10.5, 15.5])
    world.run(0.5)
    assert world.knows("S", "q") is None
    sound(world, "gunfire", [10.5, 15.5], by="q")
    world.run(1)
    assert world.knows("S", "q").items() >= {"awareness": "strong", "sense": "hearing"}.items()
    assert world.actor("S")["target"] == world.id("p") and not world.events("disturbed")


def test_one_who_is_fighting_glimpses_another_enemy_and_fights_on():
    world = fighter_and([21.5, 23.5])
    world.run(1)
    assert world.knows("S", "q").items() >= {"awareness": "weak", "sense": "glimpse"}.items()
    assert world.actor("S")["target"] == world.id("p") and not world.events("disturbed")


@pytest.mark.parametrize(
    ("relation", "alert", "target"), [("neutral", "combat", 2), ("allied", "lull", None)]
)
def test_a_blow_from_a_neutral_rouses_it_and_one_from_an_ally_does_not(relation, alert, target):
    world = scene("S.#.p", f"[sides.watch]\n{relation} = ['players']")
    world.do("damage", target="S", amount=5, by="p")
    world.run(0.5)
    assert (world.actor("S")["alert"], world.actor("S")["target"]) == (alert, target)
