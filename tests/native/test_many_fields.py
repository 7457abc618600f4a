"""A table can stream as many as 128 fields, in both encodings and to both clients."""

import base64
import json
import subprocess
from pathlib import Path

import pytest
from watching import Watcher

from garrison.protocol.compact import CompactUnpacker
from garrison.protocol.frames import Mirror
from garrison.server import World
from garrison.systems.core.field import Field
from garrison.systems.core.fields import FIELDS
from tools import need

SHIPPED = list(FIELDS["actors"])
# Each extra field repeats one of these, so what it should hold is known.
ORIGINALS = [field for field in SHIPPED if field.name in ("health", "action", "action_tick")]


def declare(monkeypatch, total):
    """Adds fields until actors have so many. Returns each one's original, by name."""
    extras = {f"extra_{bit}": ORIGINALS[bit % 3] for bit in range(len(SHIPPED), total)}
    added = [Field(name, *original[1:]) for name, original in extras.items()]
    monkeypatch.setitem(FIELDS, "actors", SHIPPED + added)
    return {name: original.name for name, original in extras.items()}


def record(encoding, names=None, scans_apart=1):
    """A welcome, the frames of a fight for two like views, and the actors at its end."""
    world = World.load("brawl")
    names, frames = names or [field.name for field in FIELDS["actors"]], []
    first = Watcher(world, encoding=encoding, fields=names, events=[])
    views = first, Watcher(world, beside=first, encoding=encoding, fields=names, events=[])
    for _ in range(20):
        for _ in range(scans_apart):
            world.step(9 // scans_apart)
            world.command({"do": "set", "actor": 1, "health": 50 + world.tick % 37})
            world._game.core.replication.scan()
        first, second = (view.frame(scans=False) for view in views)
        assert first == second
        frames.append(second)
    actors = {actor["id"]: actor for actor in world.actors()}
    return views[0].welcome, frames, actors


def in_python(welcome, frames):
    return map(CompactUnpacker(welcome).expand, frames)


def in_javascript(welcome, frames):
    text = json.dumps(
        {"welcome": welcome, "frames": frames}, default=lambda raw: base64.b64encode(raw).decode()
    )
    script = Path(__file__).with_name("unpack_frames.mjs")
    return json.loads(subprocess.check_output([need("node"), script], input=text, text=True))


# After more than eight scans, changes are found field by field and not from the recent masks.
@pytest.mark.parametrize("scans_apart", [1, 9])
@pytest.mark.parametrize("total", [64, 65, 128])
@pytest.mark.parametrize(
    ("encoding", "decode"),
    [
        ("plain", in_python),
        ("packed", in_python),
        ("compact", in_python),
        ("packed", in_javascript),
        ("compact", in_javascript),
    ],
)
def test_every_extra_field_keeps_up_with_its_original(
    monkeypatch, total, encoding, decode, scans_apart
):
    extras, mirror, changed = declare(monkeypatch, total), Mirror(), set()
    welcome, frames, actors = record(encoding, scans_apart=scans_apart)
    for frame in decode(welcome, frames):
        mirror.apply(frame)
        changed.update(*frame["changed"])
        for actor in mirror.actors.values():
            assert len(actor) == total
            assert [actor[name] for name in extras] == [actor[name] for name in extras.values()]
    assert changed >= extras.keys()
    for name in extras:
        assert mirror.actors[1][name] == pytest.approx(actors[1][name], abs=0.006)


@pytest.mark.parametrize("encoding", ["plain", "packed", "compact"])
def test_a_view_can_choose_fields_from_both_ends(monkeypatch, encoding):
    declare(monkeypatch, 128)
    welcome, frames, _ = record(encoding, names=["x", "extra_64", "extra_127"])
    frames = list(in_python(welcome, frames))
    for part in ("entered", "changed"):
        sent = {name for frame in frames for actor in frame[part] for name in actor}
        assert sent == {"id", "x", "extra_64", "extra_127"}


def test_more_fields_leave_the_bytes_of_the_shipped_ones_alone(monkeypatch):
    before = record("packed")[1]
    declare(monkeypatch, 128)
    assert record("packed", names=[field.name for field in SHIPPED])[1] == before


def test_one_field_too_many_is_refused_by_name(monkeypatch):
    declare(monkeypatch, 129)
    with pytest.raises(ValueError, match=r"no room for the field extra_128: .* at most 128"):
        World.load("brawl")
