"""The handle for one C world, which holds a handle for each subject."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ._core import ffi, lib
from .actors import Actors
from .binding import Binding, Handle, c_function, new_struct
from .combat import Combat
from .events import Events
from .geometry import Point
from .groups import Groups
from .lights import Lights
from .map import Map
from .movement import Movement
from .navigation import Navigation
from .obstacles import Obstacles
from .perception import Perception
from .population import Population
from .poses import Poses
from .positions import Positions
from .replication import Replication
from .simulation import Simulation
from .tables import COLUMNS, TABLES, Tables

# The first column of each array of rows. A row has nothing in it but columns.
_ARRAYS = [column for column in COLUMNS.values() if not column.offset]
# Rows are copied in runs of so many bytes.
_RUN = 1 << 16


class Core(Handle):
    """Keep this alive for as long as any of its views is in use."""

    def __init__(
        self,
        capacity: int,
        size: tuple[int, int],
        layers: int,
        has_floors: bool,
        cell: float,
        origin: Point,
        max_step: float,
        settings: Mapping[str, object],
    ) -> None:
        packed = new_struct("Settings", settings)
        pointer = lib.gar_world_new(capacity, *size, layers, cell, *origin, max_step, packed)
        if not pointer:
            raise MemoryError(f"no room for {capacity} actors on {size[0]} by {size[1]} cells")
        binding = Binding(pointer, capacity, has_floors)
        super().__init__(binding)
        self._type_tunings: dict[int, Any] = {}
        self.tables = Tables(binding)
        self.map = Map(binding, *size, layers)
        self.obstacles = Obstacles(binding)
        self.lights = Lights(binding)
        self.poses = Poses(binding)
        self.actors = Actors(binding)
        self.events = Events(binding)
        self.navigation = Navigation(binding)
        self.movement = Movement(binding)
        self.perception = Perception(binding, self.tables, origin, self.map)
        self.combat = Combat(binding)
        self.positions = Positions(binding)
        self.groups = Groups(binding)
        self.population = Population(binding)
        self.replication = Replication(binding)
        self.simulation = Simulation(binding)

    @c_function("gar_sides_relate")
    def relate(self, a: int, b: int, relation: int, /) -> None:
        """Makes two sides hostile, neutral or allied to each other."""

    @c_function("gar_side_set_link_rules")
    def set_link_rules(self, side: int, rules: int, /) -> None:
        """Sets which links a side may use, with a bit for each link rule."""

    @c_function("gar_world_out_of_memory")
    def out_of_memory(self, /) -> bool:
        """Whether an allocation has ever failed. The world can then not be trusted."""

    def tune_type(self, index: int, changes: Mapping[str, object]) -> None:
        """Sets these members of a type's `TypeTuning`, and keeps those that were set before."""
        if (tuning := self._type_tunings.get(index)) is None:
            tuning = self._type_tunings[index] = new_struct("TypeTuning", changes)
        else:
            for name, value in changes.items():
                setattr(tuning, name, value)
        if not lib.gar_type_set(self._world, index, tuning):
            raise ValueError("a type's body does not suit the map")

    def _differing_runs(self, other: "Core") -> Iterator[tuple[Any, Any, int]]:
        """Runs that are alike are left out, so that unused columns still take no memory."""
        for column in _ARRAYS:
            rows = lib.gar_table_used(other._world, column.table)
            if rows > lib.gar_table_capacity(self._world, column.table):
                raise ValueError("too many rows")
            planes = column.each if column.in_planes else 1
            size = rows * column.each * column.stride // planes
            for plane in range(planes):
                own, given = self._plane(column, plane), other._plane(column, plane)
                for start in range(0, size, _RUN):
                    run = min(_RUN, size - start)
                    if ffi.buffer(own + start, run) != ffi.buffer(given + start, run):
                        yield own + start, given + start, run

    def _plane(self, column: Any, plane: int) -> Any:
        capacity = lib.gar_table_capacity(self._world, column.table)
        return lib.gar_column_data(self._world, column) + plane * capacity * column.stride

    def make_room_for(self, other: "Core", pause: Callable[[], None]) -> None:
        """Has the system map the pages that `copy_rows` will write, which is most of its cost.
        It changes no value, and `other` may run in each `pause`."""
        for own, _, run in self._differing_runs(other):
            ffi.memmove(own, ffi.buffer(own, run)[:], run)
            pause()

    def copy_rows(self, other: "Core") -> None:
        """As `Tables.unpack` of what the other world packs. Call `finish_unpacking` next."""
        for own, given, run in self._differing_runs(other):
            ffi.memmove(own, given, run)
        self.tables.unpack({table: other.tables.used(table) for table in TABLES}, {})
