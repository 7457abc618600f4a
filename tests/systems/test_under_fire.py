"""What NPCs do about fire that they cannot return."""

import pytest
from fights import ENDLESS, foe, mob, npcs, said

from scenes import open_ground, scene

ARCHER = f'types.player = {{ health = {ENDLESS}, weapon = {{ extends = "bow", damage = 10 }} }}\n'


def sniped(guards, at, toml="", **ground):
    hero = {"name": "p", "type": "player", "side": "players", "at": at, "heading": 180}
    return scene(open_ground(60, 30), ARCHER + toml, ground=ground, actors=[guards, hero])


def snipe(world, seconds):
    for tick in world.ticks(seconds):
        if tick % 75 == 1 and (alive := npcs(world)):
            nearest = min(alive, key=lambda one: world.off("p", (one["x"], one["y"])))
            world.do("shoot", actor="p", target=nearest["id"])


ROCK = {"legend": {"T": {"height": 3}}, "patches": [{"rect": [30, 14, 33, 17], "glyph": "T"}]}


@pytest.mark.parametrize("kind", ["soldier", "wolf"])
@pytest.mark.parametrize("walls", [[{"rect": [22, 9, 26, 11]}], []], ids=["wall", "open"])
def test_those_shot_from_a_rock_get_out_of_the_line_of_fire(kind, walls):
    world = sniped(
        mob(3, kind, (20, 15)), [30.4, 15.5], **ROCK | {"patches": ROCK["patches"] + walls}
    )
    snipe(world, 30)
    assert len(npcs(world)) == 3 and 1 <= len(world.events("hit", "p")) <= 4


def test_one_that_has_taken_shelter_fights_when_the_archer_comes_down():
    world = sniped(foe("soldier", (20, 15)), [30.4, 15.5], **ROCK)
    snipe(world, 12)
    assert world.doing("A") == "seek_shelter"
    x, y = world.at("A")
    world.do("place", actor="p", at=[x - 2 if x > 3 else x + 2, y])
    world.run_until(lambda: world.events("attack", "A"), 6)


def test_guards_sally_out_of_their_area_at_an_archer_just_beyond_it_and_then_go_back():
    guards = mob(3, at=(15, 15)) | {"pursuit_area": "camp"}
    world = sniped(guards, [27, 15], areas={"camp": {"rect": [0, 0, 20, 30]}})
    snipe(world, 10)
    assert world.id("p") in said(world, "hit", "target")
    world.do("place", actor="p", at=[58, 15])
    world.run(40)
    assert all(one["x"] < 20 for one in npcs(world))


def test_a_guard_that_may_not_sally_takes_cover():
    guard = foe("soldier", (15, 15), pursuit_area="camp")
    ground = {"areas": {"camp": {"rect": [0, 0, 20, 30]}}, "patches": [{"rect": [9, 8, 10, 13]}]}
    world = sniped(guard, [29, 15], "types.soldier.pursuit.sally = 0", **ground)
    snipe(world, 20)
    assert world.doing("A") == "seek_shelter" and len(world.events("hit", "p")) <= 3


@pytest.mark.parametrize("kind", ["constable", "spider"])
def test_one_that_would_only_stare_does_not_when_it_is_shot(kind):
    world = sniped(foe(kind, (10, 15)), [23, 15])
    snipe(world, 8)
    assert world.events("attack", "A") or world.off("A", (10, 15)) > 5
