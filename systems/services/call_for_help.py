"""The call for help."""

from pydantic import Field

from ...components.services import HelpCall
from ...config.schema.values import Metres, Record, Seconds
from ...native import SLOT_BITS
from ..core import Actor, Archetype, event
from .service import Service, service

CALLED = event(
    "called_for_help",
    "An NPC has told the idle allies near it where its enemy is.",
    target="The enemy.",
    told="The ids of those allies.",
)


class Tuning(Record):
    interval: Seconds = Field(1.0, description="Between two tests of whether to call.")
    radius: Metres = Field(12.0, description="How far the call carries, as a sound would.")
    cooldown: Seconds = Field(5.0, description="Before it calls again about the same enemy.")


@service("call_for_help", tuning=Tuning)
class CallForHelp(Service[Tuning]):
    """While it sees its target, tells allies near by who have none."""

    def prepare(self, archetype: Archetype, tuning: Tuning) -> None:
        ticks = self.game.ticks(tuning.interval)
        self.game.archetypes.tune(archetype, help_radius=tuning.radius, help_ticks=ticks)

    def wanted(self) -> list[int]:
        return self.game.core.perception.help_wanted()

    def serve(self, npc: Actor, tuning: Tuning) -> None:
        game, perception = self.game, self.game.core.perception
        target = game.tables.target[npc.slot]
        enemy = target >> SLOT_BITS
        assert npc.services is not None
        last = npc.services.help_call
        if last and last.about == target and game.tick < last.again_at:
            return
        npc.services.help_call = HelpCall(target, game.tick + game.ticks(tuning.cooldown))
        told = perception.tell_allies(npc.handle, target)
        npc.emit(
            CALLED, target=enemy, told=[game.tables.handle[ally] >> SLOT_BITS for ally in told]
        )
