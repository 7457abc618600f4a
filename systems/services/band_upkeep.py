"""The service that keeps a band together."""

from pydantic import Field

from ...components.perception import Disturbance
from ...config.schema.values import Record
from ...native import Wake
from ..core import Actor, Archetype, Game, Is
from ..core.tuning import whole_looks
from ..targeting import Targeting
from .service import Service, service


class UpkeepTuning(Record):
    interval: float = Field(
        0.5,
        ge=0,
        le=60,
        description="Seconds between two checks of whether the NPC has fallen behind.",
    )


@service("band_upkeep", tuning=UpkeepTuning)
class BandUpkeep(Service[UpkeepTuning]):
    """An NPC that has fallen far behind its place in a band hurries back, and has its leader
    wait."""

    def __init__(self, game: Game, targeting: Targeting) -> None:
        super().__init__(game)
        self._targeting = targeting

    def prepare(self, archetype: Archetype, tuning: UpkeepTuning) -> None:
        game = self.game
        game.archetypes.tune(
            archetype, upkeep_ticks=whole_looks(game.scenario, tuning.interval, game.ticks)
        )

    def due_slots(self) -> list[int]:
        return self.game.core.population.stragglers()

    def run(self, npc: Actor, tuning: UpkeepTuning) -> None:
        npc.signal(Wake.DISPLACED)
        ask_leader_to_wait(self._targeting, npc)


def ask_leader_to_wait(targeting: Targeting, npc: Actor) -> None:
    game, leader = npc.game, npc.game.actors.get(npc.band.leader)
    if (
        leader
        and leader.alive
        and not leader.type.player
        and not leader.has(Is.AWAITING_BAND | Is.ROUSED)
        and game.scenario.formations[npc.band.formation or ""].waits
        and not leader.timer_running("waited")
        and npc.can_reach(leader.position)
    ):
        targeting.offer(leader, Disturbance("straggler", npc.position, npc.handle, game.tick))
