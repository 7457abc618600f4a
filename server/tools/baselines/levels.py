"""What heights, rough ground, links, edits and storeys cost, each beside a plain level's cost."""

import math
import random
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from statistics import fmean, median
from time import process_time

from ...world.world import World
from .figures import Row, case_row, figure, run_interleaved
from .meshes import forget_meshes
from .programs import Results, garrison
from .storeys import write_storeys
from .ticks import TICK_COST

# At full size: 5,000 walkers on a map of 2,000 m, a fight of 2,000, and a million triangles.
FULL_NPCS, WALKERS, SIDE, FIGHTERS, TRIANGLES = 10_000, 5000, 2000, 2000, 1_000_000
TICKS, QUERIES = 90, 300


def _field(side: int, glyph: str, patches: str = "") -> str:
    """A map that is strewn with blocks. The glyph `h` is a plateau."""
    return (
        f"[map]\nsize = [{side}, {side}]\nlegend.h.height = 2.0\npatches = [{patches}]\n"
        f'blocks = {{ count = {side * side // 400}, size = 8, glyph = "{glyph}" }}\n'
    )


def _hills(side: int) -> str:
    rng = random.Random(1)
    corners = ((rng.randrange(side - 12), rng.randrange(side - 12)) for _ in range(side**2 // 800))
    rough = (f'{{ rect = [{x}, {y}, {x + 12}, {y + 12}], glyph = "~" }}' for x, y in corners)
    return _field(side, "h", ", ".join(rough))


def _load(scratch: Path, text: str) -> World:
    (file := scratch / "level.toml").write_text(text, "utf-8")
    return World.load(file)


def _far_goals(scratch: Path, ground: str, walkers: int, turns_lock: bool = False) -> Results:
    door = "[map.doors.gate]\nat = [0.5, 0.5]\n"
    crowd = f'[[actors]]\ntype = "soldier"\nside = "a"\nwithin = "map"\ncount = {walkers}\n'
    world, rng = _load(scratch, ground + door + crowd), random.Random(1)
    world.step(5)
    for actor in world.actors():
        goal = [rng.uniform(1, side - 1) for side in world._game.size]
        world.command({"do": "move", "actor": actor["id"], "to": goal})
    world.step(2)
    ticks = []
    for tick in range(TICKS):
        began = process_time()
        if turns_lock and tick % world.rate == 0:
            state = "closed" if tick // world.rate % 2 else "locked"
            world.command({"do": "door", "door": "gate", "state": state})
        world.step()
        ticks.append(1000 * (process_time() - began))
    return {"median": median(ticks), "mean": fmean(ticks)}


def _queries(scratch: Path, side: int, ladder: bool) -> Results:
    """The ladder crosses a short wall in the middle, and takes longer than the walk round it."""
    middle = side // 2
    yard = f'{{ rect = [{middle - 3}, {middle - 3}, {middle + 4}, {middle + 4}], glyph = "." }}'
    wall = f'{{ rect = [{middle}, {middle - 1}, {middle + 1}, {middle + 2}], glyph = "#" }}'
    link = (
        '[map.links.ladder]\nkind = "ladder"\nseconds = 6\n'
        f"start = [{middle - 0.5}, {middle}]\nend = [{middle + 1.5}, {middle}]\n"
    )
    world = _load(scratch, _field(side, "#", f"{yard}, {wall}") + link * ladder)
    rng = random.Random(1)
    ends = [[[rng.uniform(1, side - 1) for _ in "xy"] for _ in "ab"] for _ in range(QUERIES)]
    began = process_time()
    for start, goal in ends:
        world.path(start, goal)
    return {"mean": 1000 * (process_time() - began) / QUERIES}


def costs(scratch: Path, npcs: int, seconds: float, rounds: int) -> list[Row]:
    share = min(npcs / FULL_NPCS, 1)
    walkers, fighters = round(WALKERS * share), max(round(FIGHTERS * share), 10)
    side = round(SIDE * math.sqrt(share))
    hills, time = _hills(side), f"--seconds={seconds}"
    runners: dict[str, Callable[[], Results]] = {
        "walls": partial(_far_goals, scratch, _field(side, "#"), walkers),
        "hills": partial(_far_goals, scratch, hills, walkers),
        "lock": partial(_far_goals, scratch, hills, walkers, turns_lock=True),
        "no ladder": partial(_queries, scratch, side, ladder=False),
        "ladder": partial(_queries, scratch, side, ladder=True),
        "skirmish": partial(garrison, "bench", "skirmish", f"--npcs={fighters}", time),
        "storeys": partial(garrison, "bench", write_storeys(scratch, fighters), time),
    }
    runs = run_interleaved("levels", runners, rounds)
    far = f"{walkers:,} NPCs with far goals on {side:,} m"
    return [
        case_row(
            f"{far}, with hills and rough ground: median tick, ms",
            "median",
            runs["walls"],
            runs["hills"],
        ),
        case_row(
            "A lock turned each second in those hills: mean tick, ms",
            "mean",
            runs["hills"],
            runs["lock"],
        ),
        case_row(
            "A useless ladder among walls: one path, ms", "mean", runs["no ladder"], runs["ladder"]
        ),
        case_row(
            f"A fight of {fighters:,} on a mesh with storeys: µs per NPC per tick",
            TICK_COST,
            runs["skirmish"],
            runs["storeys"],
        ),
    ]


def _bake(file: Path) -> Results:
    forget_meshes()
    began = process_time()
    World.load(file).path([1, 1], [2, 2])
    return {"seconds": process_time() - began}


def large_bake(scratch: Path, npcs: int, rounds: int) -> Row:
    """Loads rolling ground that has two triangles to each square half metre."""
    squares = round(math.sqrt(TRIANGLES * min(npcs / FULL_NPCS, 1) / 2))
    with (file := scratch / "rolling.obj").open("w", encoding="utf-8") as out:
        for y, x in product(range(squares + 1), repeat=2):
            out.write(f"v {x / 2} {3 * math.sin(x / 30) * math.cos(y / 40):.3f} {y / 2}\n")
        for y, x in product(range(squares), repeat=2):
            first = y * (squares + 1) + x + 1
            out.write(f"f {first} {first + squares + 1} {first + squares + 2} {first + 1}\n")
    (runs,) = run_interleaved("large bake", {"load": partial(_bake, file)}, rounds).values()
    return {"triangles": 2 * squares**2, "load, s": figure(runs, "seconds", 1)}
