"""The commands for writing scenarios: check, new, list and schema."""

import dataclasses
import sys
from importlib.resources import files
from pathlib import Path
from typing import Any

import click

from ...config import Grid, ScenarioError
from ..tools.catalogue import CATALOGUES, editor_schema, listing
from ..tools.picture import Picture
from ..tools.printable import printable
from ..world.world import World
from . import common
from .common import BAD_INPUT, exit_with_error, open_for_writing, print_json


def _check_one(path: str, picture: Path | None) -> dict[str, Any]:
    try:
        world = World.load(path)
    except ScenarioError as error:
        click.echo("\n".join(printable(str(fault)) for fault in error.faults), err=True)
        return {"path": path, "ok": False, "faults": list(map(dataclasses.asdict, error.faults))}
    if picture:
        with open_for_writing(picture) as canvas:
            canvas.write(Picture(world, 0).svg())
    warnings = world._warnings()
    for warning in warnings:
        click.echo(
            printable(str(dataclasses.replace(warning, message=f"warning: {warning.message}"))),
            err=True,
        )
    game = world._game
    grid = Grid(*game.size, game.core.map.terrains(), None)
    return {
        "path": path,
        "ok": True,
        "faults": [],
        "warnings": list(map(dataclasses.asdict, warnings)),
        "width": grid.width,
        "height": grid.height,
        "floors": game.core.map.floors(),
        "blocked": grid.blocked(game.scenario.map.legend),
        "actors": len(game.actors),
    } | ({} if world._blocked_by is None else {"blocked_by": world._blocked_by})


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@common.picture
@common.plugin
@common.as_json
def check(paths: tuple[str, ...], picture_file: Path | None, as_json: bool) -> None:
    """Validate scenarios or maps, and report every fault and warning at once."""
    if picture_file and len(paths) > 1:
        raise click.UsageError("--picture draws one map: give one PATH.")
    reports = [_check_one(path, picture_file) for path in paths]
    if as_json:
        print_json(reports[0] if len(reports) == 1 else reports)
    for report in reports:
        if report["ok"] and not as_json:
            floors = " on {floors} floors" if report["floors"] > 1 else ""
            size = "{width} by {height} cells" + floors
            line = "{path}: ok (" + size + ", {blocked} blocked; {actors} actors)"
            click.echo(printable(line.format_map(report)))
            for rule, cells in report.get("blocked_by", {}).items():
                click.echo(
                    printable(f"  {abs(cells)} {'opened' if cells < 0 else 'blocked'} by {rule}")
                )
            if report.get("blocked_by") == {}:
                click.echo("  no collision layer, property or shape blocks anything")
    sys.exit(0 if all(report["ok"] for report in reports) else BAD_INPUT)


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def new(folder: Path) -> None:
    """Write a small commented scenario.toml that runs."""
    path = folder / "scenario.toml"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write((files("garrison.config.loading") / "starter.toml").read_bytes())
    except OSError as error:
        reason = "is there already, and was left alone" if path.exists() else error.strerror
        exit_with_error(f"{path}: {reason}", BAD_INPUT)
    click.echo(f"Wrote {path}. Try: garrison run {path} --picture run.svg")


@click.command("list")
@click.argument("what", type=click.Choice(list(CATALOGUES)))
@common.plugin
@common.as_json
def list_(what: str, as_json: bool) -> None:
    """List one kind of thing, such as steps, that Garrison ships or a plugin declares."""
    if as_json:
        print_json(listing(what))
        return
    summaries = CATALOGUES[what]()
    width = max(map(len, summaries)) + 2
    for name, summary in summaries.items():
        click.echo(f"{name:<{width}}{summary}")


@click.command()
@common.plugin
def schema() -> None:
    """Print a JSON Schema of scenario files, for an editor to complete and check them."""
    print_json(editor_schema())
