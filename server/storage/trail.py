"""Which tick or entry the server is in the middle of, in bytes that can outlast the process."""

import mmap
import struct
import zlib
from typing import NamedTuple

IDLE, TICK, ENTRY, QUERY = range(4)
LAYOUT = struct.Struct(">BBBxIIQQ")
KIND, GUILTY = 0, 1


class Doing(NamedTuple):
    kind: int
    # It hung or raised, or this was the second try. A kill at a random moment blames nothing.
    guilty: int
    replaying: int
    # A checksum of the build, with its plugins.
    build: int
    # An entry's place in its row of the journal.
    entry: int
    row: int
    tick: int

    @property
    def place(self) -> tuple[int, int, int, int]:
        return self.kind, self.tick, self.row, self.entry

    def __str__(self) -> str:
        what = {ENTRY: "a request after ", QUERY: "a query after "}.get(self.kind, "")
        return f"{what}tick {self.tick}"


class Trail:
    def __init__(self, build: str) -> None:
        self.build = zlib.crc32(build.encode())
        self._bytes: bytearray | mmap.mmap = bytearray(LAYOUT.size)
        self._at = 0
        # The file and the offset of that flag, for C to set.
        self.blame_at = -1, 0
        self.replaying = False
        # What the last process was doing when it ended.
        self.left = self.now()
        # Counts what has been begun, so that another thread can tell one long piece from many.
        self.begun = 0

    def keep_in(self, file: int, offset: int) -> None:
        """Mapped, since it is written for every command."""
        self._bytes, self._at = mmap.mmap(file, offset + LAYOUT.size), offset
        self.left, self.blame_at = self.now(), (file, offset + GUILTY)

    def now(self) -> Doing:
        return Doing(*LAYOUT.unpack_from(self._bytes, self._at))

    def begin(self, kind: int, tick: int, row: int = 0, entry: int = 0) -> None:
        again = tick == self.left.tick and (kind, tick, row, entry) == self.left.place
        self.begun += 1
        # In one copy: packing in place would clear the bytes first.
        packed = LAYOUT.pack(kind, again, self.replaying, self.build, entry, row, tick)
        self._bytes[self._at : self._at + LAYOUT.size] = packed

    def end(self) -> None:
        self._bytes[self._at + KIND] = IDLE

    def blame(self) -> None:
        self._bytes[self._at + GUILTY] = 1
