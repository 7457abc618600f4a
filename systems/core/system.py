"""What a system is, the hooks that it may answer, and the table that systems are declared in."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar

import esper

from ...components.registry import PluginError, Registry
from ...config.loading.faults import ValidationIssue

if TYPE_CHECKING:
    from .game import Game


class Scheduled(NamedTuple):
    """The place that a plugin's system asks for, and the seconds between two of its runs."""

    after: str | None
    before: str | None
    every: float | None


class System(esper.Processor):
    """One line of the schedule. It keeps its state in components, so that it is saved.

    After `game`, its constructor may take other systems: each is given by its annotation.
    """

    scheduled: ClassVar[Scheduled]
    # True if `on_died` leaves it nothing to do when the corpse is removed, which saves that call.
    ignores_corpses: ClassVar[bool] = False
    game: "Game"
    """The world that the system runs in."""

    def __init__(self, game: "Game") -> None:
        self.game = game

    def process(self) -> None:
        """Called in each tick, or as often as `every` says."""

    def on_started(self) -> None:
        """Called once in a new world, when the scenario's actors have spawned."""

    def on_restored(self) -> None:
        """Called instead of `on_started` after a restore or a reload."""

    def on_spawned(self, actor: Any) -> None:
        """Called when an actor has come into the world."""

    def on_died(self, actor: Any) -> None:
        """Called when an actor has died. It stays as a corpse."""

    def on_revived(self, actor: Any) -> None:
        """Called when a corpse has been given health again."""

    def on_removed(self, actor: Any) -> None:
        """Called just before an actor or a corpse leaves the world."""

    def on_leaving_side(self, actor: Any) -> None:
        """Called just before an actor changes side."""

    def on_side_changed(self, actor: Any) -> None:
        """Called just after an actor has changed side."""

    def on_type_changed(self, actor: Any) -> None:
        """Called just after `set` has given an actor another type."""

    def on_relation_changed(self, side: str, other: str) -> None:
        """Called just after `relate` has changed how two sides stand to each other."""

    def populate(self) -> list[ValidationIssue]:
        """Brings in what the scenario starts with, and says what there was no room for."""
        return []

    def sides_held(self) -> Iterable[str]:
        """The sides that it will need again, though no actor or group may have them now."""
        return ()

    def faults(self) -> Iterable[str]:
        """For the audit, after each tick. It must change nothing."""
        return ()


S = TypeVar("S", bound=type[System])
SYSTEMS = Registry[type[System]]("system")


def system(
    name: str, after: str | None = None, before: str | None = None, every: float | None = None
) -> Callable[[S], S]:
    """Declares a system. It runs just `after` or just `before` another, or else last.

    With `every`, it runs once in so many seconds, and otherwise in each tick.
    """
    SYSTEMS.check_name(name)

    def declare(cls: S) -> S:
        if not (isinstance(cls, type) and issubclass(cls, System)):
            raise PluginError(f'the system "{name}" should be a class that extends System')
        if every is not None:
            check_every("system", name, every)
        SYSTEMS.declare(name, cls, cls.__module__)
        cls.scheduled = Scheduled(after, before, every)
        return cls

    return declare


def check_every(kind: str, name: str, every: object) -> None:
    if isinstance(every, bool) or not isinstance(every, int | float) or not 0 <= every <= 1e6:
        raise PluginError(f'the {kind} "{name}": every should be 0 to 1e6 seconds, not {every!r}')
