"""Makes a folder that a game can ship: a server that needs no Python, with its content inside."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from ....protocol import BlockingClient
from ....protocol.local_server import FLAGS
from ...cli.bundled import CONTENTS, MANIFEST
from ..processes import own_environment
from .content import LICENSES, OUTPUTS, BundleError, gather
from .freezing import freeze
from .licenses import write_licenses

__all__ = ["BundleError", "make_bundle"]


def _check_target(folder: Path) -> None:
    if (folder / CONTENTS / MANIFEST).exists():
        return
    for taken in (folder / name for name in OUTPUTS if (folder / name).exists()):
        raise BundleError(f"{taken}: is not from an earlier bundle, so it was not written over")


def _try_out(program: Path, digest: str) -> None:
    """Starts the program as a game would, away from the user's files."""
    with tempfile.TemporaryFile() as log:
        with subprocess.Popen(
            [program, "--paused", *FLAGS],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            cwd=program.parent,
            env=own_environment(),
        ) as server:
            assert server.stdout
            served = None
            if ready := server.stdout.readline():
                with BlockingClient(f"127.0.0.1:{json.loads(ready)['port']}") as client:
                    served = client.query("digest")
        log.seek(0)
        said = log.read().decode(errors="replace")
    if served is None:
        raise BundleError(f"the bundled server does not start. --include can add a file:\n{said}")
    if served != digest:
        raise BundleError("the bundled server makes another world than `garrison serve` does")


def make_bundle(
    scenario: str, folder: Path, plugins: Sequence[str], includes: Sequence[Path]
) -> tuple[Path, list[str]]:
    """Returns the program, and the parts whose licence was not found. Raises BundleError,
    ScenarioError, PluginError or OSError. Files in the folder that are not a bundle's are kept."""
    if not find_spec("PyInstaller"):
        raise BundleError("this needs PyInstaller: install Garrison with its extra, `[bundle]`")
    _check_target(folder)
    with tempfile.TemporaryDirectory(prefix="garrison-") as temporary:
        work = Path(temporary).resolve()
        content = gather(scenario, plugins, includes, work / "content")
        frozen = freeze(content, work)
        made = frozen.program.parent
        shutil.copytree(work / "content", made / CONTENTS, dirs_exist_ok=True)
        (made / CONTENTS / ".gdignore").touch()  # or Godot would import the meshes in it
        unlicensed = write_licenses(frozen, made)
        _try_out(frozen.program, content.digest)
        folder.mkdir(parents=True, exist_ok=True)
        # The contents go first, so that a folder that is half written already counts as a bundle.
        for name in (CONTENTS, LICENSES, frozen.program.name):
            if (old := folder / name).is_dir():
                shutil.rmtree(old)
            old.unlink(missing_ok=True)
            shutil.move(made / name, old)
    return folder / frozen.program.name, unlicensed
