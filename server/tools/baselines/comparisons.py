"""Paths on a grid and the size of frames, each beside another library's."""

from functools import partial
from pathlib import Path

import click

from .figures import Figure, Row, Runners, figure, ratio, run_interleaved
from .programs import COLYSEUS, W9, Results, garrison, listening

PATH_COST = "ms_per_path"
CLIENTS = 20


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
        "Garrison, ms": figure(ours, PATH_COST, 4),
        f"{W9}, ms": figure(theirs, PATH_COST, 4),
        "ratio": ratio(theirs, ours, PATH_COST),
        "optimal": f"{ours[0]['optimal']} and {theirs[0]['optimal']} of {ours[0]['paths']}",
    }


def _streamed(npcs: int, seconds: float, encoding: str) -> Results:
    options = f"--clients={CLIENTS}", f"--seconds={seconds}", f"--encoding={encoding}"
    with listening("serve", "skirmish", f"--npcs={npcs}", "--no-watch") as server:
        load = garrison("loadtest", server.address, *options)
    if not load["bytes_per_changed_actor"]:
        raise click.ClickException("no client saw an actor change: give more --npcs or --seconds")
    return load


def stream(npcs: int, seconds: float, rounds: int) -> list[Row]:
    """The peer has no events, so its bytes a second are worked out for as many changes as our
    clients were sent."""
    runners: Runners = {
        **{name: partial(_streamed, npcs, seconds, name) for name in ("compact", "packed")},
        "peer": partial(COLYSEUS.run, npcs),
    }
    loads = run_interleaved("stream", runners, rounds)
    ours, theirs, size = loads["compact"], loads.pop("peer"), "bytes_per_changed_actor"
    changes = [run["changed_actors_per_frame"] * run["frames_per_client_s"] for run in ours]
    named = {f"Garrison, {name}": runs for name, runs in loads.items()}
    peers = {
        f"{COLYSEUS}, {layout}": [{size: run[layout]["bytes_per_changed_entity"]} for run in theirs]
        for layout in ("quantised", "float32")
    }
    return [
        {
            "stream": name,
            "actors": npcs,
            "bytes per changed actor": figure(runs, size),
            "ratio": ratio(runs, ours, size),
            "KB a second, changes alone": Figure.of(
                run[size] * count / 1000 for run, count in zip(runs, changes, strict=True)
            ),
            "KB a second, with events and all else": (
                figure(runs, "kb_per_client_s") if name in named else None
            ),
        }
        for name, runs in (named | peers).items()
    ]
