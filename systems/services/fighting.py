"""The services of a fighter: looking for a weapon, and watching for catalysts."""

from pydantic import Field

from ...config.schema.values import Metres, Record, Seconds
from ...native import SLOT_BITS, enumeration
from ..core import Actor, Archetype, Game, Is
from ..core.tuning import whole_looks
from ..inventory import Inventories
from .service import Service, service

CATALYSTS = {bit: name for name, bit in enumeration("CATALYST").items()}


class WeaponTuning(Record):
    interval: float = Field(1.0, ge=0, le=60, description="Seconds between two looks for a weapon.")
    range: Metres = Field(
        6.0, description="How far away the NPC notices a weapon on the ground, in metres."
    )


@service("look_for_weapons", tuning=WeaponTuning)
class LookForWeapons(Service[WeaponTuning]):
    """An NPC that is in a fight with no loaded weapon may go for one that lies near it."""

    def prepare(self, archetype: Archetype, tuning: WeaponTuning) -> None:
        game = self.game
        game.archetypes.tune(
            archetype,
            pickup_range=tuning.range,
            pickup_ticks=whole_looks(game.scenario, tuning.interval, game.ticks),
        )

    def due_slots(self) -> list[int]:
        return self.game.core.combat.weapons_wanted()

    def run(self, npc: Actor, tuning: WeaponTuning) -> None:
        game = self.game
        if (
            not npc.has(Is.FETCHING)
            and game.core.actors.random(npc.handle) < npc.type.combat.pickup_chance
        ):
            row = game.core.combat.nearest_weapon(npc.handle, tuning.range)
            if row >= 0:
                npc.tracker.wanted_drop = game.tables.drop_handle[row] >> SLOT_BITS
                npc.set_condition(Is.GUARDING | Is.TAUNTING, False)
                npc.set_condition(Is.FETCHING, True)


class CatalystTuning(Record):
    interval: float = Field(
        0.5, ge=0, le=60, description="Seconds between two looks for a catalyst."
    )
    cooldown: Seconds = Field(
        20.0, description="Seconds before the NPC reacts to the same kind of catalyst again."
    )


@service("catalysts", tuning=CatalystTuning)
class Catalysts(Service[CatalystTuning]):
    """The NPC watches for the fire and the beasts that enrage or terrify it, as its traits say."""

    def __init__(self, game: Game, inventories: Inventories) -> None:
        super().__init__(game)
        self._inventories = inventories
        self._met: dict[int, int] = {}

    def prepare(self, archetype: Archetype, tuning: CatalystTuning) -> None:
        game = self.game
        game.archetypes.tune(
            archetype, catalyst_ticks=whole_looks(game.scenario, tuning.interval, game.ticks)
        )

    def due_slots(self) -> list[int]:
        self._met = dict(self.game.core.combat.catalysts_met())
        return list(self._met)

    def run(self, npc: Actor, tuning: CatalystTuning) -> None:
        self._inventories.react_to_catalyst(npc, CATALYSTS[self._met[npc.slot]], tuning.cooldown)
