"""Sight, hearing and smell, and the facts that they leave."""

from typing import Any

from ...config.vigilance import LEVELS, Level
from ..stage import Actor, Stage, System


class Senses(System):
    """Has the last tick's sounds heard, and refreshes the sighting matrix of those who are due."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        for index, name in enumerate(LEVELS):
            level = stage.scenario.levels.get(name, Level())
            stage.core.senses.set_level(
                index,
                level.senses.model_dump(),
                level.sneaking_works,
                level.keeps_facts,
                level.peripheral,
            )
        self.set_weather(stage.scenario.senses.weather)

    def restored(self) -> None:
        self.set_weather(self.stage.agenda.weather)

    def set_weather(self, name: str) -> None:
        stage = self.stage
        stage.agenda.weather = name
        stage.core.senses.set_weather(stage.scenario.weathers[name].model_dump())

    def process(self) -> None:
        self.stage.core.passes.sense()


def knows(npc: Actor, other: Actor) -> dict[str, Any] | None:
    stage = npc.stage
    fact = stage.core.minds.fact(npc.handle, other.handle)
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
