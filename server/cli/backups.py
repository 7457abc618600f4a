"""The commands that maintain a data folder: backup, restore and recover."""

from pathlib import Path
from typing import Any

import click

from ..storage import backups
from ..storage.data_folder import WORLDS
from ..tools.printable import printable
from . import common
from .common import FILE, print_json

FOLDER = click.Path(file_okay=False, path_type=Path)
TICK = click.IntRange(0, 2**63 - 1)


def _report(done: dict[str, Any], folder: Path, as_json: bool) -> None:
    if as_json:
        print_json(done)
        return
    click.echo(printable(f"{folder} is now at tick {done['tick']}."))
    if done["kept"]:
        click.echo(printable(f"The world that it held is in {done['kept']}."))
    if "kept_slots" in done:
        click.echo(printable(f"The saved games that it held are in {done['kept_slots']}."))


@click.command()
@click.argument("folder", type=FOLDER)
@click.argument("file", type=FILE)
@common.as_json
def backup(folder: Path, file: Path, as_json: bool) -> None:
    """Copy a data folder's world and saved games to one file, even while its server runs."""
    further = folder / WORLDS
    if further.is_dir() and any(further.iterdir()):
        click.echo(printable(f"Each world in {further} needs a backup of its own."), err=True)
    span = backups.back_up(folder, file)
    if as_json:
        print_json(span)
    else:
        click.echo(printable(f"{file} holds the ticks from {span['first']} to {span['tick']}."))


@click.command()
@click.argument("file", type=FILE)
@click.argument("folder", type=FOLDER)
@click.option("--to", "tick", type=TICK, help="Restore the world only up to this tick.")
@common.as_json
def restore(file: Path, folder: Path, tick: int | None, as_json: bool) -> None:
    """Put a backup into a data folder that no server is using."""
    _report(backups.restore(file, folder, tick), folder, as_json)


@click.command()
@click.argument("folder", type=FOLDER)
@click.option(
    "--to",
    "tick",
    type=TICK,
    help="The tick to go back to. Without it, only print which ticks the folder holds.",
)
@common.as_json
def recover(folder: Path, tick: int | None, as_json: bool) -> None:
    """Take a data folder that no server is using back to an earlier tick."""
    if tick is not None:
        _report(backups.restore(folder, folder, tick), folder, as_json)
    elif as_json:
        print_json(backups.tick_range_of(folder))
    else:
        span = backups.tick_range_of(folder)
        click.echo(printable(f"{folder} holds the ticks from {span['first']} to {span['tick']}."))
