"""The outlines of objects and of tiles' collision shapes, and the cells that they cover."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...schema.values import MAX_COORDINATE
from .files import FLIP_DIAGONAL, FLIP_X, FLIP_Y, Tileset, number
from .xml_form import Record

Point = tuple[float, float]
Outline = list[Point]
ELLIPSE_CORNERS = 128
# Where a tile object's x and y lie on its picture, as shares of its width and height.
ANCHORS = {"left": (0, 0.0), "right": (0, 1.0), "top": (1, 0.0), "bottom": (1, 1.0)}


@dataclass(frozen=True)
class Projection:
    """Converts pixels to cells."""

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


def rotate(points: Sequence[Point], degrees: float) -> Outline:
    # Rounded, so that a right angle is exact and no platform's last bit decides a cell.
    cosine, sine = (round(turn(math.radians(degrees)), 12) for turn in (math.cos, math.sin))
    return [(x * cosine - y * sine, x * sine + y * cosine) for x, y in points]


def box(width: float, height: float) -> Outline:
    return [(0, 0), (width, 0), (width, height), (0, height)]


def local_outline(shape: Record) -> Outline:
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
    rim = (rotate([(1, 0)], 360 * n / ELLIPSE_CORNERS)[0] for n in range(ELLIPSE_CORNERS))
    return [
        (
            (width - across if x > 0 else across) + x * across,
            (height - down if y > 0 else down) + y * down,
        )
        for x, y in rim
    ]


def has_inside(shape: Record) -> bool:
    return not (shape.get("polyline") or shape.get("text")) and len(local_outline(shape)) > 2


def tile_size(tileset: Tileset, tile: Record) -> Point:
    width, height = (
        number(tile, side, number(tile, f"image{side}", number(tileset.record, f"tile{side}")))
        for side in ("width", "height")
    )
    return width or 1, height or 1


def _tile_shapes(tileset: Tileset, tile: Record) -> Iterator[Outline]:
    """A tile's collision shapes, in pixels from the top left of its image."""
    ground, left, top = Projection(1, 1, False), 0.0, 0.0
    grid = tileset.record.get("grid") or {}
    if grid.get("orientation") == "isometric":
        # They lie on the ground, in a diamond at the bottom left of the image.
        width, height = (
            number(grid, side) or number(tileset.record, f"tile{side}") or 1
            for side in ("width", "height")
        )
        ground = Projection(width, height, True)
        left, top = width / 2, tile_size(tileset, tile)[1] - height
    for shape in filter(has_inside, tile.get("shapes", [])):
        x, y = ground.to_screen(number(shape, "x"), number(shape, "y"))
        flat = [ground.to_screen(*point) for point in local_outline(shape)]
        points = rotate(flat, number(shape, "rotation"))
        yield [(left + x + across, top + y + down) for across, down in points]


def drawn_tile(tileset: Tileset, tile: Record, gid: int, frame: Point) -> list[Outline]:
    """A tile's image and then its collision shapes, as they are drawn in a frame of that size.

    They are in pixels from the frame's bottom left.
    """
    width, height = tile_size(tileset, tile)
    scale_x, scale_y = frame[0] / width, frame[1] / height
    if tileset.record.get("fillmode") == "preserve-aspect-fit":
        scale_x = scale_y = min(scale_x, scale_y)
    # A diagonal flip swaps the frame's sides. The offset is scaled, but never flipped.
    swap = -1 if gid & FLIP_DIAGONAL else 1
    across, down = frame[::swap]
    offset = tileset.record.get("tileoffset") or {}
    centre_x = number(offset, "x") * scale_x + across / 2
    centre_y = number(offset, "y") * scale_y - down / 2

    def placed(x: float, y: float) -> Point:
        x, y = ((x - width / 2) * scale_x, (y - height / 2) * scale_y)[::swap]
        return centre_x + (-x if gid & FLIP_X else x), centre_y + (-y if gid & FLIP_Y else y)

    across, down = (width * scale_x, height * scale_y)[::swap]
    image = [(centre_x - across / 2 + x, centre_y - down / 2 + y) for x, y in box(across, down)]
    return [image, *([placed(*at) for at in shape] for shape in _tile_shapes(tileset, tile))]


def anchor(tileset: Tileset, isometric: bool) -> Point:
    alignment = tileset.record.get("objectalignment", "unspecified")
    if alignment == "unspecified":
        alignment = "bottom" if isometric else "bottomleft"
    shares = [0.5, 0.5]
    for word, (axis, share) in ANCHORS.items():
        if word in alignment:
            shares[axis] = share
    return shares[0], shares[1]


def covered_runs(outline: Outline, rows: range) -> Iterator[tuple[int, int, int]]:
    """For an outline in cells: a row, a first column and an end, for each run of centres inside."""
    # Rounded, so that an edge through a centre stays on it however the shape was scaled.
    outline = [(round(x, 9), round(y, 9)) for x, y in outline]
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
        columns = [math.ceil(min(max(x, -MAX_COORDINATE), MAX_COORDINATE) - 0.5) for x in crossings]
        for left, right in zip(columns[::2], columns[1::2], strict=True):
            yield row, left, right
