"""Saves maps as Tiled does, in either format."""

import json
from xml.etree.ElementTree import Element, SubElement, tostring

from garrison.server import World

LAYER_TAGS = {"tilelayer": "layer"}
CHILD_TAGS = {"tilesets": "tileset", "tiles": "tile", "objects": "object"}


def xml_value(tag, written):
    value = written["value"]
    element = Element(tag, {key: written[key] for key in ("name", "type") if key in written})
    if isinstance(value, list):
        element.extend(xml_value("item", item) for item in value)
    else:
        element.set("value", value if isinstance(value, str) else json.dumps(value))
    return element


def xml(tag, record):
    element = Element(tag)
    for key, value in record.items():
        if key == "properties":
            SubElement(element, key).extend(xml_value("property", one) for one in value)
        elif key == "layers":
            element.extend(xml(LAYER_TAGS.get(one["type"], one["type"]), one) for one in value)
        elif key in CHILD_TAGS:
            element.extend(xml(CHILD_TAGS[key], one) for one in value)
        elif key == "data":
            SubElement(element, key, encoding="csv").text = ",".join(map(str, value))
        elif key in ("polygon", "polyline"):
            SubElement(element, key, points=" ".join(f"{at['x']},{at['y']}" for at in value))
        elif isinstance(value, dict | bool):
            element.append(xml(key, {} if value is True else value))
        else:
            element.set(key, str(value))
    return element


def typed(value):
    if isinstance(value, list):
        return {"type": "list", "value": list(map(typed, value))}
    return {"type": {bool: "bool", int: "object", str: "string"}[type(value)], "value": value}


def has(**values):
    return {"properties": [{"name": name} | typed(value) for name, value in values.items()]}


def points(*pairs):
    return [{"x": x, "y": y} for x, y in pairs]


def rect(x, y, width, height, **more):
    return {"x": x, "y": y, "width": width, "height": height} | more


def tileset(width=10, height=10, shape=None, tile=None, **more):
    """It has one tile, which by default is all one collision shape."""
    tile = tile or {"objectgroup": {"objects": [shape or rect(0, 0, width, height)]}}
    sizes = {"tilewidth": width, "tileheight": height}
    return {"firstgid": 1, "tiles": [{"id": 0} | tile]} | sizes | more


def tiles(name="ground", gid=1, **more):
    """One tile, in column 2 and row 3."""
    return {"type": "tilelayer", "name": name, "data": [0] * 20 + [gid] + [0] * 15} | more


def objects(*things, name="things", **more):
    numbered = [{"id": number} | thing for number, thing in enumerate(things, 1)]
    return {"type": "objectgroup", "name": name, "objects": numbered} | more


def group(name, *layers, **more):
    return {"type": "group", "name": name, "layers": list(layers)} | more


class Editor:
    def __init__(self, folder, form):
        self.folder, self.form = folder, form

    def save(self, name, kind, record):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        as_json = json.dumps(record | {"type": kind})
        path.write_text(as_json if self.form == "tmj" else tostring(xml(kind, record), "unicode"))

    def project(self, name="game", folders=(".",), uses=("layer", "object", "tile"), **classes):
        kinds = [
            {"name": kind, "type": "class", "useAs": uses, "members": members["properties"]}
            for kind, members in classes.items()
        ]
        record = {"folders": folders, "propertyTypes": [{"name": "Mood", "type": "enum"}, *kinds]}
        (self.folder / f"{name}.tiled-project").write_text(json.dumps(record))

    def load(self, *layers, tileset=None, toml="", **more):
        sizes = {"width": 6, "height": 6, "tilewidth": 10, "tileheight": 10}
        parts = {"tilesets": [tileset] if tileset else [], "layers": layers}
        self.save(f"maps/a.{self.form}", "map", sizes | parts | more)
        (self.folder / "s.toml").write_text(f'[map]\nfile = "maps/a.{self.form}"\n{toml}')
        return World.load(self.folder / "s.toml")

    def walls(self, *layers, **more):
        rows = self.load(*layers, **more).query({"what": "map"})["rows"]
        return {(x, y) for y, row in enumerate(rows) for x, glyph in enumerate(row) if glyph == "#"}

    def nodes(self, *layers, **more):
        return self.load(*layers, **more).query({"what": "map"})["nodes"]

    def warnings(self, *layers, **more):
        return [str(warning) for warning in self.load(*layers, **more)._warnings()]
