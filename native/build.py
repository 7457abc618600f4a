"""Tells cffi how to build the C library, and which parts of its headers to bind."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

from cffi import FFI

SOURCE = Path("native/src")
BOUND = re.compile(r"// \[python\]\n(.*?)// \[/python\]", re.DOTALL)
INCLUDE = re.compile(r'#include "(.*?)"')
# Arithmetic is never fused or reordered, so that every platform gets the same bits.
FLAGS = [
    "-std=c11",
    "-O3",
    "-flto=auto",
    # The passes call many small functions in other files, which are quicker inlined.
    "--param=inline-unit-growth=300",
    "--param=large-function-growth=400",
    "--param=max-inline-insns-auto=80",
    "-pthread",
    "-fvisibility=hidden",
    "-fno-wrapv",
    "-ffp-contract=off",
    # With this vectoriser, GCC 12 fuses even so wherever the target allows.
    "-fno-tree-slp-vectorize",
    "-fno-math-errno",
    "-fno-trapping-math",
]

texts = {
    path.relative_to(SOURCE).as_posix(): path.read_text("utf-8")
    for path in sorted(SOURCE.glob("*/*.h"))
}
# cffi must see a type before its uses, so each header comes after those that it includes.
includes = {name: INCLUDE.findall(text) for name, text in texts.items()}
headers = list(TopologicalSorter(includes).static_order())

builder = FFI()
builder.cdef("".join(part for name in headers for part in BOUND.findall(texts[name])))
builder.set_source(
    "garrison.native._core",
    "".join(f'#include "{name}"\n' for name in headers),
    sources=sorted(str(path) for path in SOURCE.glob("*/*.c")),
    depends=[str(SOURCE / name) for name in headers],
    extra_compile_args=[*FLAGS, "-iquote", str(SOURCE)],
    extra_link_args=FLAGS,
)
