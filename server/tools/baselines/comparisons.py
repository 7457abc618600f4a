"""The comparisons with other libraries. Each runs both programs, and returns rows of a table."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from .programs import COLYSEUS, W9, YUKA, Results, garrison, listening

Row = dict[str, Any]
Runners = Mapping[str, Callable[[], Results]]
TICK_COST, PATH_COST = "us_per_npc_tick", "ms_per_path"
CLIENTS = 20


def run_interleaved(label: str, runners: Runners, rounds: int) -> dict[str, list[Results]]:
    """Runs each program once per round, so that a slow spell of the machine affects them all."""
    runs: dict[str, list[Results]] = {name: [] for name in runners}
    for number in range(1, rounds + 1):
        click.echo(f"{label}: round {number} of {rounds}", err=True)
        for name, run in runners.items():
            runs[name].append(run())
    return runs


def median_run(runs: Sequence[Results], cost: str) -> Results:
    """Of an even number of runs, the slower of the middle two."""
    return sorted(runs, key=lambda results: results[cost])[len(runs) // 2]


def ratio_columns(ours: Sequence[Results], theirs: Sequence[Results], cost: str) -> Row:
    each = [peer[cost] / own[cost] for own, peer in zip(ours, theirs, strict=True)]
    return {
        "ratio": round(median_run(theirs, cost)[cost] / median_run(ours, cost)[cost], 2),
        "by round": f"{min(each):.2f} to {max(each):.2f}",
    }


def _bench(scenario: str, npcs: int, seconds: float, threads: int) -> Callable[[], Results]:
    options = f"--npcs={npcs}", f"--seconds={seconds}", f"--threads={threads}"
    return partial(garrison, "bench", scenario, *options)


def skirmish(npcs: int, seconds: float, rounds: int) -> list[Row]:
    runners: Runners = {
        "Garrison": _bench("skirmish", npcs, seconds, 1),
        str(YUKA): partial(YUKA.run, npcs, seconds),
        "Garrison, 2 threads": _bench("skirmish", npcs, seconds, 2),
    }
    runs = run_interleaved("skirmish", runners, rounds)
    return [
        {
            "skirmish": name,
            "NPCs": (usual := median_run(runs[name], TICK_COST))["npcs"],
            "µs per NPC per tick": usual[TICK_COST],
            **ratio_columns(runs[name], runs[str(YUKA)], TICK_COST),
            "deaths": usual["deaths"],
            "hits": usual["hits"],
            "engaged": usual["engaged_share"],
        }
        for name in sorted(runs)
    ]


def paths(map_file: Path, limit: int, rounds: int) -> Row:
    problems = f"{map_file}.scen"
    options = f"--map={map_file}", f"--scen={problems}", f"--limit={limit}"
    runners: Runners = {
        "ours": partial(garrison, "bench", "paths", *options),
        "theirs": partial(W9.run, map_file, problems, limit),
    }
    ours, theirs = run_interleaved(map_file.stem, runners, rounds).values()
    return {
        "paths": map_file.stem,
        "Garrison, ms": median_run(ours, PATH_COST)[PATH_COST],
        f"{W9}, ms": median_run(theirs, PATH_COST)[PATH_COST],
        **ratio_columns(ours, theirs, PATH_COST),
        "optimal": f"{ours[0]['optimal']} and {theirs[0]['optimal']} of {ours[0]['paths']}",
    }


def _streamed(npcs: int, seconds: float, encoding: str) -> Results:
    options = f"--clients={CLIENTS}", f"--seconds={seconds}", f"--encoding={encoding}"
    with listening("serve", "skirmish", f"--npcs={npcs}", "--no-watch") as server:
        load = garrison("loadtest", server.address, *options)
    if not load["bytes_per_changed_actor"]:
        raise click.ClickException("no client saw an actor change: give more --npcs or --seconds")
    return load


def stream(npcs: int, seconds: float) -> list[Row]:
    """Sizes do not depend on the machine's noise, so each is measured once. The peer has no
    events, so its bytes a second are worked out for as many changes as our clients were sent."""
    click.echo("stream", err=True)
    loads = {name: _streamed(npcs, seconds, name) for name in ("compact", "packed")}
    ours, theirs = loads["compact"], COLYSEUS.run(npcs)
    changes = ours["changed_actors_per_frame"] * ours["frames_per_client_s"]
    sizes = {
        f"Garrison, {name}": (load["bytes_per_changed_actor"], load["kb_per_client_s"])
        for name, load in loads.items()
    } | {
        f"{COLYSEUS}, {layout}": (theirs[layout]["bytes_per_changed_entity"], None)
        for layout in ("quantised", "float32")
    }
    return [
        {
            "stream": name,
            "actors": npcs,
            "bytes per changed actor": size,
            "ratio": round(size / ours["bytes_per_changed_actor"], 2),
            "KB a second, changes alone": round(size * changes / 1000, 2),
            "KB a second, with events and all else": whole,
        }
        for name, (size, whole) in sizes.items()
    ]


def cost(npcs: int, seconds: float, rounds: int, threads: int) -> list[Row]:
    runners: Runners = {
        "Garrison, skirmish": _bench("skirmish", npcs, seconds, threads),
        f"{YUKA}, skirmish": partial(YUKA.run, npcs, seconds),
        "Garrison, realm": _bench("realm", npcs, seconds, threads),
    }
    return [
        {
            "workload": name,
            "NPCs": (usual := median_run(runs, TICK_COST))["npcs"],
            "µs per NPC per tick": usual[TICK_COST],
            "median tick, ms": usual.get("tick_ms", {}).get("p50"),
            "99th percentile": usual.get("tick_ms", {}).get("p99"),
            "MB": usual.get("rss_mb"),
            "engaged": usual["engaged_share"],
        }
        for name, runs in run_interleaved(f"{npcs:,} NPCs", runners, rounds).items()
    ]
