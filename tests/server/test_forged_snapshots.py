"""Snapshots whose checksum is right and whose state is wrong, as `make fuzz` has found them."""

import struct

import msgpack
import pytest
import xxhash

from garrison.server import SnapshotError, World


def forged(saved, path, value, part="state"):
    envelope = msgpack.unpackb(saved)
    holder = state = msgpack.unpackb(envelope[part], strict_map_key=False)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value(holder[path[-1]])
    envelope[part] = msgpack.packb(state)
    envelope["checksums"] = [xxhash.xxh3_128_hexdigest(envelope[p]) for p in ("state", "events")]
    return msgpack.packb(envelope)


def first_of(column, code, number):
    new = struct.pack(code, number)
    return ("tables", "columns", column, "values"), lambda old: new + old[len(new) :]


@pytest.fixture(scope="module")
def saved():
    return World.load("outpost").save()


def test_a_sound_forgery_is_restored(saved):
    world = World.restore(forged(saved, *first_of("minds.health", "f", 7)))
    assert world.actors()[0]["health"] == 7


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (("components", "area"), lambda _: "x"),
        (("slots",), lambda slots: [None] * len(slots)),
        (("tables", "columns"), lambda _: 0.5),
        (("cells", "height"), lambda _: 2**31 - 1),
        first_of("clock.keenest_ear", "f", -1e9),
        first_of("clock.most_visible", "f", -1e9),
        first_of("bodies.look", "d", 1e9),
        first_of("bodies.heading", "d", 1e9),
    ],
)
def test_a_state_that_cannot_be_is_refused(saved, path, value):
    with pytest.raises(SnapshotError, match="damaged"):
        World.restore(forged(saved, path, value))


def test_a_number_in_place_of_bytes_is_not_taken_for_their_size(saved):
    with pytest.raises(SnapshotError, match="damaged"):
        World.restore(forged(saved, (1,), lambda _: 2**62, part="events"))
