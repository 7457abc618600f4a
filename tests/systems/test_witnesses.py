"""Falls, near misses, killings and lures: what guards notice, and how long they remember."""

import math

import pytest
from fights import ENDLESS, said
from guards import guard

from scenes import open_ground, scene

RIFLE = '{ extends = "bow", reach = 60, speed = 80, damage = 500 }'
ROUSED = ("medium", "high")


def camp(*guards, at=(55, 15.5), toml="", **ground):
    hero = {"name": "p", "type": "player", "side": "players", "at": at, "heading": 180}
    text = f"types.player = {{ health = {ENDLESS}, weapon = {RIFLE} }}\n{toml}"
    world = scene(open_ground(70, 31), text, ground=ground, actors=[*guards, hero])
    world.run(0.5)
    return world


def facing_west(name, y):
    return guard(name, (20.5, y), heading=180)


@pytest.mark.parametrize(("gap", "is_heard"), [(2.8, True), (3.4, False)])
def test_a_silent_kill_behind_a_guard_is_heard_only_within_three_metres(gap, is_heard):
    world = camp(facing_west("S", 15.5), guard("V", (20.5 + gap, 15.5), heading=180))
    world.do("place", actor="p", at=[21.5 + gap, 15.5], gait="creep")
    world.do("context_action", actor="p", target="V", action="stealth_kill")
    world.run_until(lambda: world.events("died"), 3)
    world.run(0.1)
    assert (world.actor("S")["alert"] in ROUSED) is is_heard
    world.run(1)
    assert (world.doing("S") == "idle") is not is_heard


def test_a_wall_keeps_a_fall_silent():
    walls = [{"rect": [0, 16, 70, 17]}]
    world = camp(facing_west("S", 15.2), facing_west("V", 17.8), at=(55, 17.8), patches=walls)
    world.do("shoot", actor="p", target="V")
    world.run(3)
    assert world.events("died") and world.actor("S")["alert"] == "lull"


@pytest.mark.parametrize(
    "shot",
    [{"target": "V"}, {"at": [5, 16.2]}, {"at": [21.5, 18.5]}],
    ids=["a neighbour drops", "a near miss", "an impact"],
)
def test_a_shot_tells_roughly_where_it_came_from(shot):
    neighbours = [facing_west("V", 13.5)] * ("target" in shot)
    world = camp(facing_west("S", 15.5), *neighbours, patches=[{"rect": [20, 18, 22, 19]}])
    world.do("shoot", actor="p", **shot)
    world.run(2)
    assert world.actor("S")["alert"] in ROUSED
    (fact,) = (one for one in world.why("S")["facts"] if one["relation"] == "hostile")
    assert 0 < math.dist(fact["at"][:2], world.at("p")) < 20 and fact["at"][0] > 35


def test_one_who_has_seen_a_killing_stays_wary_for_minutes():
    world = camp(guard("S", (20.5, 10.5), heading=90), guard("V", (20.5, 15.5), heading=270))
    world.do("shoot", actor="p", target="V")
    world.run(2)
    world.do("remove", actor="p")
    assert set(world.story("S", 150, "alert")) <= set(ROUSED)
    world.run_until(lambda: world.actor("S")["alert"] not in ROUSED, 120)


def test_lures_fool_a_guard_twice_and_then_send_him_after_the_thrower():
    world = camp(
        guard("S", (20.5, 15.5), heading=180), at=(33, 27), patches=[{"rect": [30, 25, 36, 26]}]
    )
    alerts = []
    for x in (15, 24, 16, 23):
        world.do("lure", at=[x, 18], by="p")
        alerts.append(set(world.story("S", 12, "alert")))
    assert not alerts[0] & set(ROUSED) and alerts[2] & set(ROUSED)
    assert "wary" in said(world, "talk", "line")
    world.run_until(lambda: world.off("S", "p") < 6, 20)


def test_a_trail_of_lures_leads_nobody_far():
    world = camp(guard("S", (5, 15.5)), at=(68, 1))
    farthest = 0
    for x in range(14, 64, 8):
        world.do("lure", at=[x, 15.5])
        farthest = max(farthest, *(at[0] for at in world.track("S", 13)))
    assert farthest < 45


def test_a_stunned_guard_calls_nobody_until_it_has_recovered():
    world = camp(
        guard("S", (20.5, 15.5), heading=180), guard("T", (12.5, 20.5), heading=180), at=(22, 15.5)
    )
    world.do("damage", target="S", amount=1, by="p", effect="stun")
    world.run(1.3)
    assert not world.events("talk", "S") and not world.events("called_for_help")
    world.run_until(lambda: world.events("called_for_help", "S"), 4)
