"""Optional Tiled values: an earlier release did not read them, so a bad one is only a warning."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import TypeVar

from ...loading.faults import Fault, ScenarioError

T = TypeVar("T")
# A file, and a key in it.
Source = tuple[Path, str]


class Leniency:
    """Which optional values one attempt to load a map may use; by default, all."""

    def __init__(self, allowed: Collection[Source] | None = None) -> None:
        self._allowed = allowed
        self.seen: dict[Source, None] = {}
        self.warnings: dict[Fault, None] = {}

    def allows(self, path: Path, key: str) -> bool:
        self.seen[path, key] = None
        return self._allowed is None or (path, key) in self._allowed

    def ignore(self, path: Path, key: str, reason: str) -> None:
        self.warnings[_ignored((path, key), reason)] = None


def _ignored(source: Source, reason: str) -> Fault:
    return Fault(str(source[0]), None, source[1], f"is ignored: {reason}")


def leniently(load: Callable[[Leniency], T]) -> tuple[T, list[Fault]]:
    """Loads with as many optional values as it can, and returns a warning for each of the rest."""
    everything, nothing = Leniency(), Leniency(())
    try:
        return load(everything), []
    except ScenarioError as error:
        if not everything.seen:
            raise
        try:
            loaded = load(nothing)
        except ScenarioError as own:
            # Leave out what would only be a warning, if anything else is at fault.
            shared = [fault for fault in error.faults if fault in own.faults]
            raise ScenarioError(shared or own.faults + error.faults) from None
    kept: set[Source] = set()
    refused: dict[Source, Fault] = {}

    def add(sources: list[Source]) -> None:
        nonlocal loaded
        try:
            loaded = load(Leniency(kept.union(sources)))
            kept.update(sources)
        except ScenarioError as error:
            if half := len(sources) // 2:
                add(sources[:half])
                add(sources[half:])
            else:
                refused[sources[0]] = error.faults[0]

    add(list(nothing.seen))
    # A value may need a later one, as a leader needs a side.
    for source in list(refused) if kept else ():
        add([source])
    return loaded, [
        _ignored(source, f"with it, {fault.key or fault.file}: {fault.message}")
        for source, fault in refused.items()
        if source not in kept
    ]
