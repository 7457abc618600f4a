"""The program of a bundle: `garrison serve`, with the scenario and the plugins filled in."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import click

from ..platforms import ENCODER_FLAG, HISTORY_FLAG
from . import garrison
from . import main as run_command
from .importing import quick_imports

# The folder beside the program, and the file in it that names the scenario and the plugins.
CONTENTS, MANIFEST = "garrison-files", "bundle.json"
PROGRAM = "garrison-server"
# Only a level from a mesh needs these, and they are large.
FOR_MESHES = {"numpy", "trimesh"}
# Only a server of a cluster needs these, and a player's machine is in none.
FOR_CLUSTERS = {"nats", "nkeys"}


def short_name(given: str | Path) -> str:
    """`levels/castle.toml` and `levels/castle/scenario.toml` are both `castle`."""
    path = Path(given)
    return path.parent.name if path.name == "scenario.toml" else path.stem


class Bundled(NamedTuple):
    """A scenario or a plugin."""

    # What the game called it before it was bundled.
    name: str
    # Its path in the bundle, or else the name of a shipped scenario or of a module.
    source: str

    def located(self, home: Path) -> str:
        return str(home / self.source) if "/" in self.source else self.source

    def is_meant_by(self, given: str, home: Path) -> bool:
        """The name is enough, unless the game has another file at that path."""
        if "/" not in self.source:
            return given in self
        copy = home / self.source
        for file in map(Path, (given, f"{given}/scenario.toml", given + copy.suffix)):
            if file.is_file():
                same_name = file.name == copy.name and short_name(file.absolute()) == self.name
                return same_name and file.read_bytes() == copy.read_bytes()
        return self.name in (short_name(given), Path(given).name)


def serve_arguments(
    given: Sequence[str], home: Path, scenario: Bundled, plugins: Sequence[Bundled]
) -> list[str]:
    """A game may still begin with `serve`, and name its scenario and plugins, as in the editor."""
    from .serving import serve

    options = [one for one in serve.params if isinstance(one, click.Option)]
    with_value = {name for option in options if not option.is_flag for name in option.opts}
    words = iter(given[1:] if given and given[0] == "serve" else given)
    scenarios, rest = [], []
    for word in words:
        flag, equals, value = word.partition("=")
        if flag in with_value and not equals and (following := next(words, None)) is not None:
            word, value = f"{flag}={following}", following
        if not word.startswith("-"):
            scenarios.append(scenario.located(home) if scenario.is_meant_by(word, home) else word)
        elif not (flag == "--plugin" and any(one.is_meant_by(value, home) for one in plugins)):
            rest.append(word)
    own = [f"--plugin={one.located(home)}" for one in plugins]
    return [*(scenarios or [scenario.located(home)]), "--no-watch", *own, *rest]


def main() -> None:
    if sys.argv[1:] == [ENCODER_FLAG]:
        from ..storage.encoder import encode_for_server

        encode_for_server()
    if sys.argv[1:] == [HISTORY_FLAG]:
        from ..history import worker_main

        worker_main.main()
    with quick_imports():
        from .common import BAD_INPUT, exit_with_error
        from .serving import serve

    home = Path(sys._MEIPASS)  # type: ignore[attr-defined]
    manifest = json.loads((home / MANIFEST).read_text("utf-8"))
    scenario, *plugins = (Bundled(*one) for one in (manifest["scenario"], *manifest["plugins"]))
    sys.argv[1:] = serve_arguments(sys.argv[1:], home, scenario, plugins)
    serve.context_settings.update(garrison.context_settings, default_map={"history_seconds": 0})
    try:
        run_command(click.version_option(package_name="garrison")(serve), PROGRAM)
    except ModuleNotFoundError as error:
        if error.name in FOR_CLUSTERS:
            exit_with_error("--nats: a bundle cannot join a cluster: use garrison serve", BAD_INPUT)
        if error.name not in FOR_MESHES:
            raise
        message = "this bundle cannot read a level from a mesh: bundle a scenario that has one"
        exit_with_error(message, BAD_INPUT)
