"""The options, exits and output that several commands share."""

import json
import math
import ssl
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn, TextIO

import click

from ...native.workers import MAX_THREADS, set_threads
from ..tools.printable import printable
from ..world.plugins import load_plugin

FAILED, BAD_INPUT = 1, 2
FILE = click.Path(dir_okay=False, path_type=Path)


class Finite(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a finite number.", param, ctx)
        return number


def _load_plugins(context: click.Context, _option: click.Parameter, plugins: list[str]) -> None:
    context.meta["plugins"] = plugins
    for plugin in plugins:
        load_plugin(plugin)


def _set_threads(context: click.Context, _option: click.Parameter, count: int) -> None:
    context.meta["threads"] = count
    set_threads(count)


SECONDS = Finite(0, 1e7)

as_json = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")
seed = click.option(
    "--seed", type=click.IntRange(0, 2**63 - 1), help="A random seed to replace the scenario's."
)
npcs = click.option(
    "--npcs",
    type=click.IntRange(1, 1 << 20),
    help="The number of NPCs, for a scenario that has a [scale] table.",
)
threads = click.option(
    "--threads",
    default=1,
    type=click.IntRange(1, MAX_THREADS),
    callback=_set_threads,
    expose_value=False,
    help="The number of threads that share a tick. The run is the same with any number.",
)
record = click.option("--record", type=FILE, help="Write a recording, for `view` and `verify`.")
token = click.option(
    "--token",
    envvar="GARRISON_TOKEN",
    show_envvar=True,
    help="The access token, for a server that needs one.",
)
ca = click.option(
    "--ca",
    type=FILE,
    envvar="GARRISON_CA",
    help="A certificate to trust, for an address with tls://.",
)
plugin = click.option(
    "--plugin",
    multiple=True,
    metavar="FILE|MODULE",
    callback=_load_plugins,
    expose_value=False,
    help="A plugin to load: Python that declares your own steps, components, systems and more.",
)


def _svg(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() != ".svg":
        raise click.BadParameter("a picture is SVG, so its name should end in .svg")
    return path


picture = click.option(
    "--picture",
    "picture_file",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=_svg,
    help="Draw the map and the actors in this SVG file.",
)


def exit_with_error(message: str, status: int) -> NoReturn:
    click.echo("\n".join(map(printable, message.splitlines())), err=True)
    sys.exit(status)


@contextmanager
def as_bad_input(*kinds: type[Exception]) -> Iterator[None]:
    """An error of these kinds ends the command, with its own words."""
    try:
        yield
    except kinds as error:
        exit_with_error(str(error), BAD_INPUT)


def print_json(value: object) -> None:
    click.echo(json.dumps(value))


def open_for_writing(path: Path) -> TextIO:
    try:
        return path.open("w", encoding="utf-8", newline="\n")
    except OSError as error:
        exit_with_error(f"{path}: cannot be written: {error.strerror}", BAD_INPUT)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function to call with the work done and the total. Shows only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    # Drawn from this thread, because another thread would stall every call into C.
    with Progress(console=Console(stderr=True), transient=True, auto_refresh=False) as progress:
        task = progress.add_task(printable(label).replace("[", r"\["), total=None)

        def report(done: int, total: int) -> None:
            if done * 100 // total != (done - 1) * 100 // total:
                progress.update(task, completed=done, total=total, refresh=True)

        yield report


def tls_context(ca: Path | None) -> ssl.SSLContext | None:
    try:
        return ssl.create_default_context(cafile=ca) if ca else None
    except OSError as error:
        exit_with_error(f"{ca}: is no certificate that can be read: {error.strerror}", BAD_INPUT)
