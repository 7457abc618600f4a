"""Garbage collection for a process that runs a world for a long time."""

import gc
import sys
from functools import cache

from .tally import TALLY

# The young generations are collected once they have this many objects.
YOUNG_OBJECTS = 20_000
# That count is of objects made less objects freed. A running world replaces its own without raising
# it, until the young are the whole world. So they are also collected after this much running.
YOUNG_ACTOR_TICKS = 40_000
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
        self._collected_at, self._aged = TALLY.actor_ticks, 0

    def between_ticks(self) -> None:
        # Counting the blocks is slow too, so it waits until there are enough new objects in all.
        made = self._aged + gc.get_count()[0]
        if made < YOUNG_OBJECTS and TALLY.actor_ticks < self._collected_at + YOUNG_ACTOR_TICKS:
            return
        gc.collect(1)
        self._collected_at, self._aged = TALLY.actor_ticks, made if made < YOUNG_OBJECTS else 0
        if made < YOUNG_OBJECTS:
            return
        allowed = self._blocks * GROWTH + BLOCKS_PER_ACTOR * TALLY.actors()
        if sys.getallocatedblocks() > allowed:
            self.collect_all()

    def allow_for(self, blocks: int) -> None:
        """Takes so much growth, or shrinking, to be a world's own and no garbage."""
        self._blocks += blocks


@cache
def process_collector() -> Collector:
    """The one that all the worlds of a server share."""
    return Collector()
