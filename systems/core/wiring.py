"""Gives each system, service, command and query the systems that its parameters name."""

import inspect
from collections.abc import Callable, Iterable
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from ...components.registry import PluginError
from ...config.pacing import pause_point
from .system import System

if TYPE_CHECKING:
    from .game import Game

T = TypeVar("T")


@cache
def _wanted(function: Callable[..., Any], given: int) -> tuple[type[Any], ...]:
    """The classes of the parameters that come after so many, and have no default."""
    wanted = []
    for parameter in list(inspect.signature(function).parameters.values())[given:]:
        if parameter.kind is not parameter.POSITIONAL_OR_KEYWORD:
            break
        if parameter.default is not parameter.empty:
            break
        kind = parameter.annotation
        if isinstance(kind, str):
            kind = function.__globals__.get(kind)
        if not isinstance(kind, type) or kind is parameter.empty:
            raise PluginError(
                f"{function.__qualname__}: {parameter.name} should be annotated with a system"
            )
        wanted.append(kind)
    return tuple(wanted)


class Systems(dict[str, System]):
    """The systems of one world by name, in the order that they run."""

    def __init__(self, game: "Game") -> None:
        self._game = game
        # One of each class: the systems, and the parts that systems share. None while it is built.
        self._built: dict[type[Any], Any] = {}

    def build(self, cls: type[T]) -> T:
        """Calls `cls(game, ...)`, once in a world. What it takes is built first."""
        if cls not in self._built:
            self._built[cls] = None
            given = [self.build(kind) for kind in _wanted(cls.__init__, 2)]
            made: Any = cls.__new__(cls)
            if isinstance(made, System):
                made.game = self._game  # even if its constructor does not call System's
            pause_point()
            made.__init__(self._game, *given)
            self._built[cls] = made
        built: T | None = self._built[cls]
        if built is None:
            raise PluginError(f"{cls.__name__} cannot be built: it needs a system that needs it")
        return built

    def parts(self) -> list[object]:
        return list(self._built.values())

    def call(self, method: Callable[..., T], *arguments: object) -> T:
        """Calls a method with these arguments, and then the systems that it asks for."""
        wanted = _wanted(method.__func__, 1 + len(arguments))  # type: ignore[attr-defined]
        if not wanted:
            return method(*arguments)
        return method(*arguments, *[self._built[kind] for kind in wanted])


class Hooks:
    """For each hook: the methods that answer it, in order."""

    def __init__(self, systems: Iterable[System] = ()) -> None:
        systems = list(systems)

        def answering(hook: str, among: list[System] = systems) -> list[Callable[..., None]]:
            default = getattr(System, hook)
            return [getattr(s, hook) for s in among if getattr(type(s), hook) is not default]

        self.started = answering("on_started")
        self.restored = answering("on_restored")
        self.spawned = answering("on_spawned")
        self.died = answering("on_died")
        self.revived = answering("on_revived")
        self.removed = answering("on_removed")
        self.corpse_removed = answering("on_removed", [s for s in systems if not s.ignores_corpses])
        self.leaving_side = answering("on_leaving_side")
        self.side_changed = answering("on_side_changed")
        self.type_changed = answering("on_type_changed")
        self.relation_changed = answering("on_relation_changed")
