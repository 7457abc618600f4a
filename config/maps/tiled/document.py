"""A Tiled map with its layer groups flattened, its tiles decoded, and its positions in cells."""

import math
from array import array
from bisect import bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ...loading.faults import quote
from ...schema.map import MAX_FLOORS
from ...schema.settings import Limits
from ...schema.values import MAX_HEIGHT
from ..grid import size_fault
from .files import FLIP_DIAGONAL, FLIPS, Files, Tileset, class_of, number, object_label, reading
from .leniency import Leniency
from .project import Project
from .shapes import (
    Outline,
    Point,
    Projection,
    anchor,
    drawn_tile,
    has_inside,
    local_outline,
    rotate,
    tile_size,
)
from .tile_data import BYTES_PER_TILE, decode
from .xml_form import Record

# The property that makes a group a floor.
FLOOR_HEIGHT = "floor_height"


@dataclass(frozen=True)
class Chunk:
    column: int
    row: int
    width: int
    tiles: "array[int]"

    def rows(self) -> Iterator[tuple[int, "array[int]"]]:
        for start in range(0, len(self.tiles), self.width):
            yield self.row + start // self.width, self.tiles[start : start + self.width]


@dataclass(frozen=True)
class TiledObject:
    """An object on a map. It inherits properties and a class from its tile, if it has one."""

    id: int
    name: str
    kind: str
    properties: dict[str, Any]
    # The properties that only its class gives it.
    inherited: list[str]
    outline: Outline
    solid: bool
    rotation: float
    collision_shapes: list[Outline]
    # As its layer's.
    floor: float | None = None

    @property
    def label(self) -> str:
        return f"object {self.id}" + (f" ({self.name})" if self.name else "")

    @property
    def centre(self) -> Point:
        xs, ys = zip(*self.outline, strict=True)
        return (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2


@dataclass
class Layer:
    # The names of the groups that hold the layer, and then the layer's own name.
    names: tuple[str, ...]
    kind: str
    properties: dict[str, Any]
    offset: Point
    # The height of the group that the layer is in, if that is a floor. 0 is the ground.
    floor: float | None = None
    chunks: list[Chunk] = field(default_factory=list)
    objects: list[TiledObject] = field(default_factory=list)


def _floor_height(props: dict[str, Any]) -> float:
    height = number(props, FLOOR_HEIGHT)
    if not 0 <= height <= MAX_HEIGHT:
        raise ValueError(
            f"{FLOOR_HEIGHT} should be from 0 to {MAX_HEIGHT:,} (make the lowest floor the ground)"
        )
    return height


class Document:
    def __init__(
        self, path: Path, limits: Limits, glyphs: Collection[str], leniency: Leniency
    ) -> None:
        self.path, self._limits, self._files = path, limits, Files(limits, glyphs, leniency)
        self.project = Project(path, self._files)
        self._inflated = 0
        record = self._files.document(path, "map")
        with reading(path, "map"):
            orientation = record.get("orientation", "orthogonal")
            if orientation not in ("orthogonal", "isometric"):
                raise ValueError(
                    f"is {orientation}; only orthogonal and isometric maps have square cells"
                )
            sizes = [
                number(record, key, None) for key in ("width", "height", "tilewidth", "tileheight")
            ]
            if min(sizes) < 1:
                raise ValueError("its width and height, and those of its tiles, should be above 0")
            self.size = int(sizes[0]), int(sizes[1])
            self.infinite = record.get("infinite") in (True, "1", "true")
            self.projection = Projection(sizes[2], sizes[3], orientation == "isometric")
            if not self.infinite:
                self._check_size(*self.size)
            tilesets = [
                (int(tileset["firstgid"]), self._files.tileset(path, tileset))
                for tileset in record.get("tilesets", [])
            ]
            self._tilesets = sorted(tilesets, key=lambda pair: pair[0])
            self.layers = list(self._flatten(record["layers"], Layer((), "group", {}, (0, 0))))
            self.columns, self.rows = self._extent()
            self._check_size(len(self.columns), len(self.rows))
            # The heights of the floors above the ground, from the lowest up.
            self.floors = sorted({layer.floor for layer in self.layers if layer.floor})
            if len(self.floors) > MAX_FLOORS:
                raise ValueError(f"has {len(self.floors)} floors; the most is {MAX_FLOORS}")

    def _check_size(self, width: int, height: int) -> None:
        if fault := size_fault(width, height, self._limits.map_side):
            raise ValueError(fault)

    def _extent(self) -> tuple[range, range]:
        """An infinite map is as large as what has been painted on it."""
        xs: list[int] = []
        ys: list[int] = []
        for chunk in (chunk for layer in self.layers * self.infinite for chunk in layer.chunks):
            for row, tiles in chunk.rows():
                if marks := (raw := bytes(map(bool, tiles))).strip(b"\0"):
                    left = chunk.column + raw.index(1)
                    xs += left, left + len(marks)
                    ys += row, row + 1
        if not xs:
            return range(self.size[0]), range(self.size[1])
        return range(min(xs), max(xs)), range(min(ys), max(ys))

    def tile(self, gid: int, own: tuple[int, Tileset] | None = None) -> tuple[Tileset, Record]:
        index = gid & ~FLIPS
        place = bisect_right(self._tilesets, index, key=lambda pair: pair[0])
        first, tileset = own or (self._tilesets[place - 1] if place else (0, Tileset({}, {})))
        return tileset, tileset.tiles.get(index - first, {})

    def tile_properties(self, tileset: Tileset, tile: Record) -> dict[str, Any]:
        with tileset.reading(tile):
            return self.project.defaults(class_of(tile), ["tile"]) | self._own(tileset, tile)

    def _own(self, tileset: Tileset, tile: Record) -> dict[str, Any]:
        return self._files.properties(tileset.path, tileset.label(tile), tile)

    def _flatten(self, records: list[Record], group: Layer) -> Iterator[Layer]:
        for record in records:
            name = str(record.get("name", ""))
            with reading(self.path, f"layer {quote(name)}"):
                x, y = self.projection.of_screen(
                    number(record, "offsetx"), number(record, "offsety")
                )
                offset = group.offset[0] + x, group.offset[1] + y
                defaults = self.project.defaults(str(record.get("class") or ""), ["layer"])
                own = self._files.properties(self.path, f"layer {quote(name)}", record)
                props = group.properties | defaults | own
                layer = Layer((*group.names, name), record["type"], props, offset, group.floor)
                if layer.kind == "group" and (defaults | own).get(FLOOR_HEIGHT, "") != "":
                    layer.floor = _floor_height(props)
                if layer.kind == "tilelayer":
                    parts = record.get(
                        "chunks", [record] if record.get("data") or not self.infinite else []
                    )
                    layer.chunks = [self._chunk(record, part, offset) for part in parts]
                layer.objects = [self._object(obj, layer) for obj in record.get("objects", [])]
            yield layer
            yield from self._flatten(record.get("layers", []), layer)

    def _chunk(self, layer: Record, part: Record, offset: Point) -> Chunk:
        width, height = (
            int(number(part, "width", self.size[0])),
            int(number(part, "height", self.size[1])),
        )
        if min(width, height) < 1:
            raise ValueError("its width and height should be above 0")
        self._check_size(width, height)
        self._inflated += width * height * BYTES_PER_TILE
        if self._inflated > (most := self._limits.decompressed_bytes):
            raise ValueError(f"the map inflates past limits.decompressed_bytes ({most:,})")
        tiles = decode(
            part["data"], layer.get("encoding"), layer.get("compression", ""), width * height
        )
        # A tile that is shifted belongs to the cell whose centre it covers.
        column, row = (
            math.ceil(number(part, axis) + by - 0.5) for axis, by in zip("xy", offset, strict=True)
        )
        return Chunk(column, row, width, tiles)

    def _object(self, written: Record, layer: Layer) -> TiledObject:
        offset = layer.offset
        with reading(self.path, f"object {written.get('id', '')}"):
            record = self._files.with_template(self.path, written)
            x, y = self.projection.of_object(number(record, "x"), number(record, "y"))
            rotation = number(record, "rotation")

            def in_cells(on_screen: Outline) -> Outline:
                points = (
                    self.projection.of_screen(*point) for point in rotate(on_screen, rotation)
                )
                return [(offset[0] + x + across, offset[1] + y + down) for across, down in points]

            tile: Record = {}
            own = self._files.properties(self.path, object_label(record), record)
            if written.get("template"):
                own = record["template_properties"] | own
            if gid := int(record.get("gid", 0)):
                tileset, tile = self.tile(gid, record.get("tileset"))
                with tileset.reading(tile):
                    own = self._own(tileset, tile) | own
                outline, *shapes = self._picture(record, tileset, tile, gid)
            elif record.get("text") and self._allows(record, "upright text"):
                # Text stands upright, even on an isometric map.
                outline, shapes = local_outline(record), []
            else:
                outline, shapes = (
                    [self.projection.to_screen(*at) for at in local_outline(record)],
                    [],
                )
            kind = class_of(record) or class_of(tile)
            uses = ["object"] if class_of(record) else ["object", "tile"]
            defaults = self.project.defaults(kind, uses)
            return TiledObject(
                id=int(record.get("id", 0)),
                name=str(record.get("name") or ""),
                kind=kind,
                properties=defaults | own,
                inherited=[key for key in defaults if key not in own],
                outline=in_cells(outline),
                solid=bool(gid) or has_inside(record),
                rotation=rotation,
                collision_shapes=[in_cells(shape) for shape in shapes],
                floor=layer.floor,
            )

    def _allows(self, record: Record, what: str) -> bool:
        return self._files.leniency.allows(self.path, f"{object_label(record)}: {what}")

    def _picture(self, record: Record, tileset: Tileset, tile: Record, gid: int) -> list[Outline]:
        """A tile object's image and then its collision shapes, in pixels from its x and y."""
        width, height = number(record, "width"), number(record, "height")
        if tileset.record.get("tileoffset") and not self._files.leniency.allows(
            tileset.path, f"{tileset.label({})}: tileoffset of objects"
        ):
            tileset = replace(tileset, record=tileset.record | {"tileoffset": {}})
        with tileset.reading(tile):
            size = tile_size(tileset, tile)
            width, height = width or size[0], height or size[1]
            left, top = anchor(tileset, self.projection.isometric)
            frame = width, height
            if gid & FLIP_DIAGONAL and not self._allows(record, "swap of width and height"):
                frame = height, width
            return [
                [(x - left * width, y + (1 - top) * height) for x, y in outline]
                for outline in drawn_tile(tileset, tile, gid, frame)
            ]
