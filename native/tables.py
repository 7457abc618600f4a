"""The C tables as named columns: live views for systems, and packed copies for snapshots."""

from collections.abc import Iterator, Mapping
from typing import Any, TypedDict

from ._core import ffi, lib
from .binding import Binding, view
from .constants import enumeration


class PackedColumn(TypedDict):
    format: str
    each: int
    values: bytes


def _declared() -> Iterator[tuple[str, Any]]:
    index = 0
    while column := lib.gar_column(index):
        yield f"{ffi.string(column.table).decode()}.{ffi.string(column.name).decode()}", column
        index += 1


COLUMNS = dict(_declared())
SHEETS = enumeration("SHEET")


class Tables:
    """The views are indexed by slot, unless their table has rows of its own."""

    def __init__(self, binding: Binding) -> None:
        self._binding = binding
        self.tick = self.whole("clock.tick")
        self.handle = self.whole("identities.handle")
        self.side = self.whole("identities.side")
        self.alive = self.whole("identities.alive")
        self.x, self.y = self.pair("bodies.at")
        self.heading_x, self.heading_y = self.pair("bodies.heading")
        self.placed = self.whole("bodies.placed")
        self.travelling = self.whole("bodies.travelling")
        self.gear = self.whole("orders.gear")
        self.gait = self.whole("bodies.gait")
        self.target = self.whole("focuses.target")
        self.quarry_x, self.quarry_y = self.pair("focuses.quarry")
        self.tracking = self.whole("focuses.tracking")
        self.step = self.whole("acts.step")
        self.next_action = self.whole("labels.next_action")
        self.wake_at = self.whole("signals.wake_at")
        self.conditions = self.whole("signals.conditions")
        self.pending = self.whole("signals.pending")
        self.waits = self.whole("signals.waits")
        self.top_threat = self.whole("minds.top_threat")
        self.hurt_by = self.whole("ledgers.hurt_by")
        self.hurt_at = self.whole("ledgers.hurt_at")
        self.examined = self.whole("ledgers.examined")
        self.veils = self.whole("identities.veils")
        self.stirred = self.whole("stirs.stirred")
        self.health = self.number("minds.health")
        self.bounds = self.whole("minds.bounds")
        self.ignores_beyond = self.number("minds.ignores_beyond")
        self.help_at = self.whole("minds.help_at")
        self.news_at, self.heeded_at = self.whole("heeds.news_at"), self.whole("heeds.heeded_at")
        self.alert = self.whole("minds.alert")
        self.alertness = self.whole("minds.alertness")
        self.steady_until = self.whole("signals.steady_until")
        self.role, self.reel = self.whole("focuses.role"), self.whole("focuses.reel")
        self.ready_at, self.in_hand = self.whole("focuses.ready_at"), self.whole("focuses.in_hand")
        self.weapon, self.drawn = self.whole("arms.weapon"), self.whole("arms.drawn")
        self.rounds, self.clips = self.whole("arms.rounds"), self.whole("arms.clips")
        self.punched_at, self.punished = self.whole("arms.punched_at"), self.whole("arms.punished")
        self.telegraph_until = self.whole("arms.telegraph_until")
        self.wild_shots = self.whole("arms.wild_shots")
        self.range, self.morale = self.whole("vigours.range"), self.number("vigours.morale")
        self.drop_handle, self.drop_weapon = self.whole("drops.handle"), self.whole("drops.weapon")
        self.drop_x, self.drop_y = self.pair("drops.at")
        self.partner, self.bond = self.whole("attachments.partner"), self.whole("attachments.bond")
        self.removed_beyond, self.leash = (
            self.number("presences.removed_beyond"),
            self.number("presences.leash"),
        )
        self.unseen_ticks, self.leaves_at = (
            self.whole("presences.unseen_ticks"),
            self.whole("presences.leaves_at"),
        )
        self.filled, self.due_at = self.whole("spawners.filled"), self.whole("spawners.due_at")
        self.spawner_kind = self.whole("spawners.kind")
        self.spawner_x, self.spawner_y = self.pair("spawners.at")
        self.mode = self.whole("identities.mode")
        self.band = self.whole("labels.band")
        self.group = self.whole("figures.group")
        self.level = self.whole("labels.level")
        self.door_handle = self.whole("doors.handle")
        self.door_state = self.whole("doors.state")
        self.door_x, self.door_y = self.pair("doors.at")

    def _view(self, name: str, code: str, size: int, skip: int = 0) -> Any:
        column, world = COLUMNS[name], self._binding.pointer
        rows = lib.gar_sheet_capacity(world, column.sheet) * column.each
        start = lib.gar_column_data(world, column) + skip
        return view(start, (rows - 1) * column.stride + size, code)[:: column.stride // size]

    def whole(self, name: str) -> "memoryview[int]":
        column = COLUMNS[name]
        values: memoryview[int] = self._view(name, column.format.decode(), column.size)
        return values

    def number(self, name: str) -> "memoryview[float]":
        values: memoryview[float] = self._view(name, "f", 4)
        return values

    def pair(self, name: str) -> "tuple[memoryview[float], memoryview[float]]":
        return self._view(name, "d", 8), self._view(name, "d", 8, skip=8)

    def text(self, name: str, row: int) -> str:
        column, world = COLUMNS[name], self._binding.pointer
        if not 0 <= row < lib.gar_sheet_used(world, column.sheet):
            raise IndexError(row)
        text: bytes = ffi.string(lib.gar_column_data(world, column) + row * column.stride)
        return text.decode()

    def used(self, sheet: str) -> int:
        rows: int = lib.gar_sheet_used(self._binding.pointer, SHEETS[sheet])
        return rows

    def pack(self) -> dict[str, Any]:
        world = self._binding.pointer
        columns: dict[str, PackedColumn] = {}
        for name, column in COLUMNS.items():
            size = lib.gar_sheet_used(world, column.sheet) * column.each * column.size
            values = bytearray(size)
            lib.gar_column_read(world, column, ffi.from_buffer(values))
            columns[name] = {
                "format": column.format.decode(),
                "each": column.each,
                "values": bytes(values),
            }
        return {"rows": {sheet: self.used(sheet) for sheet in SHEETS}, "columns": columns}

    def unpack(self, rows: Mapping[str, int], columns: Mapping[str, PackedColumn]) -> None:
        """Fills a new world. A column that is not given stays zero. Raises ValueError."""
        world = self._binding.pointer
        for sheet, used in rows.items():
            if not lib.gar_sheet_resize(world, SHEETS[sheet], used):
                raise ValueError(f"{sheet}: too many rows")
        for name, packed in columns.items():
            column, values = COLUMNS[name], packed["values"]
            if (packed["format"], packed["each"]) != (column.format.decode(), column.each):
                raise ValueError(f"{name}: another layout")
            if not lib.gar_column_write(world, column, values, len(values)):
                raise ValueError(f"{name}: a wrong size or value")
        if not lib.gar_restore_finish(world):
            raise ValueError("the actors' rows do not agree")
