"""Maps in each format: one is refused with its faults, or makes a world that runs."""

import base64
import gzip
import json
import struct
import zlib

import zstandard
from damage import in_bytes, in_data, in_text

from garrison.server import ScenarioError, World

TILES = [1, 0, 0, 0, 0, 1 | 1 << 31, 0, 0, 0, 0, 0, 2]
SQUEEZERS = {
    "": bytes,
    "zlib": zlib.compress,
    "gzip": lambda raw: gzip.compress(raw, mtime=0),
    "zstd": zstandard.compress,
}
LIMITS = "[limits]\nactors = 64\nmap_side = 300\n"
TMX = """<map orientation="orthogonal" width="4" height="3" tilewidth="10" tileheight="10"
infinite="0"><tileset firstgid="1" tilewidth="10" tileheight="10"><tile id="1"><objectgroup>
<object id="1" x="0" y="0" width="10" height="10"/></objectgroup></tile></tileset>
<group name="all" offsetx="0"><layer name="collision" width="4" height="3">DATA</layer></group>
<objectgroup name="collision"><object id="2" x="30" y="0"><polygon points="0,0 9,0 9,9"/></object>
<object id="3" x="0" y="20" width="9" height="9" rotation="5"><ellipse/></object></objectgroup>
<objectgroup name="things"><object id="4" name="a" type="soldier" x="25" y="15"><properties>
<property name="side" value="red"/></properties></object>
<object id="5" name="d" type="door" x="10" y="0" width="10" height="10"/>
<object id="6" name="r" type="route" x="25" y="15"><polyline points="0,0 0,10"/></object>
</objectgroup></map>"""
CHUNKS = '<data encoding="csv"><chunk x="0" y="0" width="4" height="3">1,0,0,0,0,0,0,0,0,0,0,1</chunk></data>'  # noqa: E501
SHAPE = {"id": 1, "x": 30, "y": 0, "rotation": 0, "polygon": [{"x": 0, "y": 0}, {"x": 9, "y": 9}]}
TMJ = {
    "width": 4,
    "height": 3,
    "tilewidth": 10,
    "tileheight": 10,
    "tilesets": [{"firstgid": 1, "tiles": [{"id": 1, "properties": [{"name": "a", "value": 1}]}]}],
    "layers": [
        {"type": "tilelayer", "name": "collision", "width": 4, "height": 3, "data": TILES},
        {"type": "objectgroup", "name": "collision", "offsetx": 0, "objects": [SHAPE]},
    ],
}
MOVING_AI = "type octile\nheight 2\nwidth 4\nmap\n.G@T\nSW.O\n"
TOML = """[map]
rows = ["#....", ".#...", "....."]
heights = [[0, 0, 0, 1, 1], [0, 0, 0, 1, 1], [0, 0, 0, 0, 0]]
cell = 1.0
origin = [0, 0]
patches = [{ rect = [0, 0, 1, 1], glyph = "#" }, { at = [1, 1], rows = ["#"] }]
doors.d = { at = [2.5, 0.5], size = [1, 1] }
links.l = { kind = "ladder", start = [2.5, 1.5], end = [3.5, 1.5], seconds = 1 }
[[actors]]
type = "soldier"
side = "red"
at = [0.5, 2.5]
route = [[0.5, 2.5], [4.5, 0.5]]
"""


def tmx(rng):
    compression = rng.choice(list(SQUEEZERS))
    raw = SQUEEZERS[compression](struct.pack("<12I", *TILES))
    text = base64.b64encode(in_bytes(rng, raw) if rng.random() < 0.2 else raw).decode()
    data = f'<data encoding="base64" compression="{compression}">{text}</data>'
    if rng.random() < 0.3:
        return TMX.replace("DATA", CHUNKS).replace('infinite="0"', 'infinite="1"')
    return TMX.replace("DATA", data)


class Target:
    def __init__(self, folder):
        self.folder = folder

    def attempt(self, rng):
        suffix = rng.choice(["tmx", "tmx", "tmj", "toml", "toml", "map"])
        if suffix == "tmj":
            text = json.dumps(in_data(rng, TMJ))
        else:
            text = in_text(rng, {"tmx": tmx(rng), "map": MOVING_AI, "toml": TOML}[suffix])
        data = in_bytes(rng, text.encode()) if rng.random() < 0.2 else text.encode()
        (self.folder / f"a.{suffix}").write_bytes(data)
        naming = 'extends = "a.toml"' if suffix == "toml" else f'[map]\nfile = "a.{suffix}"'
        (self.folder / "s.toml").write_text(f"{naming}\n{LIMITS}")
        try:
            world = World.load(self.folder / "s.toml")
        except ScenarioError:
            return False
        world.step(5)
        World.restore(world.save()).query({"what": "map"})
        return True
