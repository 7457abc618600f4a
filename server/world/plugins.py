"""Loads the Python that declares a user's own steps."""

import importlib
import importlib.util
import sys
import traceback
from pathlib import Path

import xxhash

# A digest of each file that plugins have brought in. A journal names them as it names the build.
SOURCES: list[bytes] = []


class PluginError(Exception):
    """A plugin that could not be loaded."""


def load_plugin(plugin: str) -> None:
    """Takes the path of a Python file, or the name of a module, which may lie in this folder."""
    before = set(sys.modules)
    _import(plugin)
    for name in sorted(sys.modules.keys() - before):
        file = getattr(sys.modules[name], "__file__", None)
        ours = name.partition(".")[0] in ("garrison", *sys.stdlib_module_names)
        if file and not ours and Path(file).is_file():
            SOURCES.append(xxhash.xxh64_digest(Path(file).read_bytes()))


def _import(plugin: str) -> None:
    path = Path(plugin) if plugin.endswith(".py") else Path(f"{plugin}.py")
    if plugin.endswith(".py") and not path.is_file():
        raise PluginError(f"{plugin}: no such file")
    try:
        if not path.is_file():
            importlib.import_module(plugin)
            return
        spec = importlib.util.spec_from_file_location(f"plugin_{path.stem}", path)
        assert spec and spec.loader
        sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        sys.path.append(str(path.resolve().parent))
        spec.loader.exec_module(sys.modules[spec.name])
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if Path(frame.filename).name == path.name]
        where = f"{plugin}:{own[-1].lineno}" if own else plugin
        raise PluginError(f"{where}: {type(error).__name__}: {error}") from None
