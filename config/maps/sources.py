"""Makes a map's cells from whichever source it names."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..loading.faults import ValidationIssue, quote, unknown
from ..pacing import pause_point
from ..schema.map import MAX_DOORS, MapSpec
from ..schema.scenario import Scenario
from . import movingai
from .city_walls import build_cities
from .floors import DrawnFloor, cut_gaps, read_floors, stack_floors
from .grid import (
    FLOOR,
    MAX_ROW_FAULTS,
    Grid,
    apply_patches,
    encode_heights,
    encode_rows,
    glyph_doors,
    height_faults,
    row_faults,
    scatter_blocks,
    size_fault,
)
from .tiled.leniency import Leniency

if TYPE_CHECKING:
    from .mesh.reading import MeshMap
    from .tiled.reading import TiledMap

MESH_SUFFIXES = (".glb", ".gltf", ".obj")
MAP_SUFFIXES = (".map", ".tmx", ".tmj", ".json", *MESH_SUFFIXES)


@dataclass(frozen=True)
class BuiltMap:
    # The keys that the cells came from, such as `rows` and `file`, are cleared.
    spec: MapSpec
    grid: Grid
    tiled: "TiledMap | None" = None
    mesh: "MeshMap | None" = None


def map_path(spec: MapSpec, folder: Path) -> Path:
    return folder / (spec.file or "").replace("\\", "/")


def _cells(
    scenario: Scenario, folder: Path, issues: list[ValidationIssue], leniency: Leniency
) -> "tuple[int, int, bytearray] | TiledMap | BuiltMap | None":
    spec, limits = scenario.map, scenario.limits
    codes = {glyph: code for code, glyph in enumerate(spec.legend)}
    sources = [name for name in ("rows", "file", "size") if getattr(spec, name) is not None]
    if len(sources) != 1:
        issues.append((("map", *sources[1:2]), "give one of rows, file and size"))
        return None
    if spec.file is not None:
        path = map_path(spec, folder)
        if path.suffix.lower() not in MAP_SUFFIXES:
            message = f"{quote(spec.file)} should end in one of {', '.join(MAP_SUFFIXES)}"
        elif not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for some bad names)
            beside = [file.name for file in sorted(folder.glob(f"*{path.suffix}"))]
            message = unknown("file", spec.file, beside)
        elif path.suffix.lower() == ".map":
            return movingai.read_map(path, codes, limits)
        elif path.suffix.lower() in MESH_SUFFIXES:
            # Only when it is needed: numpy takes a tenth of a second, and many megabytes.
            from .mesh.reading import read_mesh

            mesh = read_mesh(path, spec, limits, scenario.types, issues)
            return BuiltMap(mesh.spec, mesh.grid, mesh=mesh) if mesh else None
        else:
            # Only when it is needed: with its XML parser, it takes a megabyte.
            from .tiled.reading import read_tiled

            return read_tiled(path, spec, limits, scenario.types, leniency)
        issues.append((("map", "file"), message))
        return None

    rows = spec.rows or []
    lengths = [len(row) for row in rows[:MAX_ROW_FAULTS]]
    width, height = spec.size or (max(lengths, key=lengths.count), len(rows))
    if fault := size_fault(width, height, limits.map_side) if width else "the rows are empty":
        issues.append((("map", sources[0]), fault))
        return None
    if spec.size:
        return width, height, bytearray([codes[FLOOR]]) * (width * height)
    faults = list(row_faults(rows, width, set(codes)))[:MAX_ROW_FAULTS]
    issues += [(("map", "rows", number), message) for number, message in faults]
    return None if faults else (width, height, encode_rows(rows, codes))


def _with_floors(
    spec: MapSpec, ground: Grid, from_file: list[DrawnFloor], issues: list[ValidationIssue]
) -> tuple[MapSpec, Grid] | None:
    if from_file and spec.floors:
        issues.append((("map", "floors"), "cannot be added to a map whose file has floors"))
        return None
    floors = from_file or read_floors(spec, ground.width, ground.height, issues)
    if len(floors) < len(spec.floors):
        return None
    return stack_floors(spec, ground, floors, issues) if floors else (spec, ground)


def build_map(
    scenario: Scenario, folder: Path, issues: list[ValidationIssue], leniency: Leniency
) -> BuiltMap | None:
    made = _cells(scenario, folder, issues, leniency)
    pause_point()
    if made is None or isinstance(made, BuiltMap):
        return made
    if not isinstance(made, tuple):
        tiled, spec, width, height, cells = made, made.spec, made.width, made.height, made.cells
    else:
        tiled, spec, (width, height, cells) = None, scenario.map, made
    faults = list(height_faults(spec, width, height))[:MAX_ROW_FAULTS]
    if spec.blocks and spec.blocks.glyph not in spec.legend:
        faults.append(
            (("map", "blocks", "glyph"), unknown("glyph", spec.blocks.glyph, spec.legend))
        )
    issues += faults
    if faults:
        return None
    if spec.blocks:
        nodes = [spec.cell_of(node.at) for node in spec.nodes.values() if node.tags]
        scatter_blocks(
            cells, width, height, spec.blocks, list(spec.legend).index(spec.blocks.glyph), nodes
        )
    if faults := list(apply_patches(cells, width, height, spec)):
        issues += faults
        return None
    heights, gates = encode_heights(spec, cells), {}
    if spec.cities:
        raised, found = bytearray(heights or 4 * len(cells)), list[ValidationIssue]()
        gates = build_cities(spec, (width, height), cells, memoryview(raised).cast("f"), found)
        heights = bytes(raised)
        issues += found
        if found:
            return None
    grid = Grid(width, height, bytes(cells), cut_gaps(spec, cells, heights))
    if (level := _with_floors(spec, grid, tiled.floors if tiled else [], issues)) is None:
        return None
    spec, grid = level
    doors = spec.doors | gates | glyph_doors(spec, grid)
    if len(doors) > MAX_DOORS:
        issues.append((("map",), f"has {len(doors):,} doors; the most is {MAX_DOORS:,}"))
        return None
    sources = dict.fromkeys(("rows", "file", "size", "blocks", "heights"))
    spec = spec.model_copy(update={"patches": [], "floors": []})
    return BuiltMap(spec.model_copy(update=sources | {"doors": doors}), grid, tiled)
