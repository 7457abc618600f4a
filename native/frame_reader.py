"""The C client as the load test's reader. The contract of each call is in reader/reader.h."""

from ._reader import ffi, lib


class Tally:
    """What any number of readers have counted."""

    def __init__(self) -> None:
        self.pointer = ffi.new("Tally *")

    def read(self) -> dict[str, int]:
        return {name: getattr(self.pointer, name) for name, _ in ffi.typeof("Tally").fields}


class FrameReader:
    def __init__(self, tally: Tally) -> None:
        if not (made := lib.reader_new(tally.pointer)):
            raise MemoryError
        self._tally, self._pointer = tally, ffi.gc(made, lib.reader_free)

    def restart(self) -> None:
        lib.reader_restart(self._pointer)

    def follow(self, actor: int, radius: float, is_player: bool) -> None:
        lib.reader_follow(self._pointer, actor, radius, is_player)

    def feed(self, data: bytes) -> bytes:
        """Returns the messages that it does not deal with. Raises ValueError."""
        if not (size := lib.reader_feed(self._pointer, data, len(data))):
            return b""
        if size < 0:
            raise ValueError(self.fault or "out of memory")
        others: bytes = ffi.unpack(lib.reader_others(self._pointer), size)
        return others

    @property
    def seq(self) -> int | None:
        seq: int = lib.reader_seq(self._pointer)
        return None if seq < 0 else seq

    @property
    def checks(self) -> int:
        return int(lib.reader_checks(self._pointer))

    @property
    def fault(self) -> str:
        return str(ffi.string(lib.reader_fault(self._pointer)).decode())
