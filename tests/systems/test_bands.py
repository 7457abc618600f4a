"""Bands, buddies, the dominated, guides and mounts."""

import math

import pytest
from fights import ENDLESS, arena, foe, put, said

from garrison.server import CommandError, World
from scenes import Scene, open_ground, scene, walked

FORMATIONS = """mob bodyguard single_file two_columns march skirmish_line diamond chain_gang pack
flying_v buddy"""
GATE = "\n".join("." * 30 + ("." if row == 15 else "#") + "." * 39 for row in range(31))
FRIENDS = 'sides.players.allied = ["watch"]\n'


def band(formation, count=4, drawing=GATE, toml="", **leader):
    chief = foe("soldier", (12.5, 15.5), "L", **({"route": [[60, 15.5]]} | leader))
    rest = foe("soldier", (9.5, 15.5), "F", count=count, leader="L", band=formation)
    return scene(drawing, toml, actors=[chief, rest])


def worst_lag(world):
    (own,) = world.query({"what": "bands"})
    x, y = world.at(own["leader"])
    return max(
        world.off(member["actor"], (x - member["place"][0], y + member["place"][1]))
        for member in own["members"]
    )


@pytest.mark.parametrize("formation", FORMATIONS.split())
def test_every_formation_passes_a_gate_and_forms_again(formation):
    world = band(formation)
    nearest = min(world.closest_pair() for _ in world.ticks(28))
    world.run_until(lambda: world.at("L")[0] > 55, 20)
    assert nearest > 0.38
    assert worst_lag(world) < 1.2


def test_members_follow_after_a_delay():
    world = band("single_file", 1, toml="formations.single_file.delay = 1", route=[])
    world.run(4)
    world.do("move", actor="L", to=[25, 15.5])
    assert walked(world.track("F", 0.9)) < 0.05
    assert walked(world.track("F", 1)) > 0.5


@pytest.mark.parametrize(("formation", "waits"), [("two_columns", True), ("pack", False)])
def test_the_leader_waits_for_a_straggler_who_runs_to_rejoin(formation, waits):
    world = band(formation, drawing=open_ground(70, 31))
    world.run(8)
    world.do("place", actor="F-1", at=[1, 1])
    steps = {(world.doing("L"), world.doing("F-1")) for _ in world.ticks(15)}
    assert "return_to_band_leader" in {own for _, own in steps}
    assert ("follow_wait_for_band" in {own for own, _ in steps}) == waits
    assert world.doing("L") == "follow_route"
    assert worst_lag(world) < 2
    assert world.actor("L")["alert"] == "lull"


def test_the_leader_does_not_wait_for_ever_for_one_who_cannot_come():
    world = band(
        "mob", drawing=GATE.replace("." * 70, "." * 30 + "#" + "." * 39), route=[[28, 2], [28, 29]]
    )
    world.do("place", actor="F-1", at=[60, 15])
    assert walked(world.track("L", 50)) > 25


def test_what_one_sees_the_band_knows_and_after_the_fight_they_rejoin():
    world = band("single_file", 8, open_ground(70, 31))
    world.run(12)
    world.do("spawn", type="soldier", side="other", name="E", at=[42, 15.5])
    world.run(1.2)
    assert all(world.knows(f"F-{number}", "E") for number in range(1, 9))
    world.run(45)
    assert not world.actor("E")["alive"]
    assert worst_lag(world) < 6


@pytest.mark.parametrize(("formation", "change"), [("mob", "promoted"), ("bodyguard", "disbanded")])
def test_a_band_that_loses_its_leader_promotes_or_disbands(formation, change):
    world = band(formation, drawing=open_ground(70, 31))
    world.run(3)
    world.do("remove", actor="L")
    world.run(40)
    assert said(world, "band", "change") == [change]
    assert {actor["x"] > 50 for actor in world.actors()} == {change == "promoted"}
    assert {bool(actor["band"]) for actor in world.actors()} == {change == "promoted"}


def test_a_band_can_be_joined_and_left_by_command():
    world = scene("A.B.C.p")
    world.do("band", actor="B", leader="A", formation="diamond")
    for leader, reason in (("B", "cannot lead itself"), ("p", "is no ally")):
        with pytest.raises(CommandError, match=reason):
            world.do("band", actor="A", leader=leader)
    world.do("band", actor="B")
    assert world.query({"what": "bands"}) == []


def test_a_buddy_follows_holds_and_attacks():
    world = arena(
        {},
        3,
        FRIENDS + 'sides.deer.neutral = ["watch", "players"]',
        [foe("pedlar", (45, 28), "D", side="deer")],
    )
    world.do("buddy", actor="A", leader="p")
    world.do("move", actor="p", to=[25, 15.5])
    world.run(14)
    assert (world.off("A", "p") < 3, world.actor("A")["alertness"]) == (True, "active_buddy")
    world.do("buddy", actor="A", leader="p", order="hold")
    world.do("move", actor="p", to=[25, 2])
    assert walked(world.track("A", 8)) < 1
    world.do("buddy", actor="A", leader="p", order="attack", target="D")
    assert world.why("A")["select"] == "buddy_command"
    world.run_until(lambda: world.events("died"), 25)
    world.run(20)
    assert world.off("A", "p") < 3


@pytest.mark.parametrize(("away", "defends"), [(4.5, True), (15, False)])
def test_the_dominated_change_side_and_defend_the_player(away, defends):
    toml = 'sides.deer.neutral = ["players", "watch"]'
    world = arena(
        {"sight": {"leader_range": 1}},
        3,
        toml,
        [foe("pedlar", (8.5 + away, 15.5), "D", side="deer")],
    )
    world.do("dominate", actor="A", by="p")
    assert (world.actor("A")["side"], world.actor("A")["band"]) == ("players", 1)
    world.run(2)
    world.do("damage", target="p", amount=1, by="D")
    world.run(0.4)
    assert (world.why("A")["select"] == "defend_player") == defends
    world.run(4)
    assert bool(world.events("hit", "A")) == defends


def test_a_buddy_goes_on_holding_when_another_is_lost():
    world = scene("A.B......p", FRIENDS)
    world.do("buddy", actor="A", leader="p")
    world.do("buddy", actor="B", leader="p", order="hold")
    world.do("remove", actor="A")
    world.run(2)
    assert world.off("B", (2.5, 0.5)) < 0.1
    world.do("buddy", actor="B", leader="p")
    world.run(2)
    assert world.off("B", (2.5, 0.5)) > 1


def test_a_dormant_brand_waits_to_be_woken():
    world = scene("pA..B", A={"heading": 0}, B={"heading": 0})
    world.do("dominate", actor="B", by="p", dormant=True)
    world.do("context_action", actor="p", target="A", action="dominate")
    assert [world.actor(name)["side"] for name in "AB"] == ["players", "watch"]
    assert world.do("wake_brands", actor="p") == {"ids": [world.id("B")]}
    assert world.actor("B")["side"] == "players"


def test_a_type_with_no_follower_side_cannot_be_dominated():
    world = scene("pA", 'types.wild = { tree = "fighter" }', A={"type": "wild"})
    world.run(0.1)
    assert "dominate" not in world.actor("A")["context"]
    with pytest.raises(CommandError, match="follower_side"):
        world.do("dominate", actor="A", by="p")


def test_any_two_can_be_set_to_infight():
    world = scene("A....B....C")
    world.do("infight", actor="A", target="B")
    world.run_until(lambda: world.events("died"), 15)
    assert set(said(world, "attack", "actor")) == {world.id("A"), world.id("B")}


def guided(**more):
    world = arena({}, -2, FRIENDS, drawing=open_ground(70, 50))
    world.do("lead", actor="A", player="p", to=[60, 15.5], **more)
    return world


def test_a_guide_keeps_its_range_waits_beckons_and_pauses_its_talk():
    world = guided(lines=["one", "two", "three", "four"])
    world.run(25)
    assert 7 < world.off("A", "p") < 9.5
    lines = said(world, "talk", "line")
    assert ("beckon" in lines, "three" in lines) == (True, False)
    for _ in range(50):
        world.do("move", actor="p", target="A")
        world.run(1)
    assert said(world, "guide", "state") == ["leading", "waiting", "leading", "waiting", "arrived"]
    assert [line for line in said(world, "talk", "line") if line != "beckon"][:4] == [
        "one",
        "two",
        "three",
        "four",
    ]
    assert world.off("A", (60, 15.5)) < 3.5


@pytest.mark.parametrize(
    "loss",
    [
        {"do": "set", "health": 0},
        {"do": "remove"},
        {"do": "set", "side": "wild"},
        {"do": "buddy", "leader": "p"},
    ],
)
def test_a_guide_that_is_lost_says_so(loss):
    world = guided()
    world.run(0.2)
    world.command(loss | {"actor": "A"})
    world.run(0.5)
    assert said(world, "guide", "state") == ["leading", "failed"]


def test_a_guide_plans_again_for_a_player_who_goes_another_way_and_runs_after_one_ahead():
    world = guided()
    world.run(3)
    put(world, "p", 4, 45)
    world.run(12)
    assert "returning" in said(world, "guide", "state")
    assert world.off("A", "p") < 10
    put(world, "p", 59, 16)
    world.run(16)
    assert said(world, "guide", "state")[-1] == "arrived"


def stable(rider="soldier", away=10, **details):
    cast = [foe(rider), foe("horse", (5.5, 15.5 - away), "H")]
    return scene(open_ground(90, 45), "types.player.health = 9999", actors=cast, **details)


def test_a_rider_finds_a_mount_and_the_two_move_as_one_at_its_speed():
    world = stable()
    world.do("mount", actor="A")
    assert "go_to_and_mount" in world.story("A", 10)
    assert [world.actor(name)["attachment"] for name in "AH"] == ["riding", "ridden"]
    assert world.doing("H") == "mounted"
    world.do("move", actor="A", to=[85, 15.5], gait="run")
    world.run(2)
    assert walked(world.track("H", 2)) == pytest.approx(16, abs=0.5)
    assert world.at("A") == world.at("H")
    copy = Scene(World.restore(world.save(), audit=True))
    assert copy.step(200) == world.step(200)


def test_a_mount_beyond_twenty_five_metres_is_left():
    world = stable(away=-27)
    world.do("mount", actor="A")
    assert walked(world.track("A", 8)) == 0


def test_a_rider_does_not_climb():
    ladder = {"links": {"up": {"kind": "ladder", "start": [2.5, 0.5], "end": [4.5, 0.5]}}}
    world = scene("S..#..", ground=ladder, S={"mount": "horse"})
    world.do("move", actor="S", to=[5.5, 0.5])
    world.run(8)
    assert world.at("S")[0] < 3


@pytest.mark.parametrize("dies", [0, 1])
def test_both_attack_and_either_goes_on_alone(dies):
    world = arena(others=[foe("soldier", mount="horse")])
    pair = world.id("A"), world.actor("A")["attached_to"]
    world.run(10)
    assert set(said(world, "hit", "actor")) == set(pair)
    world.do("damage", target=pair[dies], amount=999, by="p")
    world.run(0.1)
    survivor = world.actor(pair[1 - dies])
    assert (survivor["alive"], survivor["attachment"], survivor["mode"]) == (True, None, "ground")
    assert len(world.events("detached")) == 1


def test_a_rider_who_is_knocked_down_falls_off():
    world = scene("S....", S={"mount": "horse"})
    world.do("damage", target="S", amount=1, effect="knockdown")
    world.run(0.1)
    assert world.actor("S")["attachment"] is None


def test_a_player_mounts_by_context_action_and_gets_off():
    world = scene("pH" + "." * 30, FRIENDS, H={"type": "horse"})
    world.run(0.2)
    assert world.actor("H")["context"] == ["mount"]
    world.do("context_action", actor="p", target="H", action="mount")
    put(world, "p", 20, 0.5)
    world.run(0.1)
    assert world.at("H") == (20, 0.5)
    world.do("detach", actor="p")
    put(world, "p", 25, 0.5)
    world.run(1)
    assert world.at("H")[0] < 21


def test_a_fleeing_captain_looks_for_a_mount_and_one_time_in_four_summons_one():
    captains = [
        foe("captain", (5.5 + 30 * (n % 8), 5.5 + 30 * (n // 8)), f"C{n}") for n in range(48)
    ]
    world = scene(open_ground(240, 180), actors=captains)
    for number in range(48):
        world.do("morale", actor=f"C{number}", add=-1)
    world.run(8)
    horses = [actor for actor in world.actors() if actor["type"] == "horse"]
    assert 5 <= len(horses) <= 20
    assert all(horse["attachment"] == "ridden" for horse in horses)


def test_an_ally_is_carried_slowly_and_set_down():
    world = scene("pA" + "." * 30, FRIENDS)
    world.do("carry", actor="p", target="A")
    world.do("move", actor="p", to=[30, 0.5])
    world.run(1)
    assert walked(world.track("A", 4)) == pytest.approx(4 * 1.5 * 0.6, abs=0.1)
    world.do("detach", actor="A")
    assert walked(world.track("p", 4)) > 5


def test_a_body_held_as_a_shield_takes_the_shots_from_in_front():
    world = arena({"extends": "archer"}, others=[foe("soldier", (14.5, 15.5), "B")])
    world.do("set", actor="B", health=0)
    world.do("carry", actor="p", target="B", shield=True)
    world.run(6)
    assert (world.actor("p")["health"], bool(world.events("blocked"))) == (ENDLESS, True)
    put(world, "p", 15.5, heading=0)
    world.run(5)
    assert world.actor("p")["health"] < ENDLESS
    assert math.dist(world.at("B"), (15.95, 15.5)) < 0.01
