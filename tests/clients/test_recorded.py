"""Every client draws the same from the same bytes, and survives bytes that are wrong."""

import itertools
import random

import msgpack
import pytest

from .recordings import ENCODINGS, SCENES, stored
from .reference import Reference, assert_drawn
from .writing import Writer, framed, section, text, varint, zigzag
from .writing_compact import CompactWriter

both_encodings = pytest.mark.parametrize("writer", [Writer, CompactWriter], ids=ENCODINGS)
# A shape with every kind of field, and an event that has it.
OMEN_FIELDS = {
    "actor": ("optional", 1), "target": ("optional", None), "count": ("whole", 1 << 40),
    "dire": ("flag", True), "told": ("flag", False), "words": ("text", "été"),
    "none": ("text", None), "share": ("number", -0.125), "at": ("point", [1.5, -2, 0.001]),
    "from": ("point", None), "glow": ("hologram", 300),
}  # fmt: skip
OMEN = {"kind": "omen"} | {name: value for name, (_, value) in OMEN_FIELDS.items()}
OMEN_SHAPE = {
    "kind": "omen",
    "fields": [{"name": name, "kind": one[0], "scale": 1000} for name, one in OMEN_FIELDS.items()],
}


def play(driver, *steps):
    """Each step is a time, and then a message or nothing, which draws. Returns what was printed,
    having compared it with the reference."""
    script, expected, reference, rng = (
        [("open",)],
        [{"opened": True}],
        Reference(),
        random.Random(1),
    )
    for now, *messages in steps:
        data = b"".join(map(framed, messages))
        cuts = sorted({0, len(data), *(rng.randrange(len(data) + 1) for _ in range(2))})
        script += [("bytes", now, data[a:b].hex()) for a, b in itertools.pairwise(cuts)]
        for message in messages:
            reference.receive(message, now)
        if not messages:
            script.append(("draw", now))
            expected += reference.draw(now)
    printed = driver.run(script)
    assert_drawn(printed, expected)
    return printed


def poses(printed, id=1):
    states = (line for line in printed if "drawn" in line)
    return [next(one["pose"] for one in state["actors"] if one["id"] == id) for state in states]


def story(printed):
    """What was due, with a bar for each draw."""
    words = [
        "|" if "drawn" in line else line["event"]["kind"] if "event" in line else f"{kind}{id}"
        for line in printed[1:]
        for kind, id in list(line.items())[:1]
    ]
    return " ".join(words)


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("name", SCENES)
def test_a_recorded_stream_is_drawn_as_the_manual_says_however_it_arrives(driver, name, encoding):
    rng, now, tick, steps = random.Random(name), 100.0, 0, []
    for message in stored(name, encoding):
        if message["op"] == "frame":
            span, tick = min(abs(message["tick"] - tick), 6) / 30, message["tick"]
            # Mostly with some jitter, but also in bursts and after stalls.
            gap = span * rng.choice([0, 3, *(rng.uniform(0.7, 1.3) for _ in range(8))])
            steps += [(round(now + gap * rng.random(), 6),)] * (gap > 0 and rng.random() < 0.4)
            now = round(now + gap, 6)
        steps.append((now, message))
    printed = play(driver, *steps, (now + 9,))
    assert sum("event" in line for line in printed) > 50


def test_a_steady_walk_is_drawn_at_a_steady_speed_though_frames_come_unevenly(driver):
    out, rng = Writer(), random.Random(2)
    steps = [(1, out.welcome, out.frame(0, entered={1: {}}, full=True))]
    for n in range(1, 40):
        steps.append((round(1 + n / 10 + rng.uniform(0, 0.02), 6), out.frame(3 * n, {1: {"x": n}})))
    steps += [(round(2.0005 + n / 60, 6),) for n in range(150)]
    xs = [pose[0] for pose in poses(play(driver, *sorted(steps, key=lambda step: step[0])))]
    assert all(8 < (b - a) * 60 < 12 for a, b in itertools.pairwise(xs))


def test_an_event_comes_with_the_pose_of_its_tick_between_its_actors_entering_and_leaving(driver):
    out = Writer()
    blow = [{"kind": "attack", "tick": 2, "actor": 3}, {"kind": "died", "tick": 3, "actor": 2}]
    printed = play(
        driver,
        (1, out.welcome, out.frame(0, entered={1: {}, 2: {}}, full=True)),
        (1.1, out.frame(3, {1: {"x": 3}}, entered={3: {}}, left=[2], events=blow)),
        *((1.1 + seconds,) for seconds in (0.01, 0.099, 0.101, 0.149, 0.151)),
    )
    assert story(printed) == "entered1 entered2 entered3 | | attack | | died left2 |"
    assert poses(printed)[2][0] == pytest.approx(2, abs=0.03)


@pytest.mark.parametrize(
    ("change", "half_way"),
    [
        ({"x": 1, "z": 0.5}, [0.5, 0, 0.25, 0, 0]),
        ({"x": 1, "teleports": 1}, [0, 0, 0, 0, 0]),
        ({"x": 5, "z": 4}, [0, 0, 0, 0, 0]),
        ({"heading": 315, "look": 45}, [0, 0, 0, 337.5, 22.5]),
    ],
    ids=["climb", "marked", "too fast", "turn"],
)
def test_a_move_is_blended_unless_it_is_a_teleport(driver, change, half_way):
    out = Writer()
    first = out.frame(0, entered={1: {}}, full=True)
    printed = play(driver, (1, out.welcome, first), (2, out.frame(3, {1: change})), (2.075,), (3,))
    assert poses(printed)[0] == pytest.approx(half_way, abs=2e-3)
    assert poses(printed)[1][0] == pytest.approx(change.get("x", 0))


def test_each_form_of_a_compact_change_and_event_is_read(driver):
    out, ids = CompactWriter(), (1, 2, 5, 9, 300)
    out.welcome["shapes"].append(OMEN_SHAPE)
    # Small, the same again, none, the same, large, too long to keep, and small again.
    xs = 0.05, 0.1, 0.1, 0.15, 1.42, 2.69, 3.97, 4, 2.72, 2.7
    turns = {"heading": 90, "look": 90}, {"look": 45}, {"heading": 180, "look": 0}, {"health": 5}
    steps = [(1, out.welcome, out.frame(0, entered={id: {} for id in ids}, full=True))]
    for n, x in enumerate(xs, 1):
        changed = {id: {"x": x, "y": -x * (id % 2)} | turns[(n + id) % 4] for id in ids}
        events = [OMEN | {"tick": 3 * n - 2}, {"kind": "odd", "tick": 3 * n - 2}, OMEN]
        steps += [(n + 1, out.frame(3 * n, changed, events=events)), (n + 1.9,)]
    # A row that enters again has no last move, and nor has one after a full frame.
    steps += [
        (20, out.frame(33, left=[1]), out.frame(36, entered={1: {}})),
        (21, out.frame(39, {1: {"x": 0.01}})),
        (22,),
        (23, out.frame(42, entered={1: {}}, full=True, ref=5), out.frame(45, {1: {"x": 0.03}})),
        (24,),
    ]
    printed = play(driver, *steps)
    assert [pose[0] for pose in poses(printed)] == pytest.approx([*xs, 0.01, 0.03], abs=1e-4)
    first = next(line["event"] for line in printed if "event" in line)
    assert first == OMEN | {"seq": 1, "tick": 1}


@both_encodings
def test_a_full_frame_brings_only_real_changes_and_a_load_cuts(driver, writer):
    out = writer()
    printed = play(
        driver,
        (1, out.welcome, out.frame(90, entered={1: {}, 2: {}, 3: {}}, full=True)),
        (1.01,),
        (2, out.frame(93, entered={1: {"x": 1}, 2: {}, 4: {}}, full=True, ref=5)),
        (2.075,),
        (2.1, out.frame(96, {1: {"x": 2}}, events=[{"kind": "spotted"}])),
        (2.11, out.frame(30, entered={1: {"x": 3}, 2: {"type": "wolf"}}, full=True)),
        (2.12,),
    )
    assert story(printed) == (
        "entered1 entered2 entered3 | entered4 | left3 spotted left2 entered2 left4 |"
    )
    assert [pose[0] for pose in poses(printed)] == pytest.approx([0, 0.5, 3], abs=2e-3)


@both_encodings
def test_after_a_move_the_same_id_is_another_actor(driver, writer):
    old, new = writer(), writer()
    new.welcome |= {"rate": 20, "world_name": "cave", "moved": {"from": "main", "ids": [[2, 1]]}}
    door = {1: {"x": 1, "y": 2, "kind": "door", "state": "open"}}
    printed = play(
        driver,
        (1, old.welcome, old.frame(0, entered={1: {}, 2: {}}, full=True)),
        (1.1, old.frame(3, entered=door, table=1, events=[{"kind": "transferred", "actor": 2}])),
        # With a ref and a near tick, it would otherwise be blended.
        (
            1.11,
            new.welcome,
            new.frame(5, entered={1: {"x": 1, "action": "move"}}, full=True, ref=9),
        ),
        (1.12,),
    )
    assert story(printed).replace("left2 left1", "left1 left2") == (
        "entered1 entered2 transferred left1 left2 entered1 |"
    )
    assert poses(printed)[0][0] == 1 and printed[-1]["things"] == []


@both_encodings
def test_what_a_newer_server_adds_is_passed_over(driver, writer):
    out = writer()
    tables = out.welcome["packed"]
    kinds = "number", "step", "angle", "text", "word", "words", "whole", "hologram"
    values = 1.5, 2.5, 90, "été", "new", ["a", "b"], 1 << 40, 300
    # Enough to pass 64 bits of mask, with known fields on both sides.
    added = [{"name": f"new{n}", "kind": kinds[n % 8], "list": 90 + n} for n in range(64)]
    at = 2 if writer is Writer else 5  # compact has the first four in their places
    tables[0]["fields"][at:at] = added
    ship = [*tables[1]["fields"][:4], {"name": "sails", "kind": "whole"}]
    tables.append({"name": "ships", "fields": ship, "afloat": True})
    ships = len(tables) - 1
    news = {field["name"]: values[n % 8] for n, field in enumerate(added)}
    deep = {"a": [{"b": [1, -2.5, None, "c"]}], "bytes": b"\xc1", "ext": msgpack.ExtType(5, b"abc")}
    first = out.frame(0, entered={1: news | {"name": "old", "context": ["x"]}}, full=True)
    second = out.frame(3, {1: news | {"x": 1, "health": 5, "teleports": 2}}, weather=deep)
    second[out.encoding] += section(len(tables) + 3, "entered", 2, b"\xff" * 9)
    third = out.frame(6, events=[{"kind": "eclipse", "moons": [1, {"full": True}]}])
    printed = play(
        driver,
        (1, deep | out.welcome, {"op": "gossip", "ref": None} | deep, first),
        (1.1, second, third),
        (1.2, out.frame(9, entered={7: {"x": 1, "y": 2, "kind": "ship", "sails": 3}}, table=ships)),
        (1.3, out.frame(12, {7: {"sails": 2}}, table=ships)),
        (1.4, out.frame(15, left=[7], table=ships)),
        (9,),
    )  # fmt: skip
    assert story(printed) == "entered1 eclipse |"


def outcomes(driver, streams):
    """For each stream, the code of its error, or None. Something is drawn after each."""
    script = [
        line for data in streams for line in (("open",), ("bytes", 1, data.hex()), ("draw", 9))
    ]
    codes = []
    for line in driver.run(script):
        if "opened" in line:
            codes.append(None)
        elif "error" in line:
            assert line["message"]
            codes[-1] = line["error"]
    return codes


def test_each_kind_of_damage_gives_a_clear_error(driver):
    out = Writer()
    start = framed(out.welcome) + framed(out.frame(0, entered={1: {}}, full=True))
    good = out.frame(3, {1: {"x": 1}})
    bits = {field["name"]: bit for bit, field in enumerate(out.welcome["packed"][0]["fields"])}

    def change(field, value):
        return b"\0" + section(0, "changed", 1, varint(1) + varint(1 << bits[field]) + value)

    packed = {
        "no bytes": b"",
        "cut short": good["packed"][:-1],
        "an endless varint": b"\xff" * 3000,
        "too many words": varint(1 << 30) + varint(0) + text("a"),
        "too many records": b"\0" + section(0, "changed", 1 << 30, varint(1) + varint(0)),
        "a section past the end": b"\0" + varint(2) + varint(0) + varint(1 << 30),
        "a section past its size": b"\0\2\1\1\1\1\2",
        "a row that changes unseen": b"\0" + section(0, "changed", 1, varint(9) + varint(0)),
        "a row that leaves unseen": b"\0" + section(0, "left", 1, varint(9)),
        "a field past the table": b"\0"
        + section(0, "changed", 1, b"\1" + varint(1 << 100) + b"\1"),
        "a word past its list": change("action", varint(99)),
        "a text past the end": change("name", varint(1 << 30) + b"a"),
    }
    messages = {name: good | {"packed": value} for name, value in packed.items()} | {
        "nothing": b"",
        "not msgpack": b"\xc1",
        "not a map": msgpack.packb([1, 2]),
        "half a map": msgpack.packb(good)[:-3],
        "a huge list": b"\x81\xa1a\xdd\xff\xff\xff\xff",
        "a huge text": b"\x81\xa1a\xdb\xff\xff\xff\xff",
        "endless nesting": b"\x81\xa1a" + b"\x91" * 100_000,
        "a move that is a number": out.welcome | {"world_name": "b", "moved": 3},
        "a move with half a pair": out.welcome
        | {"world_name": "b", "moved": {"from": "a", "ids": [[1]]}},
        "a tick that is text": good | {"tick": "soon"},
        "events that are a number": good | {"events": 3},
        "an event that is a number": good | {"events": [3]},
        "packed that is a number": good | {"packed": 3},
    }
    streams = {name: start + framed(message) for name, message in messages.items()} | {
        "a frame before the welcome": framed(good),
        "a welcome with no tables": framed(out.welcome | {"packed": 3}),
        "a welcome with no rate": framed(out.welcome | {"rate": 0}),
    }
    expected = dict.fromkeys(streams, "bad_frame")
    for name, data, code in (
        ("too large", start + ((256 << 20) + 1).to_bytes(4, "big"), "too_large"),
        ("the largest length", start + b"\xff" * 4, "too_large"),
        ("a web server", b"HTTP/1.1 400 Bad Request\r\n\r\n", "too_large"),
        ("half a message", start + framed(good)[:-5], None),
        ("a good frame", start + framed(good), None),
    ):
        streams[name], expected[name] = data, code
    assert dict(zip(streams, outcomes(driver, streams.values()), strict=True)) == expected


def test_each_kind_of_damage_to_a_compact_frame_gives_a_clear_error(driver):
    out = CompactWriter()
    kinds = "whole", "text", "point"
    fields = [{"name": kind, "kind": kind, "scale": 100} for kind in kinds]
    out.welcome["shapes"] = [{"kind": "omen", "fields": fields}]
    start = framed(out.welcome) + framed(out.frame(0, entered={1: {}}, full=True))
    good = out.frame(3, {1: {"x": 1}}, events=[{"kind": "omen"}])

    def records(part, body, count=1, table=0):
        return {"compact": b"\0" + section(table, part, count, body)}

    def unshaped(body):
        return {"events": b"\0\1" + varint(len(body)) + body}

    # The head 0x40 is of row 1.
    damage = {
        "no bytes": {"compact": b""},
        "cut short": {"compact": good["compact"][:-1]},
        "compact that is a number": {"compact": 3},
        "too many changes": records("changed", b"\x40", 1 << 30),
        "too many that enter": records("entered", b"\0", 1 << 30),
        "a row that changes unseen": records("changed", b"\x80"),
        "a skip far past the rows": records("changed", b"\xc0" + varint(1 << 40)),
        "a row that leaves unseen": records("left", varint(9)),
        "a thing that changes unseen": records("changed", b"\1\0", table=1),
        "no small move": records("changed", b"\x41"),
        "half a large move": records("changed", b"\x42" + zigzag(500)),
        "no heading": records("changed", b"\x44"),
        "no look": records("changed", b"\x50"),
        "no mask": records("changed", b"\x60"),
        "a field past the table": records("changed", b"\x60" + varint(1 << 100) + b"\1"),
        "an implied field past the table": records("entered", varint(1 << 100) + b"\2\0"),
        "events that are a number": {"events": 3},
        "an event cut short": {"events": good["events"][:-1]},
        "an event with no tick": {"events": b"\3"},
        "an event with no seq": {"events": b"\2"},
        "an endless varint": {"events": b"\xff" * 3000},
        "a shape past the list": {"events": b"\4\1"},
        "a shape with no values": {"events": b"\2\1"},
        "a text past the end": {"events": b"\2\1\1" + varint(1 << 30) + b"a"},
        "a point past the end": {"events": b"\2\1\1\0" + varint(1 << 30) + b"\1"},
        "a map past the end": {"events": b"\0\1" + varint(1 << 30) + b"\x80"},
        "an empty event": unshaped(b""),
        "an event that is not msgpack": unshaped(b"\xc1"),
        "an event that is a number": unshaped(b"\3"),
        "an event with no kind": unshaped(msgpack.packb({"actor": 1})),
    }
    streams = {name: start + framed(good | keys) for name, keys in damage.items()}
    expected = dict.fromkeys(streams, "bad_frame") | {"good": None}
    streams["good"] = start + framed(good | {"events": b"\2\1\1\0\0"})
    assert dict(zip(streams, outcomes(driver, streams.values()), strict=True)) == expected


@both_encodings
def test_random_damage_never_crashes_or_hangs_it(driver, writer):
    rng, out = random.Random(3), writer()
    if writer is CompactWriter:
        out.welcome["shapes"] = [OMEN_SHAPE]
    cast = {id: {"name": f"n{id}", "context": ["a"], "data": {"k": 1}} for id in range(1, 4)}
    hit = {"kind": "hit", "actor": 1, "target": 2, "damage": 1.5, "at": [1, 2, 3], "weapon": "axe"}
    events = [hit, OMEN] if writer is CompactWriter else [hit]
    messages = [
        out.welcome,
        out.frame(0, entered=cast, full=True),
        out.frame(3, {1: {"x": 1, "action": "move"}}, entered={5: {}}, left=[3], events=events),
        out.frame(6, entered={1: {"x": 1, "y": 2, "kind": "door", "state": "open"}}, table=1),
    ]
    streams = []
    for _ in range(250):
        bodies = [bytearray(msgpack.packb(message)) for message in messages]
        body = rng.choice(bodies + bodies[1:])
        for _ in range(rng.choice([1, 1, 2, 5])):
            at, size = rng.randrange(len(body)), rng.choice([1, 1, 1, 1, 1, 0, 2])
            body[at : at + 1] = rng.choice([rng.randbytes(size), b"\xff" * size, bytes(size)])
        streams.append(b"".join(framed(bytes(body)) for body in bodies))
    assert set(outcomes(driver, streams)) == {"bad_frame", None}


def test_axes_match_the_exporters(driver):
    expected = {
        "garrison": ([1, 2, 3], 30),
        "godot": ([1, 3, 2], 240),
        "unity": ([-1, 3, 2], 300),
        "unreal": ([100, 200, 300], 30),
        "blender": ([1, -2, 3], 330),
    }
    printed = driver.run([("axes", name, 1, 2, 3, 30) for name in expected])
    for line, (point, yaw) in zip(printed, expected.values(), strict=True):
        assert [*line["point"], line["yaw"]] == pytest.approx([*point, yaw], abs=1e-3)
        assert [*line["back"], line["heading"]] == pytest.approx([1, 2, 3, 30], abs=1e-3)
