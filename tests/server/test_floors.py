"""A level with floors is saved, restored and reloaded with every point's height."""

import gzip
import os
from functools import partial
from pathlib import Path

import msgpack
import pytest
from chaos import check_random_commands
from pins import restored
from storeys import DOWN, HALL, LOFT, UP, guard, hall

from garrison.components.plain_data import pack_plain, unpack_plain
from garrison.components.records import SPOT, from_extension
from garrison.native import Spot
from garrison.server import World
from garrison.server.world.reloading import find_edits
from scenes import Scene, load_text, scene_text, toml_value

# A deck over the outpost's yard. It is level with the top of the tower, which leads onto it.
DECK = [" " * 29 + ("." * 28 if 6 <= row < 25 else " " * 28) + " " * 7 for row in range(40)]
DECKED = f'extends = "outpost"\nmap.floors = {toml_value([{"height": 4, "rows": DECK}])}'


def test_a_restored_world_goes_on_as_the_saved_one_does():
    areas = {"house": {"rect": [0, 0, 20, 8], "alarm": {"side": "watch"}}}
    walker = guard([6.5, 1.5], "T", route=[[6.5, 1.5, 0], [9.5, 1.5, 3]])
    world = hall(guard(UP), walker, guard(DOWN, "U"), areas=areas)
    world.do("move", actor="U", to=[15.5, 6.5, 3])
    world.do("lure", at=[8.5, 6.5, 3])
    world.do("set_cells", rect=[17, 0, 19, 2], height=3.5, z=3)
    for second in range(12):
        if second == 5:
            world.do("trip_alarm", area="house", at=[18.5, 6.5, 3])
        copy = World.restore(world.save(), audit=True)
        assert copy.digest() == world.digest()
        assert copy.step(30) == world.step(30) and copy.digest() == world.digest()


def test_the_digest_tells_posts_on_two_floors_apart():
    worlds = hall(guard(DOWN)), hall(guard(DOWN))
    for world, goal in zip(worlds, (UP, DOWN), strict=True):
        world.do("move", actor="S", to=goal)
    assert worlds[0].digest() != worlds[1].digest()


def test_a_plugins_data_keeps_the_height_of_a_point():
    back = unpack_plain(pack_plain({"seen": [Spot(1, 2, 3)], Spot(4, 5, 6): (7, 8)}))
    (_, [seen]), (key, pair) = back.items()
    assert (seen, seen.z, key.z) == ((1, 2), 3, 6) and type(pair) is tuple


def test_a_damaged_point_is_refused():
    with pytest.raises(ValueError, match="three floats"):
        msgpack.unpackb(msgpack.packb(msgpack.ExtType(SPOT, b"short")), ext_hook=from_extension)


def test_an_old_snapshot_with_heights_goes_on_with_its_new_columns_at_zero():
    """Its map has one layer, where a height never chooses a surface."""
    world = World.restore(restored("outpost").save(), audit=True)
    heights = lambda: {actor["name"]: actor["z"] for actor in world.actors()}  # noqa: E731
    on_the_tower = [name for name, z in heights().items() if z == 4]
    world.step(90)
    assert on_the_tower and all(heights()[name] == 4 for name in on_the_tower)


def test_what_version_4_stored_of_floors_comes_back():
    saved = gzip.decompress((Path(__file__).parent / "stored/4/snapshot.gz").read_bytes())
    world = Scene(World.restore(saved, audit=True))
    assert (world.z("saved"), world.z("guard")) == (3, 0)
    world.run_until(lambda: world.events("arrived", "guard"), 30)
    assert world.z("guard") == 3


@pytest.mark.parametrize(
    ("floors", "differs"),
    [({3: LOFT}, False), ({3.2: LOFT}, True), ({3: LOFT.replace("..\n", "#_\n")}, True)],
)
def test_a_reload_notices_an_edit_to_a_floor(tmp_path, floors, differs):
    (path := tmp_path / "hall.toml").write_text(scene_text(HALL, floors={3: LOFT}))
    world = World.load(path)
    path.write_text(scene_text(HALL, floors=floors))
    edited = World._read(path, None, None)
    assert find_edits(world, edited.scenario, edited.grid).changed == ["map"] * differs


@pytest.mark.parametrize("seed", range(int(os.environ.get("CHAOS_SEEDS", "2"))))
def test_random_commands_on_floors_break_nothing_and_survive_saving(seed):
    check_random_commands(seed, partial(load_text, DECKED))
