"""A* from w9-pathfinding on a Moving AI benchmark map. Prints one JSON line."""

import argparse
import json
import math
import time
from pathlib import Path

from w9_pathfinding.envs import DiagonalMovement, Grid
from w9_pathfinding.pf import AStar

OPEN_TILES = ".GS"
TOLERANCE = 0.01
Cell = tuple[int, int]
Problem = tuple[Cell, Cell, float]


def read_lines(path: Path) -> list[str]:
    data = path.read_bytes()
    return data.decode(json.detect_encoding(data)).splitlines()


def load_grid(path: Path) -> Grid:
    lines = read_lines(path)
    rows = [row for row in lines[lines.index("map") + 1 :] if row]
    return Grid(
        [[1 if tile in OPEN_TILES else -1 for tile in row] for row in rows],
        diagonal_movement=DiagonalMovement.only_when_no_obstacle,
        diagonal_movement_cost_multiplier=math.sqrt(2),
    )


def load_problems(path: Path) -> list[Problem]:
    """Return (start, goal, optimal length) for each line after the version line."""
    problems = []
    for line in read_lines(path)[1:]:
        if line.strip():
            x0, y0, x1, y1, length = line.split()[-5:]
            problems.append(((int(x0), int(y0)), (int(x1), int(y1)), float(length)))
    return problems


def evenly_spaced(items: list[Problem], limit: int) -> list[Problem]:
    count = min(limit, len(items))
    return [items[i * len(items) // count] for i in range(count)]


def path_length(path: list[Cell]) -> float:
    return sum(map(math.dist, path, path[1:])) if path else math.inf


def main() -> None:
    parser = argparse.ArgumentParser(prog="paths", description=__doc__)
    parser.add_argument("map", type=Path)
    parser.add_argument("scen", type=Path)
    parser.add_argument("limit", type=int)
    args = parser.parse_args()

    try:
        finder = AStar(load_grid(args.map))
        problems = evenly_spaced(load_problems(args.scen), args.limit)
    except (OSError, ValueError) as error:
        parser.error(f"cannot load the map and scenario: {error}")
    if not problems:
        parser.error("no problems to solve")

    seconds = 0.0
    optimal = 0
    for start, goal, expected in problems:
        began = time.perf_counter()
        path = finder.find_path(start, goal)
        seconds += time.perf_counter() - began
        optimal += abs(path_length(path) - expected) <= TOLERANCE

    result = {
        "map": args.map.name,
        "paths": len(problems),
        "optimal": optimal,
        "ms_per_path": round(seconds * 1000 / len(problems), 4),
    }
    print(json.dumps(result, separators=(",", ":")))


if __name__ == "__main__":
    main()
