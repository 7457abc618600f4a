"""A recording's events in compressed blocks, each with an inverted index, and their search."""

import re
from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from typing import Any, NamedTuple

import msgpack

from ...native.events import EVENT_PLACES
from ...protocol.messages import Events
from ...systems.core.events import Batch, Event
from .labels import Label, as_found, ids_in
from .observer import Observer, pack_leniently
from .spans import ITEM_BYTES, Span, compress, decompress

BLOCK_EVENTS = 2048
# Between the words of a block.
APART = "\0"
MAX_DEPTH = 8
NESTED = (list, tuple, dict)


def plain(text: str) -> str:
    """Text as a search compares it."""
    return text.casefold().replace("_", " ").replace(APART, " ")


def _finder(text: str) -> re.Pattern[str]:
    """A number matches only whole, so that `#7` is not in `#73`."""
    before, after = (r"(?<!\d)" * text[:1].isdigit(), r"(?!\d)" * text[-1:].isdigit())
    return re.compile(before + re.escape(text) + after)


def _texts(values: Any, depth: int = 0) -> Iterator[str]:
    for value in values.values() if type(values) is dict else values:
        if isinstance(value, str):
            yield value
        elif type(value) in NESTED and depth < MAX_DEPTH:
            yield from _texts(value, depth + 1)


class EventBlock(NamedTuple):
    """A set of its events is a number, with a bit for each."""

    first: int
    last: int
    length: int
    kinds: tuple[str, ...]
    # First `#id` for each of `actors` actors, then `group N` for each of `groups` groups, and then
    # all other text. Each stands between APARTs.
    words: str
    actors: int
    groups: int
    # Compressed: the set of events of each kind, and then of each word.
    sets: bytes
    # Compressed: the clock of each event.
    clocks: bytes
    # Compressed msgpack: the actors' labels; and then each event, its x and y, and its labels.
    events: bytes

    def matches(self, request: Events, terms: list[list[str]]) -> int:
        """The events that pass the request's filters. `terms` is its `match`, made plain."""
        terms = [[one for one in term if one in self.words] for term in terms]
        if not all(terms):
            return 0
        words = self.words.split(APART)[1:-1] if terms else []
        # For each filter: the sets of which an event must be in one.
        filters = [
            {
                at
                for one in term
                for at, word in enumerate(words, len(self.kinds))
                if one in word and _finder(one).search(word)
            }
            for term in terms
        ]
        if request.kinds is not None:
            filters.append({at for at, kind in enumerate(self.kinds) if kind in request.kinds})
        if request.actor is not None:
            filters.append(self._row_of(f"#{request.actor}", self.actors))
        if request.group is not None:
            filters.append(self._row_of(f"group {request.group}", self.actors + self.groups))
        if not all(filters):
            return 0
        passed, width = (1 << self.length) - 1, (self.length + 7) // 8
        sets = decompress(self.sets) if filters else b""
        for rows in filters:
            either = 0
            for row in rows:
                either |= int.from_bytes(sets[row * width : (row + 1) * width], "little")
            passed &= either
        return passed

    def _row_of(self, word: str, among: int) -> set[int]:
        """The set of a word, if it is among the first so many."""
        found = self.words.find(f"{APART}{word}{APART}")
        at = among if found < 0 else self.words.count(APART, 0, found)
        return {len(self.kinds) + at} if at < among else set()

    def up_to(self, clock: int) -> int:
        """The events at this clock or before it."""
        if self.first <= clock < self.last:
            return (1 << bisect_right(array("q", decompress(self.clocks)), clock)) - 1
        return 0 if clock < self.first else (1 << self.length) - 1

    def read(self, wanted: Sequence[int]) -> list[dict[str, Any]]:
        """The events with these numbers, which ascend."""
        clocks = array("q", decompress(self.clocks))
        reader = msgpack.Unpacker(strict_map_key=False, max_buffer_size=0)
        reader.feed(decompress(self.events))
        labels, found, reached = reader.unpack(), [], 0
        for number in wanted:
            for _ in range(2 * (number - reached)):
                reader.skip()
            event, (x, y, *actors) = reader.unpack(), reader.unpack()
            found.append(as_found(event, clocks[number], x, y, [labels[at] for at in actors]))
            reached = number + 1
        return found


class BlockWriter:
    def __init__(self) -> None:
        self._pack, self._pack_place = (
            msgpack.Packer().pack,
            msgpack.Packer(use_single_float=True).pack,
        )
        self._begin()

    def _begin(self) -> None:
        self._clocks, self._packed = array("q"), bytearray()
        # The events with each combination of a kind and texts, and with each label.
        self._by_texts = defaultdict[tuple[str, ...], int](int)
        self._numbers: dict[Label, int] = {}
        self._by_label = defaultdict[int, int](int)
        self._by_group = defaultdict[int, int](int)

    def add(self, batch: Batch, observer: Observer) -> None:
        places = EVENT_PLACES.iter_unpack(batch.event_places)
        for event, place in zip(batch.events(), places, strict=True):
            self._add(event, place, observer)
            if len(self._clocks) == BLOCK_EVENTS:
                self.flush(observer.span)

    def _add(self, event: Event, place: tuple[float, ...], observer: Observer) -> None:
        bit, numbers, extra = 1 << len(self._clocks), self._numbers, [place[0], place[1]]
        self._clocks.append(event["tick"] + observer.rewound)
        self._by_texts[event["kind"], *_texts(event)] |= bit
        for actor in ids_in(event):
            number = numbers.setdefault(observer.labels.of(actor), len(numbers))
            self._by_label[number] |= bit
            extra.append(number)
        if type(group := event.get("group")) is int:
            self._by_group[group] |= bit
        try:
            self._packed += self._pack(event)
        except (TypeError, ValueError, OverflowError):
            self._packed += pack_leniently(event)
        self._packed += self._pack_place(extra)

    def flush(self, span: Span) -> None:
        if not (clocks := self._clocks):
            return
        kinds, ids, texts = (defaultdict[str, int](int) for _ in range(3))
        for (kind, *values), events in self._by_texts.items():
            kinds[kind] |= events
            for text in values:
                texts[plain(text)] |= events
        for (actor, *names), number in self._numbers.items():
            ids[f"#{actor}"] |= (events := self._by_label[number])
            for name in filter(None, names):
                texts[plain(name)] |= events
        width = (len(clocks) + 7) // 8
        rows = [*kinds.values(), *ids.values(), *self._by_group.values(), *texts.values()]
        block = EventBlock(
            clocks[0],
            clocks[-1],
            len(clocks),
            tuple(kinds),
            APART.join(["", *ids, *(f"group {one}" for one in self._by_group), *texts, ""]),
            len(ids),
            len(self._by_group),
            compress(b"".join(one.to_bytes(width, "little") for one in rows)),
            compress(clocks.tobytes()),
            compress(self._pack(list(self._numbers)) + self._packed),
        )
        span.blocks.append(block)
        span.size += sum(map(len, (block.words, block.sets, block.clocks, block.events)))
        span.size += (len(kinds) + len(block)) * ITEM_BYTES
        self._begin()


def search(spans: Sequence[Span], request: Events) -> Generator[None, None, dict[str, Any]]:
    """Gives `events` and `total`, and yields between blocks."""
    terms = [list(dict.fromkeys(map(plain, term))) for term in request.match]
    blocks = [block for span in spans for block in span.blocks]
    order = 1 if request.after is not None else -1
    found: list[dict[str, Any]] = []
    total = 0
    for block in blocks[::order]:
        passed = block.matches(request, terms)
        total += passed.bit_count()
        if passed and len(found) < request.limit:
            if request.before is not None:
                passed &= block.up_to(request.before)
            if request.after is not None:
                passed &= ~block.up_to(request.after)
            if passed:
                numbers = [at for at, bit in enumerate(f"{passed:b}"[::-1]) if bit == "1"]
                wanted = numbers[::order][: request.limit - len(found)]
                found += block.read(wanted[::order])[::order]
        yield
    return {"events": found[::order], "total": total}
