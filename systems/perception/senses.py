"""Sight, hearing and smell, and the facts that they leave."""

from typing import Any

from ...components.perception import Broadcast, Sounds
from ...config.schema.alertness import LEVELS, Level
from ...native import Point, as_list, xyz
from ..core import Actor, Game, System, system
from .broadcasts import (
    MAX_LISTENERS_AT_ONCE,
    TICK_BUDGET,
    deliver_broadcasts,
    start_broadcast,
    trace_work,
)


@system("senses")
class Senses(System):
    """Delivers the last tick's sounds, and updates the sighting matrix for NPCs that are due."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        for index, name in enumerate(LEVELS):
            level = game.scenario.levels.get(name, Level())
            game.core.perception.set_level(
                index,
                level.senses.model_dump(),
                level.sneaking_works,
                level.keeps_facts,
                level.peripheral,
            )
        self.set_weather(game.scenario.senses.weather)
        self._sounds = game.singleton(Sounds)

    def make_sound(self, kind: int, at: Point, radius: float, maker: Actor | None) -> bool:
        """Makes a sound of any radius. Returns False if too many sounds are already waiting."""
        game = self.game
        perception = game.core.perception
        handle = maker.handle if maker else 0
        silent = maker and game.tables.concealment[maker.slot]
        slots = [] if silent else perception.within_hearing(*xyz(at), radius, 0)
        work = len(slots) * trace_work(game, radius)
        if slots and (
            len(slots) > MAX_LISTENERS_AT_ONCE or self._sounds.promised + work > TICK_BUDGET
        ):
            perception.add_recent_sound(kind, *xyz(at), radius)
            sound = Broadcast(at, radius, kind=kind, maker=handle)
            self._sounds.broadcasts.append(start_broadcast(game, sound, slots))
            return True
        made = perception.sound(kind, *xyz(at), radius, handle, False)
        self._sounds.promised += work * made
        return made

    def _hear(self, listener: int, sound: Broadcast) -> bool:
        hear = self.game.core.perception.hear
        return hear(listener, sound.kind, *xyz(sound.at), sound.radius, sound.maker)

    def on_restored(self) -> None:
        self.set_weather(self.game.environment.weather)

    def set_weather(self, name: str) -> None:
        game = self.game
        game.environment.weather = name
        game.core.perception.set_weather(game.scenario.weathers[name].model_dump())

    def process(self) -> None:
        self._sounds.promised = 0.0
        if self._sounds.broadcasts:
            deliver_broadcasts(self.game, self._sounds.broadcasts, self._hear)
        self.game.core.perception.sense()


def knows(npc: Actor, other: Actor) -> dict[str, Any] | None:
    """What the NPC knows of the other actor, as the `knows` query gives it."""
    game = npc.game
    fact = game.core.perception.fact(npc.handle, other.handle)
    if fact is None:
        return None
    return {
        "awareness": fact.awareness,
        "visible": fact.visible,
        "at": as_list(fact.at, 3),
        "age": round((game.tick - fact.sensed_at) / game.rate, 3),
        "sense": fact.sense,
        "relation": game.sides.relation(npc, other),
        "detection": round(fact.detection, 3),
        "startled": fact.startled,
        "given_up": fact.standing == "shunned",
    }
