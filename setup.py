"""Builds the C library; all else is in pyproject.toml.

For Windows, the compiler is mingw-w64's GCC: `gcc`, or what CC names. To build that wheel on
Linux, also give bdist_wheel `--plat-name win_amd64`, and set WINDOWS_PYTHON to the folder of a
Windows Python.
"""

import os
import runpy
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import PlatformError
from setuptools.modified import newer_group

COMPILERS = runpy.run_path("native/compilers.py")
WINDOWS_PYTHON = sys.base_prefix if sys.platform == "win32" else os.environ.get("WINDOWS_PYTHON")
INCLUDES = ["-iquote", "native/src", "-iquote", "native/reader"]


def words(variable: str, default: str = "") -> list[str]:
    text = os.environ.get(variable, default)
    return shlex.split(text.replace("\\", "/") if sys.platform == "win32" else text)


def flags_for(compiler: list[str]) -> list[str]:
    try:
        return COMPILERS["flags_for"](COMPILERS["macros_of"](compiler))
    except (OSError, subprocess.CalledProcessError):
        raise PlatformError(
            f"{compiler[0]} does not run as GCC or Clang does. Install a wheel of Garrison, or"
            " set CC to such a compiler. On Windows that is mingw-w64: MSVC cannot build Garrison."
        ) from None


class BuildLibrary(build_ext):
    def get_ext_filename(self, name: str) -> str:
        if WINDOWS_PYTHON:
            return f"{Path(*name.split('.'))}.pyd"
        return super().get_ext_filename(name)

    def build_extension(self, extension: Extension) -> None:
        if WINDOWS_PYTHON:
            self.build_with_mingw(extension, Path(WINDOWS_PYTHON))
            return
        flags = flags_for(self.compiler.compiler_so)
        extension.extra_compile_args, extension.extra_link_args = flags + INCLUDES, flags
        super().build_extension(extension)

    def build_with_mingw(self, extension: Extension, python: Path) -> None:
        """setuptools would look for MSVC on Windows, and would pass Linux's flags on Linux."""
        target = Path(self.get_ext_fullpath(extension.name))
        inputs = [*extension.sources, *extension.depends]
        if not (self.force or newer_group(inputs, str(target), "newer")):
            return
        compiler = words("CC", "gcc")
        command = [*compiler, *flags_for(compiler), "-DNDEBUG", *words("CFLAGS")]
        headers = [*INCLUDES, "-DMS_WIN64", "-isystem", str(python / "include")]

        def compile_file(source: str) -> str:
            made = Path(self.build_temp, *Path(source).with_suffix(".o").parts[-2:])
            made.parent.mkdir(parents=True, exist_ok=True)
            subprocess.run([*command, *headers, "-c", source, "-o", made], check=True)
            return made.as_posix()

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = list(pool.map(compile_file, extension.sources))
        target.parent.mkdir(parents=True, exist_ok=True)
        # It then needs only Windows's own DLLs, and python3.dll, which every version of Python has.
        libraries = ["-static", str(python / "libs" / "python3.lib"), *words("LDFLAGS")]
        subprocess.run([*command, "-shared", "-s", *objects, *libraries, "-o", target], check=True)


setup(
    cffi_modules=["native/build.py:builder", "native/build.py:reader_builder"],
    cmdclass={"build_ext": BuildLibrary},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
