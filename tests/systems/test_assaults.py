"""How assaults work together, odd armies, and the garrison's last stand."""

import itertools
import math

import pytest
from battles import figures, group, groups, place, why
from fights import things
from sieges import (
    RAM,
    STEADY,
    TOWER,
    attacked,
    besiegers,
    defended,
    garrison,
    opened,
    play_out,
    reasons,
    siege,
    tactics,
    town,
)

from garrison.server import World

FEW = group(count=6)
BRIEF = "sieges.hold = 1"


def ways(scene):
    return {entry["entry"]: entry for entry in siege(scene)["entries"]}


def test_a_gate_assault_gives_up_a_guard_to_climb_beside_it():
    far_lanes = [{"at": [40, 60]}]
    scene = attacked(RAM | {"count": 6}, FEW, FEW, FEW, lines=far_lanes)
    scene.run(0.2)
    assert tactics(scene) == ["gate_assault"] * 3 + ["reserves"]
    scene.run_until(lambda: scene.tick % 30 == 0 and "ladder" in ways(scene), 20)
    assert ways(scene)["ladder"]["groups"][0] == 3 and ways(scene)["gate"]["groups"] == [1, 2]
    assert math.dist(ways(scene)["ladder"]["at"], ways(scene)["gate"]["at"]) < 18


def test_the_last_of_a_queue_goes_to_an_entry_point_that_stands_empty():
    scene = attacked(group("knight", 4, [10, 80]), group("knight", 4, [10, 95]), gates=[])
    scene.do("damage_piece", at=[90, 95], amount=9999)
    scene.run(1)
    assert [len(entry["groups"]) for entry in siege(scene)["entries"]] == [2]
    scene.do("damage_piece", at=[90, 40], amount=9999)
    scene.run(3)
    assert [len(entry["groups"]) for entry in siege(scene)["entries"]] == [1, 1]
    assert (reasons(scene, 1) + reasons(scene, 2)).count("another entry point stands empty") == 1


def test_parties_whose_paths_would_cross_swap_their_pieces():
    lines = [{"at": [30, 30]}, {"at": [30, 90]}]
    # The first takes the lane that it is a little nearer to, and leaves the second the far one.
    towers = [TOWER | {"count": 6, "at": [40, y]} for y in (55, 15)]
    scene = attacked(*towers, lines=lines, gates=[])
    scene.run(1)
    assert groups(scene)[1]["goal_y"] > 70 and groups(scene)[2]["goal_y"] < 50


def test_those_inside_take_the_gate_from_behind_for_those_outside():
    scene = attacked(group("knight", 4, [30, 60]), group(count=6, at=[110, 45]), toml=BRIEF)
    scene.run_until(lambda: "takes the gate from inside" in reasons(scene, 2), 3)
    scene.run(18)
    assert (
        things(scene, "gate")[0]["state"] == "captured"
        and groups(scene)[1]["tactic"] != "gate_assault"
    )


def test_a_group_with_oil_stays_by_its_gate_and_pours_until_that_falls():
    scene = town(
        besiegers(group(count=6, at=[78, 60]), group(count=6, at=[10, 25]), commander="player"),
        garrison(group(count=9, at=[90, 70], heading=180, width=3), commander="none"),
        toml=STEADY + "types.soldier.health = 999",
    )
    scene.do("group_batter", group=1, at=[90, 60])
    scene.run(12)
    assert groups(scene)[3]["order_type"] == "oil" and scene.events("oil")
    scene.do("group_move", group=1, to=[10, 60], gait="run")
    scene.do("group_move", group=2, to=[80, 25])
    scene.run(12)
    assert "shifts along the wall" not in reasons(scene, 3)
    scene.do("damage_piece", thing=things(scene, "gate")[0]["id"], amount=9999)
    scene.run_until(lambda: "shifts along the wall" in reasons(scene, 3), 8)


def test_ladders_wait_to_go_up_with_the_tower():
    scene = attacked(TOWER | {"count": 6, "at": [45, 30]}, *[FEW] * 6)
    scene.run(45)
    ticks = {}
    for event in scene.events("entry_point"):
        if event["state"] == "open":
            ticks.setdefault(event["entry"], event["tick"])
    assert abs(ticks["ladder"] - ticks["tower"]) < 8 * 30


def test_supports_of_neighbouring_lanes_take_posts_of_their_own():
    lines = [{"at": [40, 60]}, {"at": [40, 32]}]
    engines = [RAM | {"count": 6}, TOWER | {"count": 6}]
    scene = attacked(*engines, *[group(count=24)] * 2, *[group("archer", 24)] * 2, lines=lines)
    scene.run(8)
    for one, other in itertools.combinations([groups(scene)[at] for at in (3, 4, 5, 6)], 2):
        apart = abs(one["goal_x"] - other["goal_x"]), abs(one["goal_y"] - other["goal_y"])
        assert apart[0] > one["depth"] or apart[1] > one["width"] - 1


def test_guns_fire_from_out_of_bowshot():
    scene = attacked(group("culverin", 1))
    scene.run_until(lambda: groups(scene)[1]["siege_engaged"], 20)
    assert 90 - groups(scene)[1]["x"] > 56


@pytest.mark.parametrize(
    ("attackers", "city"),
    [([group("archer", 6)] * 3, {}), ([RAM | {"count": 6}], {"gates": []})],
)
def test_archers_alone_climb_and_so_does_a_ram_s_crew_where_there_is_no_gate(attackers, city):
    scene = attacked(*attackers, **city)
    scene.run(1)
    assert "ladder" in ways(scene)
    assert all(math.dist(lane["at"], lane["focus"]) > 60 for lane in siege(scene)["lanes"])


def test_artillery_alone_goes_through_its_breach():
    scene = attacked(group("catapult", 1, [75, 40]), toml=BRIEF)
    scene.do("damage_piece", at=[90, 40], amount=9999)
    events = play_out(scene.world)
    assert opened(events) == {"breach"} and events[-1]["winner"] == "red"


def test_the_garrison_falls_back_to_places_round_the_victory_point():
    scene = defended(FEW, FEW, group("archer", 6), attackers=[group(count=20, at=[125, 100])])
    scene.run(1)
    assert tactics(scene, "blue") == ["last_stand"] * 3
    posts = [why(scene, number)["state"]["post"] for number in (2, 3, 4)]
    assert posts[0] == [115, 60] and posts[1][0] < 110 and posts[2][0] > 120


def test_the_routed_turn_at_bay_at_the_victory_point():
    scene = defended(group(count=10, at=[115, 30]), FEW | {"at": [130, 100]})
    for actor in figures(scene, 2)[:8]:
        scene.do("damage", target=actor["id"], amount=999)
    scene.run_until(lambda: scene.events("routed"), 5)
    twin, began = World.restore(scene.save(), audit=True), scene.tick
    scene.run_until(lambda: scene.events("rallied"), 15)
    twin.step(scene.tick - began)
    assert "turns at bay" in reasons(scene, 2) and twin.digest() == scene.digest()
    assert math.dist(place(groups(scene)[2]), (115, 60)) < 13


def test_a_ram_works_beside_a_giant_that_is_quicker():
    scene = attacked(group("giant", 1, [80, 60]), group(count=6, at=[74, 60], equipment="ram"))
    scene.run_until(lambda: all(groups(scene)[number]["siege_engaged"] for number in (1, 2)), 20)
    assert siege(scene)["assaults"][0]["leader"] == 1


def test_an_entry_point_takes_no_more_of_its_makers_than_it_can_use():
    scene = attacked(*(group("giant", 1, [60, y]) for y in (45, 55, 65, 75)))
    scene.run(0.3)
    (entry,), (assault,) = siege(scene)["entries"], siege(scene)["assaults"]
    assert (len(assault["groups"]), len(entry["groups"]), entry["capacity"]) == (4, 3, 3)
    scene.do("damage_piece", thing=entry["thing"], amount=1e6)
    scene.run(0.3)
    assert sorted(tactics(scene)) == ["reserves", "storm", "storm", "storm"]


@pytest.mark.parametrize("kind", ["soldier", "knight"])
def test_an_attacker_that_nobody_commands_hacks_its_way_in(kind):
    scene = town(
        besiegers(group(kind, 4, [80, 60], 0), commander="none"),
        garrison(group(count=2, at=[104, 60]), commander="player"),
        gates=[{"at": [90, 60], "health": 10}],
        toml="battles.decision_ticks = 15",
    )
    scene.run_until(lambda: scene.events("hit"), 30)
    assert reasons(scene, 1)[0] == "hacks at the gate, for want of a way in"


@pytest.mark.parametrize(("health", "gives_up"), [(1e5, True), (500, False)])
def test_a_gate_that_cannot_be_hacked_through_in_time_is_left_for_the_ladders(health, gives_up):
    scene = attacked(
        group(count=2, at=[80, 60]),
        group(count=2, at=[84, 28]),
        gates=[{"at": [90, 60], "health": health}],
        toml="sieges.dock = 0.2",
    )
    scene.do("group_dock", group=2, at=[90, 28])
    scene.run_until(lambda: opened(scene.events("entry_point")), 5)
    scene.run(1)
    assert tactics(scene)[0] == ("wall_assault" if gives_up else "gate_assault")


def test_a_city_that_is_cramped_by_scaling_has_its_streets_derived():
    assert len(siege(World.load("siege", npcs=200))["nodes"]) > 1


@pytest.mark.parametrize("npcs", [200, 300])
def test_a_small_siege_keeps_every_kind_of_group(npcs):
    kinds = {one["type"] for one in World.load("siege", npcs=npcs).query({"what": "groups"})}
    assert kinds >= {"catapult", "culverin", "giant"}
