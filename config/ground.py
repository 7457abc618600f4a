"""Makes a map's cells from whichever source it names."""

from pathlib import Path

from . import movingai
from .faults import Complaint, quote, unknown
from .grid import (
    FLOOR,
    Grid,
    encode_heights,
    encode_rows,
    glyph_doors,
    height_faults,
    row_faults,
    size_fault,
    strew,
)
from .maps import MapSpec
from .settings import Limits

MAP_SUFFIXES = (".map",)
MOST_ROW_FAULTS = 20
MOST_DOORS = 65_536


def _cells(
    spec: MapSpec, folder: Path, limits: Limits, complaints: list[Complaint]
) -> tuple[int, int, bytearray] | None:
    codes = {glyph: code for code, glyph in enumerate(spec.legend)}
    sources = [name for name in ("rows", "file", "size") if getattr(spec, name) is not None]
    if len(sources) != 1:
        complaints.append((("map", *sources[1:2]), "give one of rows, file and size"))
        return None
    if spec.file is not None:
        path = folder / spec.file.replace("\\", "/")
        if path.suffix.lower() not in MAP_SUFFIXES:
            message = f"{quote(spec.file)} should end in {' or '.join(MAP_SUFFIXES)}"
        elif "\0" in spec.file or not path.exists():
            beside = [file.name for file in sorted(folder.glob(f"*{path.suffix}"))]
            message = unknown("file", spec.file, beside)
        else:
            return movingai.read_map(path, codes, limits)
        complaints.append((("map", "file"), message))
        return None

    rows = spec.rows or []
    lengths = [len(row) for row in rows[:MOST_ROW_FAULTS]]
    width, height = spec.size or (max(lengths, key=lengths.count), len(rows))
    if fault := size_fault(width, height, limits.map_side) if width else "the rows are empty":
        complaints.append((("map", sources[0]), fault))
        return None
    if spec.size:
        return width, height, bytearray([codes[FLOOR]]) * (width * height)
    faults = list(row_faults(rows, width, set(codes)))[:MOST_ROW_FAULTS]
    complaints += [(("map", "rows", number), message) for number, message in faults]
    return None if faults else (width, height, encode_rows(rows, codes))


def make_ground(
    spec: MapSpec, folder: Path, limits: Limits, complaints: list[Complaint]
) -> tuple[MapSpec, Grid] | None:
    """Returns the cells, and the map without what they came from."""
    made = _cells(spec, folder, limits, complaints)
    if made is None:
        return None
    width, height, cells = made
    faults = list(height_faults(spec, width, height))[:MOST_ROW_FAULTS]
    if spec.blocks and spec.blocks.glyph not in spec.legend:
        faults.append(
            (("map", "blocks", "glyph"), unknown("glyph", spec.blocks.glyph, spec.legend))
        )
    complaints += faults
    if faults:
        return None
    if spec.blocks:
        strew(cells, width, height, spec.blocks, list(spec.legend).index(spec.blocks.glyph))
    grid = Grid(width, height, bytes(cells), encode_heights(spec, cells))
    doors = spec.doors | glyph_doors(spec, grid)
    if len(doors) > MOST_DOORS:
        complaints.append((("map",), f"has {len(doors):,} doors; the most is {MOST_DOORS:,}"))
        return None
    sources = dict.fromkeys(("rows", "file", "size", "blocks", "heights"))
    return spec.model_copy(update=sources | {"doors": doors}), grid
