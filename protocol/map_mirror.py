"""The map mirror: a client's copy of the map, updated by the `cells` events in frames."""

import math
from array import array
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from .framing import Message
from .map_runs import decode_heights, decode_terrains


class Surface(NamedTuple):
    """One cell of ground, or of a floor above it."""

    z: float
    """The height of the surface, in metres."""
    glyph: str
    """The surface's glyph, which is a key of the map's `legend`."""
    layer: int
    """The layer that stores the surface. On drawn floors, this is the number of the floor."""


class _Strip:
    """Some rows of one layer. They are decoded when they are first read."""

    def __init__(self, sent: Message, width: int, rows: int) -> None:
        self._sent, self._width, self._rows = sent, width, rows
        # None once the strip has been changed here.
        self.checksum: int | None = sent["checksum"]

    @cached_property
    def terrains(self) -> "array[int]":
        return decode_terrains(self._sent["terrains"], self._width * self._rows)

    @cached_property
    def heights(self) -> "array[int]":
        return decode_heights(self._sent["heights"], self._width, self._rows)


class MapMirror:
    """The map with all of its floors. `Client.load_map` makes one, and keeps it up to date."""

    width: int
    """The number of columns of cells."""
    height: int
    """The number of rows of cells."""
    cell: float
    """The side of a cell, in metres."""
    origin: Sequence[float]
    """The position of the map's top left corner, in metres."""
    mesh: bool
    """Whether the level was baked from a mesh."""
    legend: dict[str, dict[str, Any]]
    """The terrain that each glyph stands for."""
    layers: int
    """The number of layers of cells. A flat map has one."""
    floors: list[dict[str, Any]]
    """The floors to show, from the lowest. Each has a `height`, and the `cut` at which it ends."""
    places: dict[str, dict[str, Any]]
    """The map's `links`, `nodes`, `areas` and `routes`, each by name."""
    revision: int
    """The copy has every change up to the event with this `seq`."""
    changes: int
    """A number that grows whenever the cells change, so that you know when to draw them again."""
    stale: bool
    """Whether a change may have been missed. Send `request()` again to mend that."""

    def __init__(self) -> None:
        self.revision, self.changes, self.stale = 0, 0, True
        self._strips: list[_Strip] = []
        self._layout: int | None = None
        # While an answer is awaited: the changes that have overtaken it.
        self._early: list[Message] | None = None

    def request(self) -> Message:
        """The query to send, for all of the map or for what this copy lacks. Give its answer to
        `load`. The clients do both for their own mirror."""
        self.stale, self._early = False, self._early or []
        request: Message = {"op": "query", "what": "map", "compact": True}
        if self._layout is not None:
            request |= {"have": [strip.checksum for strip in self._strips], "layout": self._layout}
        return request

    def reset(self) -> None:
        """Makes the next `request` ask for a whole map, as after a move to another world. The old
        cells can be read until its answer is loaded."""
        self.revision, self.stale, self._layout, self._early = 0, True, None, None

    def load(self, answer: Message) -> None:
        """Takes the answer to `request`."""
        if "layout" in answer:  # the first answer, or the first since the map was edited
            self._layout = answer["layout"]
            self.width, self.height, self.cell = answer["width"], answer["height"], answer["cell"]
            self.origin, self.mesh, self.legend = answer["origin"], answer["mesh"], answer["legend"]
            self.layers, self._strip_rows = answer["layers"], answer["strip_rows"]
            self.places = {key: answer[key] for key in ("links", "nodes", "areas", "routes")}
            self._glyphs = answer["glyphs"]
        self._strips = [
            self._strips[index] if sent is None else self._new_strip(index, sent)
            for index, sent in enumerate(answer["strips"])
        ]
        self.floors, self.revision = answer["floors"], answer["revision"]
        self.changes += any(answer["strips"])
        early, self._early = self._early or [], None
        self._paint_all(early)

    def _new_strip(self, index: int, sent: Message) -> _Strip:
        first = index // self.layers * self._strip_rows
        return _Strip(sent, self.width, min(self._strip_rows, self.height - first))

    def apply(self, frame: Message) -> None:
        """Applies the `cells` events of a frame. It must be given every frame, in order."""
        # A full frame that answers no request follows a gap, a reload, a load or a seek.
        self.stale |= "missed" in frame or (frame["full"] and "ref" not in frame)
        events = [event for event in frame["events"] if event["kind"] == "cells"]
        if self._early is not None:
            self._early += events
        elif self.stale or frame["seq"] < self.revision:
            self.stale = True
        else:
            self._paint_all(events)
            self.revision = frame["seq"]

    def _paint_all(self, events: list[Message]) -> None:
        for event in events:
            if event["seq"] > self.revision:
                if event.get("refetch"):
                    self.stale = True
                    return
                self._paint(event)
                self.revision, self.changes = event["seq"], self.changes + 1

    def _paint(self, event: Message) -> None:
        (column, first, columns, rows), glyph, z = event["cells"], event["glyph"], event["height"]
        left, right = max(column, 0), min(column + columns, self.width)
        for row in range(max(first, 0), min(first + rows, self.height)):
            strip, start = self._find(event.get("floor") or 0, row)
            span, strip.checksum = slice(start + left, start + right), None
            if glyph is not None:
                strip.terrains[span] = array("H", [self._glyphs.index(glyph) + 1]) * (right - left)
            if z is not None:
                strip.heights[span] = array("i", [round(z * 1000)]) * (right - left)

    def _find(self, layer: int, row: int) -> tuple[_Strip, int]:
        """The strip that has a row, and the index in it of that row's first cell."""
        number, within = divmod(row, self._strip_rows)
        return self._strips[number * self.layers + layer], within * self.width

    def glyphs(self, row: int, layer: int = 0) -> list[str | None]:
        """The glyph of each cell in one row of a layer, or None where it has no floor."""
        strip, start = self._find(layer, row)
        by_code = [None, *self._glyphs]
        return [by_code[code] for code in strip.terrains[start : start + self.width]]

    def column(self, column: int, row: int) -> list[Surface]:
        """The surfaces at a column and row of cells, from the lowest. Off the map, none."""
        if not (0 <= column < self.width and 0 <= row < self.height):
            return []
        found = []
        for layer in range(self.layers):
            strip, start = self._find(layer, row)
            if code := strip.terrains[start + column]:
                z = strip.heights[start + column] / 1000
                found.append(Surface(z, self._glyphs[code - 1], layer))
        return sorted(found)

    def surfaces(self, x: float, y: float) -> list[Surface]:
        """The surfaces at a point in metres, from the lowest."""
        left, top = self.origin[:2]
        return self.column(math.floor((x - left) / self.cell), math.floor((y - top) / self.cell))

    def floor_at(self, z: float) -> int:
        """The index in `floors` of the floor that shows this height."""
        return bisect_right([floor["cut"] for floor in self.floors[:-1]], z)
