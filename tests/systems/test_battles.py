"""Morale, groups left to themselves, and the commander."""

import itertools
import math

import pytest
from battles import (
    MIXED,
    army,
    duel,
    field,
    fight_out,
    figures,
    group,
    groups,
    pitched,
    place,
    seconds_to_rout,
    why,
)

from garrison.server import World
from scenes import Scene

TOUGH = "types = { soldier.health = 9999, knight.health = 9999 }"


def alone(kind, *blue, count=20, toml="", **more):
    return field(
        army("red", group(kind, count, [30, 40], 0), commander="none"),
        army("blue", *blue),
        toml=toml,
        **more,
    )


def reasons(scene, number=1):
    return [event["reason"] for event in scene.events("group_ordered") if event["group"] == number]


def shake(scene, number, amount=70):
    for actor in figures(scene, number):
        scene.do("damage", target=actor["id"], amount=amount)


def stances(scene):
    return [one["stance"] for one in scene.query({"what": "battles"})["battles"][0]["alliances"]]


def test_pikes_stop_knights_knights_ride_down_archers_and_the_rear_breaks_first():
    assert (duel(1, "pikeman", "knight"), duel(1, "archer", "knight")) == ("red", "blue")
    assert seconds_to_rout(1, 180) < seconds_to_rout(1, 90) * 1.5
    assert seconds_to_rout(1, 180) < 0.8 * seconds_to_rout(1, 0)


def test_a_group_wavers_then_runs_for_its_edge_shakes_its_neighbours_and_leaves():
    scene = field(
        army("red", group(at=[40, 30]), group(at=[40, 45]), group(at=[40, 75]), heading=0),
        army("blue", group(at=[110, 40])),
        toml="battles.rallies = 0",
    )
    shake(scene, 1)
    scene.run(1)
    assert not groups(scene)[1]["routing"]
    scene.run(0.6)
    assert [event["group"] for event in scene.events("routed")] == [1]
    assert [groups(scene)[number]["morale"] for number in (2, 3)] == pytest.approx(
        [0.92, 1], abs=0.01
    )
    scene.run_until(lambda: 1 not in groups(scene), 30)
    assert len(scene.events("removed")) == 20 and not scene.events("died")


def test_a_group_left_in_peace_rallies_and_takes_orders_again():
    scene = field(
        army("red", group(at=[150, 30]), group(count=60, at=[150, 60]), heading=0),
        army("blue", group(at=[190, 40])),
        size=(200, 80),
    )
    shake(scene, 1)
    scene.run_until(lambda: scene.events("rallied"), 40)
    scene.do("group_move", group=1, to=[150, 30])
    assert groups(scene)[1]["order"] == "move" and not groups(scene)[1]["routing"]


def test_a_side_routs_as_a_whole_and_a_straggler_does_not_keep_the_battle_going():
    scene = field(
        army("red", group(count=40, at=[20, 40]), group(count=1, at=[5, 5])),
        army("blue", group(count=40, at=[90, 40])),
    )
    shake(scene, 1)
    scene.run(2)
    assert [event["group"] for event in scene.events("routed")] == [1, 2]
    assert [event["winner"] for event in scene.events("battle_over")] == ["blue"]


def test_swords_decide_every_200_ticks_and_advance_and_charge():
    scene = alone("soldier", group(at=[70, 40], heading=180))
    scene.run_until(lambda: groups(scene)[1]["order"] == "attack", 8)
    assert scene.tick == 200
    assert scene.story(1, 19, "gait") == ["walk", "run"]


def test_swords_turn_at_once_on_whoever_attacks_them():
    scene = alone(
        "soldier",
        group(at=[36, 60]),
        group(at=[20, 40], heading=0),
        toml="battles.decision_ticks = 9000",
    )
    scene.do("group_attack", group=3, target=1)
    scene.run_until(lambda: scene.events("hit"), 8)
    scene.run(0.2)
    assert (reasons(scene), why(scene, 1)["target"]) == (["turns on its attacker"], 3)


def test_pikes_hold_their_ground_and_face_the_threat():
    scene = alone("pikeman", group(at=[30, 70]))
    scene.run(14)
    assert groups(scene)[1]["heading"] == pytest.approx(90, abs=2)
    assert place(groups(scene)[1]) == pytest.approx((30, 40), abs=0.5)


def test_missile_troops_stalk_shoot_and_fall_back_from_melee():
    scene = alone("archer", group(at=[100, 40], heading=180), toml=TOUGH)
    scene.run(45)
    assert reasons(scene)[0] == "stalks into range" and scene.events("hit")
    scene.do("group_attack", group=2, target=1, gait="run")
    scene.run_until(lambda: "falls back from melee" in reasons(scene), 20)


def test_missile_troops_return_fire():
    scene = alone("archer", group(at=[60, 40]), group("archer", at=[60, 70], heading=225))
    scene.run(6)
    assert (reasons(scene), why(scene, 1)["target"]) == (["returns fire"], 3)


def test_knights_seek_a_flank_charge_pull_out_and_charge_again():
    scene = alone("knight", group(at=[80, 40], heading=180), count=8, toml=TOUGH)
    scene.run(50)
    assert reasons(scene)[:4] == [
        "seeks a flank",
        "charges",
        "pulls out, to charge again",
        "charges",
    ]
    assert max(event["damage"] for event in scene.events("hit")) == 90


def test_a_commander_s_knights_pull_out_and_charge_again_too():
    scene = field(
        army("red", group("knight", 6, [30, 40], 0), commander="ai", role="attacker"),
        army("blue", group(count=8, at=[55, 40], heading=180)),
        toml=TOUGH,
    )
    scene.run_until(lambda: "pulls out, to charge again" in reasons(scene), 15)
    scene.log.clear()
    scene.run_until(lambda: any(event["damage"] == 90 for event in scene.events("hit")), 10)
    assert why(scene, 1)["led_by"] == "melee_manager"


def test_a_routing_group_has_no_bids():
    scene = field(
        army("red", group(count=4, at=[40, 30]), commander="ai"),
        army("blue", group(count=4, at=[110, 40])),
    )
    scene.run(0.2)
    assert why(scene, 1)["bids"]
    shake(scene, 1)
    scene.run_until(lambda: scene.events("routed"), 2)
    assert (why(scene, 1)["led_by"], why(scene, 1)["bids"]) == ("nobody", {})


def test_knights_prefer_missile_troops():
    scene = alone("knight", group(at=[60, 15]), group("archer", at=[100, 60]), count=8)
    scene.run(7)
    assert why(scene, 1)["target"] == 3


def test_the_analyser_attacks_at_an_advantage_over_five_percent_and_nobody_stares_for_ever():
    def facing(count):
        sides = zip(("red", "blue"), (count, 100), strict=True)
        scene = field(
            *(army(side, group(count=own), commander="ai") for side, own in sides), audit=False
        )
        scene.run(1)
        return scene

    assert stances(facing(106)) == ["attack", "defend"]
    even = facing(104)
    assert stances(even) == ["defend", "defend"]
    assert fight_out(even)["reason"] == "an army has broken"


def test_armies_that_cannot_get_at_each_other_draw():
    sides = (army(side, group(), commander="ai") for side in ("red", "blue"))
    scene = field(
        *sides, toml="battles.stalemate = 40", patches=[{"rect": [55, 0, 65, 80], "glyph": "="}]
    )
    assert fight_out(scene, seconds=60)["winner"] is None


def test_pikes_that_nobody_commands_do_not_stare_for_ever_but_a_player_s_may():
    for commander, endings in (("none", [None]), ("player", [])):
        sides = (army(side, group("pikeman", 4), commander=commander) for side in ("red", "blue"))
        scene = field(*sides, toml="battles.stalemate = 2")
        scene.run(3)
        assert [event["winner"] for event in scene.events("battle_over")] == endings


def test_archers_with_a_wall_between_them_go_round_it():
    sides = (army(side, group("archer", 6), commander="ai") for side in ("red", "blue"))
    wall = [{"rect": [28, 4, 31, 40], "glyph": "#"}]
    scene = field(*sides, size=(60, 40), patches=wall, audit=False)
    assert fight_out(scene, seconds=200)["winner"]


def test_cornered_missile_troops_are_not_ordered_back_on_every_tick():
    scene = field(
        army("red", group("archer", 4, [1, 40], 0), commander="none"),
        army("blue", group(count=4, at=[12, 40], heading=180)),
        toml=TOUGH,
    )
    scene.run(15)
    assert 1 <= reasons(scene).count("falls back from melee") <= 3


def test_foot_keeps_its_line_until_the_enemy_is_near():
    for x, leader in ((58, "tactic"), (44, "melee_manager")):
        scene = field(
            army("red", group(at=[30, 40], heading=0), commander="ai"),
            army("blue", group(at=[x, 40], heading=180)),
        )
        scene.run(0.5)
        assert why(scene, 1)["led_by"] == leader


def test_outflankers_refuse_the_front_of_pikes_that_are_upon_them():
    scene = field(
        army("red", group("knight", 8, [50, 40], 0), group(at=[10, 10]), commander="ai"),
        army("blue", group("pikeman", at=[61, 40], heading=180)),
    )
    scene.run(0.3)
    scene.do("group_attack", group=3, target=1)
    for _ in scene.ticks(2):
        assert why(scene, 1)["target"] is None


def test_when_the_enemy_splits_so_do_the_objectives_and_allies_share_them():
    scene = field(
        army("red", group(at=[20, 80]), commander="ai"),
        army("rose", group(at=[20, 120]), commander="ai"),
        army("blue", group(count=9, at=[150, 90]), group(count=9, at=[150, 110])),
        size=(200, 200),
        toml='sides.red.allied = ["rose"]',
    )
    scene.run(1)
    assert [why(scene, number)["objective"] for number in (1, 2)] == ["attack group 3"] * 2
    scene.do("group_move", group=3, to=[150, 30], gait="run")
    scene.do("group_move", group=4, to=[150, 170], gait="run")
    scene.run(12)
    assert [why(scene, number)["objective"] for number in (1, 2)] == [
        "attack group 3",
        "attack group 4",
    ]


def test_the_melee_manager_picks_by_predicted_outcome_and_spreads_its_groups():
    riders = army("red", group("knight", 12, [30, 40], 0), commander="ai")
    scene = field(
        riders,
        army("blue", group("pikeman", at=[55, 25], heading=150), group("archer", at=[62, 55])),
    )
    scene.run(0.5)
    outcomes = {one["group"]: one["outcome"] for one in why(scene, 1)["outcomes"]}
    assert outcomes[3] > 0 > outcomes[2]
    assert (why(scene, 1)["led_by"], why(scene, 1)["target"]) == ("melee_manager", 3)

    two = army("red", group(at=[30, 33], heading=0), group(at=[30, 46], heading=0), commander="ai")
    foes = army("blue", group(at=[44, 40], heading=180), group(at=[46, 54], heading=180))
    for crowding, targets in ((0, [3, 3]), (0.35, [3, 4])):
        scene = field(two, foes, toml=f"battles.crowding = {crowding}")
        scene.run(0.5)
        assert [why(scene, number)["target"] for number in (1, 2)] == targets


def test_tactics_go_by_usage_flags_and_not_by_type():
    toml = 'types.runner = { extends = "soldier", drill.usage = ["flanker"] }'
    scene = field(
        army("red", group(), group("runner"), commander="ai"),
        army("blue", group()),
        size=(200, 80),
        toml=toml,
    )
    scene.run(1)
    assert [why(scene, number)["tactic"] for number in (1, 2)] == ["advance", "outflank"]
    assert why(scene, 2)["bids"]["outflank"] > why(scene, 2)["bids"]["advance"]


def test_the_commander_leaves_a_player_s_group_alone_until_it_is_handed_back():
    scene = field(
        army("red", group(), group(), commander="ai"), army("blue", group()), size=(200, 80)
    )
    scene.run(1)
    scene.do("group_hold", group=1)
    scene.run(1)
    held, goal = place(groups(scene)[1]), groups(scene)[2]["x"]
    scene.run(15)
    assert math.dist(held, place(groups(scene)[1])) < 0.1 and groups(scene)[2]["x"] > goal + 10
    scene.do("group_control", group=1, player=False)
    scene.run(0.2)
    assert (groups(scene)[1]["tactic"], groups(scene)[1]["order"]) == ("advance", "move")


@pytest.mark.parametrize("strong", ["red", "blue"])
def test_difficulty_changes_strength(strong):
    sides = (
        army(side, group(), commander="ai", difficulty=1 + 0.3 * (side == strong))
        for side in ("red", "blue")
    )
    assert fight_out(field(*sides))["winner"] == strong


def test_a_battle_node_is_captured_held_and_returned_to():
    nodes = {"knoll": {"at": [34, 40], "tags": ["battle"]}}
    scene = field(
        army("red", group(at=[30, 40], heading=0)),
        army("blue", group(count=40, at=[100, 40])),
        nodes=nodes,
    )
    scene.run_until(lambda: scene.events("battle_node"), 10)
    bearer = scene.events("battle_node")[0]["actor"]
    assert scene.query({"what": "battles"})["nodes"] == {"knoll": "red"}
    scene.do("place", actor=bearer, at=[40, 48])
    assert scene.story(bearer, 6)[-2:] == ["return_to_battle_node", "capture_battle_node"]
    assert scene.off(bearer, (34, 40)) < 1
    scene.do("group_attack", group=2, target=1, gait="run")
    scene.run_until(lambda: scene.events("routed"), 60)
    scene.do("group_move", group=2, to=[34, 40])
    scene.run_until(lambda: len(scene.events("battle_node")) == 2, 30)
    assert scene.query({"what": "battles"})["nodes"] == {"knoll": "blue"}


def test_the_shipped_battle_keeps_to_its_orders_and_ends():
    scene = Scene(World.load("field-battle", npcs=800))
    while not scene.events("battle_over"):
        assert scene.tick < 600 * 30
        scene.log += scene.world._step(30).events(("battle_over", "group_ordered", "step_failed"))
    assert not scene.events("step_failed")
    for number in range(1, 33):
        own = [event for event in scene.events("group_ordered") if event["group"] == number]
        assert all(own[at + 4]["tick"] - own[at]["tick"] > 60 for at in range(len(own) - 4))


def test_the_alliance_that_decides_last_does_not_see_the_orders_of_that_tick():
    """Pikes are set against knights who have been sent at them, so they show what was seen."""
    first_orders = []
    for step in (1, -1):
        sides = [
            army("red", group("knight", 40, [40, 40], 0), commander="ai"),
            army("blue", group("pikeman", 6, [55, 40], 180), commander="ai"),
        ]
        scene = field(*sides[::step])
        scene.run(0.3)
        first_orders.append(sorted((e["side"], e["reason"]) for e in scene.events("group_ordered")))
    assert first_orders[0] == first_orders[1]
    assert ("red", "has the best predicted outcome") in first_orders[0]


def test_neither_side_of_a_mirrored_battle_always_wins():
    troops = [(kind, count // 2) for kind, count in MIXED[2::2]]
    for side in ("red", "blue"):
        assert any(pitched(seed, troops=troops)["winner"] == side for seed in range(12))


def test_the_commander_beats_an_army_that_merely_charges():
    results = [
        pitched(seed, [side])["winner"] != side
        for seed, side in itertools.product((0, 1), ("red", "blue"))
    ]
    assert sum(results) >= 3
