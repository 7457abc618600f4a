"""The handle for one C world, which holds a handle for each subject."""

from collections.abc import Callable, Mapping

from ._core import lib
from .actors import Actors
from .binding import Binding, new_struct
from .combat import Combat
from .events import Events
from .geometry import Point
from .groups import Groups
from .map import Map
from .movement import Movement
from .navigation import Navigation
from .perception import Perception
from .population import Population
from .replication import Replication
from .simulation import Simulation
from .tables import Tables


class Core:
    """Keep this alive for as long as any of its views is in use."""

    def __init__(
        self,
        capacity: int,
        size: tuple[int, int],
        cell: float,
        origin: Point,
        max_step: float,
        settings: Mapping[str, object],
    ) -> None:
        packed = new_struct("Settings", settings)
        pointer = lib.gar_world_new(capacity, *size, cell, *origin, max_step, packed)
        if not pointer:
            raise MemoryError(f"no room for {capacity} actors on {size[0]} by {size[1]} cells")
        binding = Binding(pointer, capacity)
        self.tables = Tables(binding)
        self.map = Map(binding, *size)
        self.actors = Actors(binding)
        self.events = Events(binding)
        self.navigation = Navigation(binding)
        self.movement = Movement(binding)
        self.perception = Perception(binding, self.tables, origin)
        self.combat = Combat(binding)
        self.groups = Groups(binding)
        self.population = Population(binding)
        self.replication = Replication(binding)
        self.simulation = Simulation(binding)
        self.relate: Callable[[int, int, int], None] = binding.call("sides_relate")
        self.set_link_rules: Callable[[int, int], None] = binding.call("side_set_link_rules")
        self.out_of_memory: Callable[[], bool] = binding.call("world_out_of_memory")
        self._set_type = binding.call("type_set")

    def set_type(self, index: int, tuning: Mapping[str, object]) -> None:
        if not self._set_type(index, new_struct("TypeTuning", tuning)):
            raise ValueError("a type's body does not suit the map")
