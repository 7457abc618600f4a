"""The table of services, and the system that runs them."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Generic, TypeVar

from ...config.schema.values import Record
from ..core import Actor, Archetype, Game, System

T = TypeVar("T", bound=Record)


class Service(ABC, Generic[T]):
    """A test in C, and what to do for those who pass it. The docstring is its summary."""

    tuning_model: ClassVar[type[Record]]

    def __init__(self, game: Game) -> None:
        self.game = game

    @abstractmethod
    def prepare(self, archetype: Archetype, tuning: T) -> None:
        """Gives C what its test needs for a type that has the service."""

    @abstractmethod
    def wanted(self) -> list[int]:
        """The slots of those who have passed the test in this tick."""

    @abstractmethod
    def serve(self, npc: Actor, tuning: T) -> None: ...


S = TypeVar("S", bound=type[Service[Any]])
SERVICES: dict[str, type[Service[Any]]] = {}


def service(name: str, tuning: type[Record]) -> Callable[[S], S]:
    def declare(cls: S) -> S:
        cls.tuning_model = tuning
        SERVICES[name] = cls
        return cls

    return declare


class Services(System):
    """Runs each service for those whose test has passed."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._services = []
        for name, cls in SERVICES.items():
            made, tunings = cls(game), {}
            for archetype in game.archetypes.values():
                if name in archetype.spec.services and not archetype.spec.player:
                    tunings[archetype.name] = cls.tuning_model.model_validate(
                        archetype.spec.services[name]
                    )
                    made.prepare(archetype, tunings[archetype.name])
            self._services.append((made, tunings))

    def process(self) -> None:
        for made, tunings in self._services:
            for slot in made.wanted():
                npc = self.game.actors.at(slot)
                made.serve(npc, tunings[npc.archetype.name])
