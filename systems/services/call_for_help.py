"""The call for help."""

from typing import Any

from pydantic import Field

from ...config.values import Metres, Record, Seconds
from ...native import SLOT_BITS
from ..stage import Actor, Breed, event
from .service import Service, service

CALLED = event(
    "called_for_help",
    "An NPC has told the idle allies near it where its enemy is.",
    target="The enemy.",
    told="The ids of those allies.",
)


class Tuning(Record):
    interval: Seconds = Field(1.0, description="Between two tests of whether to call.")
    radius: Metres = Field(12.0, description="How far the call carries.")
    cooldown: Seconds = Field(5.0, description="Before it calls again about the same enemy.")


@service("call_for_help", Tuning)
class CallForHelp(Service[Tuning]):
    """While it sees its target, tells allies near by who have none."""

    def prepare(self, breed: Breed, tuning: Tuning) -> None:
        ticks = self.stage.ticks(tuning.interval)
        self.stage.tune(breed, help_radius=tuning.radius, help_ticks=ticks)

    def wanted(self) -> list[int]:
        return self.stage.core.passes.help_wanted()

    def serve(self, npc: Actor, tuning: Tuning, state: dict[str, Any]) -> None:
        stage, minds = self.stage, self.stage.core.minds
        target = stage.tables.target[npc.slot]
        enemy = target >> SLOT_BITS
        if state.get("about") == enemy and stage.tick < state["quiet_until"]:
            return
        state["about"], state["quiet_until"] = enemy, stage.tick + stage.ticks(tuning.cooldown)
        told = minds.tell_allies(npc.handle, target)
        npc.emit(
            CALLED, target=enemy, told=[stage.tables.handle[ally] >> SLOT_BITS for ally in told]
        )
