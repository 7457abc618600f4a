"""The service by which an NPC learns of the alarm of the area that it is in."""

from pydantic import Field

from ...config.values import Record
from ..alarms import Alarms
from ..stage import Actor, Breed
from ..stage.tuning import whole_looks
from .service import Service, service


class Tuning(Record):
    interval: float = Field(
        0.5, ge=0, le=60, description="Between two tests of whether anything has changed."
    )


@service("area_alarm", Tuning)
class AreaAlarm(Service[Tuning]):
    """Learns of its area's alarm, and keeps that up while it sees its target there."""

    def prepare(self, breed: Breed, tuning: Tuning) -> None:
        stage = self.stage
        stage.tune(breed, alarm_ticks=whole_looks(stage.scenario, tuning.interval, stage.ticks))

    def wanted(self) -> list[int]:
        return self.stage.core.perception.alarm_news()

    def serve(self, npc: Actor, tuning: Tuning) -> None:
        Alarms.current().learn(npc)
