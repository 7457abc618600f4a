"""What a player tries in order to win with no risk, and how NPCs answer it."""

import math

import pytest
from fights import ENDLESS, arena, foe, mob, npcs, said
from guards import YARD, guard, sound

from garrison.server import CommandError
from scenes import open_ground, scene

ARCHER = f'types.player = {{ health = {ENDLESS}, weapon = {{ extends = "bow", damage = 5 }} }}\n'


def hero(at):
    return {"name": "p", "type": "player", "side": "players", "at": at}


def stab(world, target="S"):
    world.do("context_action", actor="p", target=target, action="stealth_kill")


def test_a_guard_that_has_only_just_lost_sight_of_its_enemy_is_not_unaware():
    world = scene("..S.+.p", ground={"doors": {"d": {"at": [4.5, 0.5], "state": "open"}}})
    world.run_until(lambda: world.doing("S") in ("attack", "circle_target"), 5)
    world.do("door", door="d", state="locked")
    world.run_until(lambda: world.doing("S") != "attack", 8)
    assert all("stealth_kill" not in world.actor("S")["context"] for _ in world.ticks(1))


@pytest.mark.parametrize(("x", "kills"), [(31.4, False), (29.6, True)])
def test_a_highly_alert_guard_can_be_stabbed_only_from_behind(x, kills):
    still = "types.soldier.tree = 'still'\ntrees.still.entries = [{ step = 'wait' }]"
    world = scene(YARD, still, actors=[guard(heading=0)])
    sound(world, "gunfire", [45, 15.5])
    world.run(0.5)
    world.do("spawn", **hero([x, 15.5]))
    if kills:
        stab(world)
    else:
        with pytest.raises(CommandError, match="on its guard"):
            stab(world)
    assert world.actor("S")["alive"] is not kills


@pytest.mark.parametrize("bodies", [1, 2])
def test_a_second_body_makes_a_guard_wary(bodies):
    fallen = [guard(f"V{n}", (38, 13 + 5 * n)) for n in range(bodies)]
    world = scene(YARD, actors=[guard(heading=0), *fallen])
    for one in fallen:
        world.do("damage", target=one["name"], amount=1000)
    world.run(90)
    assert (world.actor("S")["alert"] == "medium") is (bodies == 2)


def test_an_area_that_forgets_does_not_hide_one_who_shoots_from_it():
    ground = {"areas": {"woods": {"rect": [40, 0, 50, 30], "forgets": ["players"]}}}
    world = scene(YARD, ARCHER, ground=ground, actors=[guard(heading=0), hero([42, 15.5])])
    world.run(3)
    assert not world.events("spotted")
    world.do("shoot", actor="p", target="S")
    world.run_until(lambda: world.events("hit", "S"), 10)
    world.run(25)
    assert world.actor("S")["target"] is None


def test_one_who_runs_and_shoots_over_its_shoulder_is_caught():
    world = scene(open_ground(160, 9), ARCHER, actors=[mob(3, at=(4, 4)), hero([14, 4.5])])
    for tick in world.ticks(28):
        world.do("place", actor="p", at=[14 + 4.5 * tick / 30, 4.5], velocity=[4.5, 0])
        if tick % 75 == 1:
            world.do("shoot", actor="p", target=npcs(world)[0]["id"])
    assert world.id("p") in said(world, "hit", "target")


def test_those_who_shelter_stay_down_while_the_archer_keeps_its_perch():
    patches = [{"rect": [30, 14, 33, 17], "glyph": "T"}, {"rect": [22, 9, 26, 11]}]
    ground = {"legend": {"T": {"height": 3}}, "patches": patches}
    world = scene(
        YARD, ARCHER, ground=ground, actors=[foe("soldier", (20, 15)), hero([30.4, 15.5])]
    )
    for _ in range(3):
        world.do("shoot", actor="p", target="A")
        world.run(2.5)
    assert world.story("A", 90) == ["seek_shelter"]
    world.do("place", actor="p", at=[48, 28])
    world.run_until(lambda: world.doing("A") != "seek_shelter", 20)


def test_nobody_hides_from_a_shooter_that_is_dead():
    fight = arena({"extends": "rifleman"}, player={"weapon": "bow"})
    for _ in range(2):
        fight.do("shoot", actor="p", target="A")
        fight.run(2.2)
    fight.do("damage", target="p", amount=2 * ENDLESS)
    assert "seek_shelter" not in fight.story("A", 10)


def test_a_bang_that_keeps_being_thrown_stops_drawing_a_guard():
    world = scene(YARD, actors=[guard(at=(25, 15))])
    nearest = []
    for x in (10, 40, 10, 40):
        sound(world, "gunfire", [x, 15])
        nearest.append(min(math.dist(at, (x, 15)) for at in world.track("S", 40)))
    assert max(nearest[:2]) < 3 and min(nearest[2:]) > 5


def test_a_racket_that_goes_on_is_not_taken_for_a_trick():
    world = scene(open_ground(120, 9), actors=[guard(at=(3, 4))])
    for turn in range(12):
        sound(world, "gunfire", [20 + 7 * turn, 4])
        world.run(2)
    assert world.at("S")[0] > 80
