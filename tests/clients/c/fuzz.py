"""Fuzzes the C client with libFuzzer, under the sanitizers. It needs clang."""

import argparse
import subprocess
from itertools import product
from pathlib import Path

import msgpack

from garrison.server.tools.clients import write

from ..recordings import ENCODINGS, SCENES, stored
from ..writing import ACTOR, Writer
from ..writing_compact import CompactWriter
from .build import HERE, SANITIZERS

WRITERS = {"packed": Writer, "compact": CompactWriter}
KINDS = "whole", "optional", "flag", "text", "number", "point"
SHAPE = {"kind": "all", "fields": [{"name": one, "kind": one, "scale": 10} for one in KINDS]}
SHAPE["fields"].append({"name": "actor", "kind": "optional"})
SEPARATOR, LOST = b"\xc1SEP", b""


def as_input(messages):
    """See fuzz_target.c."""
    return bytes(2) + SEPARATOR.join(one and msgpack.packb(one) for one in messages)


def short_session(encoding):
    """Every kind of message and field in few bytes, so that most damage lands somewhere new."""
    out = WRITERS[encoding]()
    actors, doors = out.welcome["packed"][:2]
    actors["fields"] = [one for one in actors["fields"] if one["name"] in {"id", *ACTOR}]
    welcome = out.welcome = out.welcome | {"fields": [], "packed": [actors, doors]}
    welcome["shapes"] = [SHAPE]
    shaped = {"kind": "all"} | dict(zip(KINDS, (9, None, True, "é", -0.5, [1, 2]), strict=True))
    data = {"a": [1, -2.5e-9, None, True, False, {}], "é": '"\n🗝'}
    cast = {
        id: {"name": f"Zoë{id}", "context": ["talk", "mount"], "data": data} for id in (1, 2, 3)
    }
    hit = {"kind": "hit", "actor": 1, "damage": 1.5, "at": [-1, 300, -70000, 1 << 63], "b": b"\0"}
    change = {"x": 1, "heading": 350, "action": "move", "data": {"k": 1}, "teleports": 1}
    moved = {"from": "a", "ids": [[3, 2], [1, 1]]}
    return [
        welcome,
        {"op": "result", "ref": 1, "result": {"id": 1, "new": msgpack.ExtType(1, b"abc")}},
        out.frame(0, entered=cast, full=True, ref=2),
        out.frame(3, {1: change}, entered={5: {}}, left=[3], events=[hit, shaped | {"tick": 2}]),
        out.frame(6, entered={1: {"x": 1, "kind": "door", "state": "open"}}, table=1),
        out.frame(6, {2: {"y": -4}}, left=[5], missed=2),
        out.frame(7, {1: {"x": 1.02, "heading": 90, "look": 90}, 2: {"x": 0.01, "look": 9}}),
        out.frame(8, {1: {"x": 1.04}}),
        {"op": "error", "ref": "report", "code": "refused", "message": "", "actor": 1, "at": [1]},
        {"op": "result", "ref": 5, "result": {"expires": 1}},
        {"op": "error", "ref": 3, "code": "refused", "message": "no"},
        LOST,
        welcome,
        welcome | {"world_name": "b", "token": "t", "moved": moved},
        {"op": "error", "ref": -1, "code": "not_found", "message": "gone"},
        out.frame(9, entered={1: {"type": "wolf"}, 2: {}}, full=True, ref="again"),
        out.frame(12, {2: {"x": 2}}, events=[hit]),
    ]


def write_seeds(folder, frames):
    """Returns the short sessions' files, and then those with that many frames of each recording."""
    streams = {f"short-{encoding}": short_session(encoding) for encoding in ENCODINGS}
    for name, encoding in product(SCENES, ENCODINGS):
        messages = [one for one in stored(name, encoding) if one["op"] != "result"]
        streams[f"{name}-{encoding}"] = messages[: 1 + frames]
    for name, messages in streams.items():
        (folder / name).write_bytes(as_input(messages))
    return [folder / name for name in streams]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=180)
    parser.add_argument("--folder", type=Path, default=HERE.parents[2] / "build" / "fuzz-c")
    given = parser.parse_args()
    write("c", given.folder)
    (corpus := given.folder / "corpus").mkdir(exist_ok=True)
    for encoding in ENCODINGS:
        (corpus / encoding).write_bytes(as_input(short_session(encoding)))
    flags = "-O1", *SANITIZERS, "-fsanitize=fuzzer", "-I.", "-o", "fuzz"
    sources = "garrison.c", HERE / "fuzz_target.c"
    subprocess.run(["clang", *flags, *sources], cwd=given.folder, check=True)
    limits = f"-max_total_time={given.seconds}", "-timeout=5", "-malloc_limit_mb=64"
    command = "./fuzz", *limits, "-max_len=4096", "-print_final_stats=1", "corpus"
    raise SystemExit(subprocess.run(command, cwd=given.folder, check=False).returncode)


if __name__ == "__main__":
    main()
