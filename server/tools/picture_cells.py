"""Draws the cells of a map for a picture: as paths for a flat map, or as an image of each floor."""

import base64
import itertools
import math
import struct
import zlib
from collections.abc import Iterator
from functools import cache
from typing import Any

from ...config.schema.map import MESH_WALL
from ...protocol import MapMirror, Surface
from .floor_view import surface_shown

FLOOR, WALL = "#f6f3ea", "#3b3f47"
HIGH_GROUND, LOW_GROUND, NO_GROUND = "#8a7a55", "#7f9a96", "#c5cbd6"
# A larger level is sampled, so that its images stay small.
MAX_PIXELS = 480
# How much is left of the colour of another floor, and how much a floor overhead darkens one.
FAINT, SHADOW = 0.35, 0.08
# Ground has this many shades above its floor's height, and below it.
# They span at least so many metres.
SHADES, MIN_SHADED = 24, 3


def terrain_colour(terrain: dict[str, Any]) -> str | None:
    if terrain["blocked"]:
        return WALL if terrain["opaque"] else "#9db7cc"
    marks = (("harm", "#f2a07b"), ("opaque", "#c9c9cf"), ("hiding", "#b5d3a0"), ("edge", "#efd9a0"))
    rough = "#ddd0b3" if terrain["cost"] > 1 else None
    return next((colour for mark, colour in marks if terrain[mark]), rough)


def _runs(rows: list[Any]) -> dict[Any, str]:
    """For each value, a path that covers its cells."""
    paths: dict[Any, list[str]] = {}
    for y, row in enumerate(rows):
        x = 0
        for value, run in itertools.groupby(row):
            length = len(list(run))
            paths.setdefault(value, []).append(f"M{x} {y}h{length}v1h-{length}z")
            x += length
    return {value: "".join(path) for value, path in paths.items()}


def cell_paths(world_map: dict[str, Any]) -> Iterator[str]:
    """The plain answer to the `map` query, with one unit for each cell."""
    heights = _runs(world_map["heights"] or [])
    lowest, highest = min(heights, default=0), max(heights, default=0)
    for height, path in heights.items():
        if height > lowest:
            shade = 0.6 * (height - lowest) / (highest - lowest)
            yield f'<path d="{path}" fill="{HIGH_GROUND}" opacity="{shade:.2f}"/>'
    for glyph, path in _runs(world_map["rows"]).items():
        if colour := terrain_colour(world_map["legend"][glyph]):
            yield f'<path d="{path}" fill="{colour}"/>'


def _mix(colour: bytes, other: str, share: float) -> bytes:
    pairs = zip(colour, bytes.fromhex(other[1:]), strict=True)
    return bytes(round(own + (theirs - own) * share) for own, theirs in pairs)


@cache
def _pixel(colour: str | None, shade: int, faint: bool, covered: bool) -> bytes:
    pixel = bytes.fromhex((colour or FLOOR)[1:])
    if colour is None:
        pixel = _mix(pixel, HIGH_GROUND if shade > 0 else LOW_GROUND, 0.6 * abs(shade) / SHADES)
    return _mix(_mix(pixel, NO_GROUND, faint * (1 - FAINT)), "#000000", covered * SHADOW)


def _png(rows: list[bytes]) -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">4sII5B", b"IHDR", len(rows[0]) // 3, len(rows), 8, 2, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress(b"".join(b"\0" + row for row in rows), 9)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(pixels) + chunk(b"IEND")


class FloorImages:
    """Samples a level's columns once, and draws any floor from them."""

    def __init__(self, world_map: MapMirror) -> None:
        self._map = world_map
        step = math.ceil(max(world_map.width, world_map.height) / MAX_PIXELS)
        self._rows = [
            [world_map.column(column, row) for column in range(0, world_map.width, step)]
            for row in range(0, world_map.height, step)
        ]
        self._size = len(self._rows[0]) * step, len(self._rows) * step
        self._colours = {glyph: terrain_colour(own) for glyph, own in world_map.legend.items()}
        if world_map.mesh:
            self._colours[MESH_WALL] = WALL
        self._heights = {one.z for row in self._rows for column in row for one in column}

    def image(self, floor: int) -> str:
        """An SVG element, with one unit for each cell."""
        cut = self._map.floors[floor]["cut"]
        own = {z for z in self._heights if self._map.floor_at(z) == floor}
        base = self._map.floors[floor]["height"]
        span = max([MIN_SHADED, *(abs(z - base) for z in own)])

        def pixel(surfaces: list[Surface]) -> bytes:
            if (shown := surface_shown(surfaces, cut)) is None:
                return _pixel(NO_GROUND, 0, False, False)
            faint = shown.z not in own
            shade = 0 if faint else round(SHADES * (shown.z - base) / span)
            return _pixel(self._colours[shown.glyph], shade, faint, shown is not surfaces[-1])

        png = base64.b64encode(_png([b"".join(map(pixel, row)) for row in self._rows])).decode()
        return (
            f'<image width="{self._size[0]}" height="{self._size[1]}" preserveAspectRatio="none"'
            f' style="image-rendering:pixelated" href="data:image/png;base64,{png}"/>'
        )
