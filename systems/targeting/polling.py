"""Says which NPCs are due to ask a plugin's select. C cannot know when its answer would change."""

from ..core import Actor


class Polling:
    """Each NPC's tick follows from its id, so none of this is saved."""

    def __init__(self) -> None:
        # By the index of each type that has such a select: the ticks between two polls.
        self.intervals: dict[int, int] = {}
        # By an interval and a tick within it: the NPCs by id.
        self._buckets: dict[tuple[int, int], dict[int, Actor]] = {}

    def _bucket_of(self, npc: Actor) -> dict[int, Actor]:
        ticks = self.intervals.get(npc.archetype.index)
        return {} if ticks is None else self._buckets.setdefault((ticks, npc.id % ticks), {})

    def add(self, npc: Actor) -> None:
        self._bucket_of(npc)[npc.id] = npc

    def move(self, npc: Actor) -> None:
        """After a change of type. Each bucket stays in the order of ids, as a restore has it."""
        for bucket in self._buckets.values():
            bucket.pop(npc.id, None)
        bucket = self._bucket_of(npc)
        ordered = sorted((bucket | {npc.id: npc}).items())
        bucket.clear()
        bucket.update(ordered)

    def discard(self, npc: Actor) -> None:
        self._bucket_of(npc).pop(npc.id, None)

    def due(self, tick: int) -> list[Actor]:
        keys = [(ticks, tick % ticks) for ticks in sorted(set(self.intervals.values()))]
        return [npc for at in keys for npc in self._buckets.get(at, {}).values() if npc.alive]
