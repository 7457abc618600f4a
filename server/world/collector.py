"""Garbage collection for a process that runs a world for a long time."""

import gc
import sys
from functools import cache

from .tally import TALLY

# The young generations are collected once they have this many objects.
YOUNG_OBJECTS = 20_000
# That count is of objects made less objects freed. A running world replaces its own without raising
# it, until the young are the whole world. So with many actors, they are also emptied this often.
YOUNG_ACTOR_TICKS, MANY_ACTORS = 40_000, 2000
# Searching them every time would take 3% of a tick. After a search that finds no garbage, they are
# frozen this many times, which takes no time, and leaves them to the next full collection.
SKIPS_WHILE_CLEAN = 15
# A full collection takes longer than a tick in a large world, so it waits for this much growth.
GROWTH = 1.5
# And for this many more blocks for each actor, which is more than an NPC takes. So a world never
# causes one by spawning NPCs, or as they gain histories and steps.
BLOCKS_PER_ACTOR = 40


class Collector:
    """Takes over from the automatic collector. A world makes no cycles, but connections do."""

    def __init__(self) -> None:
        gc.disable()
        self._has_frozen = False
        self.collect_all()

    def collect_all(self) -> None:
        if self._has_frozen:
            gc.unfreeze()
        gc.collect()
        self._blocks = sys.getallocatedblocks()
        self._emptied_at, self._aged, self._skips = TALLY.actor_ticks, 0, 0

    def between_ticks(self) -> None:
        if self._aged + gc.get_count()[0] >= YOUNG_OBJECTS:
            self._collect_young()
            self._aged = 0
            if sys.getallocatedblocks() > self._blocks * GROWTH + BLOCKS_PER_ACTOR * TALLY.actors():
                self.collect_all()
        elif TALLY.actor_ticks >= self._emptied_at + YOUNG_ACTOR_TICKS:
            self._emptied_at = TALLY.actor_ticks
            if TALLY.actors() >= MANY_ACTORS:
                self._empty_young()

    def _collect_young(self) -> None:
        self._skips = 0 if gc.collect(1) else SKIPS_WHILE_CLEAN

    def _empty_young(self) -> None:
        self._aged += gc.get_count()[0]
        if self._skips:
            self._skips -= 1
            self._has_frozen = True
            gc.freeze()
        else:
            self._collect_young()

    def allow_for(self, blocks: int) -> None:
        """Takes so much growth, or shrinking, to be a world's own and no garbage."""
        self._blocks += blocks


@cache
def process_collector() -> Collector:
    """The one that all the worlds of a server share."""
    return Collector()
