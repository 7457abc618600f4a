"""Records which tick or request is in progress, in bytes that survive a crash."""

import mmap
import struct
import zlib
from typing import ClassVar, NamedTuple

IDLE, TICK, ENTRY, QUERY = range(4)
LAYOUT = struct.Struct(">BBBxIIQQ")
KIND, AT_FAULT = 0, 1


class Activity(NamedTuple):
    """What the server is doing. These are the fields of LAYOUT, in order."""

    kind: int
    # Set if the work hung or raised, or this is its second try. A random kill does not set it.
    at_fault: int
    replaying: int
    # A checksum of the build, with its plugins.
    build_id: int
    # The index of the entry within its row of the journal.
    entry: int
    row: int
    tick: int

    @property
    def place(self) -> tuple[int, int, int, int]:
        return self.kind, self.tick, self.row, self.entry

    def __str__(self) -> str:
        what = {ENTRY: "a request after ", QUERY: "a query after "}.get(self.kind, "")
        return f"{what}tick {self.tick}"


class CrashMarker:
    # Each world has a marker. This is the one whose work began last, for the watchdog.
    latest: ClassVar[list["CrashMarker | None"]] = [None]

    def __init__(self, build_id: str) -> None:
        self.build_id = zlib.crc32(build_id.encode())
        self._bytes: bytearray | mmap.mmap = bytearray(LAYOUT.size)
        self._at = 0
        # The `at_fault` byte once it is in a file, for the C watchdog to set.
        self.fault_flag: memoryview | None = None
        self.replaying = False
        # What the last process was doing when it ended.
        self.previous = self.current()
        # Counts calls of `begin`, so that the watchdog can tell one long job from many short.
        self.begin_count = 0

    def map_file(self, file: int, offset: int) -> None:
        """Moves the marker into a file. It is memory-mapped, since every command writes it."""
        if self.fault_flag is None:  # dropping an earlier mapping would release the file's lock
            self._bytes, self._at = mmap.mmap(file, offset + LAYOUT.size), offset
            self.fault_flag = memoryview(self._bytes)[offset + AT_FAULT :]
        self.previous = self.current()

    def current(self) -> Activity:
        return Activity(*LAYOUT.unpack_from(self._bytes, self._at))

    def begin(self, kind: int, tick: int, row: int = 0, entry: int = 0) -> None:
        again = tick == self.previous.tick and (kind, tick, row, entry) == self.previous.place
        self.begin_count += 1
        self.latest[0] = self
        # Written in one copy, because `pack_into` would clear the bytes first.
        packed = LAYOUT.pack(kind, again, self.replaying, self.build_id, entry, row, tick)
        self._bytes[self._at : self._at + LAYOUT.size] = packed

    def end(self) -> None:
        self._bytes[self._at + KIND] = IDLE

    def mark_fault(self) -> None:
        self._bytes[self._at + AT_FAULT] = 1
