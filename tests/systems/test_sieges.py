"""The attacker's and the defender's minds."""

import pytest
from battles import army, figures, group, groups, why
from fights import things
from sieges import (
    ARMIES,
    FOOT,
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
    shipped,
    siege,
    tactics,
    town,
    ways_used,
)

from scenes import Scene, load_text, toml_value


def kill(scene, number):
    for actor in figures(scene, number):
        scene.do("set", actor=actor["id"], health=0)


@pytest.mark.parametrize("city", ["siege", "hill-fort"])
def test_a_mixed_army_takes_the_city_by_three_kinds_of_entry_point(city):
    events, used = ways_used(shipped(city, ARMIES["mixed"], seed=1))
    assert events[-1]["winner"] == "red" and sum(count >= 10 for count in used.values()) >= 3
    assert not [event for event in events if event["kind"] == "step_failed"]


def test_at_even_strength_the_defender_wins():
    assert play_out(shipped("siege", ARMIES["even"], seed=1))[-1]["winner"] == "blue"


def test_with_only_horsemen_it_breaks_the_gate_and_takes_the_victory_point():
    scene = attacked(
        *[group("knight", 8)] * 3, gates=[{"at": [90, 60], "health": 400}], toml="sieges.hold = 3"
    )
    events = play_out(scene.world)
    assert opened(events) == {"gate"} and events[-1]["reason"] == "the victory point has been held"


def test_leaders_get_supports_and_lanes_by_score_and_the_rest_are_reserves():
    scene = attacked(RAM, TOWER, group("catapult", 2), *[group(count=6)] * 4, group("flyer", 3))
    assert [round(groups(scene)[number]["y"] / 32) for number in (1, 2, 3)] == [2, 1, 3]
    scene.run(0.2)
    assert tactics(scene) == [
        "gate_assault",
        "wall_assault",
        "wall_breach",
        "wall_breach",
        "gate_assault",
        "wall_assault",
        "reserves",
        "flyers",
    ]
    assert len({assault["lane"] for assault in siege(scene)["assaults"]}) == 3
    assert all(entry["due_in"] > 20 and entry["maker"] for entry in siege(scene)["entries"])


def test_the_gate_assault_sends_the_quickest_and_then_the_next_who_takes_up_the_ram():
    scene = attacked(group(count=8, at=[45, 45]), group(count=8, at=[45, 60], equipment="ram"))
    scene.run_until(lambda: groups(scene)[2]["siege_engaged"], 60)
    kill(scene, 2)
    scene.run_until(lambda: groups(scene)[1]["siege_engaged"], 60)
    assert things(scene, "ram")[0]["group"] == 1 and "fetches the ram" in reasons(scene, 1)


def test_tower_parties_take_pieces_so_that_their_paths_do_not_cross():
    scene = attacked(*(TOWER | {"at": [30, y], "count": 6} for y in (95, 20, 60, 40)))
    scene.run(2)
    parties = sorted(
        (one["y"], one["goal_y"])
        for one in groups(scene).values()
        if one["tactic"] == "wall_assault"
    )
    goals = [goal for _, goal in parties]
    assert len(set(goals)) == 4 and goals == sorted(goals)


def test_when_its_artillery_is_killed_the_guards_have_new_work_within_a_second():
    scene = attacked(group("catapult", 2), group(count=8), group(count=8))
    scene.run(5)
    assert tactics(scene)[:2] == ["wall_breach"] * 2
    kill(scene, 1)
    scene.run(1)
    assert [
        event["entry"] for event in scene.events("entry_point") if event["state"] == "closed"
    ] == ["breach"]
    assert (
        groups(scene)[2]["tactic"] in ("gate_assault", "wall_assault")
        and groups(scene)[2]["order"] != "hold"
    )


def test_when_a_docked_tower_s_wall_falls_its_groups_have_new_work_at_once():
    scene = attacked(TOWER | {"at": [70, 30]}, group(count=8, at=[20, 30]))
    scene.run_until(lambda: groups(scene)[1]["tactic"] == "storm", 40)
    tower = next(entry for entry in siege(scene)["entries"] if entry["entry"] == "tower")
    scene.do("damage_piece", thing=tower["thing"], amount=9999)
    assert groups(scene)[1]["tactic"] == "reserves"
    scene.run(1)
    breach = next(entry for entry in siege(scene)["entries"] if entry["entry"] == "breach")
    assert breach["groups"][0] == 1 and not things(scene, "tower")


def test_reinforcements_come_on_at_the_edge_and_go_through_a_breach_that_a_player_made():
    scene = town(
        besiegers(group("catapult", 8, [30, 95]), commander="player"),
        garrison(commander="player"),
        besiegers(group(count=12), group("knight", 6), arrives=40),
        toml=STEADY,
    )
    scene.do("group_batter", group=1, at=[90, 95])
    scene.run(40)
    assert [
        (one["entry"], one["maker"]) for one in siege(scene)["entries"] if one["state"] == "open"
    ] == [("breach", None)]
    assert max(groups(scene)[number]["x"] for number in (3, 4)) < 12
    scene.run_until(lambda: tactics(scene) == [None, "settlement", "settlement"], 80)
    assert things(scene, "gate")[0]["state"] == "standing"


def test_reserves_spread_over_the_entry_points_go_in_turn_and_no_horseman_queues_at_a_ladder():
    scene = town(
        besiegers(group(count=6, at=[75, 25]), commander="player"),
        garrison(commander="player"),
        besiegers(*[group("knight", 4)] * 2, *[group(count=10)] * 4, arrives=12),
        toml=STEADY,
    )
    scene.do("group_dock", group=1, at=[90, 25])
    scene.do("damage_piece", at=[90, 95], amount=9999)
    scene.run(14)
    queues = {one["entry"]: one["groups"] for one in siege(scene)["entries"]}
    assert (
        len(queues["ladder"]) >= 1
        and len(queues["breach"]) == 3
        and not {3, 4} & set(queues["ladder"])
    )
    scene.run_until(
        lambda: any(
            why(scene, number)["state"].get("phase") == "going" for number in queues["breach"]
        ),
        40,
    )
    assert [why(scene, number)["state"]["phase"] for number in queues["breach"]] == [
        "going",
        "queueing",
        "queueing",
    ]
    scene.run(40)
    assert all(groups(scene)[number]["x"] > 92 for number in range(3, 9))


def test_flyers_wait_and_strike_the_wall_as_the_first_climber_reaches_its_top():
    scene = town(
        besiegers(TOWER | {"at": [50, 30]}, group("flyer", 6)),
        garrison(group(count=6, at=[90, 40], heading=180), commander="player"),
        toml=STEADY,
    )
    scene.run_until(lambda: groups(scene)[2]["order"] == "attack", 40)
    assert scene.tick > 20 * scene.rate and why(scene, 2)["objective"] == "strike the walls"
    scene.run_until(lambda: any(one["z"] > 4.9 for one in figures(scene, 1)), 20)
    crested = scene.tick
    scene.run(4)
    assert abs(scene.events("hit")[0]["tick"] - crested) < 4 * scene.rate


def test_a_group_is_in_a_breach_within_ten_seconds():
    scene = town(
        besiegers(group("culverin", 2), *[group(count=10)] * 2),
        garrison(commander="player"),
        toml=STEADY,
        health=1500,
        stretches=[{"rect": [0, 0, 150, 120], "dockable": False}],
        gates=[],
    )
    scene.run_until(lambda: any(one["state"] == "open" for one in siege(scene)["entries"]), 90)
    scene.run_until(
        lambda: any(one["x"] > 89 and one["side"] == "red" for one in scene.actors()), 10
    )


def test_influence_shows_where_the_enemy_and_the_worth_are():
    scene = town(
        besiegers(FOOT), garrison(group("archer", 6, [128, 22]), commander="player"), toml=STEADY
    )
    scene.run(2)
    found = siege(scene)

    def peak(name):
        values = found["influence"][name]
        return found["nodes"][values.index(max(values))]

    assert peak("capture") == peak("defend") == found["victory"]
    assert peak("enemy") == peak("threat") == pytest.approx([128, 22], abs=6)
    assert 0 in found["influence"]["exposure"] and any(found["influence"]["exposure"])
    assert not any(found["influence"]["friendly"])


def test_the_defender_mans_the_walls_facing_the_lanes_and_shoots_at_engines_first():
    scene = defended(
        group("archer", 12),
        group(count=12),
        group(count=12),
        attackers=(FOOT | {"at": [70, 60]}, RAM | {"at": [55, 60]}),
    )
    scene.run(1)
    assert tactics(scene, "blue") == ["man_walls", "man_walls", "guard"]
    assert {(round(actor["x"] / 5), actor["z"]) for actor in figures(scene, 3)} == {(18, 5)}
    assert why(scene, 3)["target"] == 2


def test_the_defender_shifts_along_the_wall_pours_oil_and_throws_ladders_down():
    scene = defended(
        group(count=12),
        group(count=12),
        attackers=(FOOT | {"at": [20, 20]},),
        toml="types.soldier.health = 999",
    )
    scene.do("group_move", group=1, to=[70, 20])
    scene.run(50)
    assert "shifts along the wall" in reasons(scene, 2) and groups(scene)[2]["y"] < 30
    scene.do("group_dock", group=1, at=[90, 20])
    scene.run(25)
    assert scene.events("oil") and scene.events("entry_point")[-1]["state"] == "closed"


def test_the_defender_plugs_a_breach_and_falls_back_when_overrun():
    scene = defended(
        group("pikeman", 12), group("knight", 4), attackers=(group(count=60, at=[60, 95]),)
    )
    scene.do("damage_piece", at=[90, 95], amount=9999)
    scene.run(18)
    assert tactics(scene, "blue") == ["plug", "plug"]
    assert all(
        abs(one["y"] - 95) < 4 and one["x"] < 105 for one in list(groups(scene).values())[1:]
    )
    scene.do("raise_army", **besiegers(group(count=60, at=[120, 25]), commander="player"))
    scene.run(1)
    assert tactics(scene, "blue") == ["last_stand"] * 2


@pytest.mark.parametrize(("guard_at", "sallies"), [([10, 110], True), ([45, 45], False)])
def test_the_defender_sallies_against_unguarded_artillery_and_comes_back(guard_at, sallies):
    scene = defended(
        group("knight", 8), attackers=(group("catapult", 1, [55, 40]), group(at=guard_at))
    )
    scene.run(60 if sallies else 5)
    assert [event["state"] for event in scene.events("door")][-1:] == ["locked"] * sallies
    assert (1 not in groups(scene) or groups(scene)[1]["routing"]) == sallies
    assert groups(scene)[3]["x"] > 92


def test_the_defender_comes_out_at_a_great_advantage_and_a_relief_attacks_from_outside():
    scene = defended(*[group(count=20)] * 2, attackers=(group(count=8),))
    scene.run(0.2)
    scene.do("raise_army", **garrison(group(count=4)))
    scene.run(1)
    assert tactics(scene, "blue") == ["sally", "sally", "relief"]


def test_the_routed_leave_by_their_edge_in_plain_view_long_after_the_battle():
    runners = army("blue", group(count=12, at=[300, 20], heading=180), commander="player")
    victors = army("red", group(count=8, at=[20, 20], heading=0), commander="player")
    scene = Scene(
        load_text(f"""
        map.size = [700, 40]
        armies = {toml_value([victors, runners])}
        sides.players.neutral = ["red", "blue"]
        population = {{ view_range = 1000, view_angle = 360 }}
        actors = [{{ type = "player", side = "players", at = [690, 35] }}]
    """)
    )
    scene.run(1)
    for actor in figures(scene, 2)[1:]:
        scene.do("set", actor=actor["id"], health=0)
    scene.run(70)
    assert scene.events("battle_over") and list(groups(scene)) == [1, 2]
    scene.run(90)
    assert list(groups(scene)) == [1]


def test_routed_defenders_give_up_their_slots_once_the_siege_is_over():
    scene = town(
        besiegers(group(count=8), commander="player"), garrison(group(count=12, at=[130, 20]))
    )
    scene.run(1)
    for actor in figures(scene, 2)[1:]:
        scene.do("set", actor=actor["id"], health=0)
    scene.run_until(lambda: scene.events("battle_over"), 20)
    scene.run(30)
    assert list(groups(scene)) == [1, 2]
    scene.run(35)
    assert list(groups(scene)) == [1]
