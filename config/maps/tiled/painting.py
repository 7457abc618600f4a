"""Decides which cells of a Tiled map are blocked, or of some other terrain."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ...loading.faults import quote, unknown
from ...schema.map import MapSpec
from ..floors import DrawnFloor
from ..grid import FLOOR, WALL
from .document import Chunk, Document, Layer
from .files import reading
from .shapes import Outline, covered_runs, drawn_tile, tile_size

SHAPES = "tiles' collision shapes"
# No tile's shape reaches farther than this many cells.
TILE_REACH = 64
MARKED = re.compile(b"\x01+")
# A row, a first column and an end.
Run = tuple[int, int, int]
# The rule, the glyph, and runs of cells counted from the tile's own.
Stamp = tuple[str, str, list[Run]]


def _is_true(value: object) -> bool:
    return value in (True, 1) or (isinstance(value, str) and value.lower() in ("true", "1"))


@dataclass
class LayerUse:
    """How much of a layer the painting rules apply to."""

    # Whether a rule applies to the layer itself, and whether to any tile or object in it.
    itself: bool
    some: bool = False
    # Whether the layer has a tile or object that no rule applies to.
    has_unused: bool = False

    @property
    def whole(self) -> bool:
        return self.itself or (self.some and not self.has_unused)


class Painter:
    """Paints cells layer by layer, never over a wall. `rules` counts what each rule blocks."""

    def __init__(self, document: Document, spec: MapSpec) -> None:
        self._document, self._spec = document, spec
        self._codes = {glyph: code for code, glyph in enumerate(spec.legend)}
        size = len(document.columns) * len(document.rows)
        self.cells = bytearray([self._codes[FLOOR]]) * size
        groups = {layer.floor: quote(layer.names[-1]) for layer in reversed(document.layers)}
        self.floors = {
            z: DrawnFloor(
                z, self.cells.copy(), bytearray(size), ("map", "file"), f"layer {groups[z]}: "
            )
            for z in document.floors
        }
        # The floor that is being painted, or None for the ground.
        self._floor: DrawnFloor | None = None
        self.rules = Counter[str]()
        self._layer_names = {name.casefold() for name in spec.collision_layers}
        # One for each of the document's layers.
        self.uses: list[LayerUse] = []
        for layer in document.layers:
            with reading(document.path, f"layer {quote(layer.names[-1])}"):
                named = {name.strip().casefold() for name in layer.names} & self._layer_names
                self.uses.append(LayerUse(bool(named) or self._has_paint_rule(layer.properties)))
                self._floor = self.floors.get(layer.floor or 0)
                self._paint_tiles(layer)
                self._paint_objects(layer)

    def _has_paint_rule(self, props: Mapping[str, Any]) -> bool:
        """Whether these properties say what to paint, even if that is nothing."""
        names = ("glyph", *self._spec.collision_properties)
        return any(props.get(name.casefold(), "") != "" for name in names)

    def _note(self, used: bool) -> None:
        self.uses[-1].some |= used
        self.uses[-1].has_unused |= not used

    def _rule(self, layer: Layer, own: Mapping[str, Any]) -> tuple[str, str] | None:
        """The rule and the glyph with which a tile or object paints every cell that it covers."""
        props = layer.properties | dict(own)
        # A class's text is empty until someone fills it in.
        if (glyph := own.get("glyph", "")) == "":
            glyph = layer.properties.get("glyph", "")
        if glyph != "":
            if not isinstance(glyph, str) or glyph not in self._codes:
                raise ValueError(unknown("glyph", glyph, self._codes))
            return 'the property "glyph"', glyph
        for name in layer.names:
            if name.strip().casefold() in self._layer_names:
                return f"the layer {quote(name)}", WALL
        for name in self._spec.collision_properties:
            if _is_true(props.get(name.casefold())):
                return f"the property {quote(name)}", WALL
        return None

    def _lay_floor(self, floor: DrawnFloor, runs: Iterable[Run]) -> None:
        columns, rows = self._document.columns, self._document.rows
        for row, left, right in runs:
            first, end = max(left, columns.start), min(right, columns.stop)
            if row in rows and first < end:
                start = (row - rows.start) * len(columns) - columns.start
                floor.present[start + first : start + end] = b"\x01" * (end - first)

    def _fill(self, rule: str, glyph: str, runs: Iterable[Run]) -> None:
        columns, rows, cells = self._document.columns, self._document.rows, self.cells
        if self._floor:
            cells, runs = self._floor.cells, list(runs)
            self._lay_floor(self._floor, runs)
        code, wall, painted = self._codes[glyph], self._codes[WALL], 0
        x0, x1, width = columns.start, columns.stop, len(columns)
        for row, left, right in runs:
            if row not in rows:
                continue
            start = (row - rows.start) * width - x0
            for at in range(
                start + (left if left > x0 else x0), start + (right if right < x1 else x1)
            ):
                if cells[at] != wall:
                    cells[at] = code
                    painted += 1
        if painted and self._spec.legend[glyph].blocked:
            self.rules[rule] += painted

    def _stamp(self, layer: Layer, gid: int) -> Stamp | None:
        projection = self._document.projection
        tileset, tile = self._document.tile(gid)
        props = self._document.tile_properties(tileset, tile)
        shaped = self._spec.collision_shapes and bool(tile.get("shapes"))
        self._note(shaped or self._has_paint_rule(props))
        if rule := self._rule(layer, props):
            return *rule, [(0, 0, 1)]
        if not shaped:
            return None
        with tileset.reading(tile):
            frame = tile_size(tileset, tile)
            if tileset.record.get("tilerendersize") == "grid":
                frame = projection.tile_width, projection.tile_height
            _, *shapes = drawn_tile(tileset, tile, gid, frame)
        # A tile's image stands on the bottom left of its cell, and may be larger than that.
        left, bottom = -projection.isometric * projection.tile_width / 2, projection.tile_height
        # What is left of the layer's offset once its tiles have been moved by whole cells.
        rest_x, rest_y = (0.5 - (0.5 - by) % 1 for by in layer.offset)
        runs: list[Run] = []
        for shape in shapes:
            points = (projection.of_screen(left + x, bottom + y) for x, y in shape)
            runs += covered_runs(
                [(x + rest_x, y + rest_y) for x, y in points], range(-TILE_REACH, TILE_REACH)
            )
        return SHAPES, WALL, runs

    def _paint_tiles(self, layer: Layer) -> None:
        used = sorted({gid for chunk in layer.chunks for gid in set(chunk.tiles)} - {0})
        if self._floor:
            for chunk in layer.chunks:
                self._lay_floor(self._floor, _stamped(chunk, set(used), [(0, 0, 1)]))
        alike: dict[str, tuple[Stamp, set[int]]] = {}
        for gid in used:
            if (stamp := self._stamp(layer, gid)) and stamp[2]:
                alike.setdefault(repr(stamp), (stamp, set()))[1].add(gid)
        for (rule, glyph, runs), gids in alike.values():
            for chunk in layer.chunks:
                self._fill(rule, glyph, _stamped(chunk, gids, runs))

    def _paint_objects(self, layer: Layer) -> None:
        for obj in layer.objects:
            shapes: list[Outline] = obj.collision_shapes * self._spec.collision_shapes
            self._note(bool(shapes) or self._has_paint_rule(obj.properties))
            rule = self._rule(layer, obj.properties)
            if rule and not obj.solid:
                self.rules[f"points and lines in {rule[0]}, which cover no cell"] = 0
                continue
            for outline in [obj.outline] if rule else shapes:
                self._fill(*(rule or (SHAPES, WALL)), covered_runs(outline, self._document.rows))


def _stamped(chunk: Chunk, gids: set[int], runs: list[Run]) -> Iterator[Run]:
    """Applies the runs once to each row of equal tiles, which is faster than to each tile."""
    marks = bytes(map(gids.__contains__, chunk.tiles))
    for start in range(0, len(marks), chunk.width):
        row, shift = chunk.row + start // chunk.width, chunk.column - start
        for match in MARKED.finditer(marks, start, start + chunk.width):
            first, end = match.span()
            for down, left, right in runs:
                if right > left:
                    yield row + down, shift + first + left, shift + end - 1 + right
