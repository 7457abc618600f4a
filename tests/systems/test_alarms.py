"""Consoles, runners and area alarms; workers and prisoners; scripts that run on events."""

import itertools

import pytest

from garrison.server import CommandError, ScenarioError, World
from scenes import Scene, scene

RUNNER = """
[types.player]
health = 100000
[types.soldier]
services = { call_for_help = false }
alarm = { when = ['spotted'] }
"""
HALL = "." * 20 + "S" + "." * 9 + "p"
AREA = {"fort": {"rect": [0, 0, 60, 9], "alarm": {"side": "watch"}}}


def bell(x=2.5, **more):
    return {"bell": {"at": [x, 0.5], "tags": ["alarm_console"]} | more}


def levels(world):
    return [(event["level"], round(event["tick"] / 30)) for event in world.events("alarm_level")]


def test_a_runner_raises_the_alarm_and_those_who_answer_know_what_it_knew():
    world = scene(
        f"{HALL} {'#' * 30}. T{'.' * 30}",
        RUNNER,
        ground={"nodes": bell(), "areas": AREA},
        T={"heading": 180},
    )
    world.run(3)
    world.do("place", actor="p", at=[30.5, 1.5])
    world.run_until(lambda: world.actor("S")["action"] == "use_console", 5)
    began = world.tick
    world.run_until(lambda: world.events("alarm"), 3)
    (used,), (alarm,) = world.events("console"), world.events("alarm")
    assert (used["actor"], used["state"], used["tick"] - began) == (world.id("S"), "used", 60)
    assert (alarm["area"], alarm["target"], alarm["at"]) == ("fort", world.id("p"), [30.5, 0.5])
    world.run(0.6)
    assert world.knows("T", "p").items() >= {"at": [30.5, 0.5], "sense": "told"}.items()
    assert world.actor("T")["alert"] == "combat"
    world.run(12)
    assert world.events("hit", "T")


def test_killing_the_runner_stops_it():
    world = scene(HALL, RUNNER, ground={"nodes": bell(), "areas": AREA})
    world.run_until(lambda: world.actor("S")["action"] == "use_console", 8)
    world.run(1.5)
    world.do("set", actor="S", health=0)
    world.run(3)
    assert not world.events("alarm") and world.query({"what": "security"})["consoles"] == {
        "bell": "active"
    }


@pytest.mark.parametrize("end", [{"do": "set", "health": 0}, {"do": "remove"}])
@pytest.mark.parametrize("seconds", [2, 6])
def test_a_runner_stops_when_its_enemy_is_no_more(end, seconds):
    world = scene(HALL, RUNNER, ground={"nodes": bell()})
    world.run(seconds)
    assert world.doing("S") == "elevate_transient_alarm"
    world.command(end | {"actor": "p"})
    world.run(10)
    assert not world.events("alarm") and world.doing("S") == "idle"


def test_a_runner_whose_enemy_dies_reports_another_that_it_has_seen():
    world = scene(HALL + "q", RUNNER, ground={"nodes": bell()})
    world.run(2)
    assert world.doing("S") == "elevate_transient_alarm"
    world.do("set", actor="p", health=0)
    world.run(8)
    (alarm,) = world.events("alarm")
    assert (alarm["target"], alarm["at"]) == (world.id("q"), [31.5, 0.5])


def test_one_who_was_ordered_to_rings_all_the_same_and_names_nobody():
    world = scene("." * 20 + "S...p", ground={"nodes": bell()})
    world.run(1)
    world.do("use_console", actor="S")
    world.do("set", actor="p", health=0)
    world.run(15)
    assert [alarm["target"] for alarm in world.events("alarm")] == [None]


def test_a_runner_that_is_locked_out_makes_for_another_console():
    nodes = bell() | {"far": {"at": [44.5, 1.5], "tags": ["alarm_console"]}}
    rows = f"{HALL}{'.' * 14} {'#' * 10}{'.' * 35}"
    world = scene(rows, RUNNER, ground={"nodes": nodes, "doors": {"d": {"at": [5, 0]}}})
    world.run(2)
    world.do("door", door="d", state="locked")
    world.run(25)
    assert [event["console"] for event in world.events("console")] == ["far"]


@pytest.mark.parametrize(
    ("ground", "toml", "runs"),
    [
        ({"nodes": bell()}, "", True),
        ({"nodes": bell(), "doors": {"d": {"at": [9, 0]}}}, "", True),
        ({"nodes": bell(), "doors": {"d": {"at": [9, 0], "state": "locked"}}}, "", False),
        ({"nodes": bell(state="off")}, "", False),
        ({"nodes": bell(state="used")}, "", False),
        ({"nodes": bell(tags=["console"])}, "", False),
        ({"nodes": bell()}, "alarm = { search_distance = 10 }", False),
        ({}, "", False),
    ],
)
def test_with_no_console_that_it_can_use_it_fights(ground, toml, runs):
    world = scene(
        HALL, RUNNER + "[types.r]\nextends = 'soldier'\n" + toml, ground=ground, S={"type": "r"}
    )
    world.run(8)
    assert (bool(world.events("alarm")), bool(world.events("hit"))) == (runs, not runs)


@pytest.mark.parametrize("verb", [{"do": "forget"}, {"do": "set", "side": "watch"}])
def test_a_runner_that_loses_its_news_during_a_blow_goes_back_to_its_job(verb):
    world = scene("." * 36 + "S.p", RUNNER, ground={"nodes": bell()})
    world.do("attack", actor="p", target="S")
    world.run_until(lambda: world.events("attack", "S"), 10)
    world.command(verb | {"actor": "p"})
    world.do("hide", actor="p")
    world.run(20)
    assert not world.events("step_failed") + world.events("alarm")


def test_a_runner_that_is_hounded_fights_and_runs_by_turns_and_gets_there():
    world = scene(
        "." * 36 + "S..p " + "." * 40,
        RUNNER.replace(
            "health = 100000", "health = 100000\nspeed = { run = 5.5 }\nweapon = { damage = 1 }"
        ),
        ground={"nodes": bell()},
    )
    world.do("attack", actor="p", target="S")
    steps = [world.doing("S") for _ in world.ticks(30) if not world.events("alarm")]
    steps = [step.removesuffix("_preview") for step in steps]
    spells = [(step, len(list(run)) / 30) for step, run in itertools.groupby(steps)]
    fights = [seconds for step, seconds in spells if step == "attack"]
    assert (
        world.events("alarm")
        and 1 <= len(fights) <= 3
        and all(2.9 < seconds < 3.8 for seconds in fights)
    )


def test_a_runner_ignores_an_enemy_that_is_not_at_hand():
    world = scene(HALL + " " + "." * 31, RUNNER, ground={"nodes": bell()})
    world.run(1.5)
    world.do("spawn", type="player", side="players", name="q", at=[0.5, 1.5])
    world.run(0.7)
    assert world.knows("S", "q")["awareness"] == "definite"
    assert (world.doing("S"), world.actor("S")["target"]) == ("elevate_transient_alarm", None)


def test_one_with_no_weapon_runs_for_the_alarm_and_then_cowers_until_it_is_over():
    world = scene("." * 20 + "S...p", ground={"nodes": bell(), "areas": AREA}, S={"type": "worker"})
    assert world.story("S", 12)[-2:] == ["elevate_transient_alarm", "cower"]
    assert (world.actor("S")["alertness"], world.actor("S")["action"]) == ("cower", "cower")
    world.do("remove", actor="p")
    world.run(60)
    assert world.doing("S") == "idle" and world.off("S", (20.5, 0.5)) < 0.1


def test_a_command_names_any_console_however_far():
    world = scene("." * 60 + "S", ground={"nodes": bell(tags=["console"])})
    with pytest.raises(CommandError, match="can use none"):
        world.do("use_console", actor="S")
    world.do("use_console", actor="S", console="bell")
    world.run(18)
    assert len(world.events("console", "S")) == 1 and not world.events("alarm")
    with pytest.raises(CommandError, match='"bell" is used'):
        world.do("use_console", actor="S", console="bell")


@pytest.mark.parametrize(("side", "alarms"), [("players", 0), ("watch", 1)])
def test_a_player_can_use_a_console_which_rings_only_for_its_own_side(side, alarms):
    world = scene("......p", ground={"nodes": bell(), "areas": AREA}, p={"side": side})
    world.do("place", actor="p", at=[6, 0.5])
    with pytest.raises(CommandError, match="is more than"):
        world.do("use_console", actor="p", console="bell")
    world.do("place", actor="p", at=[3, 0.5])
    world.do("use_console", actor="p", console="bell")
    world.run(2.5)
    assert (len(world.events("console", "p")), len(world.events("alarm"))) == (1, alarms)


def test_an_alarm_climbs_while_trouble_lasts_and_falls_back_after():
    world = scene("S...p", "[types.player]\nhealth = 100000", ground={"areas": AREA})
    world.run(30)
    assert [level for level, _ in levels(world)] == ["low"]
    world.do("trip_alarm", area="fort", target="p")
    world.run(70)
    world.do("remove", actor="p")
    assert world.story("S", 110, "alertness")[-3:] == [
        "base_high_alarm",
        "base_low_alarm",
        "inactive",
    ]
    assert levels(world)[1:] == [
        ("high", 30),
        ("high_wave_2", 50),
        ("high_wave_3", 70),
        ("high_wave_2", 120),
        ("high", 140),
        ("low", 160),
        ("empty", 180),
    ]


def test_an_automatic_alarm_needs_no_console():
    areas = {
        "fort": AREA["fort"]
        | {"alarm": {"side": "watch", "automatic": True, "climb_after": 5, "highest": "high"}}
    }
    world = scene("S...p", "[types.player]\nhealth = 100000", ground={"areas": areas})
    world.run(30)
    assert [level for level, _ in levels(world)] == ["low", "high"]


def test_only_those_of_its_side_in_the_area_take_up_posts_and_leave_them():
    nodes = {"gate": {"at": [1.5, 0.5], "tags": ["alarm_post"], "restricted": True}}
    areas = {"fort": AREA["fort"] | {"rect": [0, 0, 20, 1]}}
    world = scene(
        "......S...T...#N#.....U",
        "[sides.town]\nneutral = ['watch']",
        ground={"nodes": nodes, "areas": areas},
        T={"alarm_post": [12.5, 0.5]},
        N={"side": "town"},
    )
    world.do("set_alarm", area="fort", level="high")
    world.run(5)
    assert world.off("S", (1.5, 0.5)) < 0.1 and world.off("T", (12.5, 0.5)) < 0.1
    assert [world.actor(who)["alertness"] for who in "SNU"] == [
        "base_high_alarm",
        "inactive",
        "inactive",
    ]
    assert "stand_down" in world.story("S", 30, "action")
    assert world.off("S", (6.5, 0.5)) < 0.1


@pytest.mark.parametrize("restricted", [False, True])
def test_workers_share_out_the_nodes_that_their_level_allows(restricted):
    nodes = {
        "anvil": {
            "at": [1.5, 1.5],
            "tags": ["work"],
            "action": "hammer",
            "heading": 180,
            "seconds": 3,
        },
        "bench": {"at": [8.5, 1.5], "tags": ["work"], "restricted": restricted},
    }
    crew = {
        "name": "w",
        "type": "worker",
        "side": "watch",
        "at": [5, 1.5],
        "count": 3,
        "work": "map",
    }
    world = scene(".......... " * 4, ground={"nodes": nodes}, actors=[crew])
    actions = set()
    for _ in world.ticks(40):
        working = [actor for actor in world.actors() if actor["action"] in ("hammer", "work")]
        assert len({actor["action"] for actor in working}) == len(working)
        actions |= {(actor["action"], round(actor["x"] - 0.5)) for actor in working}
    assert actions == {("hammer", 1), *([] if restricted else [("work", 8)])}


def test_a_command_plays_a_nodes_action_in_its_place_and_facing():
    world = scene(
        "S.....", ground={"nodes": {"altar": {"at": [4.5, 0.5], "action": "kneel", "heading": 90}}}
    )
    world.do("use_node", actor="S", node="altar", seconds=3)
    world.run(4.5)
    actor = world.actor("S")
    assert (actor["step"], actor["action"], actor["heading"], round(actor["x"], 1)) == (
        "node_animate",
        "kneel",
        90,
        4.5,
    )
    world.run(6)
    assert world.off("S", (0.5, 0.5)) < 0.1


def test_a_prisoner_goes_back_to_its_place_and_cowers_when_menaced():
    nodes = {
        "straw": {"at": [1.5, 0.5], "tags": ["confinement"]},
        "bars": {"at": [4.5, 0.5], "tags": ["menace"]},
    }
    prisoner = {"type": "prisoner", "side": "captives", "confinement": "straw"}
    world = scene(
        "........P.....G " + "." * 15,
        "[sides.captives]\nneutral = ['watch']",
        ground={"nodes": nodes},
        P=prisoner,
        G={"menace": "map"},
    )
    assert world.story("P", 25) == ["return_to_confinement_node", "idle", "cower", "idle"]
    assert [event["line"] for event in world.events("talk")][:1] == ["menace"]
    world.do("place", actor="P", at=[9, 1.5])
    world.run(8)
    assert world.off("P", (1.5, 0.5)) < 0.1


SCRIPT = """
    [[script]]
    event = "died"
    when = { side = "watch" }
    after = 1
    do = "spawn"
    type = "player"
    side = "watch"
    at = "$at"
    [[script]]
    event = "hit"
    when = { target = "T" }
    once = true
    do = "damage"
    target = "$actor"
    amount = 7
"""


def test_a_script_runs_on_events_and_borrows_their_fields():
    world = scene("S#T#p", SCRIPT)
    world.do("set", actor="S", health=0)
    for _ in range(2):
        world.do("damage", target="T", amount=1, by="p")
    world.run(0.5)
    twin = World.restore(world.save())
    world.run(1), twin.step(30)
    assert world.actor("p")["health"] == 93 and twin.digest() == world.digest()
    assert (world.events("spawned")[-1]["tick"], world.at(4)) == (31, (0.5, 0.5))


def test_entries_that_cue_each_other_do_not_bring_the_world_down():
    echo = (
        '[[script]]\nevent = "sound"\ndo = "sound"\nclass = "unimportant"\nat = "$at"\nradius = 1\n'
    )
    world = scene("S..", echo * 2)
    world.command({"do": "sound", "class": "danger", "at": [1, 0.5], "radius": 1})
    world.run(0.5)
    assert 1000 < len(world.events("sound")) < 15_000


@pytest.mark.parametrize(
    ("toml", "fault"),
    [
        (
            "[types.soldier]\nsight = { peripheral_angle = 361 }",
            "types.soldier.sight.peripheral_angle: should be less",
        ),
        (
            "[types.soldier]\nmemory = { allies = { weak = -1 } }",
            "types.soldier.memory.allies.weak: should be greater",
        ),
        ("[types.soldier]\nsight = { recognise_range = 99 }", "recognise_range cannot be more"),
        ("[types.soldier]\nalarm = { attack_distance = 99 }", "attack_distance cannot be more"),
        ("[types.soldier]\nsensors = { observers = ['smel'] }", 'did you mean "smell"'),
        ("[parts.sensors.a]\nincludes = ['a']", "parts.sensors.a.includes[0]: a cycle"),
        ("[types.soldier]\ntargeting = { tuning = { lur = {} } }", 'did you mean "lure"'),
        ("[senses]\nweather = 'fogg'", 'senses.weather: unknown weather "fogg"'),
        ("[levels.calm]", "levels.calm"),
        (
            "[trees.t]\nextends = 'fighter'\nremove = ['flea']",
            'trees.t.remove[0]: unknown entry "flea"',
        ),
        (
            "[[script]]\nevent = 'dyed'\ndo = 'forget'\nactor = 'S'",
            'script[0].event: unknown event "dyed"',
        ),
        (
            "[[script]]\nevent = 'died'\ndo = 'forget'\nactor = '$who'",
            "script[0].actor: unknown field of the event",
        ),
        (
            "[[script]]\nevent = 'died'\nwhen = { bye = 'S' }\ndo = 'forget'\nactor = 'S'",
            'did you mean "by"',
        ),
        ("[[script]]\ntime = 1\nonce = true\ndo = 'forget'\nactor = 'S'", "once goes with event"),
    ],
)
def test_settings_that_cannot_work_are_errors(toml, fault):
    with pytest.raises(ScenarioError) as caught:
        scene("S..", toml)
    assert fault in str(caught.value)


@pytest.mark.parametrize(
    ("actor", "warning"),
    [
        (
            {"type": "watchman"},
            'actors[0].type: "watchman" runs for an alarm console, but the map has no node',
        ),
        (
            {"route": [[0.5, 0.5], [4.5, 0.5]]},
            'actors[0].route[1]: it has no way to [4.5, 0.5] (the nearest locked door is "d")',
        ),
        ({"work": "map"}, 'actors[0].work: it has no way to any node tagged "work"'),
        ({"pursuit_area": "a"}, "actors[0].pursuit_area: it starts outside"),
    ],
)
def test_settings_that_cannot_be_meant_are_warnings(actor, warning):
    ground = {
        "doors": {"d": {"at": [2.5, 0.5], "state": "locked"}},
        "areas": {"a": {"rect": [3, 0, 5, 1]}},
    }
    (found,) = scene("S....", ground=ground, S=actor)._warnings()
    assert warning in str(found)
    assert not scene("S....", ground=ground)._warnings()


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_the_thief_creeps_through_the_compound_unseen(seed):
    world = Scene(World.load("stealth", seed=seed))
    world.run(100)
    assert world.events("arrived", "thief") and world.at("thief")[0] > 55
    assert not world.events("spotted") and not world.events("alarm_level")


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_the_same_way_run_loudly_ends_in_an_alarm_a_search_and_a_return_to_work(seed):
    world = Scene(World.load("stealth", seed=seed, audit=True))
    world.do("force_gait", actor="thief", gait="run")
    world.run_until(
        lambda: [actor["step"] for actor in world.actors()].count("investigating") >= 3, 60
    )
    assert world.events("alarm")
    twin = World.restore(world.save(), audit=True)
    world.run(120), twin.step(120 * 30)
    assert twin.digest() == world.digest()
    assert (
        world.query({"what": "security"})["alarms"] == {"compound": "empty"}
        and world.actor("thief")["hidden"]
    )
    jobs = {"idle", "follow_route", "patrol", "node_animate", "menace_task", "cower"}
    assert all(
        actor["step"] in jobs and actor["alert"] in ("lull", "low")
        for actor in world.actors()
        if actor["step"]
    )
