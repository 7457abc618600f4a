"""The command line of the comparisons. Their tables are Markdown, to go into the docs."""

import json
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from ...cli.common import FILE, Finite
from ..markdown import table
from . import comparisons, crowd, features, levels, machine, meshes, players, ticks
from .figures import Row
from .programs import COLYSEUS, DETOUR_CROWD, MATPLOTLIB, RECAST, W9, YUKA
from .town import write_town

PEERS = {
    **dict.fromkeys(ticks.TABLES, YUKA),
    "crowd": DETOUR_CROWD,
    "paths": W9,
    "stream": COLYSEUS,
    "meshes": RECAST,
}
# The comparisons `levels` and `features` set Garrison beside itself.
COMPARISONS = [*PEERS, "levels", "features"]
# These are run only when asked for, to keep a plain run near ten minutes.
SLOW = ("realm", "scale")
# Detour's queue takes eight long paths at a time. A far larger crowd might wait for it.
MAX_CROWD = 3000
# The server must keep its tick rate while the clients run, or frames would be further apart.
MAX_STREAMED = 5000
NPCS = click.IntRange(10, 1 << 20)
# Within the default of limits.connections.
CLIENTS = click.IntRange(1, 3900)

seconds = click.option(
    "--seconds", default=10.0, type=Finite(0.5, 600), help="Seconds to run each program."
)
rounds = partial(
    click.option,
    "--rounds",
    type=click.IntRange(1),
    help="How many times to run each program. Each figure is the median of the rounds.",
)


def _cell(value: object) -> str:
    return "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def _show(rows: Sequence[Row], err: bool = False) -> None:
    cells = (map(_cell, row.values()) for row in rows)
    click.echo(f"\n{table(rows[0], cells, padded=True)}\n", err=err)


def _show_heading(rounds: int) -> None:
    click.echo(machine.describe())
    click.echo(f"Rounds: {rounds}. Each figure is their median, with their range if they differ.")


def _maps_in(folder: Path) -> list[Path]:
    if maps := [path for path in sorted(folder.glob("*.map")) if Path(f"{path}.scen").exists()]:
        return maps
    raise click.UsageError(f"{folder} has no NAME.map with a NAME.map.scen beside it.")


def _meshes_in(folder: Path) -> list[Path]:
    files = (path for path in sorted(folder.iterdir()) if path.suffix in (".obj", ".glb", ".gltf"))
    if found := [path for path in files if meshes.answers_of(path).exists()]:
        return found
    raise click.UsageError(f"{folder} has no mesh with a NAME.answers.json beside it.")


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
def main() -> None:
    """Measures Garrison beside other libraries, which it installs into the user's cache.

    They need Node.js with npm, and a C++ compiler.
    """


@main.command()
@click.option(
    "--only",
    multiple=True,
    type=click.Choice(COMPARISONS),
    help=f"Run only this comparison. [default: all but {', '.join(SLOW)}]",
)
@click.option("--all", "everything", is_flag=True, help="Run the slow comparisons too.")
@click.option(
    "--npcs",
    default=10_000,
    type=NPCS,
    help=f"The number of NPCs. The realm comparison uses up to {max(ticks.REALM_SIZES)} times as"
    f" many, scale up to {max(ticks.SCALE_SIZES)} times, crowd at most {MAX_CROWD},"
    f" and stream at most {MAX_STREAMED}."
    f" Below {levels.FULL_NPCS}, the levels comparison shrinks in proportion.",
)
@click.option(
    "--maps",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of Moving AI maps and their problems. [default: a seeded map]",
)
@click.option(
    "--meshes",
    "mesh_folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of meshes and their problems. [default: the scenario keep]",
)
@click.option(
    "--limit",
    default=10_000,
    type=click.IntRange(1),
    help="The most problems to solve on each map.",
)
@seconds
@rounds(default=5)
def ratios(
    only: Sequence[str],
    everything: bool,
    npcs: int,
    maps: Path | None,
    mesh_folder: Path | None,
    limit: int,
    seconds: float,
    rounds: int,
) -> None:
    """Compare ticks, crowds, paths, frames and meshes. A ratio is the peer's cost over
    Garrison's."""
    usual = [name for name in COMPARISONS if name not in SLOW]
    chosen, files = COMPARISONS if everything else only or usual, maps and _maps_in(maps)
    sources: Sequence[Path | str] = _meshes_in(mesh_folder) if mesh_folder else ["keep"]
    for name in filter(PEERS.__contains__, chosen):
        PEERS[name].install()
    _show_heading(rounds)
    # These go first: on Linux, a child's peak memory starts from that of this process.
    for rows in ticks.tables(chosen, npcs, seconds, rounds):
        _show(rows)
    if "crowd" in chosen:
        with tempfile.TemporaryDirectory() as scratch:
            for rows in crowd.compare(Path(scratch), min(npcs, MAX_CROWD), seconds, rounds):
                _show(rows)
    if "paths" in chosen:
        with tempfile.TemporaryDirectory() as scratch:
            files = files or [write_town(Path(scratch))]
            _show([comparisons.paths(file, limit, rounds) for file in files])
    if "stream" in chosen:
        _show(comparisons.stream(min(npcs, MAX_STREAMED), seconds, rounds))
    with tempfile.TemporaryDirectory() as scratch:
        if "meshes" in chosen:
            _show([meshes.compare(source, Path(scratch), rounds) for source in sources])
        if "levels" in chosen:
            _show(levels.costs(Path(scratch), npcs, seconds, rounds))
            _show([levels.large_bake(Path(scratch), npcs, rounds)])
        if "features" in chosen:
            _show(features.costs(Path(scratch), npcs, seconds, rounds))


def _sizes(_context: click.Context, option: click.Parameter, text: str) -> list[int]:
    return sorted({NPCS(word, option) for word in text.split(",")})


@main.command()
@click.option(
    "--npcs",
    "sizes",
    default="2000,5000,10000,20000,50000,100000",
    callback=_sizes,
    help="The numbers of NPCs to time, separated by commas.",
)
@click.option(
    "--threads", default=1, type=click.IntRange(1), help="The number of threads for Garrison."
)
@click.option(
    "--plot", default="cost.svg", type=FILE, help="The SVG or PNG file to draw the plot in."
)
@seconds
@rounds(default=3)
def cost(sizes: Sequence[int], threads: int, plot: Path, seconds: float, rounds: int) -> None:
    """Time skirmish, its peer and realm at several sizes, and plot the cost of one NPC."""
    if plot.suffix not in (".svg", ".png") or not plot.parent.is_dir():
        raise click.UsageError("--plot should end in .svg or .png, in a folder that exists.")
    YUKA.install()
    MATPLOTLIB.install()
    _show_heading(rounds)
    rows: list[Row] = []
    for npcs in sizes:
        rows += (latest := ticks.cost(npcs, seconds, rounds, threads))
        _show(latest, err=True)
    rows.sort(key=lambda row: row["workload"])
    _show(rows)
    lines: dict[str, list[tuple[float, float]]] = {}
    for row in rows:
        point = row["NPCs"].median, row["µs per NPC per tick"].median
        lines.setdefault(row["workload"], []).append(point)
    title = "On one thread" if threads == 1 else f"Garrison on {threads} threads, the peer on one"
    MATPLOTLIB.run(plot, json.dumps({"title": title, "sizes": sizes, "lines": lines}))
    click.echo(f"Wrote {plot}.", err=True)


@main.command("players")
@click.option("--only", multiple=True, type=click.Choice(players.PARTS), help="Measure only this.")
@click.option("--npcs", default=MAX_STREAMED, type=NPCS, help="The number of NPCs.")
@click.option("--clients", default=1000, type=CLIENTS, help="The clients of the server itself.")
@click.option("--gateway-clients", default=3000, type=CLIENTS, help="The clients of the gateway.")
@click.option(
    "--gateway-speed",
    default=0.25,
    type=click.FloatRange(0.01, 1),
    help="The speed of the world and of its clients behind the gateway, as a share of real time.",
)
@click.option("--players", is_flag=True, help="Give each client a player's token.")
@seconds
@rounds(default=3)
def time_players(only: tuple[str, ...], rounds: int, **sizes: Any) -> None:
    """Measure what clients cost on skirmish: directly, behind a gateway, and when stalled."""
    if sys.platform != "linux":
        raise click.ClickException("this needs Linux, for the CPU and memory of processes")
    for rows in players.measure(only or players.PARTS, rounds, **sizes):
        _show(rows)


if __name__ == "__main__":
    main()
