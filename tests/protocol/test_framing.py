"""Messages on a byte stream."""

import contextlib

import msgpack
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from garrison.protocol.address import split_address
from garrison.protocol.framing import BrokenFrameError, Decoder, pack, with_length

MESSAGES = [{"op": "hello", "version": 1}, {}, {"op": "é", "list": [1.5, None, {"a": True}]}]
quick = settings(
    max_examples=300,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)


def read_all(decoder, *chunks):
    read = []
    for chunk in chunks:
        decoder.feed(chunk)
        read += iter(decoder.next, None)
    return read


def test_messages_survive_being_split_at_every_byte():
    stream = b"".join(with_length(pack(message)) for message in MESSAGES)
    for cut in range(len(stream)):
        assert read_all(Decoder(100, 4), stream[:cut], stream[cut:]) == MESSAGES


@pytest.mark.parametrize(
    ("stream", "code"),
    [
        ((101).to_bytes(4, "big"), "too_large"),
        (with_length(b""), "bad_frame"),
        (with_length(b"\xc1"), "bad_frame"),
        (with_length(pack([1])), "bad_frame"),
        (with_length(pack({}) * 2), "bad_frame"),
        (with_length(msgpack.packb({1: 2})), "bad_frame"),
        (with_length(msgpack.packb({"a": {b"b": 2}})), "bad_frame"),
        (with_length(b"\xdd\xff\xff\xff\xff"), "bad_frame"),
        (with_length(pack({"a": [[[[1]]]]})), "too_deep"),
    ],
)
def test_what_is_not_a_message_is_refused(stream, code):
    with pytest.raises(BrokenFrameError) as caught:
        read_all(Decoder(100, 4), stream)
    assert caught.value.code == code


@quick
@given(st.binary(max_size=40))
def test_any_bytes_are_a_map_or_a_broken_frame(payload):
    with contextlib.suppress(BrokenFrameError):
        assert [type(message) for message in read_all(Decoder(100, 4), with_length(payload))] == [
            dict
        ]


@pytest.mark.parametrize(
    ("address", "parts"),
    [
        ("box:1", ("box", 1)),
        ("box", ("box", 7700)),
        ("81", ("127.0.0.1", 81)),
        ("[::1]:5", ("::1", 5)),
    ],
)
def test_addresses(address, parts):
    assert split_address(address) == parts
