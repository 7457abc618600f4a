"""The handle for replication: streamed fields, string tables, and publishing the world."""

from collections.abc import Sequence

from ._core import ffi, lib
from .binding import Binding, Handle, c_function
from .change_log import ChangeLog
from .constants import enumeration
from .published import FieldLayout, Published
from .tables import COLUMNS, TABLES

FIELD_KINDS = enumeration("FIELD")


class Replication(Handle):
    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        self.published = Published(lib.gar_published(self._world), self._world)
        # The fields that have been added, as a gateway needs them for its own state.
        self.layout: list[FieldLayout] = []

    @c_function("gar_stream_scan")
    def scan(self, /) -> None:
        """Brings `published` up to date. Call it once before writing the frames of a tick."""

    @c_function("gar_stream_scan_all_fields")
    def scan_all_fields(self, /) -> None:
        """Has later scans also read the fields that are sent only on request."""

    @c_function("gar_perceives")
    def perceives(self, player: int, other: int, /) -> bool:
        """Whether a player could see or hear another actor, however far away that is."""

    def publish_perceptions(self, players: list[int], radius: float, ticks: int) -> None:
        """After a scan: publishes what each perceives, unless that is under `ticks` old."""
        lib.gar_publish_perceptions(self._world, players, len(players), radius, ticks)

    def set_data(self, actor: int, packed: bytes, text: bytes) -> None:
        """Sets what frames show of an actor's data: its msgpack and its JSON, or nothing."""
        lib.gar_set_data(self._world, actor, packed, len(packed), text, len(text))

    def set_word(self, word_list: int, index: int, word: str) -> None:
        if not lib.gar_word_set(self._world, word_list, index, word.encode()):
            raise ValueError(f"no room for the word {word!r}")

    def clear_word(self, word_list: int, index: int) -> None:
        lib.gar_word_clear(self._world, word_list, index)

    def numbers_used(self, kind: str, *arguments: int) -> bytearray:
        """A byte for each number of the `sides`, `actions` or `lines`: 1 if some row holds it."""
        used = bytearray(lib.MAX_WORDS)
        getattr(lib, f"gar_mark_{kind}")(self._world, ffi.from_buffer("u8[]", used), *arguments)
        return used

    def add_field(
        self,
        table: str,
        name: str,
        kind: str,
        column: str | None,
        word_list: int,
        word: int,
        bit: int,
        on_request: bool = False,
    ) -> None:
        if bit >= lib.MAX_FIELDS:
            raise ValueError(f"no room for the field {name}: a table has at most {lib.MAX_FIELDS}")
        world, source = self._world, COLUMNS[column] if column else ffi.NULL
        number, code, usual = TABLES[table], FIELD_KINDS[kind], not on_request
        if not lib.gar_field_add(
            world, number, name.encode(), code, source, word_list, word, bit, usual
        ):
            raise ValueError(f"the field {name} cannot be read from {column}")
        rows = lib.gar_table_capacity(world, number)
        self.layout.append(FieldLayout(number, rows, name, code, word_list, bit, usual))

    def rows(self, table: str, row: int = -1) -> tuple[int, bytes]:
        """How many whole records, and their msgpack: one row's, or every row's."""
        return self._written(lib.gar_stream_rows(self._world, TABLES[table], row))

    def listing(self, tables: Sequence[str], area: Sequence[float] | None) -> tuple[int, bytes]:
        """The same for all of some tables, or all that are in an area, by id."""
        mask, box = sum(1 << TABLES[table] for table in tables), list(area) if area else ffi.NULL
        return self._written(lib.gar_stream_listing(self._world, mask, box))

    def _written(self, count: int) -> tuple[int, bytes]:
        world = self._world
        if not count:
            return 0, b""
        return count, ffi.buffer(lib.gar_stream_bytes(world), lib.gar_stream_size(world))[:]

    def change_log(self) -> ChangeLog:
        return ChangeLog(self._world)
