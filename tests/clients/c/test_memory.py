"""The C client takes little memory, none in a steady frame, and survives having none."""

import subprocess

import pytest

from ..recordings import stored
from ..writing import Writer, framed, section, varint
from .fuzz import WRITERS, short_session, write_seeds
from .probing import MEMORY, OUTGOING, POLL, each, online, only_c, outcomes, receive, result

pytestmark = only_c


@pytest.mark.parametrize(
    ("encoding", "release_at_once"), [("packed", 0), ("compact", 0), ("compact", 1)]
)
def test_a_steady_frame_allocates_nothing_unless_memory_is_released_at_once(
    probe, encoding, release_at_once
):
    out, crowd = WRITERS[encoding](), range(1, 31)
    script = [*online(out, "release_at_once", release_at_once)]
    script.append(receive(out.frame(0, entered={id: {} for id in (*crowd, 100)}, full=True)))
    for n in range(1, 260):  # past two trims
        moves = {id: {"x": n / 10, "data": {"n": n % 2}} for id in crowd}
        hits = [{"kind": "hit", "actor": id, "at": [1.5, 2.5]} for id in range(5)]
        frame = out.frame(
            3 * n, moves, entered={100 + n: {"name": "new"}}, left=[99 + n], events=hits
        )
        _, digits = receive(frame, result(n, {}))
        script += [("update", n / 10), ("place", 1, *[1] * 7), ("report", 1, *[1] * 7), OUTGOING]
        script += [("receive", digits[:100]), ("receive", digits[100:]), ("drain",), MEMORY]
    calls = each(probe([*script, POLL]), "calls")
    assert (calls[-1] > calls[10]) == bool(release_at_once)


def test_an_idle_client_is_small_even_after_a_large_answer(probe):
    out = Writer()
    quiet = [("drain",), OUTGOING, *(("update", seconds) for seconds in (100, 110, 120)), MEMORY]
    frame = next(one for one in stored("keep") if one["op"] == "frame")
    script = [("create", 1), MEMORY, *online(out), ("damage", 1, 1, 0)]
    script += [receive(result(1, "x" * 300_000)), *quiet, *online(out), receive(frame), *quiet]
    new, connected, watching = each(probe(script), "bytes")
    assert new < 2048 and connected < 6 * 1024 and watching < 40 * 1024


def test_a_huge_number_claims_no_memory(probe):
    out, huge = Writer(), varint(2**32 - 1)
    id_bit = [one["name"] for one in out.welcome["packed"][0]["fields"]].index("id")
    packed = [
        b"\0" + section(0, "entered", 1, huge + varint(1 << id_bit) + varint(2**62)),
        b"\1" + huge + b"\1a\0",
        b"\0" + section(0, "entered", 2**60, b""),
        huge + b"\0",
    ]
    streams = [framed(out.frame(0, full=True, packed=one)) for one in packed]
    streams += [framed(b"\xdf\xff\xff\xff\xff"), (256 << 20).to_bytes(4, "big") + b"abc"]
    script = [[*online(out), ("receive", data.hex()), POLL, MEMORY] for data in streams]
    printed = probe([line for lines in script for line in lines])
    assert each(printed, "entered") == [2**62] and outcomes(printed) == [(0, "bad_frame")] * 3
    assert max(each(printed, "peak")) < 48 * 1024


def test_the_shortest_records_claim_at_most_256_bytes_for_each_byte(probe):
    out, count = Writer(), 8193  # the hash maps have just grown
    out.welcome["packed"] = [{"fields": [{"name": "id", "kind": "optional"}]}]
    records = b"".join(b"\1\1" + varint(id) for id in range(1, count + 1))
    frame = out.frame(0, full=True, packed=b"\0" + section(0, "entered", count, records))
    printed = probe([*online(out), receive(frame), POLL, MEMORY])
    assert len(each(printed, "entered")) == count and printed[-1]["peak"] < 256 * len(records)


@pytest.mark.parametrize("encoding", WRITERS)
@pytest.mark.parametrize("lasting", [1, 10**6], ids=["one", "all later"])
def test_each_allocation_may_fail_and_a_new_connection_mends_the_mirror(probe, lasting, encoding):
    session = short_session(encoding)
    play = [("spawn", "a", 0, 0, 0, 0, 1), ("subscribe", 1, 1, 1), ("connected",)]
    for message in session:
        _, digits = receive(message)
        play += (
            [("receive", digits[:20]), ("receive", digits[20:])] if message else [("connected",)]
        )
    play += [
        ("report", 1, *[1] * 7),
        OUTGOING,
        ("renew", "new"),
        ("damage", 1, 1, 0),
        POLL,
        MEMORY,
        ("refuse_no_more",),
        ("connected",),
    ]
    play += [receive(session[0], *session[-2:]), ("update", 9), POLL, ("show",)]
    # Giving up answers whatever still waits.
    play += [("disconnected",), ("update", 99), ("disconnected",), POLL]
    create = "create", 1, "token", "abc", "release_at_once", 1
    whole = probe([create, *play])
    (count,) = each(whole, "calls")
    assert count > 100 and "out_of_memory" not in each(whole, "error")

    script = [
        [(*create, "refuse_from", n, "refuse_until", n + lasting), *play] for n in range(count)
    ]
    runs = []
    for line in probe([line for lines in script for line in lines]):
        runs += [[]] * ("created" in line)
        runs[-1].append(line)
    assert [run[0]["created"] for run in runs] == [False] * 2 + [True] * (count - 2)
    for run in runs[2:]:
        assert "out_of_memory" in each(run, "error")
        assert each(run, "actors") == each(whole, "actors")
        assert sorted(filter(None, each(run, "request"))) == [*filter(None, each(run, "sent"))]
        assert len(each(run, "entered")) - len(each(run, "left")) == 2


def test_damaged_streams_break_no_promise_under_the_sanitizers(built, tmp_path):
    def played(copies, *files):
        return int(
            subprocess.check_output([built / "mutate", "1", str(copies), *files], timeout=120)
        )

    packed, compact, *recorded = write_seeds(tmp_path, 4)
    assert played(3000, packed, compact) == 6002 and played(100, *recorded) == 404
    assert played(0, *write_seeds(tmp_path, 1000)) == 6
