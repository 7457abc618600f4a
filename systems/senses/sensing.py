"""Sight, hearing and smell, and the facts that they leave."""

from typing import Any

from ...config.vigilance import LEVELS, Level
from ...native import Point
from ..stage import Actor, Stage, System
from .calls import AT_ONCE, SHARE, Call, Calls, line_work


class Senses(System):
    """Has the last tick's sounds heard, and refreshes the sighting matrix of those who are due."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        for index, name in enumerate(LEVELS):
            level = stage.scenario.levels.get(name, Level())
            stage.core.perception.set_level(
                index,
                level.senses.model_dump(),
                level.sneaking_works,
                level.keeps_facts,
                level.peripheral,
            )
        self.set_weather(stage.scenario.senses.weather)
        self._calls = Calls(stage, self._hear)
        # The work of tracing the sounds that commands have made for the next tick.
        self._promised = 0.0

    def saved(self) -> Any:
        if self._calls.waiting or self._promised:
            return {"calls": self._calls.waiting, "promised": self._promised}
        return None

    def fill(self, saved: Any) -> None:
        self._calls.fill(saved["calls"])
        self._promised = float(saved["promised"])

    def make_sound(self, kind: int, at: Point, radius: float, maker: Actor | None) -> bool:
        """For one of any size. False if too many are waiting."""
        stage, perception, handle = (
            self.stage,
            self.stage.core.perception,
            maker.handle if maker else 0,
        )
        silent = maker and stage.tables.concealment[maker.slot]
        slots = [] if silent else perception.within_hearing(*at, radius, 0)
        work = len(slots) * line_work(stage, radius)
        if slots and (len(slots) > AT_ONCE or self._promised + work > SHARE):
            perception.add_recent_sound(kind, *at, radius)
            self._calls.add(slots, at, kind=kind, radius=radius, maker=handle)
            return True
        made = perception.sound(kind, *at, radius, handle, False)
        self._promised += work * made
        return made

    def _hear(self, listener: int, call: Call) -> bool:
        x, y = call["at"]
        return self.stage.core.perception.hear(
            listener, call["kind"], x, y, call["radius"], call["maker"]
        )

    def restored(self) -> None:
        self.set_weather(self.stage.agenda.weather)

    def set_weather(self, name: str) -> None:
        stage = self.stage
        stage.agenda.weather = name
        stage.core.perception.set_weather(stage.scenario.weathers[name].model_dump())

    def process(self) -> None:
        self._promised = 0.0
        if self._calls.waiting:
            self._calls.go_on()
        self.stage.core.perception.sense()


def knows(npc: Actor, other: Actor) -> dict[str, Any] | None:
    stage = npc.stage
    fact = stage.core.perception.fact(npc.handle, other.handle)
    if fact is None:
        return None
    return {
        "awareness": fact.awareness,
        "visible": fact.visible,
        "at": [round(along, 3) for along in fact.at],
        "age": round((stage.tick - fact.sensed_at) / stage.rate, 3),
        "sense": fact.sense,
        "relation": stage.relation(npc, other),
        "detection": round(fact.detection, 3),
        "startled": fact.startled,
        "given_up": fact.standing == "shunned",
    }
