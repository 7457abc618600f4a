"""The JavaScript client, in Node."""

import base64
import json
import os
import random
import re
import subprocess
from pathlib import Path

import msgpack
import pytest
from clients.tokens import WITH_TOKENS, players_token

from garrison.systems.core.fields import FIELDS
from tools import need
from wire import field, serving

HERE = Path(__file__).parent


def test_it_mirrors_packed_frames_and_reconnects_without_losing_or_repeating_anything():
    env = os.environ | {"GARRISON_TOKEN": "a-token-for-node"}
    with serving("skirmish", "--npcs=100", "--paused", env=env) as server:
        command = [need("node"), HERE / "client_check.mjs", str(server.port)]
        assert subprocess.check_output(command, text=True, timeout=60, env=env) == "mirrored\n"


def test_it_keeps_reports_within_a_players_limit_and_says_where_a_refused_actor_is(tmp_path):
    with serving(field(tmp_path), env=WITH_TOKENS) as server:
        command = [need("node"), HERE / "reports_check.mjs", str(server.port), players_token("p")]
        assert subprocess.check_output(command, text=True, timeout=60) == "reported\n"


def test_its_declarations_have_every_field_of_an_actor():
    text = (HERE.parents[1] / "protocol" / "js" / "garrison.d.mts").read_text()
    declared = re.findall(r"^  (\w+)\??:", text[: text.index("interface Thing")], re.MULTILINE)
    assert sorted(declared) == sorted(one.name for one in FIELDS["actors"])


def test_a_text_keeps_a_byte_order_mark_that_it_starts_with():
    codec = json.dumps((HERE.parents[1] / "protocol" / "js" / "msgpack.mjs").as_uri())
    sent = list(msgpack.packb("\ufeffa"))
    script = f"import({codec}).then((m) => console.log(m.decode(Uint8Array.from({sent})).length))"
    assert subprocess.check_output([need("node"), "-e", script], text=True, timeout=60) == "2\n"


def encoded(*more):
    command = [need("node"), HERE / "encoder_check.mjs"]
    outcomes = json.loads(subprocess.check_output(command, input=json.dumps(more).encode()))
    return {
        name: one.get("refused") or msgpack.unpackb(base64.b64decode(one["sent"]))["value"]
        for name, one in outcomes.items()
    }


@pytest.fixture(scope="module")
def outcomes():
    return encoded()


def test_collections_and_bigints_arrive_with_all_that_they_hold(outcomes):
    expected = {
        "floats": [1.5, -2],
        "window": [-2, 3],
        "buffer": [1, 2],
        "bigints": [-(2**63), 5],
        "bigint": 2**64 - 1,
        "set": ["a", [1]],
        "map": {"a": 1, "__proto__": 2},
        "iterator": [7],
        "vector": [1, 2],
        "holes": [1, None, None],
        "instance": {"do": "spawn"},
        "bare": {},
        "foreign": [{}, {"a": [1]}],
        "twice": [[1], [1]],
    }
    assert {name: outcomes[name] for name in expected} == expected


def test_what_has_no_form_in_the_protocol_is_refused_by_its_field(outcomes):
    expected = {
        "date": "value: an instance of Date",
        "arrayBuffer": "value: an instance of ArrayBuffer",
        "dataView": "value: an instance of DataView",
        "promise": "value: an instance of Promise",
        "weakMap": "value: an instance of WeakMap",
        "boxedNumber": "value: an instance of Number",
        "boxedString": "value: an instance of String",
        "secret": "value: an instance of Secret",
        "numberKeys": "value: a Map with a key that is not a string",
        "huge": "value: a bigint of over 64 bits",
        "function": "value.0: a function",
        "symbol": "value: a symbol",
        "loop": "value.inner.0: an object that holds itself",
    }
    assert {name: outcomes[name] for name in expected} == {
        name: f"TypeError: {what} cannot be sent" for name, what in expected.items()
    }


def any_value(rng, depth):
    if depth and rng.random() < 0.7:
        items = [any_value(rng, depth - 1) for _ in range(rng.randrange(5))]
        keys = rng.sample(["", "1", "é", "length", "constructor", "__proto__"], len(items))
        return rng.choice([items, dict(zip(keys, items, strict=True))])
    whole = rng.choice([1, -1]) * rng.getrandbits(rng.randint(1, 53))
    return rng.choice([None, True, False, whole, rng.uniform(-9, 9), "a兵🏹" * rng.randrange(30)])


def test_any_nesting_of_maps_and_iterators_arrives_the_same():
    rng = random.Random(1)
    values = [any_value(rng, 4) for _ in range(200)]
    arrived = encoded(*values)
    assert [arrived[str(index)] for index in range(len(values))] == values
