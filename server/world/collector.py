"""Garbage collection for a process that runs a world for a long time."""

import gc
import sys
from functools import cache

from .world import actors_in_process

# The young generations are collected once they have this many objects.
YOUNG_OBJECTS = 20_000
# A full collection takes longer than a tick in a large world, so it waits for this much growth.
GROWTH = 1.5
# And for this many more blocks for each actor, which is more than an NPC takes. So a world never
# causes one by spawning NPCs, or as they gain histories and steps.
BLOCKS_PER_ACTOR = 40


class Collector:
    """Takes over from the automatic collector. A world makes no cycles, but connections do."""

    def __init__(self) -> None:
        gc.disable()
        self.collect_all()

    def collect_all(self) -> None:
        gc.collect()
        self._blocks = sys.getallocatedblocks()

    def between_ticks(self) -> None:
        if gc.get_count()[0] < YOUNG_OBJECTS:
            return
        gc.collect(1)
        allowed = self._blocks * GROWTH + BLOCKS_PER_ACTOR * actors_in_process()
        if sys.getallocatedblocks() > allowed:
            self.collect_all()

    def allow_for(self, blocks: int) -> None:
        """Takes so much growth, or shrinking, to be a world's own and no garbage."""
        self._blocks += blocks


@cache
def process_collector() -> Collector:
    """The one that all the worlds of a server share."""
    return Collector()
