"""What `when` gates, lamps, cover and position queries cost, each beside a world without."""

import math
import random
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from time import process_time

from ...world.world import World
from .figures import Row, case_row, run_interleaved
from .programs import Results

# At full size: 500 lamps among 10,000 NPCs. One lamp in fifty moves in every tick.
NPCS_PER_LAMP, LAMPS_PER_MOVER = 20, 50
# The two worlds take turns of this many ticks, so that the host's noise falls on both.
TURN_TICKS, WARM_UP_SECONDS = 6, 2
GATES = [
    *(f"data.phase == {phase}" for phase in range(2, 6)),
    "health_share < 0.3",
    "health < 20 and data.brave",
    "hour >= 22 or hour < 4",
    "target_distance < 5",
    "variables.alarm",
    "variables.alarm and not data.brave",
]
# At full size, 2,000 NPCs fight from cover, and as many ask for a position at once.
NPCS_PER_GUNMAN = 5
# Each crate is 2 m long, and low enough to shoot over.
CRATES_PER_GUNMAN = 1.5
DATA = "{ phase = 1, brave = true }"
Tick = Callable[[], object]


def _load(scratch: Path, text: str, npcs: int | None = None) -> World:
    (file := scratch / "features.toml").write_text(text, "utf-8")
    world = World.load(file, npcs=npcs)
    world.step(WARM_UP_SECONDS * world.rate)
    return world


def _strollers(scratch: Path, npcs: int, gates: list[str]) -> Tick:
    entries = "".join(
        f'{{ name = "gate_{number}", step = "wait", when = "{when}", before = "passive" }},'
        for number, when in enumerate(gates)
    )
    side = round(10 * math.sqrt(npcs))
    world = _load(
        scratch,
        f"""
        map.size = [{side}, {side}]
        variables.alarm = false
        trees.gated = {{ extends = "common", add = [{entries}] }}
        types.stroller = {{ extends = "soldier", tree = "gated", data = {DATA} }}
        actors = [{{ type = "stroller", side = "a", within = "map", count = {npcs}, wander = 20 }}]
        """,
    )
    return lambda: world._step(1)


def _fight(scratch: Path, npcs: int, lamps: int) -> Tick:
    """The lamps add to an ambient light that is nearly full, so the fight is much the same."""
    world = _load(scratch, 'extends = "skirmish"\n' + "map.light = 0.99\n" * bool(lamps), npcs)
    rng, size = random.Random(1), world._game.size

    def put(lamp: int, x: float, y: float) -> None:
        at = world._game.core.navigation.nearest_free(x, y, 0, 0.1)
        world.command({"do": "light", "light": f"lamp_{lamp}", "at": at, "radius": 8})

    places = [[rng.uniform(6, side - 6) for side in size] for _ in range(lamps)]
    for lamp, (x, y) in enumerate(places):
        put(lamp, x, y)

    def tick() -> None:
        angle = world.tick / world.rate
        for lamp, (x, y) in enumerate(places[: math.ceil(lamps / LAMPS_PER_MOVER)]):
            put(lamp, x + 5 * math.cos(angle), y + 5 * math.sin(angle))
        world._step(1)

    return tick


def _among_crates(npcs: int) -> str:
    """A map with as much room for each NPC as `skirmish` has."""
    rng, side = random.Random(1), round(10 * math.sqrt(npcs))
    rows = [["."] * side for _ in range(side)]
    for _ in range(round(npcs * CRATES_PER_GUNMAN)):
        x, y, across = rng.randrange(side - 1), rng.randrange(side - 1), rng.randrange(2)
        rows[y][x] = rows[y + across][x + 1 - across] = "o"
    return f"""
        map.rows = {["".join(row) for row in rows]}
        map.legend.o = {{ blocked = true, opaque = true, tall = 1.1 }}
        """


def _gunfight(scratch: Path, npcs: int) -> Tick:
    each = f'type = "rifleman", within = "map", count = {npcs // 2}, wander = 20, respawn = 0'
    world = _load(
        scratch,
        f"""{_among_crates(npcs)}
        world.corpse_seconds = 2
        budget.corpses = {npcs}
        actors = [{{ side = "red", {each} }}, {{ side = "blue", {each} }}]
        """,
    )
    return lambda: world._step(1)


def _burst(scratch: Path, npcs: int, budget: str) -> Results:
    """The longest tick in ms, and the seconds to the last answer, when all ask for shelter."""
    world = _load(
        scratch,
        f"""{_among_crates(npcs)}
        {budget}
        variables.raid = false
        types.hider = {{ extends = "soldier", tree = "hider" }}
        actors = [{{ type = "hider", side = "a", within = "map", count = {npcs} }}]
        [[trees.hider.entries]]
        step = "move_to_position"
        when = "variables.raid"
        tuning = {{ query = "shelter", point = [0, 0] }}
        cooldown = 1000
        """,
    )
    world.command({"do": "set_variable", "variable": "raid", "value": True})
    ticks: list[float] = []
    requests = (actor.tracker.position for actor in world._game.actors)
    while not ticks or any(request is None or request.waiting for request in requests):
        began = process_time()
        world._step(1)
        ticks.append(1000 * (process_time() - began))
        requests = (actor.tracker.position for actor in world._game.actors)
    return {"longest tick, ms": max(ticks), "last answer, s": len(ticks) / world.rate}


def _burst_rows(scratch: Path, npcs: int, rounds: int) -> list[Row]:
    budgets = {"at once": "movement.position_budget = 1e6", "queued": ""}
    runners = {name: partial(_burst, scratch, npcs, budget) for name, budget in budgets.items()}
    at_once, queued = run_interleaved("position queries", runners, rounds).values()
    case = f"{npcs:,} position queries at once, with no budget and with one"
    return [case_row(f"{case}: {what}", what, at_once, queued) for what in at_once[0]]


def _milliseconds(tick: Tick) -> float:
    began = process_time()
    for _ in range(TURN_TICKS):
        tick()
    return 1000 * (process_time() - began) / TURN_TICKS


def _round(plain: Tick, other: Tick, turns: int) -> list[Results]:
    pairs = [(_milliseconds(plain), _milliseconds(other)) for _ in range(turns)]
    return [{"ms": median(times)} for times in zip(*pairs, strict=True)]


def _row(case: str, plain: Tick, other: Tick, turns: int, rounds: int) -> Row:
    """Each round goes on in the same two worlds."""
    before, after = zip(*(_round(plain, other, turns) for _ in range(rounds)), strict=True)
    return case_row(f"{case}: median tick, ms", "ms", before, after)


def costs(scratch: Path, npcs: int, seconds: float, rounds: int) -> list[Row]:
    turns, lamps = math.ceil(seconds * 30 / TURN_TICKS / rounds), math.ceil(npcs / NPCS_PER_LAMP)
    gunmen = max(npcs // NPCS_PER_GUNMAN, 10)
    return [
        _row(
            f"{npcs:,} NPCs that stroll, with {len(GATES)} shut `when` gates each",
            _strollers(scratch, npcs, []),
            _strollers(scratch, npcs, GATES),
            turns,
            rounds,
        ),
        _row(
            f"A fight of {npcs:,}, with {lamps:,} lamps of which one in {LAMPS_PER_MOVER} moves",
            _fight(scratch, npcs, 0),
            _fight(scratch, npcs, lamps),
            turns,
            rounds,
        ),
        _row(
            f"A fight of {gunmen:,}, as gunmen among cover",
            _fight(scratch, gunmen, 0),
            _gunfight(scratch, gunmen),
            turns,
            rounds,
        ),
        *_burst_rows(scratch, gunmen, rounds),
    ]
