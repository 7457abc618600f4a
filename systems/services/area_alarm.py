"""The service by which an NPC learns of the alarm of the area that it is in."""

from pydantic import Field

from ...config.schema.values import Record
from ..alarms import Alarms
from ..core import Actor, Archetype, Game
from ..core.tuning import whole_looks
from .service import Service, service


class Tuning(Record):
    interval: float = Field(
        0.5,
        ge=0,
        le=60,
        description="Seconds between two checks of whether the area's alarm has changed.",
    )


@service("area_alarm", tuning=Tuning)
class AreaAlarm(Service[Tuning]):
    """The NPC learns the alarm level of the area that it is in, and keeps that alarm up while it
    sees its target there."""

    def __init__(self, game: Game, alarms: Alarms) -> None:
        super().__init__(game)
        self._alarms = alarms

    def prepare(self, archetype: Archetype, tuning: Tuning) -> None:
        game = self.game
        game.archetypes.tune(
            archetype, alarm_ticks=whole_looks(game.scenario, tuning.interval, game.ticks)
        )

    def due_slots(self) -> list[int]:
        return self.game.core.perception.alarm_news()

    def run(self, npc: Actor, tuning: Tuning) -> None:
        self._alarms.learn(npc)
