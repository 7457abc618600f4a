"""Turns Tiled's XML into the form of its JSON, so that there is one form to read."""

from typing import Any
from xml.etree.ElementTree import Element

import defusedxml.ElementTree

Record = dict[str, Any]
LAYER_KINDS = {
    "layer": "tilelayer",
    "objectgroup": "objectgroup",
    "imagelayer": "imagelayer",
    "group": "group",
}


def parse(text: str) -> Record:
    root = defusedxml.ElementTree.fromstring(text)
    forms = {"map": _map, "tileset": _tileset, "template": _template, "objecttypes": _object_types}
    return forms.get(root.tag, _plain)(root) | {"type": root.tag}


def _item(element: Element) -> Record:
    try:
        return _property(element)
    except ValueError:
        return {"value": element.get("value", element.text)}


def _property(element: Element, attribute: str = "value") -> Record:
    """Reads a property, a list's item, or an object type's member (whose value is `default`)."""
    kind = element.get("type", "string")
    text = element.get("value", element.get(attribute, element.text or ""))
    value: object = text
    if kind == "list" and (len(element) or not text.strip()):
        value = [_item(item) for item in element.iterfind("item")]
    elif kind == "bool":
        value = text.lower() in ("true", "1")
    elif kind in ("int", "float", "object") and text:
        value = float(text)
    # Tiled itself writes only "true".
    loose = value is True and text != "true"
    return {"name": element.get("name", ""), "type": kind, "value": value, "loose": loose}


def _plain(element: Element) -> Record:
    """Attributes stay text: the caller converts numbers."""
    properties = [_property(found) for found in element.iterfind("properties/property")]
    return {**element.attrib, "properties": properties}


def _object(element: Element) -> Record:
    record = _plain(element)
    for child in element:
        if child.tag in ("polygon", "polyline"):
            pairs = (pair.split(",") for pair in child.get("points", "").split())
            record[child.tag] = [{"x": x, "y": y} for x, y in pairs]
        elif child.tag in ("ellipse", "capsule", "point", "text"):
            record[child.tag] = True
    return record


def _tiles(element: Element, encoding: str | None) -> object:
    if encoding is None:
        return [tile.get("gid", "0") for tile in element.iterfind("tile")]
    return (element.text or "").strip()


def _layer(element: Element) -> Record:
    record = _plain(element) | {"type": LAYER_KINDS[element.tag]}
    record["layers"] = [_layer(child) for child in element if child.tag in LAYER_KINDS]
    record["objects"] = [_object(child) for child in element.iterfind("object")]
    if (data := element.find("data")) is not None:
        encoding = data.get("encoding")
        record |= data.attrib
        if chunks := data.findall("chunk"):
            record["chunks"] = [
                chunk.attrib | {"data": _tiles(chunk, encoding)} for chunk in chunks
            ]
        else:
            record["data"] = _tiles(data, encoding)
    return record


def _tile(element: Element) -> Record:
    record = _plain(element)
    if (image := element.find("image")) is not None:
        record |= {f"image{name}": value for name, value in image.attrib.items()}
    if (shapes := element.find("objectgroup")) is not None:
        record["objectgroup"] = _layer(shapes)
    return record


def _tileset(element: Element) -> Record:
    parts = {child.tag: child.attrib for child in element if child.tag in ("tileoffset", "grid")}
    return _plain(element) | parts | {"tiles": [_tile(tile) for tile in element.iterfind("tile")]}


def _map(element: Element) -> Record:
    return _plain(element) | {
        "tilesets": [_tileset(tileset) for tileset in element.iterfind("tileset")],
        "layers": [_layer(child) for child in element if child.tag in LAYER_KINDS],
    }


def _template(element: Element) -> Record:
    record: Record = {"object": _object(next(element.iter("object"), Element("object")))}
    if (tileset := element.find("tileset")) is not None:
        record["tileset"] = tileset.attrib
    return record


def _object_types(element: Element) -> Record:
    return {
        "objecttypes": [
            kind.attrib
            | {"properties": [_property(found, "default") for found in kind.iterfind("property")]}
            for kind in element.iterfind("objecttype")
        ]
    }
