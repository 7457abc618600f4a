"""Snapshots, most of them with the checksum put right so that the damage gets past it."""

import contextlib
import struct

import msgpack
import structlog
import xxhash
from damage import NUMBERS, in_bytes, in_data

from garrison.native.tables import COLUMNS
from garrison.server import SnapshotError, World

# With how often each is taken: the large ones are slow.
SCENARIOS = {"outpost": 5, "brawl": 8, "stealth": 5, "dungeon": 2, "siege": 1}
TICKS_BEFORE, TICKS_AFTER = 150, 8
FLOATS = [number for number in NUMBERS if abs(number) <= 1e12] * 3 + [1e12, -1e12, float("nan")]


def in_column(rng, column, bound):
    """Mostly with values that the reader lets in, since those reach the most code."""
    code = {"V": "d", "S": "B"}.get(column["format"], column["format"])
    values, size = bytearray(column["values"]), struct.calcsize(code)
    count = len(values) // size
    if code in "fd":
        new = struct.pack(code, rng.choice(FLOATS))
    else:
        whole = rng.choice([rng.randrange(64), rng.getrandbits(rng.randrange(64)), -1, 0])
        new = (whole % (bound or 256**size)).to_bytes(size, "little")
    for at in rng.choice([range(count), [rng.randrange(count)]]):
        values[at * size : (at + 1) * size] = new
    return column | {"values": bytes(values)}


def spoil(rng, saved):
    if (kind := rng.random()) < 0.03:
        return in_bytes(rng, saved)
    envelope = msgpack.unpackb(saved)
    part = "events" if kind < 0.06 else "state"
    content = msgpack.unpackb(envelope[part], strict_map_key=False)
    if kind < 0.25:
        content = in_data(rng, content)
    else:
        columns = content["tables"]["columns"]
        filled = [name for name, column in columns.items() if column["values"]]
        for name in rng.sample(filled, rng.choice([1, 8, 30])):
            columns[name] = in_column(rng, columns[name], COLUMNS[name].bound)
    envelope[part] = msgpack.packb(content)
    envelope["checksums"] = [xxhash.xxh3_128_hexdigest(envelope[p]) for p in ("state", "events")]
    return msgpack.packb(envelope)


class Target:
    def __init__(self, folder):
        # A step that raises is logged, and in a forged world many do.
        structlog.configure(processors=[], logger_factory=structlog.ReturnLoggerFactory())
        self.samples = []
        for name in SCENARIOS:
            (folder / "small.toml").write_text(f'extends = "{name}"\n[limits]\nactors = 3200')
            world = World.load(folder / "small.toml")
            world.step(TICKS_BEFORE)
            self.samples.append(world.save())

    def attempt(self, rng):
        try:
            world = World.restore(spoil(rng, rng.choices(self.samples, SCENARIOS.values())[0]))
        except SnapshotError:
            return False
        # A forged world may make no sense, and raise. It must not make the C library misbehave.
        with contextlib.suppress(Exception):
            world.step(TICKS_AFTER)
            world.actors()
            world.query({"what": "things"})
        return True
