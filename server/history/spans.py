"""What is known of a run of ticks in one world: its marks, its tracks, and perhaps its events."""

from array import array
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import zstandard

if TYPE_CHECKING:
    from .event_blocks import EventBlock

MARK_CLASSES = ("death", "alarm", "result", "turn", "change")
# What Python spends on a span, and on each item in one, beside the item's own bytes.
SPAN_BYTES, ITEM_BYTES = 4096, 80
_compressor, _decompressor = zstandard.ZstdCompressor(level=1), zstandard.ZstdDecompressor()
decompress = _decompressor.decompress


def compress(data: bytes | bytearray) -> bytes:
    # Copied, because the compressor's result keeps its whole worst-case buffer.
    return bytes(memoryview(_compressor.compress(data)))


@dataclass(slots=True)
class Marks:
    """The marks of one class, with an item for each tick that has any."""

    clocks: "array[int]" = field(default_factory=lambda: array("q"))
    # How many events came before each item, and then how many there are in all.
    totals: "array[int]" = field(default_factory=lambda: array("q", [0]))
    # The first event of each tick, for `marked_event`.
    events: list[bytes] = field(default_factory=list)

    def is_new(self, clock: int, count: int) -> bool:
        """Counts events. If they are their tick's first, the caller must append one to `events`."""
        if self.clocks and self.clocks[-1] >= clock:
            self.totals[-1] += count
            return False
        self.clocks.append(clock)
        self.totals.append(self.totals[-1] + count)
        return True


@dataclass(slots=True)
class Span:
    """Its changes begin with every actor that is there, so it needs no earlier span."""

    first: int
    # The last tick that the changes cover. It is below `first` if they cover none.
    last: int
    # `ServerState.loads`. Ids are given out again after a load.
    loads: int
    # The name of each step, by its number.
    steps: list[str]
    marks: dict[str, Marks] = field(default_factory=lambda: {one: Marks() for one in MARK_CLASSES})
    # Compressed runs of `CHANGE`, stamped with the ticks since `first`.
    changes: list[bytes] = field(default_factory=list)
    blocks: list["EventBlock"] = field(default_factory=list)
    size: int = SPAN_BYTES

    def add_changes(self, rows: bytes) -> None:
        if rows:
            self.changes.append(compress(rows))
            self.size += len(self.changes[-1]) + ITEM_BYTES
