"""Times each client on frames from a real server, in which every actor moves."""

import argparse
import inspect
import itertools
import statistics
import tempfile
from pathlib import Path

import pytest

from garrison.protocol.compact import CompactUnpacker
from scenes import open_ground, scene_text

from .drivers import KINDS, Driver, recipe
from .recordings import ENCODINGS, record
from .writing import framed

FRAMES, ROUNDS = 330, 5


def walkers(folder, count, encoding):
    """Returns the welcome and the frames of a crowd that walks across a field."""

    def play(wire):
        for n, actor in enumerate(wire.query("actors")):
            wire.do(
                "move", actor=actor["id"], to=[actor["x"] + 120, actor["y"] + n % 7], gait="walk"
            )
        wire.watch(rate=10)
        wire.run(3 * FRAMES, 3)

    crowd = [{"type": "soldier", "side": "watch", "at": [45, 45], "count": count}]
    (folder / "crowd.toml").write_text(scene_text(open_ground(220, 100), actors=crowd))
    messages = record(play, folder / "crowd.toml", encoding=encoding)
    return [message for message in messages if message["op"] in ("welcome", "frame")]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=KINDS, help=", ".join(KINDS))
    parser.add_argument("--actors", type=int, nargs="+", default=[200, 1000])
    parser.add_argument("--encodings", nargs="+", choices=ENCODINGS, default=ENCODINGS)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, drivers = Path(name), []
        for kind in given.kinds:
            (folder / kind).mkdir()
            build = recipe(kind)["build"]
            options = (
                {"optimised": True} if "optimised" in inspect.signature(build).parameters else {}
            )
            try:
                drivers.append(Driver(kind, build(folder / kind, **options)))
            except pytest.skip.Exception as reason:
                print(f"{kind}: {reason}")
        for count, encoding in itertools.product(given.actors, given.encodings):
            welcome, *frames = messages = walkers(folder, count, encoding)
            unpacker = CompactUnpacker(welcome)
            moving = statistics.median(len(unpacker.expand(dict(one))["changed"]) for one in frames)
            lines = [("bytes", n / 10, framed(one).hex()) for n, one in enumerate(messages)]
            for driver in drivers:
                printed = driver.run([("open",), *lines, ("bench",)] * ROUNDS, seconds=900)
                times = sorted(line["median_ms"] for line in printed if "median_ms" in line)
                print(
                    f"{driver.kind:8}{encoding:8}{count:6} actors, {moving:.0f} changed in a frame:"
                    f" {statistics.median(times):.3f} ms ({times[0]:.3f} to {times[-1]:.3f})"
                )


if __name__ == "__main__":
    main()
