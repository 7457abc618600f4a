"""Answers `timeline` from spans, in slices."""

from bisect import bisect_left
from collections.abc import Generator, Sequence
from typing import Any, NamedTuple

import msgpack

from ...protocol.messages import Timeline
from .observer import marked_event
from .spans import MARK_CLASSES, Span
from .tracks import track

MARKS_A_SLICE = 50


class Known(NamedTuple):
    """What a timeline is drawn from."""

    spans: Sequence[Span]
    first: int
    last: int
    indexed: float = 1.0
    # The first and last tick of each part of a recording that could not be indexed.
    gaps: Sequence[tuple[int, int]] = ()


def _marks(
    spans: Sequence[Span], first: int, last: int, buckets: int
) -> Generator[None, None, list[bytes]]:
    """Each mark as msgpack, in order of clock."""
    length, found = last - first + 1, dict[tuple[int, str], list[Any]]()
    for span in spans:
        for name in MARK_CLASSES:
            marks = span.marks[name]
            at = bisect_left(marks.clocks, first)
            while at < len(marks.clocks) and (clock := marks.clocks[at]) <= last:
                bucket = (clock - first) * buckets // length
                end = bisect_left(marks.clocks, first - (-(bucket + 1) * length // buckets), at)
                mark = found.setdefault((bucket, name), [clock, name, 0, marks.events[at]])
                mark[2] += marks.totals[end] - marks.totals[at]
                at = end
            yield
    pack, packed = msgpack.Packer().pack, list[bytes]()
    for clock, name, count, event in sorted(found.values()):
        head = pack({"class": name, "clock": clock, "count": count, "event": None})
        packed.append(head[:-1] + marked_event(event, clock))
        if len(packed) % MARKS_A_SLICE == 0:
            yield
    return packed


def timeline(
    known: Known, request: Timeline, actor: int | None, loads: int
) -> Generator[None, None, list[bytes]]:
    """The result as pieces of msgpack. `actor` is an id as the world has it after `loads` loads."""
    first = max(known.first, request.first or 0)
    last = known.last if request.last is None else min(known.last, request.last)
    marks = yield from _marks(known.spans, first, last, request.buckets)
    followed = None if actor is None else (yield from track(known.spans, actor, loads, first, last))
    result = {
        "first": min(first, known.last),
        "last": max(last, known.first),
        "indexed": known.indexed,
        "gaps": known.gaps,
        "track": followed,
        "marks": None,
    }
    packer = msgpack.Packer()
    return [packer.pack(result)[:-1], packer.pack_array_header(len(marks)), b"".join(marks)]
