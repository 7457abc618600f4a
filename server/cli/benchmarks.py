"""The command that measures: bench."""

import json
from functools import partial
from pathlib import Path

import click

from ...protocol import ServerError
from ...systems.core import CommandError
from ..tools.bench import NothingSpawnsError, bench_churn, bench_paths, bench_world
from ..tools.bench_slots import bench_loads
from ..tools.bench_start import bench_starts
from ..tools.processes import StartError
from ..world.world import World
from . import common
from .common import (
    FAILED,
    FILE,
    SECONDS,
    exit_with_error,
    print_json,
    progress_bar,
)

DEFAULT_NPCS = 10_000
# The options that each measure something else in place of ticks.
MEASURES = (
    *("churn", "loads", "reloads", "saves", "starts", "history", "seeks"),
    *("worlds", "transfers", "two_servers"),
)


def _serve_options(seed: int | None = None, npcs: int | None = None) -> list[str]:
    meta = click.get_current_context().meta
    options = [("seed", seed), ("npcs", npcs), ("threads", meta["threads"])]
    options += [("plugin", plugin) for plugin in meta["plugins"]]
    return [f"--{name}={value}" for name, value in options if value is not None]


def _check_one_measure() -> None:
    given = click.get_current_context().params
    if len(chosen := [f"--{name.replace('_', '-')}" for name in MEASURES if given[name]]) > 1:
        raise click.UsageError(f"give only one of {' and '.join(chosen)}.")


@click.command()
@click.argument("workload", required=False)
@click.option("--seconds", default=10.0, type=SECONDS, help="Simulated seconds to time.")
@click.option("--map", "map_file", type=FILE, help="For `paths`: a Moving AI map.")
@click.option(
    "--scen",
    type=FILE,
    help="For `paths`: the file of problems. [default: the map's name, with .scen added]",
)
@click.option("--limit", type=click.IntRange(1), help="For `paths`: the most problems to solve.")
@click.option(
    "--command",
    "commands",
    multiple=True,
    metavar="JSON",
    help="A command to apply half way through, to compare the ticks before and after it.",
)
@click.option(
    "--runs",
    type=click.IntRange(1, 100),
    default=1,
    help="Run the scenario this many times, and take the shortest time of each tick.",
)
@click.option(
    "--churn",
    type=click.IntRange(10),
    help="Test for leaks in place of timing: kill this many ambient NPCs as they spawn, report the"
    " memory after each tenth of them, and then audit the world.",
)
@click.option(
    "--loads",
    type=click.IntRange(1, 1000),
    help="Time loads in place of ticks: save the game after --seconds, and load it so many times.",
)
@click.option(
    "--reloads",
    type=click.IntRange(1, 1000),
    help="Time reloads in place of ticks: after --seconds, edit every type's health so many times,"
    " and every weapon's damage as often.",
)
@click.option(
    "--saves",
    type=click.IntRange(1, 1000),
    help="Time snapshots in place of ticks: after --seconds, take so many, with fork and without.",
)
@click.option(
    "--starts",
    type=click.IntRange(1, 100),
    help="Time starts in place of ticks: start a server so many times, and wait for `welcome`.",
)
@click.option(
    "--history",
    type=click.IntRange(1, 100),
    help="Time what history adds to a served tick: so many runs of --seconds with it, and as many"
    " without, side by side.",
)
@click.option(
    "--seeks",
    type=click.IntRange(1, 10_000),
    help="Time a recording, given as WORKLOAD: so many seeks, and then its index and searches.",
)
@click.option(
    "--worlds",
    type=click.IntRange(2, 10_000),
    help="Measure a server with so many worlds of the scenario: their making, their pace for"
    " --seconds of real time, their memory, and their cost when paused.",
)
@click.option("--stored", is_flag=True, help="For --worlds: give the server a data folder.")
@click.option(
    "--transfers",
    type=click.IntRange(1, 4000),
    help="Time transfers between two servers, at so many a second. It starts three nats-server"
    " nodes.",
)
@click.option(
    "--two-servers",
    is_flag=True,
    help="Compare the NPCs that one server of a cluster carries with those that two do. It starts"
    " three nats-server nodes.",
)
@common.seed
@common.npcs
@common.threads
@common.plugin
@common.as_json
def bench(
    workload: str | None,
    seconds: float,
    map_file: Path | None,
    scen: Path | None,
    limit: int | None,
    commands: tuple[str, ...],
    runs: int,
    churn: int | None,
    loads: int | None,
    reloads: int | None,
    saves: int | None,
    starts: int | None,
    history: int | None,
    seeks: int | None,
    worlds: int | None,
    stored: bool,
    transfers: int | None,
    two_servers: bool,
    seed: int | None,
    npcs: int | None,
    as_json: bool,
) -> None:
    """Time a scenario's ticks, or the path search.

    WORKLOAD is a scenario, `paths`, or for --seeks a recording. With none, it is skirmish with
    10,000 NPCs.
    """
    _check_one_measure()
    if workload == "paths":
        if map_file is None:
            raise click.UsageError("bench paths needs --map.")
        results = bench_paths(map_file, scen or Path(f"{map_file}.scen"), limit)
    elif seeks:
        from ..tools.bench_history import bench_recording

        if workload is None:
            raise click.UsageError("--seeks needs a recording.")
        with progress_bar(workload) as report:
            results = bench_recording(Path(workload), seeks, report)
    else:
        name, npc_count = workload or "skirmish", npcs or (None if workload else DEFAULT_NPCS)
        with progress_bar(name) as report:
            load = partial(World.load, name, seed, npcs=npc_count)
            try:
                given = [json.loads(command) for command in commands]
                if churn:
                    results = bench_churn(load(), churn, report)
                elif loads:
                    results = bench_loads(load(), seconds, loads, report)
                elif reloads:
                    from ..tools.bench_reloads import bench_reloads

                    read = partial(World._read, name, seed, npc_count)
                    results = bench_reloads(load, read, seconds, reloads, report)
                elif saves:
                    from ..tools.bench_saves import bench_saves

                    results = bench_saves(load(), seconds, saves, report)
                elif history:
                    from ..tools.bench_history import bench_history

                    threads = click.get_current_context().meta["threads"]
                    results = bench_history(load, seconds, history, threads, report)
                elif starts:
                    load()  # to report a fault in the scenario as every other command does
                    results = bench_starts(
                        [*_serve_options(seed, npc_count), "--", name], starts, report
                    )
                elif worlds or transfers or two_servers:
                    from ..tools import bench_worlds as real

                    options = _serve_options()
                    if worlds:
                        name = workload or "outpost"
                        results = real.bench_worlds(options, name, worlds, seconds, stored, report)
                    elif transfers:
                        results = real.bench_transfers(options, transfers, seconds, report)
                    else:
                        arguments = [*_serve_options(seed, npc_count), "--", name]
                        results = real.bench_two_servers(arguments, seconds, report)
                else:
                    results = bench_world(load, seconds, report, given, runs)
            except (CommandError, ServerError, json.JSONDecodeError, NothingSpawnsError) as error:
                raise click.UsageError(str(error)) from None
            except StartError as error:
                exit_with_error(f"the server did not start:\n{error}", FAILED)
    if as_json:
        print_json(results)
        return
    for name, value in results.items():
        parts = value.items() if isinstance(value, dict) else ()
        shape = "{} {:.1%}" if name == "phases" else "{} {}"
        click.echo(f"{name:<15} {', '.join(shape.format(*part) for part in parts) or value}")
