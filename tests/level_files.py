"""Builds a level from boxes, ramps and empties, in Garrison's axes, and saves it as a mesh file."""

import base64
import json
import struct
from itertools import product

import pytest

from garrison.native import unit_vector
from garrison.server import ScenarioError, World

# Corner 4x + 2y + z of a unit cube. Each face is counter-clockwise in the file, seen from outside.
CORNERS = list(product((0, 1), repeat=3))
BOX = [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)]
# A ramp that rises to the east, and one that rises to the south.
RAMPS = {
    "x": [(4, 5, 7, 6), (0, 5, 4), (2, 6, 7), (0, 4, 6, 2), (0, 2, 7, 5)],
    "y": [(2, 6, 7, 3), (0, 2, 3), (4, 7, 6), (0, 4, 6, 2), (0, 3, 7, 4)],
}
SHEET = [(0, 2, 6, 4)]


def in_file(point):
    x, y, z = point
    return [x, z, y]


class LevelFile:
    """A span is a pair of coordinates. If it runs backward, the shape is mirrored."""

    def __init__(self):
        self.data = b""
        self.document = {"asset": {"version": "2.0"}, "scenes": [{"nodes": []}]}
        self.document |= {key: [] for key in ("nodes", "meshes", "accessors", "bufferViews")}
        self._shapes = {}

    def add(self, table, record):
        self.document[table].append(record)
        return len(self.document[table]) - 1

    def accessor(self, rows, code="f"):
        flat = [number for row in rows for number in row]
        packed = struct.pack(f"<{len(flat)}{code}", *flat)
        view = {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(packed)}
        self.data += packed + bytes(-len(packed) % 4)
        record = {"bufferView": self.add("bufferViews", view), "count": len(rows)}
        record["componentType"] = {"f": 5126, "H": 5123}[code]
        record["type"] = {1: "SCALAR", 3: "VEC3", 4: "VEC4"}[len(rows[0])]
        for name, end in (("min", min), ("max", max)):
            record[name] = [end(column) for column in zip(*rows, strict=True)]
        return self.add("accessors", record)

    def mesh(self, points, indexes, mode=4):
        position = self.accessor([in_file(point) for point in points])
        primitive = {"attributes": {"POSITION": position}, "mode": mode}
        primitive["indices"] = self.accessor([[index] for index in indexes], "H")
        return self.add("meshes", {"primitives": [primitive]})

    def node(self, name="", parent=None, **keys):
        index = self.add("nodes", ({"name": name} if name else {}) | keys)
        if parent is None:
            self.document["scenes"][0]["nodes"].append(index)
        else:
            self.document["nodes"][parent].setdefault("children", []).append(index)
        return index

    def shape(self, faces, x, y, z, name="", parent=None, **keys):
        if (key := str(faces)) not in self._shapes:
            fans = [(f[0], f[i], f[i + 1]) for f in faces for i in range(1, len(f) - 1)]
            self._shapes[key] = self.mesh(CORNERS, [index for fan in fans for index in fan])
        keys["translation"] = in_file([start for start, _ in (x, y, z)])
        keys["scale"] = in_file([end - start for start, end in (x, y, z)])
        return self.node(name, parent, mesh=self._shapes[key], **keys)

    def box(self, x, y, z, name="", parent=None, **keys):
        return self.shape(BOX, x, y, z, name, parent, **keys)

    def ramp(self, along, x, y, z, name="", parent=None):
        """It rises from the start of that axis's span to its end."""
        return self.shape(RAMPS[along], x, y, z, name, parent)

    def sheet(self, x, y, z, name="", looks_up=True):
        """One face, with no thickness."""
        return self.shape(SHEET if looks_up else [SHEET[0][::-1]], x, y, (z, z + 1), name)

    def empty(self, name, at=(0, 0, 0), heading=0, parent=None, half_size=None, **extras):
        keys = {"translation": in_file(at)} | ({"extras": extras} if extras else {})
        if heading:
            cosine, sine = unit_vector(-heading / 2)
            keys["rotation"] = [0, round(sine, 7), 0, round(cosine, 7)]
        if half_size:
            keys["scale"] = in_file(half_size)
        return self.node(name, parent, **keys)

    def gltf(self, uri=None):
        uri = uri or "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
        return json.dumps(self.document | {"buffers": [{"byteLength": len(self.data), "uri": uri}]})

    def glb(self):
        document = self.document | {"buffers": [{"byteLength": len(self.data)}]}
        text = json.dumps(document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.data), b"BIN") + self.data
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def save(folder, mesh, settings=""):
    """Takes a LevelFile, or what a file holds. Returns the path of a scenario with that map."""
    data = mesh.glb() if isinstance(mesh, LevelFile) else mesh
    data = data.encode() if isinstance(data, str) else data
    suffix = {b"g": "glb", b"{": "gltf"}.get(data[:1], "obj")
    (folder / f"a.{suffix}").write_bytes(data)
    (folder / "s.toml").write_text(f'[map]\nfile = "a.{suffix}"\n{settings}')
    return folder / "s.toml"


def read(folder, mesh, settings=""):
    return World._read(save(folder, mesh, settings), None, None)


def load(folder, mesh, settings=""):
    return World.load(save(folder, mesh, settings), audit=True)


def refusal(folder, mesh, settings=""):
    with pytest.raises(ScenarioError) as caught:
        read(folder, mesh, settings)
    return str(caught.value)


def cells_at(loaded, x, y):
    """The height and the layer of each cell in a column, and whether it is a wall."""
    grid, spec = loaded.grid, loaded.scenario.map
    column, terrains = spec.cell_of((x, y)), list(spec.legend.values())
    return [
        (round(height, 4), layer, terrains[grid.terrains[grid.index(layer, *column)]].blocked)
        for height, layer in grid.surfaces(*column)
    ]


def ground_at(loaded, x, y):
    return [height for height, _, wall in cells_at(loaded, x, y) if not wall]


def walls_at(loaded, x, y):
    return [height for height, _, wall in cells_at(loaded, x, y) if wall]
