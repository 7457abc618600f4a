"""The commands that run a world: serve, run and bench."""

import json
import sys
from collections import Counter
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import click

from ...systems.audit import AuditError
from ...systems.stage import CommandError
from ..bench import NothingSpawnsError, bench_churn, bench_paths, bench_world
from ..collector import Collector
from ..picture import Picture, printable
from ..world import World
from . import common
from .common import BAD_INPUT, FAILED, Finite, complain, open_for_writing, print_json, progress_bar

FILE = click.Path(dir_okay=False, path_type=Path)
SECONDS = Finite(0, 1e7)
HTTP_PORT = 7701
STANDARD_CROWD = 10_000


@click.command()
@click.argument("scenario", default="outpost")
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option("--port", default=7700, type=click.IntRange(0, 65535), help="0 picks a free one.")
@click.option(
    "--http-port",
    type=click.IntRange(0, 65535),
    help="For the viewer. [default: 7701; free if --port is 0]",
)
@click.option(
    "--allow-origin", multiple=True, metavar="URL", help="A site whose pages may connect."
)
@click.option("--open", is_flag=True, help="Allow an address that is not loopback.")
@click.option("--paused", is_flag=True, help="Wait for a client to step or resume.")
@click.option("--speed", default=1.0, type=Finite(0.001, 1000), help="Times real time.")
@common.seed
@common.npcs
@common.plugin
@common.as_json
def serve(scenario: str, seed: int | None, npcs: int | None, as_json: bool, **options: Any) -> None:
    """Run a scenario in real time, until SIGINT or SIGTERM.

    Every option also reads GARRISON_<NAME>, such as GARRISON_PORT.
    """
    # Imported here, since aiohttp alone would double the time that every other command takes.
    from ..net import serve as network

    if options["http_port"] is None:
        options["http_port"] = HTTP_PORT if options["port"] else 0
    world, settings = World.load(scenario, seed, npcs=npcs), network.Options(**options)

    def ready(ports: dict[str, int]) -> None:
        if as_json:
            print_json(ports)
            return
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        address = f"{host}:{ports['port']}"
        count = len(world._stage.by_id)
        click.echo(f"Serving {printable(scenario)} ({count} actors) on {address}. Ctrl-C stops it.")
        click.echo(f"Viewer: http://{host}:{ports['http_port']}/")
        click.echo(f"Or in a terminal: garrison watch {address}")

    try:
        sys.exit(network.serve(world, settings, ready))
    except network.ListenError as error:
        complain(str(error), BAD_INPUT)


for option in serve.params:
    option.envvar = "GARRISON_" + option.opts[0].lstrip("-").replace("-", "_").upper()


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{printable(name)} {count}" for name, count in counts.items()) or "none"


@click.command()
@click.argument("scenario")
@click.option("--seconds", default=60.0, type=SECONDS, help="Simulated seconds.")
@click.option("--audit", is_flag=True, help="Check every invariant after each tick.")
@click.option("--events", "events_file", type=FILE, help="Write the events as JSON lines.")
@common.picture
@common.seed
@common.npcs
@common.plugin
@common.as_json
def run(
    scenario: str,
    seconds: float,
    audit: bool,
    events_file: Path | None,
    picture_file: Path | None,
    seed: int | None,
    npcs: int | None,
    as_json: bool,
) -> None:
    """Run a scenario flat out, with no sockets."""
    world, kinds, fault = World.load(scenario, seed, audit, npcs), Counter[str](), None
    ticks, collector = round(seconds * world.rate), Collector()
    with ExitStack() as stack:
        lines = events_file and stack.enter_context(open_for_writing(events_file))
        canvas = picture_file and stack.enter_context(open_for_writing(picture_file))
        picture = Picture(world, ticks) if canvas else None
        report = stack.enter_context(progress_bar(scenario))
        for tick in range(ticks + 1):
            try:
                events = world.step(1 if tick else 0)
            except AuditError as error:
                fault, events = error, world.step(0)
            kinds.update(event["kind"] for event in events)
            if lines:
                lines.writelines(json.dumps(event) + "\n" for event in events)
            if picture:
                picture.watch(events)
            if fault:
                break
            collector.between_ticks()
            report(tick + 1, ticks + 1)
        if picture and canvas:
            canvas.write(picture.svg())
    if fault:
        complain(f"the audit failed at {fault}", FAILED)

    alive = dict.fromkeys(world._stage.words["side"].words, 0)
    for actor in world.actors():
        alive[actor["side"]] += actor["alive"]
    digest, counted = world.digest(), dict(sorted(kinds.items()))
    if as_json:
        print_json({"ticks": world.tick, "digest": digest, "alive": alive, "events": counted})
    else:
        click.echo(f"ticks   {world.tick}\ndigest  {digest}")
        click.echo(f"alive   {_counts(alive)}\nevents  {_counts(counted)}")


@click.command()
@click.argument("workload", required=False)
@click.option("--seconds", default=10.0, type=SECONDS, help="Simulated seconds to time.")
@click.option("--map", "map_file", type=FILE, help="For paths: a Moving AI map.")
@click.option("--scen", type=FILE, help="For paths: its problems. [default: the map's, with .scen]")
@click.option("--limit", type=click.IntRange(1), help="For paths: solve only so many.")
@click.option(
    "--command",
    "commands",
    multiple=True,
    metavar="JSON",
    help="Given half way through, to see how the ticks after it compare.",
)
@click.option(
    "--runs",
    type=click.IntRange(1, 100),
    default=1,
    help="Run it so many times, and take the least time of each tick.",
)
@click.option(
    "--churn",
    type=click.IntRange(10),
    help="In place of timing: kill so many ambient NPCs as they spawn, report the memory at each"
    " tenth, and recount.",
)
@common.seed
@common.npcs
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
    seed: int | None,
    npcs: int | None,
    as_json: bool,
) -> None:
    """Time a scenario's ticks, or the path search.

    WORKLOAD is a scenario or `paths`. With none, it is skirmish with 10,000 NPCs.
    """
    if workload == "paths":
        if map_file is None:
            raise click.UsageError("bench paths needs --map.")
        figures = bench_paths(map_file, scen or Path(f"{map_file}.scen"), limit)
    else:
        name, crowd = workload or "skirmish", npcs or (None if workload else STANDARD_CROWD)
        with progress_bar(name) as report:
            load = partial(World.load, name, seed, npcs=crowd)
            try:
                given = [json.loads(command) for command in commands]
                figures = (
                    bench_churn(load(), churn, report)
                    if churn
                    else bench_world(load, seconds, report, given, runs)
                )
            except (CommandError, json.JSONDecodeError, NothingSpawnsError) as error:
                raise click.UsageError(str(error)) from None
    if as_json:
        print_json(figures)
        return
    for name, figure in figures.items():
        parts = figure.items() if isinstance(figure, dict) else ()
        shape = "{} {:.1%}" if name == "phases" else "{} {}"
        click.echo(f"{name:<16}{', '.join(shape.format(*part) for part in parts) or figure}")
