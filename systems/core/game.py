"""One world, as its systems see it."""

import esper
import xxhash

from ...components import Agenda, Census
from ...config import Grid, Scenario
from ...config.checks.population import spawner_names
from ...config.schema.population import Budget
from ...native import Core
from .actor import Actor
from .actors import Actors
from .archetypes import Archetypes
from .events import Events, Names
from .fields import declare_fields
from .places import Places
from .sides import Sides
from .system import System
from .tuning import world_settings
from .weapons import WeaponTable
from .words import free_unused_words, word_lists


class Game:
    """Make it, and use it, only while its esper world is the current one."""

    def __init__(self, scenario: Scenario, grid: Grid, actor_class: type[Actor]) -> None:
        self.scenario = scenario
        self.rate = scenario.world.rate
        self.size = grid.width, grid.height
        ground = scenario.map
        self.core = Core(
            scenario.limits.actors,
            self.size,
            ground.cell,
            ground.origin,
            ground.max_step,
            world_settings(scenario, self.ticks),
        )
        self.tables = self.core.tables
        self.tables.ints("clock.seed")[0] = scenario.world.seed
        self.tick = 0  # as in the clock's column, which is slower to read
        self.words = word_lists(self.core)
        self.events = Events(self.core, Names(self.words["line"].words, spawner_names(scenario)))
        declare_fields(self.core, self.words)

        self.systems: dict[str, System] = {}
        self._mourners: list[System] = []
        self.agenda = Agenda()
        population = scenario.population
        self.census = Census(
            population.enabled,
            variables=dict(scenario.variables),
            first_hour=population.hour,
            difficulty=population.difficulty,
        )
        esper.create_entity(self.agenda, self.census)
        self.origins = [duties for _, duties in scenario.duties()]
        self.actors = Actors(self, actor_class)
        self.places = Places(self)
        self.archetypes = Archetypes(self)
        self.weapon_table = WeaponTable(self)
        self.sides = Sides(self)

    def employ(self, systems: dict[str, "System"]) -> None:
        self.systems = systems
        self._mourners = [one for one in systems.values() if type(one).lose is not System.lose]
        free_unused_words(self)

    def ticks(self, seconds: float) -> int:
        """At least one."""
        ticks = int(seconds * self.rate + 0.5)
        return ticks if ticks > 0 else 1

    @property
    def budget(self) -> Budget:
        return self.scenario.budgets.get(self.census.budget or "", self.scenario.budget)

    def advance(self) -> None:
        self.tick = self.tables.tick[0] = self.tick + 1

    def draw(self, stream: str) -> float:
        """From 0 up to 1, from a system's own stream."""
        streams = self.agenda.streams
        state = streams.get(stream)
        if state is None:
            state = xxhash.xxh64_intdigest(stream.encode(), self.scenario.world.seed)
        number, streams[stream] = self.core.actors.draw(state)
        return number

    def report_loss(self, actor: Actor) -> None:
        for system in self._mourners:
            system.lose(actor)
