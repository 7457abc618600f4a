"""The slot table, orders and formations."""

import itertools
import math

import pytest
from battles import army, field, figures, group, groups, place, why

from garrison.config import ScenarioError
from garrison.server import CommandError, World

RED = army("red", group("soldier", 36, [20, 40], 0, name="first"))


def march(scene, seconds=60, **order):
    scene.log.clear()
    scene.do("group_move", group=1, **order)
    scene.run_until(lambda: scene.events("group_arrived"), seconds)
    scene.run(4)


def extent(scene, number=1):
    return [
        max(along) - min(along) for along in zip(*map(place, figures(scene, number)), strict=True)
    ]


def kill(scene, actors):
    for actor in actors:
        scene.do("set", actor=actor["id"], health=0)


def test_slots_are_numbered_from_one_and_the_lowest_free_is_taken_blank():
    scene = field(army("red", *(group(count=4, at=[10, 10 * row]) for row in (1, 2, 3))))
    assert list(groups(scene)) == [1, 2, 3]
    scene.do("group_form", group=2, formation="wedge")
    old = groups(scene)[2]
    kill(scene, figures(scene, 2))
    scene.run(0.1)
    assert list(groups(scene)) == [1, 3] and scene.events("group_gone")[0]["group"] == 2
    assert scene.do("raise_army", **army("blue", group(count=3, at=[90, 9]))) == {"groups": [2]}
    new = groups(scene)[2]
    assert (new["side"], new["count"], new["formation"]) == ("blue", 3, "line")
    assert new["id"] != old["id"]


def test_more_groups_than_slots_is_refused_unless_the_scenario_asks_for_more():
    crowd = army("red", *(group(count=1, at=[1 + at, 5]) for at in range(81)))
    with pytest.raises(ScenarioError, match=r"armies: 81 groups is past battles\.slots \(80\)"):
        field(crowd)
    assert len(groups(field(crowd, toml="battles.slots = 81"))) == 81


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (group(at=[5.5, 5.5]), r"groups\[0\]\.at: \[5\.5, 5\.5\] is in a wall"),
        (group(count=90, at=[2, 2]), r"groups\[0\]\.count: there is room for only \d+"),
        (group("player", at=[40, 40]), r"groups\[0\]\.type: a player cannot be a figure"),
        (group("worker", at=[40, 40]), "has no keep_formation"),
        (group("solder", at=[40, 40]), 'did you mean "soldier"'),
    ],
)
def test_a_group_that_cannot_stand_is_refused_and_changes_nothing(spec, message):
    walls = {"patches": [{"rect": [0, 5, 6, 6]}, {"rect": [5, 0, 6, 6]}]}
    with pytest.raises(ScenarioError, match=message):
        field(army("red", spec), **walls)
    scene = field(RED, **walls)
    before = scene.save()
    with pytest.raises(CommandError, match=message):
        scene.do("raise_army", **army("new", spec, group(at=[80, 40])))
    assert scene.save() == before


def test_an_army_cannot_deploy_off_the_map():
    scene = field(army("red", group()))
    with pytest.raises(CommandError, match=r"at: \[-500, 4\] is off the map"):
        scene.do("raise_army", side="blue", at=[-500, 4], groups=[group()])


def test_orders_to_the_dead_the_routing_and_the_unknown_are_refused():
    scene = field(
        RED, army("blue", group(at=[100, 20]), group(at=[100, 60])), toml="battles.slots = 3"
    )
    kill(scene, figures(scene, 3))
    for actor in figures(scene, 2):
        scene.do("damage", target=actor["id"], amount=90)
    with pytest.raises(CommandError, match="group: group 3 has no figure left"):
        scene.do("group_hold", group=3)
    with pytest.raises(CommandError, match=r"room for 0 more groups: battles\.slots is 3"):
        scene.do("regroup", actors=[1])
    scene.run_until(lambda: scene.events("routed"), 3)
    before = scene.save()
    for order, message in [
        ({"do": "group_move", "group": 2, "to": [1, 1]}, "2 is routing"),
        ({"do": "group_hold", "group": 3}, "unknown group 3"),
        ({"do": "group_hold", "group": "frist"}, 'did you mean "first"'),
        ({"do": "group_move", "group": 1, "to": [-5, 1]}, "off the map"),
        ({"do": "group_attack", "group": 1, "target": 1}, "not hostile"),
        ({"do": "regroup", "actors": [1, 40]}, "one type and side"),
    ]:
        with pytest.raises(CommandError, match=message):
            scene.command(order)
    assert scene.save() == before


@pytest.mark.parametrize(
    ("order", "depth", "width"),
    [
        ({"formation": "line"}, 3, 12),
        ({"formation": "line", "width": 18}, 2, 18),
        ({"formation": "column"}, 12, 3),
        ({"formation": "square"}, 6, 6),
        ({"formation": "wedge"}, 6, 11),
    ],
)
def test_figures_take_the_places_of_a_formation_and_then_stand_still(order, depth, width):
    scene = field(RED)
    scene.do("group_form", group="first", **order)
    scene.run(12)
    assert extent(scene) == pytest.approx([1.2 * (depth - 1), 1.2 * (width - 1)], abs=0.8)
    before = scene.places()
    scene.run(2)
    assert scene.places() == before and scene.closest_pair() > 0.6


def test_a_group_marches_in_step_at_its_gait_and_ends_facing_as_told():
    scene = field(RED)
    scene.do("group_move", group=1, to=[70, 40], heading=90, gait="run")
    scene.run(6)
    assert extent(scene) == pytest.approx([2.4, 13.2], abs=0.3)
    assert {actor["gait"] for actor in figures(scene, 1)} == {"run"}
    scene.run(16)
    assert place(groups(scene)[1]) == pytest.approx((70, 40), abs=0.3)
    assert {round(actor["heading"]) for actor in figures(scene, 1)} == {90}
    assert [event["blocked"] for event in scene.events("group_arrived")] == [False]


@pytest.mark.parametrize("heading", [90, 180, 250])
def test_a_line_wheels_or_turns_about_without_anyone_crossing(heading):
    scene = field(RED)
    scene.do("group_hold", group=1, heading=heading)
    assert min(scene.closest_pair() for tick in scene.ticks(8) if tick % 3 == 0) > 0.8
    assert groups(scene)[1]["heading"] == pytest.approx(heading)


def test_a_line_funnels_through_a_gap_on_one_path_and_forms_again():
    scene = field(RED, patches=[{"rect": [45, 0, 47, 58]}, {"rect": [45, 61, 47, 80]}])
    searches = scene.world._game.core.navigation.search_count
    before = searches()
    march(scene, 90, to=[75, 40], heading=0)
    assert searches() - before <= 3
    assert extent(scene) == pytest.approx([2.4, 13.2], abs=0.8)
    assert place(groups(scene)[1]) == pytest.approx((75, 40), abs=0.5)


def test_a_move_that_cannot_form_up_is_blocked_until_the_replan():
    scene = field(
        RED | {"commander": "none"},
        toml="battles.replan_ticks = 60",
        patches=[{"rect": [40, 0, 60, 39]}, {"rect": [40, 42, 60, 80]}],
    )
    march(scene, to=[50, 40.5])
    assert groups(scene)[1]["blocked"]
    scene.do("group_control", group=1, player=False)
    scene.run(2.1)
    assert not groups(scene)[1]["blocked"]


def test_those_cut_off_act_as_a_squad_until_they_join_again():
    scene = field(RED)
    scene.do("set_cells", rect=[0, 43.2, 60, 44], glyph="#")
    scene.run(2)
    assert 6 <= groups(scene)[1]["cut_off"] <= 14
    march(scene, to=[20, 20], heading=0)
    scene.run(30)
    assert groups(scene)[1]["cut_off"] == 0
    assert extent(scene) == pytest.approx([2.4, 13.2], abs=0.8)


def test_ranks_close_over_the_dead_from_behind():
    scene = field(RED)
    front = sorted(figures(scene, 1), key=lambda actor: -actor["x"])[:12]
    kill(scene, front[2:7])
    scene.run(4)
    left = figures(scene, 1)
    assert groups(scene)[1]["count"] == len(left) == 31
    assert all(min(math.dist(place(old), place(one)) for one in left) < 0.5 for old in front)


def test_taking_a_target_locks_on_its_group_for_fifty_ticks_and_never_on_a_reused_slot():
    scene = field(
        army("red", group(count=1, at=[20, 40], heading=0)),
        army("blue", group(count=1, at=[21.5, 40], heading=180), group(at=[100, 9])),
        toml="types.soldier.health = 9999",
    )
    locks = [groups(scene)[1]["locked"] for _ in scene.ticks(3)]
    assert [(lock, len(list(run))) for lock, run in itertools.groupby(locks)][1] == (
        groups(scene)[2]["id"],
        50,
    )
    assert groups(scene)[1]["busy"]
    scene.do("group_attack", group=1, target=2)
    kill(scene, figures(scene, 2))
    scene.run(0.04)
    scene.do("raise_army", **army("blue", group(at=[100, 70])))
    scene.run(1)
    assert [groups(scene)[1][key] for key in ("locked", "target", "order", "busy")] == [
        None,
        None,
        "hold",
        False,
    ]


def test_a_player_regroups_figures_and_one_told_to_move_leaves_its_group():
    scene = field(army("red", group("archer", 12, [20, 40], 0)))
    assert scene.do("regroup", actors=[1, 2, 3, 4], name="picket") == {"group": 2}
    scene.do("group_move", group="picket", to=[50, 20])
    scene.do("move", actor=5, to=[30, 70])
    scene.run(30)
    assert [one["count"] for one in groups(scene).values()] == [7, 4]
    assert place(groups(scene)[2]) == pytest.approx((50, 20), abs=0.5)
    assert [scene.actor(who)["weapon"] for who in (4, 5)] == ["war_bow", "bow"]
    assert scene.actor(5)["group"] is None and scene.off(5, (30, 70)) < 0.5
    scene.do("regroup", actors=[1, 2, 3, 4, 5], into=1)
    scene.run(25)
    assert {number: one["count"] for number, one in groups(scene).items()} == {1: 12}
    assert max(extent(scene)) < 9


def test_a_player_who_walks_up_to_a_group_is_seen_and_fought_and_the_ranks_hold():
    scene = field(RED)
    scene.do("spawn", type="player", side="players", name="p", at=[35, 40])
    scene.run(2)
    assert scene.events("spotted") and not scene.events("attack")
    scene.do("move", actor="p", to=[22.5, 40])
    scene.run_until(lambda: not scene.actor("p")["alive"], 30)
    scene.run(6)
    assert extent(scene) == pytest.approx([2.4, 13.2], abs=0.8)


def test_archers_shoot_over_their_own_ranks_but_not_into_a_melee():
    scene = field(
        army("red", group("archer", 30, [20, 40], 0), group(at=[30, 40], heading=0)),
        army("blue", group(count=30, at=[60, 40], heading=180)),
    )
    scene.run(10)
    struck = {scene.actor(event["target"])["side"] for event in scene.events("hit")}
    assert struck == {"blue"} and len({event["actor"] for event in scene.events("attack")}) == 30
    assert why(scene, 1)["order"] == "hold"


def test_an_ability_changes_the_blows_for_a_while_and_then_must_cool():
    scene = field(
        army("red", group("pikeman", 4, [20, 40], 0)),
        army("blue", group("pikeman", 4, [24, 40], 180)),
        toml="types.pikeman.health = 9999",
    )
    scene.do("group_ability", group=1)
    with pytest.raises(CommandError, match=r"ready in 60\.0 s"):
        scene.do("group_ability", group=1)
    scene.do("group_attack", group=2, target=1)
    scene.run(14)
    taken = [event["damage"] for event in scene.events("hit") if event["target"] <= 4]
    assert (taken[0], taken[-1]) == (12, 15)


def test_a_restored_melee_goes_on_alike():
    scene = field(RED, army("blue", group("knight", 12, [50, 44]), commander="ai"))
    scene.run_until(lambda: len(scene.events("died")) > 3, 60)
    twin = World.restore(scene.save(), audit=True)
    assert twin.step(600) == scene.world.step(600)
    assert twin.digest() == scene.digest()
