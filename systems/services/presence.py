"""The services that find which NPCs are on screen, and which are due to be removed."""

from pydantic import Field

from ...config.schema.values import Record
from ..core import Actor, Archetype, Game, Is
from ..core.tuning import whole_looks
from .service import Service, service


class ScreenTuning(Record):
    interval: float = Field(
        0.1, ge=0, le=60, description="Seconds between two checks of whether the NPC is in view."
    )


@service("on_screen", tuning=ScreenTuning)
class OnScreen(Service[ScreenTuning]):
    """Updates the NPC's `on_screen` field, from which its `priority` and its time out of view
    follow."""

    def prepare(self, archetype: Archetype, tuning: ScreenTuning) -> None:
        game = self.game
        game.archetypes.tune(
            archetype, screen_ticks=whole_looks(game.scenario, tuning.interval, game.ticks)
        )

    def due_slots(self) -> list[int]:
        self.game.core.population.check_screens()
        return []

    def run(self, npc: Actor, tuning: ScreenTuning) -> None:
        """C has done all that there is to do."""


class RemovalTuning(Record):
    interval: float = Field(
        0.5, ge=0, le=60, description="Seconds between two checks of the NPC's removal rule."
    )


@service("removal", tuning=RemovalTuning)
class RemovalCheck(Service[RemovalTuning]):
    """Removes an ambient NPC once its removal rule is met, and notices when the NPC has strayed
    from its spawner."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._going = game.tables.ints("relevances.going")
        self._in_view: dict[int, int] = {}

    def prepare(self, archetype: Archetype, tuning: RemovalTuning) -> None:
        game = self.game
        game.archetypes.tune(
            archetype, removal_ticks=whole_looks(game.scenario, tuning.interval, game.ticks)
        )

    def due_slots(self) -> list[int]:
        self._in_view = (
            dict(self.game.core.population.removals_due()) if self.game.census.living else {}
        )
        return list(self._in_view)

    def run(self, npc: Actor, tuning: RemovalTuning) -> None:
        if (rider := npc.partner) and rider.has(Is.RIDING):
            return  # a mount goes only after its rider
        if self._in_view[npc.slot]:
            npc.set_condition(Is.LEAVING, True)
        else:
            self._going[npc.slot] = True
            self.game.census.going.append(npc.handle)
