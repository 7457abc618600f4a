"""Bodies, blows, shots, falls, bands and groups among floors."""

import math

import pytest
from battles import army, figures, group

from scenes import scene, toml_value

TOUGH = "types.player.health = 100000"
# A hall with a gallery over its east end. The stairs are along the north wall.
HALL = """
    ....123.........
    ....123.........
    ................
    ................
    ................
    ................
    ................
    ................
    ................
    ................
"""
GALLERY = "\n".join(["_______........."] * 10)


def actor(name, kind, at, side="watch", **more):
    return {"name": name, "type": kind, "side": side, "at": at} | more


def hero(*at):
    return actor("hero", "player", at, "players")


def hall(*cast, toml=TOUGH, **details):
    return scene(HALL, toml, floors={3: GALLERY}, actors=cast, **details)


@pytest.mark.parametrize(("z", "swerves"), [(0, True), (3, False)])
def test_a_walker_swerves_only_round_a_body_on_its_own_floor(z, swerves):
    world = hall(actor("a", "soldier", [8.5, 5.5]), actor("b", "soldier", [11.5, 5.5, z]))
    world.do("move", actor="a", to=[14.5, 5.5])
    widest = max(abs(y - 5.5) for _, y in world.track("a", 6))
    assert world.off("a", (14.5, 5.5)) < 0.3 and (widest > 0.1) == swerves
    assert swerves or world.at("b") == (11.5, 5.5)


@pytest.mark.parametrize("kind", ["soldier", "archer", "giant"])
@pytest.mark.parametrize("z", [0, 3])
def test_nobody_is_seen_or_hit_through_a_floor(kind, z):
    world = hall(actor("guard", kind, [10.5, 5.5, z], heading=0), hero(12.5, 5.5))
    world.run(5)
    assert bool(world.events("spotted")) == bool(world.events("hit")) == (z == 0)


def test_a_giant_stoops_under_a_floor_and_is_not_seen_or_shot_above_it():
    giant = actor("giant", "giant", [12.5, 5.5], "players", heading=180)
    world = hall(giant, actor("archer", "archer", [8.5, 5.5, 3], heading=0))
    world.run(3)
    assert not world.events("spotted")
    world.do("place", actor="giant", at=[3.5, 5.5], heading=0)
    world.run_until(lambda: world.events("spotted", "giant"), 3)


@pytest.mark.parametrize(("start", "end"), [(0, 3), (3, 0)])
def test_attackers_take_the_stairs_and_ring_their_enemy_on_its_floor(start, end):
    names = "abcde"
    guards = [actor(name, "soldier", [9.5 + i, 5.5, start]) for i, name in enumerate(names)]
    world = hall(*guards, hero(11.5, 6.5, end))
    for name in names:
        world.do("attack", actor=name, target="hero")
    for _ in world.ticks(12):
        for hit in world.events("hit")[-1:]:
            assert abs(world.z(hit["actor"]) - end) < 0.5
    assert world.events("hit")
    assert all(world.z(name) == end and world.off(name, "hero") < 5 for name in names)


def test_a_guard_chases_a_player_up_the_stairs():
    world = hall(actor("guard", "soldier", [0.5, 8.5], heading=-70), hero(2.5, 1))
    world.run_until(lambda: world.events("spotted"), 3)
    for tick in range(70):
        world.do("place", actor="hero", at=[2.5 + tick * 0.15, 1], velocity=[4.5, 0])
        world.run(1 / 30)
    world.do("place", actor="hero", at=[13, 1], velocity=[0, 0])
    world.log.clear()
    world.run_until(lambda: world.events("hit"), 10)
    assert world.z("guard") == world.z("hero") == 3


def test_an_archer_on_the_gallery_shoots_down_into_the_hall_and_stays_up():
    world = hall(actor("archer", "archer", [7.5, 6.5, 3], heading=180), hero(1.5, 6.5))
    world.run(8)
    assert len(world.events("hit")) >= 2 and world.z("archer") == 3


@pytest.mark.parametrize(("z", "hurt"), [(0, True), (3, False)])
def test_a_blast_does_not_pass_through_a_floor(z, hurt):
    bomb = "parts.weapon.bomb = { extends = 'bow', blast = 6 }\ntypes.player.weapon = 'bomb'"
    victim = actor("victim", "worker", [13.5, 5.5, z], "folk")
    world = hall(victim, hero(8.5, 5.5), actor("mark", "worker", [12.5, 5.5], "folk"), toml=bomb)
    world.do("shoot", actor="hero", target="mark")
    world.run(2)
    struck = {hit["target"] for hit in world.events("hit")}
    assert world.id("mark") in struck and (world.id("victim") in struck) == hurt


@pytest.mark.parametrize(("by", "z"), [([-3, 0], 0), ([3, 0], 3)])
def test_a_body_that_is_thrown_off_the_gallery_falls_to_the_floor_below(by, z):
    world = hall(actor("guard", "soldier", [8.5, 5.5, 3], side="lone"))
    world.do("push", actor="guard", by=by)
    world.run(1.5)
    assert world.z("guard") == z and bool(world.events("landed")) == (z == 0)
    assert (world.actor("guard")["health"] < 100) == (z == 0)


def test_a_fall_stops_at_the_first_floor_below():
    attic = "\n".join(["____________...."] * 10)
    world = scene(HALL, floors={3: GALLERY, 6: attic}, actors=[actor("a", "soldier", [13, 5, 6])])
    world.do("push", actor="a", by=[-3, 0])
    world.run(1.5)
    assert world.z("a") == 3 and [round(e["drop"]) for e in world.events("landed")] == [3]


def test_a_body_that_is_thrown_under_the_gallery_stays_under_it():
    world = hall(actor("guard", "soldier", [5.5, 5.5]))
    world.do("push", actor="guard", by=[4, 0])
    world.run(1)
    assert world.at("guard")[0] > 9 and world.z("guard") == 0


def test_a_band_follows_its_leader_upstairs_and_forms_there():
    band = actor("F", "soldier", [9.5, 6.5], count=3, leader="L", band="diamond")
    world = hall(actor("L", "soldier", [11.5, 6.5]), band)
    world.do("move", actor="L", to=[12.5, 6.5, 3])
    world.run(22)
    assert world.off("L", (12.5, 6.5)) < 0.5
    for member in world.actors():
        assert member["z"] == 3 and math.dist((member["x"], member["y"]), world.at("L")) < 5


@pytest.mark.parametrize(("start", "end"), [(0, 3), (3, 0)])
def test_a_group_marches_by_the_stairs_to_the_place_above_or_below_it(start, end):
    red = army("red", group("soldier", 9, [11.5, 6, start], 0))
    world = hall(toml=f"armies = {toml_value([red])}")
    world.do("group_move", group=1, to=[11.5, 6, end])
    world.run_until(lambda: world.events("group_arrived"), 40)
    world.run(6)
    for figure in figures(world, 1):
        assert figure["z"] == end and math.dist((figure["x"], figure["y"]), (11.5, 6)) < 4


def test_a_group_climbs_to_attack_a_group_above_it():
    red = army("red", group("soldier", 9, [11.5, 6], 0))
    blue = army("blue", group("soldier", 4, [12.5, 6, 3], 180))
    world = hall(toml=f"armies = {toml_value([red, blue])}")
    world.run(3)
    assert not world.events("hit")
    world.do("group_attack", group=1, target=2)
    world.run_until(lambda: world.events("hit"), 40)
    assert world.z(world.events("hit")[0]["actor"]) == 3


def test_a_bombardier_climbs_the_stairs_and_wastes_no_shot_on_the_ceiling():
    world = hall(actor("B", "bombardier", [12, 6, 0]), hero(13, 6, 3))
    world.do("attack", actor="B", target="hero")
    world.run_until(lambda: world.events("attack"), 20)
    assert world.at("B")[0] < 8 or world.z("B") > 0


def test_a_lure_takes_the_guard_on_its_own_floor_though_another_is_nearer():
    world = hall(actor("under", "watchman", [14, 8, 0]), actor("beside", "watchman", [8, 8, 3]))
    world.do("lure", at=[14, 8, 3])
    world.run(2)
    assert [event["actor"] for event in world.events("disturbed")] == [world.id("beside")]
