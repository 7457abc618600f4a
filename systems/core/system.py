"""The base of every system."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self, cast

import esper

from ...config.loading.faults import Complaint
from .actor import Actor

if TYPE_CHECKING:
    from .game import Game


class System(esper.Processor):
    """One line of the schedule."""

    def __init__(self, game: "Game") -> None:
        self.game = game

    def connect(self) -> None:
        """Called once every system has been made."""

    def populate(self) -> list[Complaint]:
        """Brings in what the scenario starts with, and says what there was no room for."""
        return []

    def lose(self, actor: Actor) -> None:
        """Called when an actor has died, and before one is removed or changes side."""

    def sides_held(self) -> Iterable[str]:
        """The sides that it will need again, though no actor or group may have them now."""
        return ()

    def saved(self) -> Any:
        """Its own part of a snapshot: plain data and components. None if it has none."""

    def fill(self, saved: Any) -> None:
        """Takes that back, with each component as a map of its fields."""

    def faults(self) -> Iterable[str]:
        """For the audit, after each tick. It must change nothing."""
        return ()

    def restored(self) -> None:
        """Called once a snapshot has filled the world."""

    @classmethod
    def current(cls) -> Self:
        """This system in the current world."""
        return cast(Self, esper.get_processor(cls))
