"""Meshes in each format: one is refused with its faults, or bakes into a world that runs."""

import json

from damage import in_bytes, in_data, in_text
from level_files import LevelFile

from garrison.server import ScenarioError, World

LIMITS = "[limits]\nactors = 64\nmap_side = 300\nmesh_triangles = 5000\nmesh_cells = 400000\n"
SETTINGS = {
    "scale": [0.1, 3],
    "up": ["z"],
    "cell": [0.05, 0.3, 7],
    "max_step": [0, 1.7],
    "max_slope": [0, 85],
    "headroom": [0.6, 50],
    "exclude": [["w*"]],
}
OBJ = """mtllib a.mtl
o floor
v 0 0 0
v 0 0 8
v 4 0 8
v 4 0 4
v 8 0 4
v 8 0 0
vt 0 0
f 1/1 2/1 3/1 4/1 5/1 6/1
o wall
v 2 0 2
v 2 3 2
v 5 3 2.5
f -3 -2 -1
o soldier__a
v 1 0 1
v 1 2 1
v 1.5 0 1
f 10 11 12
"""


def level():
    made = LevelFile()
    made.box((0, 10), (0, 8), (-0.5, 0), "floor")
    made.box((0, 4), (0, 4), (2.5, 3), "loft")
    made.ramp("x", (9, 4), (0, 2), (0, 3))
    for y in ((4, 5), (7, 8)):
        made.box((5, 5.5), y, (0, 3), "wall")
    made.node("fan", mesh=made.mesh([(0, 0, 6), (0, 2, 6), (2, 2, 6), (2, 0, 6)], range(4), mode=6))
    places = {"TRANSLATION": made.accessor([(0, 0, 0), (1, 0, 0)])}
    made.box((8, 9), (7, 8), (0, 1), extensions={"EXT_mesh_gpu_instancing": {"attributes": places}})
    made.empty("door__d", (5.2, 6, 0), state="locked")
    made.empty("area__a", (2, 2, 0), half_size=(2, 2, 1), alarm="red")
    made.empty("p", (2, 6, 0), parent=made.empty("route__r"))
    made.empty("top", (0, -2, 3), parent=made.empty("ladder__l", (1, 5, 0), one_way=1))
    made.empty("n", (2, 2, 3), 90, tags="lookout")
    made.empty("s", (1, 1, 0), 45, type="soldier", route="r", count="2")
    return made


def scatter(rng):
    """Triangles at random, some of them on the lines between cells."""
    count = rng.choice([3, 30, 300])
    corners = [
        [round(rng.uniform(0, 12), rng.choice([0, 0, 3])) for _ in "xyz"] for _ in range(count)
    ]
    faces = [f"f {n} {n + 1} {n + 2}" for n in range(1, count, 3)]
    return "\n".join([f"v {x} {y * rng.choice([0, 0.2, 3])} {z}" for x, y, z in corners] + faces)


class Target:
    def __init__(self, folder):
        self.folder = folder

    def _mesh(self, rng, suffix):
        if suffix == "obj":
            return (scatter(rng) if rng.random() < 0.5 else in_text(rng, OBJ)).encode()
        made = level()
        if rng.random() < 0.3:
            made.data = in_bytes(rng, made.data)
        if suffix == "glb":
            return made.glb()
        (self.folder / "a.bin").write_bytes(made.data)
        return json.dumps(in_data(rng, json.loads(made.gltf(rng.choice(["a.bin", None]))))).encode()

    def attempt(self, rng):
        suffix = rng.choice(["obj", "gltf", "gltf", "glb"])
        data = self._mesh(rng, suffix)
        (self.folder / f"a.{suffix}").write_bytes(
            in_bytes(rng, data) if rng.random() < 0.2 else data
        )
        keys = rng.sample(list(SETTINGS), rng.choice([0, 0, 1, 2]))
        settings = "".join(f"{key} = {json.dumps(rng.choice(SETTINGS[key]))}\n" for key in keys)
        (self.folder / "s.toml").write_text(f'[map]\nfile = "a.{suffix}"\n{settings}{LIMITS}')
        try:
            world = World.load(self.folder / "s.toml")
        except ScenarioError:
            return False
        world._warnings()
        world.step(5)
        World.restore(world.save()).query({"what": "map"})
        return True
