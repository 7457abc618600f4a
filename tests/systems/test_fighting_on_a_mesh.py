"""Shots and armies on a level that comes from a mesh."""

import pytest
from battles import army, group
from level_files import LevelFile, load

from scenes import Scene


@pytest.mark.parametrize(("parapet", "shoots"), [(1.1, True), (1.9, False)])
def test_an_archer_shoots_over_a_parapet_that_he_can_see_over(tmp_path, parapet, shoots):
    level = LevelFile()
    level.box((0, 20), (0, 10), (-1, 0))
    level.box((0, 6), (0, 10), (3.8, 4))
    level.box((5.8, 6), (0, 10), (4, 4 + parapet))
    world = Scene(load(tmp_path, level))
    world.do("spawn", type="archer", side="watch", name="A", at=[5.3, 5, 4])
    world.do("spawn", type="player", side="players", name="p", at=[14, 5, 0])
    world.run(8)
    assert bool(world.events("hit")) == shoots


def test_armies_that_are_given_no_place_form_up_on_the_same_ground(tmp_path):
    level = LevelFile()
    level.box((0, 22), (0, 20), (-1, 0))
    level.box((25, 60), (0, 20), (-1, 0))
    world = Scene(load(tmp_path, level))
    for side in ("red", "blue"):
        world.do("raise_army", **army(side, group(count=9)))
    assert len(world.actors()) == 18
    assert all(actor["x"] > 25 for actor in world.actors())
