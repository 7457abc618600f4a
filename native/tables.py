"""The C tables as named columns: live views for systems, and packed copies for snapshots."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypedDict

from ._core import ffi, lib
from .binding import Binding, view
from .constants import enumeration


class PackedColumn(TypedDict):
    format: str
    each: int
    values: bytes | bytearray


def _declared() -> Iterator[tuple[str, Any]]:
    index = 0
    while column := lib.gar_column(index):
        yield f"{ffi.string(column.array).decode()}.{ffi.string(column.name).decode()}", column
        index += 1


COLUMNS = dict(_declared())
TABLES = enumeration("TABLE")


class Tables:
    """The views are indexed by slot, unless their table has rows of its own."""

    def __init__(self, binding: Binding) -> None:
        self._binding = binding
        self.tick = self.ints("clock.tick")
        self.handle = self.ints("identities.handle")
        self.side = self.ints("identities.side")
        self.alive = self.ints("identities.alive")
        self.x, self.y = self.vectors("bodies.at")
        self.z = self.floats("bodies.z")
        self.heading_x, self.heading_y = self.vectors("bodies.heading")
        self.placed = self.ints("bodies.placed")
        self.travelling = self.ints("bodies.travelling")
        self.speed_type = self.ints("orders.speed_type")
        self.gait = self.ints("bodies.gait")
        self.target = self.ints("targeting.target")
        self.last_known_x, self.last_known_y = self.vectors("targeting.last_known_position")
        self.last_known_z = self.floats("targeting.last_known_z")
        self.tracking = self.ints("targeting.tracking")
        self.step = self.ints("acts.step")
        self.next_action = self.ints("labels.next_action")
        self.wake_at = self.ints("signals.wake_at")
        self.conditions = self.ints("signals.conditions")
        self.pending = self.ints("signals.pending")
        self.waits = self.ints("signals.waits")
        self.top_threat = self.ints("minds.top_threat")
        self.hurt_by = self.ints("histories.hurt_by")
        self.hurt_at = self.ints("histories.hurt_at")
        self.under_fire_until = self.ints("under_fire.until")
        self.wary_until = self.ints("histories.wary_until")
        self.examined = self.ints("histories.examined")
        self.concealment = self.ints("identities.concealment")
        self.sense_now = self.ints("sense_requests.sense_now")
        self.health = self.floats("minds.health")
        self.bounds = self.ints("minds.bounds")
        self.ignores_beyond = self.floats("minds.ignores_beyond")
        self.help_at = self.ints("minds.help_at")
        self.news_at, self.latest_news_at = (
            self.ints("attentions.news_at"),
            self.ints("attentions.latest_news_at"),
        )
        self.alert = self.ints("minds.alert")
        self.alertness = self.ints("minds.alertness")
        self.steady_until = self.ints("signals.steady_until")
        self.role, self.hit_reaction = (
            self.ints("targeting.role"),
            self.ints("targeting.hit_reaction"),
        )
        self.ready_at, self.in_hand = (
            self.ints("targeting.ready_at"),
            self.ints("targeting.in_hand"),
        )
        self.weapon, self.drawn = self.ints("fighters.weapon"), self.ints("fighters.drawn")
        self.rounds, self.clips = self.ints("fighters.rounds"), self.ints("fighters.clips")
        self.punched_at, self.punished = (
            self.ints("fighters.punched_at"),
            self.ints("fighters.punished"),
        )
        self.telegraph_until = self.ints("fighters.telegraph_until")
        self.wild_shots = self.ints("fighters.wild_shots")
        self.range, self.morale = (
            self.ints("combat_stats.range"),
            self.floats("combat_stats.morale"),
        )
        self.drop_handle, self.drop_weapon = self.ints("drops.handle"), self.ints("drops.weapon")
        self.drop_x, self.drop_y = self.vectors("drops.at")
        self.drop_z = self.floats("drops.z")
        self.partner, self.bond = self.ints("attachments.partner"), self.ints("attachments.bond")
        self.removed_beyond, self.leash = (
            self.floats("relevances.removed_beyond"),
            self.floats("relevances.leash"),
        )
        self.unseen_ticks, self.leaves_at = (
            self.ints("relevances.unseen_ticks"),
            self.ints("relevances.leaves_at"),
        )
        self.filled, self.due_at = self.ints("spawners.filled"), self.ints("spawners.due_at")
        self.spawner_kind = self.ints("spawners.kind")
        self.spawner_x, self.spawner_y = self.vectors("spawners.at")
        self.spawner_z = self.floats("spawners.z")
        self.mode = self.ints("identities.mode")
        self.band = self.ints("labels.band")
        self.group = self.ints("group_members.group")
        self.teleports = self.ints("labels.teleports")
        self.level = self.ints("labels.level")
        self.posed, self.has_grudges = self.ints("clock.posed"), self.ints("clock.grudges")
        self.posture, self.unconscious = self.ints("poses.posture"), self.ints("poses.unconscious")
        self.own_posture = self.ints("poses.own_posture")
        self.grudge_against = self.ints("grudges.who")
        self.door_handle = self.ints("doors.handle")
        self.door_state = self.ints("doors.state")
        self.door_x, self.door_y = self.vectors("doors.at")
        self.door_z = self.floats("doors.z")

    def _view(self, name: str, code: str, size: int, skip: int = 0) -> Any:
        column, world = COLUMNS[name], self._binding.pointer
        assert not column.in_planes, "a view goes row by row"
        rows = lib.gar_table_capacity(world, column.table) * column.each
        start = lib.gar_column_data(world, column) + skip
        return view(start, (rows - 1) * column.stride + size, code)[:: column.stride // size]

    def ints(self, name: str) -> "memoryview[int]":
        column = COLUMNS[name]
        values: memoryview[int] = self._view(name, column.format.decode(), column.size)
        return values

    def floats(self, name: str) -> "memoryview[float]":
        values: memoryview[float] = self._view(name, "f", 4)
        return values

    def vectors(self, name: str) -> "tuple[memoryview[float], memoryview[float]]":
        return self._view(name, "d", 8), self._view(name, "d", 8, skip=8)

    def text(self, name: str, row: int) -> str:
        column, world = COLUMNS[name], self._binding.pointer
        if not 0 <= row < lib.gar_table_used(world, column.table):
            raise IndexError(row)
        text: bytes = ffi.string(lib.gar_column_data(world, column) + row * column.stride)
        return text.decode()

    def used(self, table: str) -> int:
        rows: int = lib.gar_table_used(self._binding.pointer, TABLES[table])
        return rows

    def pack(self) -> dict[str, Any]:
        world = self._binding.pointer
        columns: dict[str, PackedColumn] = {}
        for name, column in COLUMNS.items():
            size = lib.gar_table_used(world, column.table) * column.each * column.size
            values = bytearray(size)
            lib.gar_column_read(world, column, ffi.from_buffer(values))
            columns[name] = {
                "format": column.format.decode(),
                "each": column.each,
                "values": values,
            }
        return {"rows": {table: self.used(table) for table in TABLES}, "columns": columns}

    def unpack(
        self,
        rows: Mapping[str, int],
        columns: Mapping[str, PackedColumn],
        pause: Callable[[], None] = lambda: None,
    ) -> None:
        """Fills a new world. A column that is not given stays zero. Raises ValueError.

        `pause` is called between columns. Call `finish_unpacking` next.
        """
        world = self._binding.pointer
        for table, used in rows.items():
            if not lib.gar_table_resize(world, TABLES[table], used):
                raise ValueError(f"{table}: too many rows")
        for name, packed in columns.items():
            column, values = COLUMNS[name], packed["values"]
            if (packed["format"], packed["each"]) != (column.format.decode(), column.each):
                raise ValueError(f"{name}: another layout")
            if not lib.gar_column_write(world, column, values, len(values)):
                raise ValueError(f"{name}: a wrong size or value")
            pause()

    def finish_unpacking(self) -> None:
        """Checks the rows, and works out what follows from them. Raises ValueError."""
        if not lib.gar_restore_finish(self._binding.pointer):
            raise ValueError("the actors' rows do not agree")
