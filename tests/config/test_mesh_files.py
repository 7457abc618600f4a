"""Reading glTF, GLB and OBJ: their triangles, and what is said about a bad file."""

import random
import subprocess
import sys

import numpy as np
import pytest
from level_files import LevelFile, ground_at, load, read, refusal

from garrison.config.maps.mesh import reading
from garrison.config.maps.mesh.polygons import Triangulator
from garrison.native import unit_vector
from garrison.server import ScenarioError

SQUARE = "v 0 0 0\nv 0 0 4\nv 4 0 4\nv 4 0 0\nf 1 2 3 4\n"
INSTANCING = "EXT_mesh_gpu_instancing"


def yard():
    level = LevelFile()
    level.box((0, 10), (0, 8), (-0.5, 0), "floor")
    return level


def test_the_files_axes_are_ours_with_y_and_z_changed_over(tmp_path):
    loaded = read(tmp_path, "v 100 7 -20\nv 100 7 -18\nv 104 7 -18\nv 104 7 -20\nf 1 2 3 4")
    assert loaded.scenario.map.origin == (100, -20)
    assert (loaded.grid.width, loaded.grid.height, loaded.scenario.map.max_step) == (16, 8, 0.5)
    assert ground_at(loaded, 103, -19) == [7]


def test_a_file_in_centimetres_with_z_up_is_not_mirrored(tmp_path):
    text = "v 0 0 300\nv 400 0 300\nv 400 200 300\nv 0 200 300\nf 1 2 3 4"
    loaded = read(tmp_path, text, 'up = "z"\nscale = 0.01\ncell = 0.5')
    assert (loaded.scenario.map.origin, loaded.grid.width) == ((0, -2), 8)
    assert ground_at(loaded, 1, -1) == [3]


@pytest.mark.parametrize(
    "text",
    [
        SQUARE.replace(" ", "\t").replace("\n", " \r\n  "),
        SQUARE.replace("\n", "\r"),
        "\ufeff" + SQUARE,
        SQUARE.encode("utf-16"),
        b"o caf\xe9\n" + SQUARE.encode(),
        "mtllib ../gone.mtl\nusemtl x\nvt 0 0\n" + SQUARE.replace("f 1 2 3", "f 1/1/9 2//1 3/1"),
        SQUARE.replace("f 1 2 3 4", "f -4 -3 -2 -1 # a floor\nv 9 9 9"),
        SQUARE.replace("f 1 2 3 4", "f 1 2 \\\n 3 4"),
        SQUARE.replace("v 4 0 4", "v 4.0e0 -0. +4 0.5 0.5 0.5"),
    ],
)
def test_an_obj_reads_the_same_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text).grid == read(tmp_path, SQUARE).grid


@pytest.mark.parametrize("first", range(6))
def test_a_concave_face_keeps_its_outline(tmp_path, first):
    outline = [(0, 0), (0, 8), (4, 8), (4, 4), (8, 4), (8, 0)]
    text = "".join(f"v {x} 0 {y}\n" for x, y in outline[first:] + outline[:first])
    loaded = read(tmp_path, text + "f 1 2 3 4 5 6")
    heights = [ground_at(loaded, x, y) for x, y in ((1, 7), (7, 1), (3.9, 3.9), (4.6, 4.6))]
    assert heights == [[0], [0], [0], []]


@pytest.mark.parametrize("seed", range(5))
def test_the_triangles_of_a_star_cover_just_its_area(seed):
    rng, count = random.Random(seed), 10 + 7 * seed
    rays = np.array([unit_vector(360 * corner / count) for corner in range(count)])
    x, y = (rays * [[rng.uniform(1, 9)] for _ in rays]).T
    vertices = np.roll(np.column_stack((x, y, 0 * x)), seed, axis=1)
    a, b, c = vertices[Triangulator(vertices).triangles(np.arange(count)[None]).T]
    twice_the_area = (x * np.roll(y, -1) - y * np.roll(x, -1)).sum()
    assert np.abs(np.cross(b - a, c - a)).sum() == pytest.approx(twice_the_area)


def test_glb_and_both_kinds_of_gltf_give_the_same_level(tmp_path):
    level = yard()
    (tmp_path / "the data.bin").write_bytes(level.data)
    level.document["images"] = [{"uri": "gone.png"}, 7]
    level.document["meshes"][0]["primitives"][0]["material"] = 5
    level.document["extensionsRequired"] = ["KHR_texture_basisu"]
    grids = [read(tmp_path, f).grid for f in (level, level.gltf(), level.gltf("the%20data.bin"))]
    assert grids[0] == grids[1] == grids[2]


def test_a_child_moves_with_its_parents_and_a_mirrored_one_stays_outside_out(tmp_path):
    level = yard()
    turned = level.empty("", (8, 0, 0), heading=90)
    mirror = level.node(parent=turned, matrix=[-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 4, 1, 0, 1])
    level.box((0, 2), (0, 1), (2, 2.5), parent=mirror)
    loaded = read(tmp_path, level)
    assert [ground_at(loaded, 7.5, y) for y in (1.5, 3)] == [[0], [0, 3.5]]


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])])
def test_strips_and_fans(tmp_path, mode, order):
    level = yard()
    level.node(mesh=level.mesh([(0, 0, 3), (0, 4, 3), (4, 4, 3), (4, 0, 3)], order, mode))
    loaded = read(tmp_path, level)
    assert {tuple(ground_at(loaded, *at)) for at in ((2, 0.5), (0.5, 2), (3.5, 2), (2, 3.5))} == {
        (0, 3)
    }


def test_each_instance_is_there(tmp_path):
    level = yard()
    places = {"TRANSLATION": level.accessor([(0, 0, 0), (5, 1, 0)])}
    level.box((1, 2), (1, 2), (3, 4), extensions={INSTANCING: {"attributes": places}})
    loaded = read(tmp_path, level)
    assert [ground_at(loaded, x, 1.5) for x in (1.5, 4, 6.5)] == [[0, 4], [0], [0, 5]]


def test_quantized_positions_are_read(tmp_path):
    level = LevelFile()
    level.node(mesh=level.mesh([(0, 0, 0), (0, 1, 0), (1, 1, 0)], range(3)), scale=[8, 8, 8])
    position = level.accessor([(0, 0, 0), (0, 0, 65535), (65535, 0, 65535)], "H")
    level.document["accessors"][position]["normalized"] = True
    plain = read(tmp_path, level).grid
    level.document["meshes"][0]["primitives"][0]["attributes"]["POSITION"] = position
    level.document["extensionsRequired"] = ["KHR_mesh_quantization"]
    assert read(tmp_path, level).grid == plain


def test_an_object_is_left_out_with_its_children_and_its_copies(tmp_path):
    level = yard()
    level.box((0, 2), (0, 2), (3, 4), "branch", parent=level.empty("Tree.001"))
    level.box((4, 6), (0, 2), (3, 4), "treehouse")
    assert ground_at(read(tmp_path, level), 1, 1) == [0, 4]
    loaded = read(tmp_path, level, 'exclude = ["tree", "flor"]')
    assert [ground_at(loaded, x, 1) for x in (1, 5)] == [[0], [0, 4]]
    assert ['did you mean "floor"' in warning.message for warning in loaded.warnings] == [True]


@pytest.mark.parametrize("start", ["o Sky_dome", "g outside sky_dome"])
def test_an_obj_object_or_group_is_left_out(tmp_path, start):
    text = f"{SQUARE}{start}\nv 0 9 0\nv 0 9 9000\nv 9000 9 0\nf 5 6 7\n"
    assert start[2:] in refusal(tmp_path, text)
    assert read(tmp_path, text, 'exclude = ["sky*"]').grid.width == 16


def spoilt(table, index, **keys):
    level = yard()
    level.document[table][index] |= keys
    return level


def requiring(extension):
    level = yard()
    level.document["extensionsRequired"] = [extension]
    return level


def with_nan():
    level = yard()
    level.data = b"\xff" * 4 + level.data[4:]
    return level


@pytest.mark.parametrize(
    ("mesh", "cause"),
    [
        (b"", "a.obj: is empty"),
        ("# nothing\nv 0 0 0", "has no triangles"),
        ("version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (SQUARE[:-5], "a.obj:5: a face should be three or more"),
        (SQUARE.replace("4 0 4", "4 nan 4"), "a.obj:3: a vertex should be three finite numbers"),
        (SQUARE.replace("4 0 4", "4,5 0,0 4,5"), "a.obj:3: a vertex should be"),
        (SQUARE.replace("4 0 4", "4 1e999 4"), "not a finite number"),
        (SQUARE.replace("3 4", "3 9"), "has vertex 9, but the file has only 4"),
        (SQUARE.replace("3 4", "3 -9"), "a.obj:5: a face counts back"),
        (SQUARE.replace("4", "4000").replace("3 4000", "3 4"), "set scale = 0.01"),
        ("v 0 0 0\nv 4 0 0\nv 4 4 0\nf 1 2 3", 'no walkable ground.*up = "z".*scale'),
        (yard().glb()[:-9], "a.glb: is cut short"),
        (yard().glb()[:7], "a.glb: is cut short"),
        (yard().gltf()[:-9], "a.gltf:1: is cut short"),
        (yard().gltf("gone.bin"), 'a.gltf: its buffer "gone.bin" cannot be read'),
        (with_nan(), 'object "floor" has a vertex that is not a finite number'),
        (requiring("KHR_draco_mesh_compression"), 'extension "KHR_draco_mesh_compression"'),
        (spoilt("nodes", 0, children=[0]), "is its own ancestor"),
        (spoilt("nodes", 0, mesh=4), r"refers to meshes\[4\]"),
        (spoilt("nodes", 0, scale=[1, float("nan"), 1]), r"nodes\[0\].scale\[1\].*finite"),
        (spoilt("accessors", 0, count=1 << 40), r"accessors\[0\] does not fit"),
        (spoilt("accessors", 0, count=3), "should have indexes from 0 to 2"),
        (spoilt("accessors", 1, count=1 << 40), "limits.mesh_triangles"),
        (spoilt("bufferViews", 0, byteLength=9999), r"buffers\[0\] is cut short"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, mesh, cause):
    with pytest.raises(ScenarioError, match=cause):
        read(tmp_path, mesh)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("[limits]\nmesh_triangles = 23", "has 24 triangles"),
        ("[limits]\nmesh_cells = 2000", "limits.mesh_cells"),
        ("origin = [1, 1]", "map.origin: does not apply"),
        ("max_step = 2", "less than headroom"),
    ],
)
def test_limits_and_settings(tmp_path, settings, cause):
    level = yard()
    level.box((0, 2), (0, 2), (3, 4))
    assert cause in refusal(tmp_path, level, settings)
    read(tmp_path, level, "[limits]\nmesh_triangles = 24\nmesh_cells = 2560")


def test_faces_that_would_take_minutes_to_bake_are_refused_at_once(tmp_path):
    text = "v 0 0 0\nv 0 0 900\nv 900 0 0\n" + "f 1 2 3\n" * 5000
    assert "so many faces over each other" in refusal(tmp_path, text)


def test_a_flat_level_in_centimetres_or_one_far_from_the_origin_gets_the_right_hint(tmp_path):
    square = "v {0} 0 0\nv {0} 0 600\nv {1} 0 600\nv {1} 0 0\nf 1 2 3 4\n"
    [warning] = read(tmp_path, square.format(0, 600), "cell = 2").warnings
    assert "set scale = 0.01" in warning.message
    assert "Move it to the origin" in refusal(tmp_path, square.format(2e6, 2e6 + 600))


def test_a_level_on_its_side_or_in_centimetres_gets_a_hint(tmp_path):
    level = yard()
    level.box((0, 10), (0, 1), (0, 3))
    assert not read(tmp_path, level).warnings
    assert 'try up = "y"' in read(tmp_path, level, 'up = "z"').warnings[0].message
    assert "set scale = 1" in read(tmp_path, level, "scale = 100\ncell = 9").warnings[0].message


@pytest.mark.parametrize(
    "uri",
    [
        "../b.bin",
        "%2e%2e/b.bin",
        "..\\b.bin",
        "link.bin",
        "up/b.bin",
        "{}/b.bin",
        "file://{}/b.bin",
    ],
)
def test_a_buffer_outside_the_meshs_folder_is_not_read(tmp_path, uri):
    level, folder = yard(), tmp_path / "level"
    (folder / "data").mkdir(parents=True)
    for path in (tmp_path / "b.bin", folder / "data" / "b.bin"):
        path.write_bytes(level.data)
    (folder / "link.bin").symlink_to(tmp_path / "b.bin")
    (folder / "up").symlink_to(tmp_path)
    assert "not a file in the mesh's own folder" in refusal(
        folder, level.gltf(uri.format(tmp_path))
    )
    read(folder, level.gltf("data/b.bin"))


def test_a_mesh_is_baked_again_only_when_it_or_its_settings_change(tmp_path, monkeypatch):
    bakes, bake = [], reading.bake_level
    monkeypatch.setattr(reading, "bake_level", lambda *given: bakes.append(1) or bake(*given))
    level = yard()
    (tmp_path / "b.bin").write_bytes(level.data)
    first = read(tmp_path, level.gltf("b.bin"))
    assert first.files[-2:] == [tmp_path / "a.gltf", tmp_path / "b.bin"]
    assert read(tmp_path, level.gltf("b.bin"), "nodes.n.at = [1, 1]").grid == first.grid
    assert len(bakes) == 1
    (tmp_path / "b.bin").write_bytes(level.data.replace(b"\x80\x3f", b"\x00\x40"))
    assert read(tmp_path, level.gltf("b.bin")).grid.width == 80
    assert read(tmp_path, level.gltf("b.bin"), "cell = 0.5").grid.width == 40


def test_a_world_does_not_need_the_file_again(tmp_path):
    level = yard()
    level.box((4, 5), (0, 8), (0, 3))
    world = load(tmp_path, level)
    (tmp_path / "a.glb").unlink()
    (tmp_path / "saved").write_bytes(world.save())
    line = {"what": "line", "from": [1, 1, 1], "to": [9, 1, 1]}
    code = f"""import sys, garrison.server as s
print(s.World.restore(open("saved", "rb").read()).query({line})["clear"], "numpy" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path) == b"False False\n"


def test_a_damaged_file_loads_or_is_refused(tmp_path):
    rng, text = random.Random(1), yard().gltf()
    digits = [at for at, letter in enumerate(text) if letter.isdigit()]
    outcomes = set()
    for at in rng.choices(digits, k=40):
        try:
            damaged = text[:at] + rng.choice(["7", "-1", "1e30", '""', "[]"]) + text[at + 1 :]
            outcomes.add(bool(read(tmp_path, damaged).grid.layers))
        except ScenarioError:
            outcomes.add(False)
    assert outcomes == {True, False}
