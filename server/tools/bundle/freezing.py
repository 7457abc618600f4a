"""Runs PyInstaller, which puts Python, Garrison and their libraries into one folder."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from importlib.metadata import distribution, packages_distributions
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

from ...cli import bundled
from ...cli.bundled import FOR_CLUSTERS, FOR_MESHES, PROGRAM
from .content import PACKAGES, BundleError, Content, files_under

# Python and our libraries can import these, but a server does not. They go in only for a plugin.
# readline is also under the GPL.
UNUSED = {
    *("readline", "curses", "tkinter", "dbm", "pydoc", "pdb", "doctest", "unittest", "xmlrpc"),
    *("setuptools", "pkg_resources", "distutils", "cffi", "pycparser", "yaml", "IPython"),
    *("mypy", "pydantic.mypy", "pydantic.v1", "hypothesis", "pytest", "_pytest", "greenlet"),
    *("rich", "pygments", "matplotlib", "scipy", "pandas", "PIL", "networkx", "psutil"),
    *("zstandard._cffi", "zstandard.backend_cffi"),
}
# What only the other commands need, by the start of its path in the package.
LEFT_OUT = ("protocol/c/", "protocol/csharp/", "protocol/godot/", "server/tools/baselines/")
# On Linux these come with many symbols for a debugger. Stripping may break other libraries.
STRIPPED = ("libpython", "python3", "garrison", "uvloop", "zstandard", "aiohttp", "msgpack")
SPEC = """
import json

found = Analysis([{script!r}], **{analysis!r})
program = EXE(
    PYZ(found.pure), found.scripts, [("X utf8", None, "OPTION")],
    exclude_binaries=True, name={name!r}, contents_directory={contents!r}, upx=False,
)
COLLECT(program, found.binaries, found.datas, name="bundle", upx=False)
with open({listing!r}, "w") as listing:
    json.dump([list(found.pure), list(found.binaries)], listing)
"""


@dataclass(frozen=True)
class Frozen:
    program: Path
    # The top-level names of its modules, and where each of its shared libraries came from.
    modules: set[str]
    libraries: list[Path]


def _stage_garrison(into: Path) -> None:
    """PyInstaller cannot see into an editable install, so it is always given a plain copy."""
    for package in PACKAGES:
        home = Path(str(files(f"garrison.{package}")))
        for path in files_under(home):
            if not (name := f"{package}/{path.relative_to(home).as_posix()}").startswith(LEFT_OUT):
                (copy := into / "garrison" / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, copy)
    (into / "garrison" / "__init__.py").touch()
    own = distribution("garrison")
    (metadata := into / f"garrison-{own.version}.dist-info").mkdir()
    (metadata / "METADATA").write_text(f"Name: garrison\nVersion: {own.version}\n", "utf-8")


def _whole(package: Path) -> tuple[list[str], list[tuple[str, str]]]:
    """Every module and data file, since an import inside a function may be made by name."""
    modules, data = [], []
    for path in files_under(package):
        inner = path.relative_to(package.parent)
        if path.suffix == ".py" and path.stem != "__main__":
            modules.append(".".join(inner.with_suffix("").parts).removesuffix(".__init__"))
        elif path.suffix not in (".py", ".so", ".pyd"):
            data.append((str(path), str(inner.parent)))
    return modules, data


def _excluded(content: Content) -> list[str]:
    tops = {name.partition(".")[0] for name in content.imports}
    if content.packages or tops & packages_distributions().keys() - {"garrison", "pydantic"}:
        return sorted({"readline", *FOR_CLUSTERS} - tops)  # another library may need anything
    unused = UNUSED | FOR_CLUSTERS | FOR_MESHES - sys.modules.keys()
    return sorted(unused - content.imports - tops)


def _strip(contents: Path) -> None:
    if sys.platform == "linux" and shutil.which("strip"):
        found = [one.relative_to(contents) for one in contents.rglob("*.so*")]
        names = [name for name in map(str, found) if name.startswith(STRIPPED)]
        command = ["strip", "--strip-debug", *names]
        subprocess.run(command, cwd=contents, capture_output=True, check=False)


def freeze(content: Content, work: Path) -> Frozen:
    _stage_garrison(staged := work / "staged")
    homes, search = list(staged.iterdir()), [staged]
    for module in content.packages:
        spec = find_spec(module.partition(".")[0])
        assert spec
        folders = [Path(one) for one in spec.submodule_search_locations or ()]
        homes += folders
        search += [one.parent for one in folders or [Path(spec.origin or "")]]
    modules, data = (
        [one for part in parts for one in part] for parts in zip(*map(_whole, homes), strict=True)
    )
    analysis = {
        "pathex": [str(folder) for folder in search if folder.name != "site-packages"],
        "hiddenimports": sorted({*modules, *content.imports, *content.packages, "_cffi_backend"}),
        "datas": data,
        "excludes": _excluded(content),
        # The sources too: a journal and a recording name the build by their digest.
        "module_collection_mode": {"garrison": "pyz+py"},
    }
    (script := work / "start.py").write_text(f"from {bundled.__name__} import main\nmain()\n")
    (spec_file := work / "bundle.spec").write_text(
        SPEC.format(
            script=str(script),
            analysis=analysis,
            name=PROGRAM,
            contents=bundled.CONTENTS,
            listing=str(listing := work / "listing.json"),
        ),
        "utf-8",
    )
    command = [sys.executable, "-m", "PyInstaller", "--log-level=WARN", spec_file.name]
    # Conda's Python for Windows keeps its DLLs here, which is on the path only once activated.
    dlls = Path(sys.base_prefix, "Library", "bin")
    path = os.pathsep.join([str(dlls)] * dlls.is_dir() + os.get_exec_path())
    done = subprocess.run(
        command,
        cwd=work,
        env=os.environ | {"PATH": path},
        input=b"",
        capture_output=True,
        check=False,
    )
    if done.returncode:
        said = done.stderr.decode(errors="replace").splitlines()[-20:]
        raise BundleError("\n".join(["PyInstaller failed:", *said]))
    _strip((made := work / "dist" / "bundle") / bundled.CONTENTS)
    for origin in made.glob("*/*.dist-info/direct_url.json"):
        origin.unlink()  # it has a path of this machine
    pure, binaries = json.loads(listing.read_text("utf-8"))
    extensions = [Path(name).parts[0] for name, _, kind in binaries if kind == "EXTENSION"]
    return Frozen(
        next(made.glob(f"{PROGRAM}*")),
        {name.partition(".")[0] for name in (*(name for name, _, _ in pure), *extensions)},
        [Path(source) for _, source, kind in binaries if kind == "BINARY"],
    )
