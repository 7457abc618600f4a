"""Generates a Moving AI map and its problems from a seed, for use without the real benchmarks."""

import random
from pathlib import Path

from ...world.world import World

SEED, PROBLEMS = 1, 200
# The sides of a building in cells, and the cells of the map for each building.
SMALLEST, LARGEST, CELLS_FOR_EACH = 3, 16, 250


def write_town(folder: Path, side: int = 256) -> Path:
    """Scatters buildings over open ground. Returns the map's path; its problems are beside it.

    The expected lengths come from Garrison, so only the other library's agreement shows that they
    are optimal.
    """
    rng, cells = random.Random(SEED), [["."] * side for _ in range(side)]
    for _ in range(side * side // CELLS_FOR_EACH):
        width, height = rng.randint(SMALLEST, LARGEST), rng.randint(SMALLEST, LARGEST)
        x, y = rng.randrange(side - width), rng.randrange(side - height)
        for row in cells[y : y + height]:
            row[x : x + width] = "@" * width
    path = folder / "seeded-town.map"
    header = ["type octile", f"height {side}", f"width {side}", "map"]
    path.write_text("\n".join([*header, *map("".join, cells), ""]))

    world, lines = World.load(path), ["version 1"]
    streets = [(x, y) for y, row in enumerate(cells) for x, cell in enumerate(row) if cell == "."]
    while len(lines) <= PROBLEMS:
        (x0, y0), (x1, y1) = rng.sample(streets, 2)
        if way := world.path([x0 + 0.5, y0 + 0.5], [x1 + 0.5, y1 + 0.5]):
            words = (0, path.name, side, side, x0, y0, x1, y1, way["grid_length"])
            lines.append("\t".join(map(str, words)))
    Path(f"{path}.scen").write_text("\n".join([*lines, ""]))
    return path
