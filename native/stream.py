"""The handle for stream.h: declared fields, the changes in them, and each client's view."""

from collections.abc import Callable, Sequence

from ._core import ffi, lib
from .binding import Binding
from .constants import enumeration
from .tables import COLUMNS, SHEETS

# For each of entered, changed and left: how many items, and their msgpack one after another.
Parts = list[tuple[int, bytes]]
FIELD_KINDS = enumeration("FIELD")


def _part(binding: Binding, part: int) -> tuple[int, bytes]:
    world = binding.pointer
    items = lib.gar_part_items(world, part)
    if not items:
        return 0, b""
    return items, ffi.buffer(lib.gar_part_bytes(world, part), lib.gar_part_size(world, part))[:]


class View:
    """What one subscriber has been shown. It starts with the whole world, and nothing seen."""

    def __init__(self, binding: Binding) -> None:
        self._binding = binding
        pointer = lib.gar_view_new(binding.pointer)
        if not pointer:
            raise MemoryError
        self._view = ffi.gc(pointer, lib.gar_view_free)

    def reset(self) -> None:
        lib.gar_view_reset(self._view)

    def limit(self, shapes: Sequence[Sequence[float]], slack: float) -> None:
        """Each shape is x0, y0, x1, y1 and a radius round that box."""
        numbers = ffi.new("f64[][5]", [list(shape) for shape in shapes])
        if not lib.gar_view_set_shapes(self._view, ffi.cast("f64 *", numbers), len(shapes), slack):
            raise MemoryError

    def frame(self, sheet: str) -> Parts:
        lib.gar_stream_frame(self._binding.pointer, self._view, SHEETS[sheet])
        return [_part(self._binding, part) for part in range(lib.PARTS)]


class Stream:
    def __init__(self, binding: Binding) -> None:
        self._binding = binding
        self.scan: Callable[[], None] = binding.call("stream_scan")

    def set_word(self, word_list: int, index: int, word: str) -> None:
        if not lib.gar_word_set(self._binding.pointer, word_list, index, word.encode()):
            raise ValueError(f"no room for the word {word!r}")

    def add_field(
        self, sheet: str, name: str, kind: str, column: str | None, word_list: int, word: int
    ) -> None:
        world, source = self._binding.pointer, COLUMNS[column] if column else ffi.NULL
        if not lib.gar_field_add(
            world, SHEETS[sheet], name.encode(), FIELD_KINDS[kind], source, word_list, word
        ):
            raise ValueError(f"the field {name} cannot be read from {column}")
        if name == "x":
            lib.gar_stream_set_places(world, SHEETS[sheet], source)

    def rows(self, sheet: str, row: int = -1) -> tuple[int, bytes]:
        """Whole records as msgpack: one row's, or every row's."""
        lib.gar_stream_rows(self._binding.pointer, SHEETS[sheet], row)
        return _part(self._binding, lib.PART_ENTERED)

    def view(self) -> View:
        return View(self._binding)
