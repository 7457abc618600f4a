"""Tells cffi how to build the C library, and which parts of its headers to bind."""

import re
from pathlib import Path

from cffi import FFI

SOURCE = Path("native/src")
BOUND = re.compile(r"// \[python\]\n(.*?)// \[/python\]", re.DOTALL)
# These declare types that the other headers use.
FIRST = ["base.h", "words.h", "tuning.h", "columns.h", "interest.h"]
# Arithmetic is never fused or reordered, so that every platform gets the same bits.
FLAGS = [
    "-std=c11",
    "-O3",
    "-flto=auto",
    "-pthread",
    "-fvisibility=hidden",
    "-fno-wrapv",
    "-ffp-contract=off",
    # With this vectoriser, GCC 12 fuses even so wherever the target allows.
    "-fno-tree-slp-vectorize",
    "-fno-math-errno",
    "-fno-trapping-math",
]

headers = FIRST + sorted(path.name for path in SOURCE.glob("*.h") if path.name not in FIRST)

builder = FFI()
builder.cdef(
    "".join(part for name in headers for part in BOUND.findall((SOURCE / name).read_text("utf-8")))
)
builder.set_source(
    "garrison.native._core",
    "".join(f'#include "{name}"\n' for name in headers),
    sources=sorted(str(path) for path in SOURCE.glob("*.c")),
    depends=[str(SOURCE / name) for name in headers],
    # Searched for quoted includes alone: some headers share a name with the system's.
    extra_compile_args=[*FLAGS, "-iquote", str(SOURCE)],
    extra_link_args=FLAGS,
)
