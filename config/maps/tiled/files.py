"""Opens a Tiled map, and the tilesets and templates that it names, in either format."""

import json
import math
import os
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException

from ...loading.faults import Fault, ScenarioError, quote, unknown
from ...loading.text import file_error, read_text
from ...schema.settings import Limits
from . import xml_form
from .leniency import Leniency
from .xml_form import Record

# The top four bits of a tile's number flip it.
FLIP_X, FLIP_Y, FLIP_DIAGONAL, FLIPS = 1 << 31, 1 << 30, 1 << 29, 0xF << 28
MAX_NUMBER = 1e9
SHAPE_KEYS = ("polygon", "polyline", "ellipse", "capsule", "point", "text")
DRAWN_KEYS = ("id", "name", "gid", "x", "y", "width", "height", *SHAPE_KEYS)


@contextmanager
def reading(path: Path, what: str) -> Iterator[None]:
    """Turns an exception from malformed data into a fault that names the file and the part."""
    try:
        yield
    except ScenarioError:
        raise
    except KeyError as error:
        raise ScenarioError([Fault(str(path), None, what, f"lacks {error}")]) from None
    except (TypeError, AttributeError, IndexError) as error:
        message = f"is not laid out as Tiled writes it ({error})"
        raise ScenarioError([Fault(str(path), None, what, message)]) from None
    except (ValueError, OverflowError) as error:
        raise ScenarioError([Fault(str(path), None, what, str(error))]) from None
    except RecursionError:
        raise file_error(path, "is nested too deeply") from None


def number(record: Record, key: str, default: float | None = 0.0) -> float:
    written = record[key] if default is None else record.get(key, default)
    try:
        value = float(written)
    except (TypeError, ValueError):
        value = math.nan
    if not abs(value) <= MAX_NUMBER:
        raise ValueError(f"{key} should be a number, not {quote(written)}")
    return value


def _value(written: Record) -> Any:
    value = written.get("value")
    if written.get("type") == "list" and isinstance(value, list):
        return [_value(one) if isinstance(one, dict) and "value" in one else one for one in value]
    return value


def _written(record: Record) -> list[Record]:
    written = record.get("properties") or []
    # Before version 1.2, JSON had them as one table.
    if isinstance(written, dict):
        return [{"name": name, "value": value} for name, value in written.items()]
    return written


def properties(record: Record) -> dict[str, Any]:
    """The record's properties, by lower-case name."""
    return {str(one["name"]).casefold(): _value(one) for one in _written(record)}


def object_label(record: Record) -> str:
    name = record.get("name")
    return f"object {record.get('id', 0)}" + (f" ({name})" if name else "")


def class_of(record: Record) -> str:
    return str(record.get("class") or record.get("type") or "")


def _merge_template(template: Record, instance: Record) -> Record:
    """An instance keeps its own position and shape. It inherits a name, tile or size it lacks."""
    hidden = ["id", "x", "y", "properties"]
    if any(map(instance.get, SHAPE_KEYS)):
        hidden += SHAPE_KEYS
    blank = [key for key in ("name", "gid", *SHAPE_KEYS) if not instance.get(key)]
    blank += [key for key in ("width", "height") if instance.get(key) in (0, "0")]
    return (
        {key: value for key, value in template.items() if key not in hidden}
        | {key: value for key, value in instance.items() if key not in blank}
        | {"class": class_of(instance) or class_of(template)}
    )


@dataclass
class Tileset:
    record: Record
    tiles: dict[int, Record]
    path: Path = Path()

    def label(self, tile: Record) -> str:
        name = f"tileset {quote(self.record.get('name', ''))}"
        return f"{name}: tile {tile['id']}" if tile else name

    def reading(self, tile: Record) -> AbstractContextManager[None]:
        """A tile is read only when a map uses it, but its faults name the tileset's file."""
        return reading(self.path, self.label(tile))


@dataclass
class Files:
    limits: Limits
    glyphs: Collection[str]
    leniency: Leniency
    _read: dict[Path, Record] = field(default_factory=dict)
    _tilesets: dict[Path, Tileset] = field(default_factory=dict)

    def properties(self, path: Path, what: str, record: Record) -> dict[str, Any]:
        """The record's properties by lower-case name, without the ignored ones."""
        found = {}
        for written in _written(record):
            name, value = str(written["name"]), _value(written)
            key, folded = f"{what}: {name}", name.casefold()
            if folded == "glyph" and name != folded:
                if value not in ("", *self.glyphs):
                    self.leniency.ignore(path, key, unknown("glyph", value, self.glyphs))
                elif self.leniency.allows(path, key):
                    found[folded] = value
            elif written.get("type") == "list" or written.get("loose"):
                found[folded] = value if self.leniency.allows(path, key) else ""
            else:
                found[folded] = value
        return found

    def parsed(self, path: Path) -> Any:
        if path not in self._read:
            self._read[path] = self._parse(path)
        return self._read[path]

    def document(self, path: Path, kind: str) -> Record:
        record = self.parsed(path)
        needs = {"map": "layers", "tileset": "tilewidth", "template": "object"}[kind]
        if isinstance(record, dict) and (found := record.get("type", kind)) != kind:
            raise file_error(path, f"is not a Tiled {kind}: its type is {quote(found)}")
        if not isinstance(record, dict) or needs not in record:
            raise file_error(path, f"is not a Tiled {kind}: it lacks {quote(needs)}")
        return record

    def _parse(self, path: Path) -> Any:
        text = read_text(path, self.limits.file_bytes).lstrip()
        if not text:
            raise file_error(path, "is empty")
        with reading(path, ""):
            try:
                return xml_form.parse(text) if text.startswith("<") else json.loads(text)
            except DefusedXmlException:
                raise file_error(path, "declares XML entities, which are not allowed") from None
            except ParseError as error:
                raise file_error(path, f"is not valid XML: {error}", error.position[0]) from None
            except json.JSONDecodeError as error:
                raise file_error(path, f"is not valid JSON: {error.msg}", error.lineno) from None

    def beside(self, path: Path, name: str, what: str) -> Path:
        found = path.parent / name.replace("\\", "/")
        if not os.path.isfile(found):  # noqa: PTH113 (Path.is_file raises for some bad names)
            raise file_error(path, f"the {what} {quote(name)} is missing (looked for {found})")
        return found

    def tileset(self, path: Path, record: Record) -> Tileset:
        """Takes a tileset as a map or template has it: whole, or as the name of its file."""
        if "source" not in record:
            return self._tileset(path, record)
        if record["source"].startswith(":/"):
            return Tileset({}, {})  # one that is built into Tiled
        source = self.beside(path, record["source"], "tileset")
        if source not in self._tilesets:
            self._tilesets[source] = self._tileset(source, self.document(source, "tileset"))
        return self._tilesets[source]

    def _tileset(self, path: Path, record: Record) -> Tileset:
        with reading(path, f"tileset {quote(record.get('name', ''))}"):
            written = record.get("tiles") or []
            # Before version 1.2, JSON had tiles by number, and their properties apart.
            pairs = (
                written.items() if isinstance(written, dict) else ((t["id"], t) for t in written)
            )
            tiles = {int(index): dict(tile, id=index) for index, tile in pairs}
            for index, table in (record.get("tileproperties") or {}).items():
                tiles.setdefault(int(index), {"id": index})["properties"] = table
            for tile in tiles.values():
                shapes = (tile.get("objectgroup") or {}).get("objects", [])
                tile["shapes"] = [self.with_template(path, shape) for shape in shapes]
        tileset = Tileset(dict(record), tiles, path)
        for key in ("grid", "tilerendersize", "fillmode"):
            if key in record and not self.leniency.allows(path, f"{tileset.label({})}: {key}"):
                del tileset.record[key]
        return tileset

    def with_template(self, path: Path, record: Record) -> Record:
        """An object merged with its template, whose properties are under `template_properties`.

        If the object uses the template's tile, it also gets the template's `tileset`.
        """
        if not record.get("template"):
            return record
        source = self.beside(path, record["template"], "template")
        template = self.document(source, "template")
        with reading(source, "object"):
            under = template["object"]
            merged, plain = _merge_template(under, record), under | record
            key = f"{object_label(record)}: redrawing from its template"
            differs = any(merged.get(part) != plain.get(part) for part in DRAWN_KEYS)
            if differs and not self.leniency.allows(path, key):
                merged = plain | {"class": merged["class"]}
            merged["template_properties"] = self.properties(source, "object", under)
            if merged.get("gid") and not record.get("gid"):
                tileset = template["tileset"]
                merged["tileset"] = int(tileset["firstgid"]), self.tileset(source, tileset)
        return merged
