"""Streams that a real server sent. In tests/, `python -m clients.recordings` records them anew."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import msgpack
import zstandard

from wire import Wire, serving

FOLDER = Path(__file__).with_name("streams")
ENCODINGS = "packed", "compact"


class Recorder(Wire):
    """Keeps every message. The server is paused, so that a stream is the same each time."""

    def __init__(self, server, encoding):
        self.messages, self.encoding = [], encoding
        super().__init__(server)

    def read(self):
        size = int.from_bytes(self.stream.read(4), "big")
        self.messages.append(message := msgpack.unpackb(self.stream.read(size)))
        return message

    def watch(self, **options):
        self.subscribe(encoding=self.encoding, ref=7, **options)

    def run(self, ticks, each=1):
        for _ in range(ticks // each):
            self.ask(op="step", ref=2, ticks=each)


def _keep(wire):
    """A chase over storeys, with a teleport, a death, a new subscription, a load and a gap."""
    wire.watch(rate=10, since=0)
    wire.run(90, 3)
    data = {"quest": "le trésor 🗝", "phase": 2, "share": 0.5, "armed": True}
    wire.do("spawn", type="player", side="players", name="Zoë 兵", at=[30, 46], data=data)
    wire.run(60, 3)
    wire.ask(op="save", ref=3, slot="before")
    wire.do("spawn", type="rifleman", side="players", at=[31, 48])
    wire.do("place", actor="Zoë 兵", at=[30, 34], teleport=True)
    wire.run(150, 3)
    wire.watch(rate=30, follow="Zoë 兵", radius=12, extra_fields=["velocity_x", "pitch"])
    wire.run(60)
    wire.do("damage", target="sentry", amount=1000)
    wire.do("remove", actor="thief")
    wire.run(30)
    wire.ask(op="load", ref=4, slot="before")
    wire.do("spawn", type="wolf", side="players", at=[31, 47])
    wire.run(30)
    wire.watch(rate=0.25)
    wire.run(240, 120)


def _siege(wire):
    """Many actors that come and go, with groups, engines and shots."""
    wire.run(600, 600)
    wire.watch(rate=10)
    wire.run(90, 3)


SCENES = {"keep": (_keep, "keep"), "siege": (_siege, "siege", "--npcs=120")}


def record(play, *arguments, encoding="packed"):
    with TemporaryDirectory() as data, serving(*arguments, "--paused", "--data", data) as server:
        play(wire := Recorder(server, encoding))
        wire.close()
    return wire.messages


def _path(name, encoding):
    return FOLDER / f"{name}{'.compact' * (encoding == 'compact')}.msgpack.zst"


def stored(name, encoding="packed"):
    return msgpack.unpackb(zstandard.decompress(_path(name, encoding).read_bytes()))


if __name__ == "__main__":
    for encoding in sys.argv[1:] or ENCODINGS:
        for name, scene in SCENES.items():
            messages = record(*scene, encoding=encoding)
            _path(name, encoding).write_bytes(zstandard.compress(msgpack.packb(messages), 19))
