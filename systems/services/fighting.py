"""The services of a fighter: looking for a weapon, and minding catalysts."""

from pydantic import Field

from ...config.values import Metres, Record, Seconds
from ...native import SLOT_BITS, enumeration
from ..kits import Kits
from ..stage import Actor, Breed, Is, Stage
from ..stage.tuning import whole_looks
from .service import Service, service

CATALYSTS = {bit: name for name, bit in enumeration("CATALYST").items()}


class WeaponTuning(Record):
    interval: float = Field(1.0, ge=0, le=60, description="Between two looks.")
    range: Metres = Field(6.0, description="How far off it sees a weapon lying.")


@service("look_for_weapons", WeaponTuning)
class LookForWeapons(Service[WeaponTuning]):
    """In a fight with no loaded weapon, may go for one that lies near by."""

    def prepare(self, breed: Breed, tuning: WeaponTuning) -> None:
        stage = self.stage
        stage.tune(
            breed,
            pickup_range=tuning.range,
            pickup_ticks=whole_looks(stage.scenario, tuning.interval, stage.ticks),
        )

    def wanted(self) -> list[int]:
        return self.stage.core.combat.weapons_wanted()

    def serve(self, npc: Actor, tuning: WeaponTuning) -> None:
        stage = self.stage
        if (
            not npc.has(Is.FETCHING)
            and stage.core.actors.random(npc.handle) < npc.type.combat.pickup_chance
        ):
            row = stage.core.combat.nearest_weapon(npc.handle, tuning.range)
            if row >= 0:
                npc.tracker.ward = stage.tables.drop_handle[row] >> SLOT_BITS
                npc.set_condition(Is.GUARDING | Is.TAUNTING, False)
                npc.set_condition(Is.FETCHING, True)


class CatalystTuning(Record):
    interval: float = Field(0.5, ge=0, le=60, description="Between two looks.")
    cooldown: Seconds = Field(20.0, description="Before it reacts to the same thing again.")


@service("catalysts", CatalystTuning)
class Catalysts(Service[CatalystTuning]):
    """Looks out for the fire and the beasts that its traits name."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._met: dict[int, int] = {}

    def prepare(self, breed: Breed, tuning: CatalystTuning) -> None:
        stage = self.stage
        stage.tune(breed, catalyst_ticks=whole_looks(stage.scenario, tuning.interval, stage.ticks))

    def wanted(self) -> list[int]:
        self._met = dict(self.stage.core.combat.catalysts_met())
        return list(self._met)

    def serve(self, npc: Actor, tuning: CatalystTuning) -> None:
        Kits.current().meet_catalyst(npc, CATALYSTS[self._met[npc.slot]], tuning.cooldown)
