"""The commands that run a world: run and verify."""

import json
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import click

from ..storage import replay
from ..storage.replay import recorder
from ..storage.store import Store
from ..tools.floor_view import ViewError
from ..tools.picture import Picture
from ..tools.printable import printable
from ..world.audit import AuditError
from ..world.collector import Collector
from ..world.world import World
from . import common
from .common import (
    FAILED,
    FILE,
    SECONDS,
    exit_with_error,
    open_for_writing,
    print_json,
    progress_bar,
)

MAX_PARTS = 8


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{printable(name)} {count}" for name, count in counts.items()) or "none"


@click.command()
@click.argument("scenario")
@click.option("--seconds", default=60.0, type=SECONDS, help="Simulated seconds to run.")
@click.option("--audit", is_flag=True, help="Check every invariant after each tick.")
@click.option("--events", "events_file", type=FILE, help="Write the events as JSON lines.")
@click.option(
    "--report",
    "reports",
    is_flag=True,
    help="List the faults that a player would notice, with the NPC, place and tick of each.",
)
@common.record
@common.picture
@click.option(
    "--floor",
    type=click.IntRange(0),
    help="For --picture: the floor to draw, from 0 at the lowest. [default: a panel for each]",
)
@click.option(
    "--follow",
    metavar="ACTOR",
    help="For --picture: an actor's name or #id. Its track is bold, and only its floors are drawn.",
)
@common.seed
@common.npcs
@common.threads
@common.plugin
@common.as_json
def run(
    scenario: str,
    seconds: float,
    audit: bool,
    events_file: Path | None,
    reports: bool,
    record: Path | None,
    picture_file: Path | None,
    floor: int | None,
    follow: str | None,
    seed: int | None,
    npcs: int | None,
    as_json: bool,
) -> None:
    """Run a scenario as fast as possible, with no sockets."""
    if picture_file is None and (floor is not None or follow is not None):
        raise click.UsageError("--floor and --follow are for --picture.")
    world, kinds, fault = World.load(scenario, seed, audit, npcs), Counter[str](), None
    ticks, collector = round(seconds * world.rate), Collector()
    # It needs NumPy, which `verify` and `garrison --help` should not have to import.
    from ..tools.report import Report, report_lines

    watcher = Report(world) if reports else None
    with ExitStack() as stack:
        stack.enter_context(common.as_bad_input(ViewError))
        picture = Picture(world, ticks, floor, follow) if picture_file else None
        lines = events_file and stack.enter_context(open_for_writing(events_file))
        canvas = picture_file and stack.enter_context(open_for_writing(picture_file))
        note = stack.enter_context(recorder(record, world)) if record else None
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
            if watcher:
                watcher.watch()
            if fault:
                break
            if note:
                note()
            collector.between_ticks()
            report(tick + 1, ticks + 1)
        if picture and canvas:
            canvas.write(picture.svg())
    if fault:
        exit_with_error(f"the audit failed at {fault}", FAILED)

    alive = dict.fromkeys(world._game.words["side"].indexes, 0)
    for actor in world.actors():
        alive[actor["side"]] += actor["alive"]
    digest, counted = world.digest(), dict(sorted(kinds.items()))
    if as_json:
        summary = {"ticks": world.tick, "digest": digest, "alive": alive, "events": counted}
        print_json(summary | ({"report": watcher.as_json()} if watcher else {}))
    else:
        click.echo(f"ticks   {world.tick}\ndigest  {digest}")
        click.echo(f"alive   {_counts(alive)}\nevents  {_counts(counted)}")
        if watcher:
            click.echo("\n".join(["", *report_lines(watcher)]))


@click.command()
@click.argument("file", type=FILE)
@common.plugin
@common.as_json
def verify(file: Path, as_json: bool) -> None:
    """Replay a recording, and check that the replay matches each of its snapshots."""
    with progress_bar(str(file)) as report:
        found = replay.verify(Store(file), report)
    differs = found["differs"]
    if as_json:
        print_json(found)
    elif not differs:
        if found["snapshots"]:
            click.echo(f"{found['ticks']} ticks replay to the same {found['snapshots']} snapshots.")
        else:
            click.echo("Nothing was checked: the recording has no snapshot after its first.")
        if unchecked := found["unchecked_ticks"]:
            click.echo(f"The last {unchecked} ticks have no snapshot to be compared with.")
    if differs:
        parts = ", ".join(differs["parts"][:MAX_PARTS])
        message = f"snapshot {differs['snapshot']}, at tick {differs['tick']}, differs in {parts}"
        if found["recorded_by"] != found["replayed_by"]:
            message += (
                f"\nIt was recorded by {found['recorded_by']}, and this is {found['replayed_by']},"
                " which simulates differently. `garrison view` still shows its snapshots."
            )
        exit_with_error(message, FAILED)
