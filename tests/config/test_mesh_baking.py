"""Which parts of a mesh become ground and walls, and how they are shared among layers."""

import random
from itertools import pairwise, product

import keep_level
import pytest
from level_files import BOX, LevelFile, cells_at, ground_at, read, refusal, walls_at


def yard():
    level = LevelFile()
    level.sheet((0, 12), (0, 8), 0)
    return level


@pytest.mark.parametrize(
    ("underside", "settings", "ground"),
    [(1.8, "", [0, 2]), (1.7, "", [2]), (1.7, "headroom = 1.5", [0, 2])],
)
def test_ground_needs_headroom(tmp_path, underside, settings, ground):
    level = yard()
    level.box((2, 6), (2, 6), (underside, 2))
    assert ground_at(read(tmp_path, level, settings), 4, 4) == ground


@pytest.mark.parametrize(
    ("rise", "settings", "ground"),
    [(4, "", [1.125]), (4.4, "", []), (6, "max_slope = 60", [1.687])],
)
def test_ground_is_no_steeper_than_max_slope(tmp_path, rise, settings, ground):
    level = yard()
    level.ramp("x", (2, 6), (2, 6), (0, rise))
    assert ground_at(read(tmp_path, level, settings), 3.1, 4) == pytest.approx(ground, abs=0.001)


def test_a_wall_has_cells_on_each_floor_and_takes_none_from_a_doorway(tmp_path):
    level = yard()
    level.box((0, 12), (0, 8), (3.75, 4))
    level.sheet((0, 12), (0, 8), -3)
    for y in ((0, 3), (4, 8)):
        level.box((5, 7), y, (0, 3.75))
        level.box((5, 7), y, (4, 7))
    loaded = read(tmp_path, level)
    assert [walls_at(loaded, x, 1) for x in (4.9, 5.1, 6, 6.9, 7.1)] == [[], *[[0, 4]] * 3, []]
    assert [ground_at(loaded, 6, y) for y in (2.9, 3.1, 3.9, 4.1)] == [
        [-3, 7],
        [-3, 0, 4],
        [-3, 0, 4],
        [-3, 7],
    ]
    assert [cell[:2] for cell in cells_at(loaded, 5.1, 1)[:3]] == [
        cell[:2] for cell in cells_at(loaded, 4.9, 1)
    ]


def test_a_parapet_is_a_wall_and_an_open_edge_is_a_drop(tmp_path):
    level = yard()
    level.box((0, 4), (0, 8), (3.75, 4))
    level.box((4, 4.25), (0, 4), (3.75, 5))
    loaded = read(tmp_path, level)
    assert loaded.grid.layers == 2
    assert [walls_at(loaded, 4.1, y) for y in (2, 6)] == [[4], []]
    assert [ground_at(loaded, 4.1, y) for y in (2, 6)] == [[0], [0]]


def test_the_top_of_a_solid_platform_is_the_lowest_cell_of_its_column(tmp_path):
    level = yard()
    level.box((2, 6), (2, 6), (0, 3))
    loaded = read(tmp_path, level)
    assert [walls_at(loaded, x, 4) for x in (2.1, 2.4, 4)] == [[0], [], []]


def test_a_point_in_a_crate_upstairs_is_not_on_the_floor_below(tmp_path):
    level = yard()
    level.box((0, 12), (0, 8), (3.75, 4))
    level.box((4, 6), (4, 6), (4, 4.8))
    assert [(z, wall) for z, _, wall in cells_at(read(tmp_path, level), 4.1, 5)] == [
        (0, False),
        (3.7, True),
        (4.8, False),
    ]


@pytest.mark.parametrize(("side", "ground"), [(0.5, []), (1, [3])])
def test_the_top_of_a_post_is_too_small_to_be_ground(tmp_path, side, ground):
    level = yard()
    level.box((4, 4 + side), (4, 4 + side), (0, 3))
    assert ground_at(read(tmp_path, level), 4.3, 4.3) == ground


@pytest.mark.parametrize(("inward", "ground"), [(False, [3]), (True, [0])])
def test_the_inside_of_a_box_is_solid_and_a_sealed_room_is_not(tmp_path, inward, ground):
    level = yard()
    level.shape([face[::-1] for face in BOX] if inward else BOX, (2, 8), (2, 6), (0, 3))
    assert ground_at(read(tmp_path, level), 5, 4) == ground


def test_a_face_that_looks_down_is_a_floor_unless_there_is_one_below_it(tmp_path):
    level = LevelFile()
    level.sheet((0, 4), (0, 8), 0)
    level.sheet((4, 8), (0, 8), 0, looks_up=False)
    level.sheet((0, 9), (0, 8), 3, looks_up=False)
    loaded = read(tmp_path, level)
    assert [ground_at(loaded, x, 4) for x in (2, 6, 8.5)] == [[0], [0], []]


def test_a_level_floor_has_one_height_despite_rounding(tmp_path):
    rng, level = random.Random(0), LevelFile()
    for x, y in product(range(6), repeat=2):
        level.sheet((x, x + 1), (y, y + 1), 2.0005 + rng.uniform(-4e-4, 4e-4))
    assert len(set(memoryview(read(tmp_path, level).grid.heights).cast("f"))) == 1


def test_each_storey_of_the_keep_is_in_one_layer(tmp_path):
    loaded = read(tmp_path, keep_level.FILE.read_bytes(), 'exclude = ["sky"]')
    layers = {}
    for x, y in product(range(12, 21), range(10, 20)):
        for height, layer, wall in cells_at(loaded, x + 0.6, y + 0.1):
            layers.setdefault(height, set()).update([] if wall else [layer])
    assert [len(layers[height]) for height in (-4, 0, 4, 8)] == [1, 1, 1, 1]


def test_the_keep_is_what_its_script_writes():
    assert keep_level.FILE.read_bytes() == keep_level.keep(), "run `make keep`"


def test_too_many_floors_are_refused(tmp_path):
    level = LevelFile()
    for floor in range(32):
        level.sheet((0, 2), (0, 2), 2 * floor)
    assert read(tmp_path, level).grid.layers == 32
    level.sheet((0, 2), (0, 2), 64)
    assert "33 floors" in refusal(tmp_path, level)


@pytest.mark.parametrize("seed", range(4))
def test_cells_above_one_another_are_well_apart_whatever_the_order_of_the_faces(tmp_path, seed):
    def spans(rng):
        starts = [rng.uniform(0, 8) for _ in "xyz"]
        return [(start, start + rng.uniform(-4, 4)) for start in starts]

    rng, grids = random.Random(seed), []
    shapes = [(rng.choice("xyb"), spans(rng)) for _ in range(25)]
    for order in (shapes, shapes[::-1]):
        level = yard()
        for kind, given in order:
            level.box(*given) if kind == "b" else level.ramp(kind, *given)
        grids.append(grid := read(tmp_path, level).grid)
    assert (grids[0].heights, grids[0].terrains) == (grid.heights, grid.terrains)
    columns = [grid.surfaces(*at) for at in product(range(grid.width), range(grid.height))]
    assert min(b[0] - a[0] for column in columns for a, b in pairwise(column)) > 1
