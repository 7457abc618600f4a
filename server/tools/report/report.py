"""Gathers what the watchers find into episodes, and into rates for each NPC-minute."""

from dataclasses import asdict
from typing import Any

from ...world.world import World
from .faults import FAULTS, Episode
from .overlaps import Overlaps
from .sample import Sample, Sampler, padded
from .watchers import Change, Choices, Footwork, Turning


class Report:
    """Call `watch` after every tick. It changes nothing in the world."""

    def __init__(self, world: World) -> None:
        game = self._game = world._game
        self.rate = rate = world.rate
        self.episodes: dict[str, list[Episode]] = {fault: [] for fault in FAULTS}
        self._watchers = (
            Footwork(game, rate),
            Turning(rate),
            Choices(game, rate),
            Overlaps(game, rate),
        )
        self._sampler = Sampler(game)
        self._before: Sample | None = None
        self._latest: dict[tuple[str, int], Episode] = {}
        self._npc_ticks = 0

    def watch(self) -> None:
        now, before = self._sampler.take(), self._before
        self._before = now
        self._npc_ticks += int(now.is_npc.sum())
        if before is None:
            return
        if len(before.handle) < len(now.handle):
            before = Sample(
                before.tick, *(padded(column, len(now.handle)) for column in before[1:])
            )
        watched = now.is_npc & before.is_npc & (now.handle == before.handle)
        change = Change(before, now, watched, (now.is_npc & ~watched).nonzero()[0])
        for watcher in self._watchers:
            for fault, slots in watcher.look(change):
                for slot in slots.tolist():
                    self._note(fault, slot, now)

    def _note(self, fault: str, slot: int, now: Sample) -> None:
        key = fault, int(now.handle[slot])
        latest = self._latest.get(key)
        if latest and now.tick - latest.last_tick <= self.rate:
            latest.last_tick = now.tick
            return
        actor, words = self._game.actors.at(slot), self._game.words
        at = (now.at[slot].real, now.at[slot].imag, now.z[slot])
        self._latest[key] = episode = Episode(
            actor=actor.id,
            name=actor.name,
            type=actor.archetype.name,
            step=words["step"].words[now.step[slot]] or None,
            action=words["action"].words[now.action[slot]],
            at=[round(float(along), 2) for along in at],
            tick=now.tick,
            last_tick=now.tick,
        )
        self.episodes[fault].append(episode)

    @property
    def npc_minutes(self) -> float:
        return self._npc_ticks / self.rate / 60

    def per_npc_minute(self, fault: str) -> float:
        return len(self.episodes[fault]) / self.npc_minutes if self._npc_ticks else 0.0

    def over_limit(self) -> list[str]:
        """The faults that are more frequent than in any shipped scenario."""
        return [
            name
            for name, fault in FAULTS.items()
            if fault.limit is not None and self.per_npc_minute(name) > fault.limit
        ]

    def as_json(self) -> dict[str, Any]:
        faults = {
            name: {
                "per_npc_minute": round(self.per_npc_minute(name), 3),
                "limit": fault.limit,
                "episodes": [asdict(episode) for episode in self.episodes[name]],
            }
            for name, fault in FAULTS.items()
        }
        return {
            "npc_minutes": round(self.npc_minutes, 2),
            "over_limit": self.over_limit(),
            "faults": faults,
        }
