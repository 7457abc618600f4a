"""Whole ticks of the shipped scenarios, beside Yuka's skirmish as the baseline."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from .figures import Row, figure, ratio, run_interleaved
from .programs import YUKA, Results, garrison

TICK_COST = "us_per_npc_tick"
# These sizes are multiples of the baseline's.
REALM_SIZES, SCALE_SIZES = (2, 4, 6), (1, 10)
SCENARIOS = ("skirmish", "realm")


class Load(NamedTuple):
    scenario: str
    npcs: int
    threads: int = 1


Runs = Mapping[Load, Sequence[Results]]
Baseline = Sequence[Results]


def _ours(load: Load, seconds: float) -> Results:
    """One run, with no `--runs`: the shortest of several would hide the slow ticks."""
    options = f"--npcs={load.npcs}", f"--seconds={seconds}", f"--threads={load.threads}"
    results = garrison("bench", load.scenario, *options)
    return {**results, **results["tick_ms"]}


def _baseline(npcs: int, seconds: float) -> Results:
    results = YUKA.run(npcs, seconds)
    return results | {"mean_ms": results[TICK_COST] * results["npcs"] / 1000}


def _in_turn(
    label: str, loads: Collection[Load], npcs: int, seconds: float, rounds: int
) -> tuple[Runs, Baseline]:
    runners: dict[Load | None, Callable[[], Results]] = {None: partial(_baseline, npcs, seconds)}
    runners |= {load: partial(_ours, load, seconds) for load in loads}
    runs = run_interleaved(label, runners, rounds)
    return {load: runs[load] for load in loads}, runs[None]


def _skirmish_rows(runs: Runs, baseline: Baseline) -> list[Row]:
    named = {
        "Garrison" + f", {load.threads} threads" * (load.threads > 1): each
        for load, each in runs.items()
    }
    return [
        {
            "skirmish": name,
            "NPCs": figure(each, "npcs", 0),
            "µs per NPC per tick": figure(each, TICK_COST),
            "ratio": ratio(baseline, each, TICK_COST),
            "deaths": figure(each, "deaths", 0),
            "hits": figure(each, "hits", 0),
            "engaged": figure(each, "engaged_share"),
        }
        for name, each in (named | {str(YUKA): baseline}).items()
    ]


def _realm_rows(runs: Runs, baseline: Baseline) -> list[Row]:
    return [
        {
            "realm, 2 threads": load.npcs,
            "alive": figure(each, "npcs", 0),
            "median tick, ms": figure(each, "p50", 1),
            "p99, ms": figure(each, "p99", 1),
            "p99 / median": ratio(each, each, "p99", "p50"),
            f"baseline's mean tick for {baseline[0]['npcs']:,}, ms": figure(baseline, "mean_ms", 1),
            "p99 / that": ratio(each, baseline, "p99", "mean_ms"),
            "KB for each NPC": figure(each, "kb_per_npc"),
        }
        for load, each in runs.items()
    ]


def _scale_rows(runs: Runs, baseline: Baseline) -> list[Row]:
    fewest = min(load.npcs for load in runs)
    return [
        {
            "scale, 1 thread": f"{load.scenario}, {load.npcs:,}",
            "alive": figure(each, "npcs", 0),
            "µs per NPC per tick": figure(each, TICK_COST),
            f"times that at {fewest:,}": ratio(each, runs[load._replace(npcs=fewest)], TICK_COST),
            "ratio": ratio(baseline, each, TICK_COST),
            "KB for each NPC": figure(each, "kb_per_npc"),
        }
        for load, each in runs.items()
    ]


TABLES = {"skirmish": _skirmish_rows, "realm": _realm_rows, "scale": _scale_rows}


def tables(chosen: Collection[str], npcs: int, seconds: float, rounds: int) -> Iterator[list[Row]]:
    """The chosen tables share their rounds, so that the baseline runs only once in each."""
    loads = {
        "skirmish": [Load("skirmish", npcs, threads) for threads in (1, 2)],
        "realm": [Load("realm", npcs * times, 2) for times in REALM_SIZES],
        "scale": [Load(name, npcs * times) for name in SCENARIOS for times in SCALE_SIZES],
    }
    if names := [name for name in TABLES if name in chosen]:
        needed = [load for name in names for load in loads[name]]
        runs, baseline = _in_turn(", ".join(names), needed, npcs, seconds, rounds)
        for name in names:
            yield TABLES[name]({load: runs[load] for load in loads[name]}, baseline)


def cost(npcs: int, seconds: float, rounds: int, threads: int) -> list[Row]:
    loads = [Load(name, npcs, threads) for name in SCENARIOS]
    runs, baseline = _in_turn(f"{npcs:,} NPCs", loads, npcs, seconds, rounds)
    named = {f"Garrison, {load.scenario}": each for load, each in runs.items()}
    ours_alone = {
        "median tick, ms": "p50",
        "99th percentile": "p99",
        "MB": "rss_mb",
        "KB for each NPC": "kb_per_npc",
    }
    return [
        {
            "workload": name,
            "NPCs": figure(each, "npcs", 0),
            "µs per NPC per tick": figure(each, TICK_COST),
            **{
                head: figure(each, key, 1) if name in named else None
                for head, key in ours_alone.items()
            },
            "engaged": figure(each, "engaged_share"),
        }
        for name, each in (named | {f"{YUKA}, skirmish": baseline}).items()
    ]
