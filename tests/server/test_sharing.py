"""Worlds of one scenario share what never changes, and nothing else."""

import asyncio
import gc
import weakref

import msgpack
import pytest

from garrison.config.loading.loader import shipped_scenarios
from garrison.config.loading.stored import packed_scenario
from garrison.native import xyz
from garrison.native._core import lib
from garrison.server import World
from garrison.server.worlds import pacing


def cell_memory(world):
    pointer = world._game.core.map._world
    return lib.gar_map_terrains(pointer), lib.gar_map_heights(pointer)


def edit(world):
    x, y, z = xyz(world._game.actors.find("thief").position)
    world.command({"do": "set_cells", "rect": [x + 1, y + 1, x + 3, y + 3], "glyph": "#"})
    world.command({"do": "set_cells", "rect": [x - 1, y - 1, x + 1, y + 1], "height": z + 0.3})
    for door in world._game.scenario.map.doors:
        world.command({"do": "door", "door": door, "state": "locked"})


def test_built_and_restored_worlds_share_one_level():
    first, second = World.load("keep", seed=1), World.load("keep", seed=2)
    restored = [World.restore(world.save()) for world in (first, second)]
    for world in (second, *restored):
        assert world._game.level is first._game.level
        assert world._drawn is first._drawn
        assert cell_memory(world) == cell_memory(first)
    one, two = (world._game.scenario for world in restored)
    assert one.map is two.map and one.trees is two.trees
    assert [world.digest() for world in restored] == [first.digest(), second.digest()]


def test_an_edit_shows_in_one_world_and_the_others_outlive_it():
    alone = World.load("keep")
    alone.step(60)
    expected = alone.digest()
    del alone
    edited, other = World.load("keep"), World.load("keep")
    before = edited._game.core.map.terrains(), edited._game.core.map.heights()
    edit(edited)
    assert edited._game.core.map.terrains() != before[0]
    assert edited._game.core.map.heights() != before[1]
    later = World.load("keep")
    assert cell_memory(later) == cell_memory(other) != cell_memory(edited)
    assert World.restore(edited.save()).digest() == edited.digest()
    del edited
    gc.collect()
    for world in (other, later):
        world.step(60)
        assert world.digest() == expected


def test_a_long_answer_outlasts_the_cells_that_it_began_on():
    world, other = World.load("keep"), World.load("keep")
    ground, cells = world._game.core.map, other._game.core.map
    ground._strip_rows = 8
    strips = ground.strips()
    expected = [strip.runs(0) for strip in strips]
    ground.paint(0, 0, 0, 1, 1, 1, 2.0)
    cells.paint(0, 0, 0, cells.width, cells.height, 1, 9.0)
    assert [strip.runs(0) for strip in strips] == expected


def test_what_is_shared_is_freed_with_the_last_world(tmp_path):
    (path := tmp_path / "own.toml").write_text("[map]\nsize = [13, 17]\n")
    world = World.restore(World.load(path).save())
    game = world._game
    held = [weakref.ref(one) for one in (game.level, game.scenario, world._shared_drawn)]
    del world, game
    gc.collect()
    assert [one() for one in held] == [None] * 3


def test_two_meshes_that_are_read_together_are_not_mixed_up(tmp_path, monkeypatch):
    monkeypatch.setattr(pacing, "TURN_SECONDS", 0)
    monkeypatch.setattr(pacing, "HEAD_START", 0)
    paths = [tmp_path / "small.obj", tmp_path / "large.obj"]
    for path, side in zip(paths, (10, 20), strict=True):
        path.write_text(f"v 0 0 0\nv 0 0 {side}\nv {side} 0 {side}\nv {side} 0 0\nf 1 2 3 4\n")

    async def main():
        return await asyncio.gather(*(pacing.paced(lambda at=at: World.load(at)) for at in paths))

    small, large = asyncio.run(main())
    assert large._game.size[0] == 2 * small._game.size[0]


@pytest.mark.parametrize("name", shipped_scenarios())
def test_a_scenario_is_stored_as_its_dump_and_play_leaves_it_alone(name):
    world = World.load(name)
    scenario = world._game.scenario
    stored = b"".join(packed_scenario(scenario))
    world.step(30)
    assert stored == msgpack.packb(scenario.model_dump(mode="json"))
