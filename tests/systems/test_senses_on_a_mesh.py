"""Lines and sounds on a level that comes from a mesh."""

import math
from itertools import product

import pytest

from garrison.server import World

FACES = [(1, 2, 4, 3), (5, 7, 8, 6), (1, 5, 6, 2), (3, 4, 8, 7), (1, 3, 7, 5), (2, 6, 8, 4)]
# Each is x0, y0, z0, x1, y1, z1. A thin wall parts two rooms. Its doorway is 0.9 m wide.
GROUND = [(0, 0, -0.3, 16, 10, 0)]
WALL = [(8.05, 0, 0, 8.2, 1.1, 2.8), (8.05, 2, 0, 8.2, 10, 2.8)]
LOFT = [(0, 0, 2.8, 16, 10, 3)]
DOOR = "map.doors.door = { at = [8.1, 1.3, 0], size = [1, 3] }\n"
THICK = "senses.wall_muffling = 0.1\n"


@pytest.fixture
def level(tmp_path):
    def load(boxes, toml="", guard=(6, 6, 0)):
        lines = []
        for index, box in enumerate(boxes):
            corners = product(box[0::3], box[2::3], box[1::3])
            lines += ["v {} {} {}".format(*corner) for corner in corners]
            lines += ["f " + " ".join(str(8 * index + n) for n in face) for face in FACES]
        (tmp_path / "level.obj").write_text("\n".join(lines))
        actor = f'{{ name = "G", type = "soldier", side = "watch", at = {list(guard)} }}'
        (tmp_path / "level.toml").write_text(f'map.file = "level.obj"\nactors = [{actor}]\n{toml}')
        return World.load(tmp_path / "level.toml")

    return load


def hit(world, start, end):
    return world.query({"what": "line", "from": start, "to": end})["at"]


def hears(world, radius, at=(10, 6, 0)):
    npc = world._game.actors.find_npc("G")
    return world._game.core.perception.in_earshot(npc.handle, *at, radius)


def test_a_line_stops_at_the_very_triangle_and_still_does_after_a_restore(level):
    loaded = level(GROUND + WALL + LOFT)
    for world in (loaded, World.restore(loaded.save())):
        assert hit(world, [6, 6], [10, 6]) == [8.05, 6, 1.6]
        assert hit(world, [10, 6], [6, 6]) == [8.2, 6, 1.6]
        assert hit(world, [6, 6, 0], [6, 6, 9]) == [6, 6, 2.8]
        assert hit(world, [6, 1.5], [10, 1.5]) is None
        assert hit(world, [6, 6, 4], [10, 6, 4]) is None


def test_a_shut_door_leaves_no_slit_and_does_not_reach_the_floor_above(level):
    world = level(GROUND + WALL + LOFT, DOOR)
    across = [1.11 + step * 0.04 for step in range(23)]
    assert all(hit(world, [6, y], [10, y]) for y in across)
    assert hit(world, [6, 1.5, 4], [10, 1.5, 4]) is None
    world.command({"do": "door", "door": "door", "state": "open"})
    assert not any(hit(world, [6, y], [10, y]) for y in across)


@pytest.mark.parametrize("lintel", [[], [(8.05, 1.1, 2.2, 8.2, 2, 2.8)]])
def test_a_shut_door_ends_at_its_lintel(level, lintel):
    world = level(GROUND + WALL + lintel, DOOR)
    assert (hit(world, [6, 1.5, 4], [10, 1.5, 4]) is None) == bool(lintel)


def test_a_painted_wall_stops_lines(level):
    world = level(GROUND)
    assert hit(world, [1, 6], [15, 6]) is None
    world.command({"do": "set_cells", "rect": [12, 0, 13, 10], "glyph": "#"})
    assert hit(world, [1, 6], [15, 6]) == [12, 6, 1.6]


def test_a_wall_with_two_faces_muffles_once(level):
    world = level([*GROUND, (8, 0, 0, 8.6, 10, 2.8), *LOFT])
    assert (hears(world, 9.9), hears(world, 10.1)) == (False, True)


def test_sound_comes_through_a_narrow_doorway(level):
    way = 2 * math.hypot(2, 4)
    world = level(GROUND + WALL + LOFT, THICK)
    assert (hears(world, 0.9 * way), hears(world, 1.3 * way)) == (False, True)
    world = level(GROUND + WALL + LOFT, THICK + DOOR)
    assert (hears(world, 1.3 * way), hears(world, 1.3 * way / 0.6)) == (False, True)


@pytest.mark.parametrize(("height", "heard"), [(1.1, True), (2.8, False)])
def test_sound_crosses_a_fence_in_the_doorway(level, height, heard):
    world = level([*GROUND, *WALL, *LOFT, (8.05, 1.1, 0, 8.2, 2, height)], THICK)
    assert hears(world, 14) == heard


@pytest.mark.parametrize(("end", "heard"), [(12, True), (16, False)])
def test_sound_drops_over_the_edge_of_a_gallery(level, end, heard):
    world = level([*GROUND, (0, 0, 2.8, end, 10, 3)], THICK, guard=(9, 5, 0))
    assert hears(world, 12, (9, 5, 3)) == heard
