"""The outlines of objects and of tiles' collision shapes, and the cells that they cover."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..values import FARTHEST
from .files import FLIP_DIAGONAL, FLIP_X, FLIP_Y, Tileset, number
from .xml_form import Record

Point = tuple[float, float]
Outline = list[Point]
ELLIPSE_CORNERS = 128
# Where a tile object's x and y lie on its picture, as shares of its width and height.
ANCHORS = {"left": (0, 0.0), "right": (0, 1.0), "top": (1, 0.0), "bottom": (1, 1.0)}


@dataclass(frozen=True)
class Projection:
    """From pixels to cells."""

    tile_width: float
    tile_height: float
    isometric: bool

    def of_screen(self, x: float, y: float) -> Point:
        across, down = x / self.tile_width, y / self.tile_height
        return (down + across, down - across) if self.isometric else (across, down)

    def of_object(self, x: float, y: float) -> Point:
        """On an isometric map, objects lie on the ground, in units of a tile's height."""
        return x / (self.tile_height if self.isometric else self.tile_width), y / self.tile_height

    def to_screen(self, x: float, y: float) -> Point:
        if not self.isometric:
            return x, y
        return (x - y) * self.tile_width / self.tile_height / 2, (x + y) / 2


def turned(points: Sequence[Point], degrees: float) -> Outline:
    # Rounded, so that a right angle is exact and no platform's last bit decides a cell.
    cosine, sine = (round(turn(math.radians(degrees)), 12) for turn in (math.cos, math.sin))
    return [(x * cosine - y * sine, x * sine + y * cosine) for x, y in points]


def box(width: float, height: float) -> Outline:
    return [(0, 0), (width, 0), (width, height), (0, height)]


def own_outline(shape: Record) -> Outline:
    """In pixels from its x and y, before it is rotated."""
    if corners := shape.get("polygon") or shape.get("polyline"):
        return [(number(corner, "x"), number(corner, "y")) for corner in corners]
    width, height = number(shape, "width"), number(shape, "height")
    if shape.get("point") or not (width or height):
        return [(0, 0)]
    if not (shape.get("ellipse") or shape.get("capsule")):
        return box(width, height)
    across, down = (
        (width / 2, height / 2) if shape.get("ellipse") else (min(width, height) / 2,) * 2
    )
    rim = (turned([(1, 0)], 360 * n / ELLIPSE_CORNERS)[0] for n in range(ELLIPSE_CORNERS))
    return [
        (
            (width - across if x > 0 else across) + x * across,
            (height - down if y > 0 else down) + y * down,
        )
        for x, y in rim
    ]


def has_inside(shape: Record) -> bool:
    return not (shape.get("polyline") or shape.get("text")) and len(own_outline(shape)) > 2


def tile_size(tileset: Tileset, tile: Record) -> Point:
    width, height = (
        number(tile, side, number(tile, f"image{side}", number(tileset.record, f"tile{side}")))
        for side in ("width", "height")
    )
    return width or 1, height or 1


def tile_outlines(tile: Record, size: Point, gid: int) -> Iterator[Outline]:
    """A tile's collision shapes as it is flipped, in shares of its picture's width and height."""
    for shape in filter(has_inside, tile.get("shapes", [])):
        left, top = number(shape, "x"), number(shape, "y")
        points = turned(own_outline(shape), number(shape, "rotation"))
        points = [((left + x) / size[0], (top + y) / size[1]) for x, y in points]
        if gid & FLIP_DIAGONAL:
            points = [(y, x) for x, y in points]
        yield [(1 - x if gid & FLIP_X else x, 1 - y if gid & FLIP_Y else y) for x, y in points]


def anchor(tileset: Tileset, isometric: bool) -> Point:
    alignment = tileset.record.get("objectalignment", "unspecified")
    if alignment == "unspecified":
        alignment = "bottom" if isometric else "bottomleft"
    shares = [0.5, 0.5]
    for word, (axis, share) in ANCHORS.items():
        if word in alignment:
            shares[axis] = share
    return shares[0], shares[1]


def covered(outline: Outline, rows: range) -> Iterator[tuple[int, int, int]]:
    """For an outline in cells: a row, a first column and an end, for each run of centres inside."""
    ys = [y for _, y in outline]
    edges = list(zip(outline, outline[1:] + outline[:1], strict=True))
    first, end = math.ceil(min(ys) - 0.5), math.ceil(max(ys) - 0.5)
    for row in range(max(first, rows.start), min(end, rows.stop)):
        y = row + 0.5
        crossings = sorted(
            x0 + (y - y0) * (x1 - x0) / (y1 - y0)
            for (x0, y0), (x1, y1) in edges
            if (y0 > y) != (y1 > y)
        )
        columns = [math.ceil(min(max(x, -FARTHEST), FARTHEST) - 0.5) for x in crossings]
        for left, right in zip(columns[::2], columns[1::2], strict=True):
            yield row, left, right
