"""The table of services, and the system that runs them."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Generic, TypeVar

import esper
from pydantic import Field, create_model

from ...components.registry import PluginError, Registry, calling_module
from ...components.services import ServiceSet
from ...config.schema.values import Record, Seconds
from ..core import Actor, Archetype, Game, System, system
from ..core.system import check_every

T = TypeVar("T", bound=Record)
D = TypeVar("D")


class Service(ABC, Generic[T]):
    """A test in C, and what to do for the NPCs that pass it. The docstring is its summary."""

    tuning_model: ClassVar[type[Record]]

    def __init__(self, game: Game) -> None:
        self.game = game

    @abstractmethod
    def prepare(self, archetype: Archetype, tuning: T) -> None:
        """Gives C what its test needs for a type that has the service."""

    @abstractmethod
    def due_slots(self) -> list[int]:
        """The slots of the NPCs that have passed the test in this tick."""

    @abstractmethod
    def run(self, npc: Actor, tuning: T) -> None:
        """Does the service's work for one of those NPCs."""


class TimedService:
    """A function that is called for each living NPC that has it, whenever its time is due."""

    tuning_model: ClassVar[type[Record]]
    function: ClassVar[Callable[[Any], object]]


SERVICES = Registry[type[Service[Any]] | type[TimedService]]("service")


def service(name: str, every: float = 1.0, tuning: type[Record] | None = None) -> Callable[[D], D]:
    """Declares a function of an NPC, which is called once in `every` so many seconds.

    Ours that need to run for thousands are classes that extend `Service`, with a `tuning` model.
    """
    module = calling_module()
    SERVICES.check_name(name)

    def declare(declared: D) -> D:
        made: Any = declared
        if tuning and isinstance(made, type) and issubclass(made, Service):
            made.tuning_model = tuning
        elif callable(made) and not isinstance(made, type) and tuning is None:
            check_every("service", name, every)
            interval = Field(float(every), description="Seconds between two runs for one NPC.")
            model = create_model("Tuning", __base__=Record, interval=(Seconds, interval))
            members = {"__doc__": made.__doc__, "function": made, "tuning_model": model}
            made = type(name, (TimedService,), members)
        else:
            raise PluginError(f'the service "{name}" should be a function of an NPC')
        SERVICES.declare(name, made, module, source=declared)
        return declared

    return declare


@system("services")
class Services(System):
    """Runs each service for the NPCs that have passed its test, or whose time for it is due."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._native: list[tuple[Service[Any], dict[str, Record]]] = []
        self._functions: dict[str, Callable[[Any], object]] = {}
        # By type and then timed service: the ticks between two runs.
        self._intervals: dict[str, dict[str, int]] = {}
        # By tick: the handle and the service of each run. It follows from the ServiceSets.
        self._runs: dict[int, list[tuple[int, str]]] = {}
        for name, cls in SERVICES.items():
            tunings: dict[str, Any] = {
                archetype.name: cls.tuning_model.model_validate(archetype.spec.services[name])
                for archetype in game.archetypes.values()
                if name in archetype.spec.services and not archetype.spec.player
            }
            if issubclass(cls, Service):
                made = game.systems.build(cls)
                for kind, tuning in tunings.items():
                    made.prepare(game.archetypes[kind], tuning)
                self._native.append((made, tunings))
                continue
            self._functions[name] = game.guard.wrap("service", name, cls.function, defers=False)
            for kind, tuning in tunings.items():
                self._intervals.setdefault(kind, {})[name] = game.ticks(tuning.interval)

    def on_spawned(self, npc: Actor) -> None:
        if self._intervals and npc.services:
            self._start_timers(npc)

    def fit(self, npc: Actor) -> None:
        """Adds or removes the ServiceSet, if the type has gained any service or has lost all."""
        wanted = bool(npc.type.services) and not npc.type.player
        if wanted and npc.services is None:
            npc.services = ServiceSet()
            esper.add_component(npc.entity, npc.services)
            self.on_spawned(npc)
        elif npc.services and not wanted:
            npc.services = None
            esper.remove_component(npc.entity, ServiceSet)

    def on_type_changed(self, npc: Actor) -> None:
        if npc.services:
            self._start_timers(npc)
        self.fit(npc)

    def on_restored(self) -> None:
        for npc in self.game.actors:
            if npc.services and (self._intervals or npc.services.due):
                self._start_timers(npc)

    def _start_timers(self, npc: Actor) -> None:
        """The NPC's id staggers the first runs. A saved due time is kept, if it is soon enough."""
        assert npc.services is not None
        now, old, due = self.game.tick, npc.services.due or {}, {}
        for name, ticks in sorted(self._intervals.get(npc.archetype.name, {}).items()):
            at = old.get(name, 0)
            due[name] = at if 0 < at <= now + ticks else now + 1 + npc.id % ticks
            self._runs.setdefault(due[name], []).append((npc.handle, name))
        npc.services.due = due or None

    def process(self) -> None:
        actors = self.game.actors
        for made, tunings in self._native:
            for slot in made.due_slots():
                npc = actors.at(slot)
                made.run(npc, tunings[npc.archetype.name])
        if self._runs:
            self._run_timed()

    def _run_timed(self) -> None:
        game = self.game
        for handle, name in sorted(self._runs.pop(game.tick, ())):
            npc = game.actors.get(handle)
            if npc is None or npc.services is None or npc.services.due is None:
                continue
            if npc.services.due.get(name) != game.tick:
                continue  # its type has changed since
            again = npc.services.due[name] = game.tick + self._intervals[npc.archetype.name][name]
            self._runs.setdefault(again, []).append((handle, name))
            if npc.alive:
                self._functions[name](npc)
