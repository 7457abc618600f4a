"""Adds up the time that each system takes. Systems themselves may not read a clock."""

from collections.abc import Mapping
from time import perf_counter

import esper

from ...systems.core import System


class Stopwatch:
    """Puts a lap after each system in the current esper world's schedule."""

    def __init__(self, systems: Mapping[str, System]) -> None:
        self.seconds = dict.fromkeys(systems, 0.0)
        self.last = 0.0
        for name, system in systems.items():
            # Among equal priorities, esper keeps the order in which processors were added.
            esper.add_processor(Lap(self, name), system.priority)

    def start(self) -> None:
        self.last = perf_counter()


class Lap(esper.Processor):
    def __init__(self, stopwatch: Stopwatch, name: str) -> None:
        self._stopwatch, self._name = stopwatch, name

    def process(self) -> None:
        stopwatch, now = self._stopwatch, perf_counter()
        stopwatch.seconds[self._name] += now - stopwatch.last
        stopwatch.last = now
