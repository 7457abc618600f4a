"""Sets and their scenarios, summons and gangs."""

import math

import pytest
from fights import said

from garrison.server import CommandError, World
from scenes import Scene, open_ground, scene, toml_value

GROUND = {
    "areas": {
        "fort": {"rect": [0, 0, 60, 20], "alarm": {"side": "a"}},
        "shrine": {"rect": [0, 0, 5, 5]},
    },
    "nodes": {
        "stone": {"at": [40.5, 10.5], "action": "pray"},
        "gap": {"at": [55, 5], "tags": ["entrance"]},
    },
}
PAIR = {
    "scenario": "main",
    "at": [30.5, 10.5],
    "roles": [{"type": "soldier", "side": "a", "count": 2}],
}
BASE = """
variables.open = true
templates.grunt = { type = "soldier", side = "b" }
channels.foot = { templates = ["grunt"] }
categories.all = { max_npcs = 50 }
sides.players.neutral = ["a", "b"]
"""


def staged(own=None, scenario=None, toml="", more=None, actors=(), seed=1):
    sets = {"pair": PAIR | (own or {})} | (more or {})
    scenarios = {"main": {"categories": ["all"]} | (scenario or {}), "side": {}}
    text = f"{BASE}sets = {toml_value(sets)}\nspawn_scenarios = {toml_value(scenarios)}\n{toml}"
    return scene(open_ground(60, 21), text, seed, ground=GROUND, actors=actors)


def refusal(world, name="pair"):
    return world.query({"what": "population"})["sets"][name]["refusal"]


def living(world):
    return [actor for actor in world.actors() if actor["alive"] and actor["type"] != "player"]


def started(world):
    return [event["set"] for event in world.events("set") if event["state"] == "started"]


def wipe(world):
    for actor in living(world):
        world.do("remove", actor=actor["id"])


BORROWING = {
    "seconds": 10,
    "roles": [{"type": "soldier", "side": "a", "node": "stone", "borrow": 15}],
}


@pytest.mark.parametrize(
    ("reason", "own", "before", "release"),
    [
        ("hour", {"hours": [22, 4]}, None, {"do": "set_hour", "hour": 1}),
        (
            "variable",
            {"when": {"open": False}},
            None,
            {"do": "set_variable", "variable": "open", "value": False},
        ),
        ("alarm", {"alarm": ["high"]}, None, {"do": "set_alarm", "area": "fort", "level": "high"}),
        (
            "scenario_off",
            {},
            {"do": "override", "scenario": "main", "enabled": False},
            {"do": "override", "scenario": "main"},
        ),
        (
            "category_off",
            {},
            {"do": "override", "category": "all", "enabled": False},
            {"do": "override", "category": "all"},
        ),
        ("quest_lull", {}, {"do": "quest_finished"}, None),
        ("budget", {}, {"do": "budget", "budget": "tiny"}, {"do": "budget"}),
        (
            "nobody_free",
            BORROWING,
            None,
            {"do": "spawn", "type": "soldier", "side": "a", "at": [35, 10]},
        ),
        (
            "disabled",
            {"enabled": False},
            None,
            {"do": "spawn_set", "set": "pair", "action": "enable"},
        ),
    ],
)
def test_what_holds_a_set_back(reason, own, before, release):
    world = staged(own, toml="budgets.tiny.ambient = 1\npopulation.quest_lull = 4")
    if before:
        world.command(before)
    world.run(3)
    assert (refusal(world), started(world)) == (reason, [])
    if release:
        world.command(release)
    world.run(2)
    assert (refusal(world), started(world)) == ("running", ["pair"])


def test_a_set_cools_down_runs_out_of_stock_and_is_restocked():
    world = staged({"stock": 2}, {"instance_cooldown": 5})
    world.run(2)
    wipe(world)
    world.run(3)
    assert refusal(world) == "cooldown"
    world.run(5)
    wipe(world)
    world.run(9)
    assert (refusal(world), len(started(world))) == ("out_of_stock", 2)
    world.do("spawn_set", set="pair", action="restock")
    world.run(2)
    assert len(living(world)) == 2


TWIN = {"twin": PAIR | {"at": [35.5, 10.5]}}


@pytest.mark.parametrize(
    ("reason", "scenario", "toml"),
    [
        ("running", {}, ""),
        ("scenario_limit", {"max_running": 2, "max_npcs": 3}, ""),
        ("too_close", {"max_running": 2, "min_distance": 9}, ""),
        ("scenario_cooldown", {"max_running": 2, "cooldown": 60}, ""),
        (
            "category_limit",
            {"max_running": 2, "categories": ["few"]},
            "categories.few.max_npcs = 3",
        ),
    ],
)
def test_a_scenario_limits_its_sets(reason, scenario, toml):
    world = staged(scenario=scenario, toml=toml, more=TWIN)
    world.run(5)
    assert (started(world), refusal(world, "twin")) == (["pair"], reason)


def test_priority_goes_first_and_a_scenario_may_force_the_next():
    rival = {"rival": PAIR | {"scenario": "side"}}
    world = staged(scenario={"priority": -1}, more=rival)
    world.run(2.1)
    assert started(world) == ["rival", "pair"]
    world = staged(scenario={"next": "side"}, more=rival)
    world.do("override", scenario="side", frequency=0)
    world.run(5)
    wipe(world)
    world.run(2)
    assert started(world) == ["pair", "rival"]


def test_frequency_decays_with_use_and_comes_back():
    world = staged({"seconds": 1}, {"decay": 0.01, "instance_cooldown": 0, "recovery": 20})
    world.run(19)
    assert world.query({"what": "population"})["sets"]["pair"]["frequency"] == 0.01
    world.run(4)
    assert len(started(world)) == 2


def test_a_volume_overrides_while_a_player_is_in_it():
    volume = 'overrides = [{ area = "shrine", scenario = "main", enabled = false }]'
    world = staged(
        toml=volume, actors=[{"name": "p", "type": "player", "side": "players", "at": [2, 2]}]
    )
    world.run(3)
    assert refusal(world) == "scenario_off"
    world.do("place", actor="p", at=[9, 9], heading=180)
    world.run(2)
    assert started(world)


def test_a_scenario_may_force_places_and_a_set_may_be_forced_and_replenished():
    world = staged({"hours": [1, 2]}, {"forces_places": True}, "budget.ambient = 1")
    world.do("spawn_set", set="pair")
    world.run(0.2)
    world.do("set", actor=1, health=0)
    world.do("spawn_set", set="pair", action="replenish")
    world.run(0.2)
    assert [actor["id"] for actor in living(world)] == [2, 3]


def test_a_vignette_borrows_an_npc_and_gives_it_back():
    world = staged(
        BORROWING, actors=[{"name": "S", "type": "soldier", "side": "a", "at": [35.5, 10.5]}]
    )
    assert "pray" in world.story("S", 10, "action")
    world.run(8)
    assert world.off("S", (35.5, 10.5)) < 1


def test_a_band_assembles_before_it_sets_out():
    roles = [
        {"type": "soldier", "side": "a", "route": [[5, 10]]},
        {"type": "soldier", "side": "a", "count": 4},
    ]
    world = staged({"roles": roles, "band": "march", "assemble": "stone"})
    world.run(1.1)
    world.do("place", actor=5, at=[20, 10])
    world.run_until(lambda: world.doing(1) == "follow_route", 20)
    assert all(world.off(actor["id"], (40.5, 10.5)) < 8 for actor in living(world))
    world.run(30)
    assert all(actor["x"] < 10 for actor in living(world))


RAIDERS = """
templates.raider.type = "soldier"
channels.raiders = { side = "raiders", templates = ["raider"] }
"""


def summoning(data=None, toml="", **details):
    chief = {"name": "C", "type": "soldier", "side": "a", "at": [10.5, 10.5]}
    own = {"frequency": 0}
    return staged(
        scenario=own,
        toml=f"summons.own = {toml_value(data or {})}\n{toml}",
        actors=[chief],
        **details,
    )


def test_the_summoned_take_the_summoner_s_side_and_follow_it_or_else_the_channel_s():
    world = summoning({"tags": ["late"], "items": ["key"], "band": "flying_v"})
    assert world.do("summon", channel="foot", count=3, by="C", summon="own") == {
        "queued": 3,
        "ambush": None,
    }
    world.do("summon", channel="foot", at=[55, 18])
    assert len(living(world)) == 1
    world.run(0.1)
    assert [actor["side"] for actor in living(world)] == ["a"] * 4 + ["b"]
    assert {actor["band"] for actor in living(world)[:4]} == {1}
    assert (world.why(2)["tags"], world.why(2)["items"]) == (["late"], {"key": 1})


def test_summon_data_says_where_they_appear_on_which_side_and_whether_they_mount():
    world = summoning({"node_tag": "entrance", "side": "b", "finds_mount": True})
    world.do("spawn", type="horse", side="b", at=[50, 8])
    world.do("summon", channel="foot", by="C", summon="own")
    world.run(0.1)
    assert (world.off(3, (55, 5)) < 1, world.actor(3)["side"]) == (True, "b")
    world.run_until(lambda: world.actor(3)["attachment"] == "riding", 8)


def test_an_ambush_may_take_a_summon_s_place():
    world = summoning({"ambush": "pair"})
    assert world.do("summon", channel="foot", by="C", summon="own")["ambush"] == "pair"
    assert world.do("summon", channel="foot", by="C", summon="own")["queued"] == 1


@pytest.mark.parametrize(
    ("before", "count", "reason"),
    [
        ({"do": "budget"}, 101, "the budget has room for only 100"),
        ({"do": "lock_template", "template": "grunt"}, 1, "gives no template"),
        ({"do": "spawning", "enabled": False}, 1, "is disabled"),
    ],
)
def test_a_summon_that_cannot_be_met_says_why(before, count, reason):
    world = summoning()
    world.command(before)
    digest = world.digest()
    with pytest.raises(CommandError, match=reason):
        world.do("summon", channel="foot", count=count, by="C")
    assert world.digest() == digest


def test_a_large_summon_is_served_a_few_at_a_time_in_order_and_survives_saving():
    world = summoning()
    world.do("summon", channel="foot", count=60, by="C")
    world.do("summon", channel="foot", count=4, at=[55, 18])
    assert [len(living(world)) for _ in world.ticks(0.1)] == [9, 17, 25]
    copy = Scene(World.restore(world.save(), audit=True))
    assert copy.step(5) == world.step(5)
    assert [actor["side"] for actor in living(copy)[-5:]] == ["a", "b", "b", "b", "b"]
    assert copy.closest_pair() > 0.6
    assert copy.step(5) == world.step(5)


def test_a_large_summon_appears_band_by_band():
    world = scene(open_ground(60, 60), "budget.ambient = 240" + RAIDERS)
    world.do("summon", channel="raiders", count=240, at=[30, 30])
    world.run(1)
    bands = {}
    for actor in world.actors():
        bands.setdefault(actor["band"], []).append((actor["x"], actor["y"]))
    assert [len(band) for band in bands.values()] == [12] * 20
    assert max(math.dist(band[0], at) for band in bands.values() for at in band) < 6


def test_a_large_summon_still_fills_a_small_room():
    world = scene(open_ground(12, 12), RAIDERS)
    world.do("summon", channel="raiders", count=60, at=[6, 6])
    world.run(1)
    assert len(world.actors()) == 60


def test_a_captain_s_traits_bring_its_gang_and_its_mount():
    toml = 'traits.boss = { gang = { channel = "foot", count = 3 }, mount = "horse" }'
    chief = {"name": "C", "type": "captain", "side": "a", "at": [10.5, 10.5], "traits": ["boss"]}
    world = staged(scenario={"frequency": 0}, toml=toml, actors=[chief])
    world.run(0.2)
    assert [(a["type"], a["side"], a["band"]) for a in living(world)[2:]] == [
        ("soldier", "a", 1)
    ] * 3
    assert world.actor("C")["attachment"] == "riding"
    assert not said(world, "spawn_refused", "reason")


def test_a_set_waits_until_nobody_would_see_it_appear():
    watcher = {"name": "p", "type": "player", "side": "players", "at": [10.5, 10.5]}
    brazen, world = staged({"in_view": True}, actors=[watcher]), staged(actors=[watcher])
    for one in (brazen, world):
        one.run(1.2)
    assert (len(living(brazen)), living(world), refusal(world)) == (2, [], "on_screen")
    world.do("place", actor="p", at=watcher["at"], heading=180)
    world.run_until(lambda: len(living(world)) == 2, 1.5)
    world.do("remove", actor=living(world)[0]["id"])
    world.do("place", actor="p", at=watcher["at"], heading=0)
    with pytest.raises(CommandError, match="would appear on screen"):
        world.do("spawn_set", set="pair", action="replenish")
