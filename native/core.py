"""The handle for world.h: one C world, and the handles for each of its jobs."""

from collections.abc import Callable, Mapping

from ._core import lib
from .actors import Actors, Orders
from .binding import Binding, new_struct
from .fighting import Fighting
from .geometry import Point
from .groups import GroupTable
from .living import Living
from .map import Map
from .minds import Minds
from .passes import Passes
from .senses import Senses
from .stream import Stream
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
        self.orders = Orders(binding)
        self.minds = Minds(binding, self.tables, origin)
        self.senses = Senses(binding)
        self.fighting = Fighting(binding)
        self.living = Living(binding)
        self.groups = GroupTable(binding)
        self.passes = Passes(binding)
        self.stream = Stream(binding)
        self.relate: Callable[[int, int, int], None] = binding.call("sides_relate")
        self.set_link_rules: Callable[[int, int], None] = binding.call("side_set_link_rules")
        self.starved: Callable[[], bool] = binding.call("world_starved")
        self._set_type = binding.call("type_set")

    def set_type(self, index: int, tuning: Mapping[str, object]) -> None:
        if not self._set_type(index, new_struct("TypeTuning", tuning)):
            raise ValueError("a type's body does not suit the map")
