"""One world, as its systems, commands and plugins see it."""

from collections.abc import Mapping
from copy import deepcopy
from typing import TYPE_CHECKING, Any, TypeVar, cast

import esper
import xxhash

from ...components.core import Environment, RandomStreams
from ...components.population import Census
from ...config import Grid, Scenario
from ...config.checks.population import spawner_names
from ...config.maps.grid import without_cells
from ...config.pacing import pause_point
from ...config.schema.population import Budget
from ...native import Core
from .actor import REFERENCES, check_declared
from .actors import Actors
from .archetypes import Archetypes
from .commands import COMMANDS, parse, run_command
from .entities import Index
from .events import NOWHERE, Events, Names
from .fields import declare_fields
from .guard import Guard
from .places import Places
from .queries import answer
from .sides import Sides
from .tuning import world_settings
from .weapons import WeaponTable
from .wiring import Hooks, Systems
from .words import word_lists

if TYPE_CHECKING:
    from ..npc import Npc

C = TypeVar("C")


class Game:
    """The reference lists the members that a plugin may use. The others may change.

    It works only while its esper world is the current one, which `World` sees to.
    """

    def __init__(self, scenario: Scenario, grid: Grid) -> None:
        self.scenario = scenario
        self.rate = scenario.world.rate
        self.size = grid.width, grid.height
        self.has_floors = grid.has_floors
        # What commands cannot change of the map. Its cells are in C.
        self.level = without_cells(grid)
        ground = scenario.map
        self.core = Core(
            scenario.limits.actors,
            self.size,
            grid.layers,
            grid.has_floors,
            ground.cell,
            ground.origin,
            ground.max_step,
            world_settings(scenario, self.ticks),
        )
        self.tables = self.core.tables
        self.tables.ints("clock.seed")[0] = scenario.world.seed
        self.tick = 0  # as in the clock's column, which is slower to read
        pause_point()
        self.words = word_lists(self.core)
        names = Names(
            self.words["line"].words,
            spawner_names(scenario),
            grid.has_floors,
            [None],
            ground.origin,
        )
        self.events = Events(self.core, names)
        declare_fields(self.core, self.words)

        # The entity that has the components of the world as a whole.
        self.entity = esper.create_entity()
        self.guard = Guard(self)
        self.streams = self.singleton(RandomStreams)
        population = scenario.population
        self.environment = Environment("", population.hour, dict(scenario.variables))
        self.census = Census(population.enabled, difficulty=population.difficulty)
        esper.add_component(self.entity, self.environment)
        esper.add_component(self.entity, self.census)
        self.indexes: dict[type[Any], Index[Any]] = {}

        self.origins = [spawn_options for _, spawn_options in scenario.spawn_options()]
        self.actors = Actors(self)
        self.places = Places(self)
        self.archetypes = Archetypes(self)
        pause_point()
        self.weapon_table = WeaponTable(self)
        pause_point()
        self.sides = Sides(self)
        self.systems = Systems(self)
        self.hooks = Hooks()

    # For plugins

    @property
    def now(self) -> float:
        """Seconds since the world began."""
        return self.tick / self.rate

    @property
    def hour(self) -> float:
        """The time of day, from 0 up to 24."""
        day = self.scenario.population.day_seconds
        return (self.environment.first_hour + (24 * self.tick / self.rate / day if day else 0)) % 24

    def variable(self, name: str) -> Any:
        """The value of one of the scenario's `variables`. Raises KeyError for any other name."""
        return self.environment.variables[name]

    def actor(self, name_or_id: str | int) -> "Npc":
        """An NPC, a player or a corpse. Raises CommandError if there is none."""
        return cast("Npc", self.actors.find(name_or_id))

    def each(self, component: type[C]) -> list[tuple["Npc", C]]:
        """Each actor that has this component, and the component, by id. Corpses count too."""
        check_declared(component)
        having = esper.get_component(component)
        actors: Mapping[int, Any] = self.actors.by_entity if having else {}
        found = [(actors[at], one) for at, one in having if at in actors]
        return sorted(found, key=lambda pair: pair[0].handle)

    def singleton(self, component: type[C]) -> C:
        """The world's own component of this type. It is made, with its defaults, on first use."""
        found = esper.try_component(self.entity, component)
        if found is None:
            check_declared(component)
            if component in REFERENCES:
                raise TypeError(f"{component.__name__} belongs to actors, and not to the world")
            found = component()
            if not self.guard.read_only:
                esper.add_component(self.entity, found)
        return found

    def command(self, command: Mapping[str, Any]) -> dict[str, Any]:
        """Applies a command as a client would, and gives its result. Raises CommandError.

        From a step, a select or a hook, it is applied when the tick ends, and the result is empty.
        """
        self.guard.check_writable("send a command")
        if not self.guard.deferring:
            return run_command(self, command)
        parse(COMMANDS, "do", command, "command")
        self.guard.deferred.append((deepcopy(dict(command)), None))
        return {}

    def query(self, query: Mapping[str, Any]) -> Any:
        """Answers a query as for a client. Raises CommandError."""
        return answer(self, query)

    def emit(self, kind: str, /, **fields: object) -> None:
        """Raises a declared event that is about no actor and no place."""
        self.guard.check_writable("raise an event")
        self.events.emit(kind, NOWHERE, fields)

    def random(self, stream: str) -> float:
        """A number from 0 up to 1, from the saved stream with this name."""
        if self.guard.read_only:
            self.guard.check_writable("draw a random number")
        states = self.streams.states
        state = states.get(stream)
        if state is None:
            state = xxhash.xxh64_intdigest(stream.encode(), self.scenario.world.seed)
        number, states[stream] = self.core.actors.draw(state)
        return number

    # For our own systems

    def index(self, component: type[C]) -> Index[C]:
        """The one index of this type of component, which is rebuilt after a restore."""
        if component not in self.indexes:
            self.indexes[component] = Index(component)
        return self.indexes[component]

    def ticks(self, seconds: float) -> int:
        """At least one."""
        ticks = int(seconds * self.rate + 0.5)
        return ticks if ticks > 0 else 1

    def is_within_hours(self, hours: tuple[float, float] | None) -> bool:
        """A span may cross midnight. None, or two equal hours, means all day."""
        return hours is None or (self.hour - hours[0]) % 24 < ((hours[1] - hours[0]) % 24 or 24)

    @property
    def budget(self) -> Budget:
        return self.scenario.budgets.get(self.census.budget or "", self.scenario.budget)

    def advance(self) -> None:
        self.tick = self.tables.tick[0] = self.tick + 1
