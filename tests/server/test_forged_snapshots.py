"""Snapshots whose checksum is right and whose state is wrong, as `make fuzz` has found them."""

import math
import struct

import msgpack
import pytest
import xxhash

from garrison.server import SnapshotError, World
from scenes import scene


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


@pytest.fixture(scope="module")
def with_obstacles():
    crate = {"at": [4, 1], "size": [1, 2, 2]}
    cart = {"at": [1, 1], "size": [1, 1, 1], "velocity": [1, 0]}
    return scene("A........ .........", ground={"obstacles": {"crate": crate, "cart": cart}}).save()


@pytest.mark.parametrize(
    ("column", "code", "value"),
    [
        ("at", "d", math.nan),
        ("rest_at", "d", 1e9),
        ("facing", "d", 0),
        ("size", "d", 1e9),
        ("velocity", "d", 1e9),
        ("height", "f", -1),
        ("handle", "Q", 1),
        ("piece", "Q", 1),
        ("name", "64s", b"cart"),
        ("name", "64s", b""),
    ],
)
def test_an_obstacle_that_cannot_be_is_refused(with_obstacles, column, code, value):
    with pytest.raises(SnapshotError, match="damaged"):
        World.restore(forged(with_obstacles, *first_of(f"obstacles.{column}", code, value)))


@pytest.mark.parametrize(
    ("column", "code", "value"),
    [("size", "d", 99), ("velocity", "d", -99), ("parked", "B", 0), ("rest_tick", "I", 2**32 - 1)],
)
def test_an_odd_obstacle_leaves_no_trace(with_obstacles, column, code, value):
    saved = forged(with_obstacles, *first_of(f"obstacles.{column}", code, value))
    world = World.restore(saved, audit=True)
    world.step(40)
    for name in ("crate", "cart"):
        world.command({"do": "obstacle", "name": name, "remove": True})
    assert world.query({"what": "path", "from": [0.5, 1.5], "to": [8.5, 1.5]})["length"] == 8
