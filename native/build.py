"""Tells cffi how to build the C library, and which parts of its headers to bind."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

from cffi import FFI

SOURCE = Path("native/src")
BOUND = re.compile(r"// \[python\]\n(.*?)// \[/python\]", re.DOTALL)
INCLUDE = re.compile(r'#include "(.*?)"')

texts = {
    path.relative_to(SOURCE).as_posix(): path.read_text("utf-8")
    for path in sorted(SOURCE.glob("*/*.h"))
}
# cffi must see a type before its uses, so each header comes after those that it includes.
includes = {name: INCLUDE.findall(text) for name, text in texts.items()}
headers = list(TopologicalSorter(includes).static_order())

builder = FFI()
builder.cdef("".join(part for name in headers for part in BOUND.findall(texts[name])))
# setup.py adds the flags, which depend on the compiler: see native/compilers.py.
builder.set_source(
    "garrison.native._core",
    "".join(f'#include "{name}"\n' for name in headers),
    sources=sorted(path.as_posix() for path in SOURCE.glob("*/*.c")),
    depends=[(SOURCE / name).as_posix() for name in headers],
    py_limited_api=True,
)

# The load test's reader is a library of its own, so that a server does not load it.
READER = Path("native/reader")
reader_builder = FFI()
reader_builder.cdef("".join(BOUND.findall((READER / "reader.h").read_text("utf-8"))))
reader_builder.set_source(
    "garrison.native._reader",
    '#include "reader.h"\n',
    sources=[(READER / "reader.c").as_posix()],
    depends=sorted(
        path.as_posix()
        for path in (*READER.iterdir(), *Path("protocol/c").rglob("*"))
        if path.is_file()
    ),
    py_limited_api=True,
)
