"""Runs Garrison and the other libraries, each in its own process, which prints JSON."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import click

from ..processes import own_environment

Results = dict[str, Any]
SCRIPTS = Path(__file__).parent / "scripts"
GARRISON = (sys.executable, "-m", "garrison.server")
NPM_FLAGS = ("--no-save", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error")
PIP_FLAGS = ("--quiet", "--disable-pip-version-check")


def _output(*command: object) -> str:
    words = list(map(str, command))
    try:
        done = subprocess.run(
            words, stdout=subprocess.PIPE, text=True, env=own_environment(), check=False
        )
    except FileNotFoundError:
        raise click.ClickException(f"this needs {words[0]}, which is not installed") from None
    if done.returncode:
        raise click.ClickException(f"{shlex.join(words)} failed with status {done.returncode}")
    return done.stdout


def _results(*command: object) -> Results:
    results: Results = json.loads(_output(*command).splitlines()[-1])
    return results


def garrison(*arguments: object) -> Results:
    return _results(*GARRISON, *arguments, "--json")


class Listener(NamedTuple):
    address: str
    http_port: int
    token: str


@contextmanager
def listening(
    *arguments: str,
    token: str = "",
    around: Callable[[], AbstractContextManager[None]] = nullcontext,
    **variables: str,
) -> Iterator[Listener]:
    """Runs a server or a gateway on loopback. It is started within `around`."""
    command = [*GARRISON, *arguments, "--port=0", "--json"]
    env = own_environment() | {"GARRISON_TOKEN": token} | variables
    with around():
        server = subprocess.Popen(command, stdout=subprocess.PIPE, env=env)
    with server:
        try:
            if not (server.stdout and (ready := server.stdout.readline())):
                raise click.ClickException(f"{shlex.join(command)} did not start")
            ports = json.loads(ready)
            yield Listener(f"127.0.0.1:{ports['port']}", ports["http_port"], token)
        finally:
            server.terminate()


@dataclass(frozen=True)
class Library:
    """A library to compare with. It comes from npm if its script is JavaScript, or else from
    pip."""

    package: str
    version: str
    script: str

    def __str__(self) -> str:
        return f"{self.package} {self.version}"

    @property
    def folder(self) -> Path:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute()
        return cache / "garrison" / f"{self.package.lstrip('@').replace('/', '-')}-{self.version}"

    @property
    def _for_node(self) -> bool:
        return self.script.endswith(".mjs")

    def install(self) -> None:
        """Installs the library into the user's cache, unless it is already there."""
        folder, python = self.folder, self.folder / "bin/python"
        if (folder / "installed").exists() and (self._for_node or python.exists()):
            return
        click.echo(f"Installing {self} into {folder}", err=True)
        folder.mkdir(parents=True, exist_ok=True)
        if self._for_node:
            _output(
                "npm", "install", "--prefix", folder, *NPM_FLAGS, f"{self.package}@{self.version}"
            )
        else:
            _output(sys.executable, "-m", "venv", "--clear", folder)
            _output(python, "-m", "pip", "install", *PIP_FLAGS, f"{self.package}=={self.version}")
        (folder / "installed").touch()

    def run(self, *arguments: object) -> Results:
        self.install()
        if self._for_node:
            # Node resolves imports from the script's own folder, so it runs from a copy.
            return _results("node", shutil.copy(SCRIPTS / self.script, self.folder), *arguments)
        return _results(self.folder / "bin/python", SCRIPTS / self.script, *arguments)


YUKA = Library("yuka", "0.7.8", "skirmish_yuka.mjs")
W9 = Library("w9-pathfinding", "0.1.3", "paths_w9.py")
COLYSEUS = Library("@colyseus/schema", "5.0.34", "stream_colyseus.mjs")
RECAST = Library("recast-navigation", "0.43.1", "mesh_detour.mjs")
DETOUR_CROWD = replace(RECAST, script="crowd_detour.mjs")
MATPLOTLIB = Library("matplotlib", "3.11.2", "plot_cost.py")
