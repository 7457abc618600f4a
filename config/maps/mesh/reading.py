"""Turns a mesh file into a map: its cells, its triangles, and the objects that it marks."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...loading.faults import Fault, Key, ValidationIssue, quote, suggest
from ...loading.text import file_error
from ...pacing import pause_point
from ...schema.map import MAX_GLYPHS, MESH_DEFAULTS, MESH_WALL, MapSpec, Terrain
from ...schema.scenario import ActorSpec
from ...schema.settings import Limits
from ..grid import FLOOR, Grid
from .baking import BakedLevel, TooLargeError, bake_level
from .doors import Doorways
from .files import MeshFiles
from .geometry import doubts, to_world, whole_level, widest_of
from .gltf import read_gltf
from .markers import Marker, find_markers, misspelt_classes
from .obj import read_obj
from .objects import Objects
from .scene import Exclusions, MeshError

# The keys of a map that draw on its cells, or place them.
NOT_FOR_MESHES = ("floors", "blocks", "patches", "heights", "cities", "origin")
BAKE_KEYS = {"cell", "max_step", "scale", "up", "max_slope", "headroom", "exclude", "objects"}


@dataclass(frozen=True)
class MeshMap:
    # The scenario's map, with a mesh's defaults, its origin and its objects.
    spec: MapSpec
    grid: Grid
    actors: list[ActorSpec]
    # Which object each actor, door, node and so on came from.
    origins: dict[Key, str]
    warnings: list[Fault]
    # The mesh, and its buffers.
    files: list[Path]


@dataclass(frozen=True)
class _Reading:
    """All that takes time to make from a file."""

    settings: object
    files: MeshFiles
    level: BakedLevel
    markers: list[Marker]
    warnings: list[str]


# The latest reading. A reload reads the scenario again, and its mesh has seldom changed.
_latest: list[_Reading] = []


def forget_latest() -> None:
    """The next read bakes its mesh, even if that has not changed."""
    _latest.clear()


def _read(
    files: MeshFiles, spec: MapSpec, limits: Limits, types: Collection[str], key: object
) -> _Reading:
    exclusions = Exclusions(spec.exclude)
    reader = read_obj if files.path.suffix.lower() == ".obj" else read_gltf
    root = reader(files, exclusions, limits)
    pause_point()
    markers, solids = find_markers(root, types) if spec.objects else ([], list(root.family()))
    axes, solids = to_world(spec), [solid for solid in solids if solid.shape]
    if not solids:
        raise MeshError("has no triangles" + (" that are not excluded" if spec.exclude else ""))
    pause_point()
    level = whole_level(solids, axes)
    try:
        baked = bake_level(level, spec, limits)
    except TooLargeError as error:
        if len(solids) == 1:
            raise
        raise MeshError(f"{error} (the widest is {widest_of(solids, axes).label})") from None
    # A marker that is their parent would keep their triangles in memory.
    for solid in solids:
        solid.shape = solid.instances = None
    warnings = doubts(level, spec) + [
        f"has no object for map.exclude's {quote(pattern)}{suggest(pattern, exclusions.names)}"
        for pattern in exclusions.unused
    ]
    warnings += misspelt_classes(root, types) if spec.objects else ()
    return _Reading(key, files, baked, markers, warnings)


def _reading(path: Path, spec: MapSpec, limits: Limits, types: Collection[str]) -> _Reading:
    key = path, path.absolute(), spec.model_dump(include=BAKE_KEYS), limits, sorted(types)
    if _latest and _latest[0].settings == key and not _latest[0].files.have_changed():
        return _latest[0]
    _latest.clear()
    try:
        reading = _read(MeshFiles(path, limits.file_bytes), spec, limits, types, key)
    except MeshError as error:
        raise file_error(path, str(error), error.line) from None
    _latest[:] = [reading]  # a paced job may have read another mesh meanwhile
    return reading


def _setting_faults(spec: MapSpec) -> Iterator[ValidationIssue]:
    for name in NOT_FOR_MESHES:
        if getattr(spec, name) != MapSpec.model_fields[name].default:
            yield ("map", name), "does not apply to a map that is a mesh"
    if spec.max_step >= spec.headroom:
        yield ("map", "max_step"), f"should be less than headroom ({spec.headroom:g})"
    if len(spec.legend) > MAX_GLYPHS:
        yield ("map", "legend"), f"has no room for {quote(MESH_WALL)}, the glyph of a mesh's walls"


def read_mesh(
    path: Path, spec: MapSpec, limits: Limits, types: Collection[str], issues: list[ValidationIssue]
) -> MeshMap | None:
    """Raises ScenarioError for a fault in the file, and adds those of the scenario to `issues`."""
    defaults = {
        key: value for key, value in MESH_DEFAULTS.items() if key not in spec.model_fields_set
    }
    legend = spec.legend | {MESH_WALL: Terrain(blocked=True)}
    spec = spec.model_copy(update=defaults | {"legend": legend})
    if faults := list(_setting_faults(spec)):
        issues += faults
        return None
    # What overflows or is not a number is found by looking at the results.
    with np.errstate(all="ignore"):
        reading = _reading(path, spec, limits, types)
        origin, grid = reading.level
        spec = spec.model_copy(update={"origin": origin, "file": None})
        objects = Objects(path, reading.markers, spec, Doorways(grid, spec))
    warnings = reading.warnings + [
        f"{objects.origins['map', 'nodes', name]} is a node that lies off the map"
        for name, node in objects.spec.nodes.items()
        if ("map", "nodes", name) in objects.origins and not grid.contains(*spec.cell_of(node.at))
    ]
    codes = bytes(map(list(legend).index, (FLOOR, MESH_WALL)))
    return MeshMap(
        objects.spec,
        replace(grid, terrains=grid.terrains.translate(bytes.maketrans(b"\0\1", codes))),
        objects.actors,
        objects.origins,
        [Fault(str(path), None, "", message) for message in warnings],
        list(reading.files.digests),
    )
