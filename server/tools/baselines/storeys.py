"""Writes `skirmish` again as a mesh of three storeys, with as much floor and as many blocks."""

import itertools
import math
import random
from collections.abc import Iterator
from pathlib import Path

Span = tuple[float, float]
Quad = list[tuple[float, float, float]]

STOREYS, STOREY, SLAB = 3, 4.0, 0.25
FLOOR_PER_NPC, NPCS_PER_BLOCK, BLOCK = 100, 10, 4
# Each bay of each floor has a ramp to the next, under a hole of this size.
BAY, RAMP_LENGTH, RAMP_WIDTH = 50, 10, 3

SCENARIO = """\
world.corpse_seconds = 2
budget.corpses = 50_000
map.file = "storeys.obj"
map.areas.building = {{ rect = [0, 0, {side}, {side}], heights = [0, {top}] }}
"""
ACTORS = """
[[actors]]
type = "{kind}"
side = "{side}"
within = "building"
count = {count}
wander = 20
respawn = 0
"""


def _box(x: Span, y: Span, z: Span) -> Iterator[Quad]:
    ring = [(x[0], y[0]), (x[0], y[1]), (x[1], y[1]), (x[1], y[0])]
    yield [(*corner, z[1]) for corner in ring]
    yield [(*corner, z[0]) for corner in reversed(ring)]
    for one, other in itertools.pairwise([*ring, ring[0]]):
        yield [(*one, z[0]), (*other, z[0]), (*other, z[1]), (*one, z[1])]


def _ramp_at(left: float, top: float, storey: int) -> tuple[Span, Span]:
    x, y = left + BAY / 2, top + BAY * (storey + 1) / (STOREYS + 1) // 1
    return (x, x + RAMP_LENGTH), (y, y + RAMP_WIDTH)


def _bay(left: float, top: float, storey: int) -> Iterator[Quad]:
    z, across, down = storey * STOREY, (left, left + BAY), (top, top + BAY)
    x, y = _ramp_at(left, top, storey - 1)
    round_hole = [(across, (top, y[0])), ((left, x[0]), y), ((x[1], across[1]), y)]
    for part in [*round_hole, (across, (y[1], down[1]))] if storey else [(across, down)]:
        yield from _box(*part, (z - SLAB, z))
    if storey + 1 < STOREYS:
        x, y = _ramp_at(left, top, storey)
        yield [(x[0], y[0], z), (x[0], y[1], z), (x[1], y[1], z + STOREY), (x[1], y[0], z + STOREY)]


def _building(bays: int, blocks: int) -> Iterator[Quad]:
    draw = random.Random(1).random
    for column, row, storey in itertools.product(range(bays), range(bays), range(STOREYS)):
        yield from _bay(column * BAY, row * BAY, storey)
    for block in range(blocks):
        x, y = (draw() * (bays * BAY - BLOCK) for _ in "xy")
        z = block % STOREYS * STOREY
        yield from _box((x, x + BLOCK), (y, y + BLOCK), (z, z + STOREY - SLAB))


def write_storeys(folder: Path, npcs: int) -> Path:
    """Returns the scenario's path."""
    bays = max(round(math.sqrt(npcs * FLOOR_PER_NPC / STOREYS) / BAY), 1)
    lines = []
    for quad in _building(bays, npcs // NPCS_PER_BLOCK):
        lines += [*(f"v {x:.3f} {z:.3f} {y:.3f}" for x, y, z in quad), "f -4 -3 -2 -1"]
    (folder / "storeys.obj").write_text("\n".join(lines) + "\n", encoding="utf-8")
    text = SCENARIO.format(side=bays * BAY, top=(STOREYS - 0.5) * STOREY)
    for (kind, share), side in itertools.product(
        (("soldier", 0.4), ("archer", 0.1)), ("red", "blue")
    ):
        text += ACTORS.format(kind=kind, side=side, count=round(npcs * share))
    path = folder / "storeys.toml"
    path.write_text(text, encoding="utf-8")
    return path
