"""The steps by which an ambient NPC goes home, or out of the world."""

from pydantic import Field

from ....config.schema.values import Metres, Span
from ....native import Wake, unit_vector
from ...core import Is
from ...npc import Npc
from ...planner import Done, Outcome, Step, StepTuning, Wait, step

TRIES = 8


class DriftTuning(StepTuning):
    leg: Metres = Field(8.0, description="About how far it walks between two pauses.")
    pause: Span = Field((0.5, 2.0), description="Seconds that each lasts.")


@step("move_toward_spawner", needs=Is.STRAYED)
class MoveTowardSpawner(Step[DriftTuning]):
    """Drifts home by stages, when it has strayed beyond its leash."""

    def start(self, npc: Npc) -> Outcome:
        if not npc.can_reach(npc.job.post):
            return Done("has no way home", False)
        npc.state["walking"] = True
        npc.go_to(npc.job.post, "walk")
        return Wait(Wake.STUCK | Wake.ARRIVED, self.tuning.leg / npc.type.speed.walk)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if woke & (Wake.STUCK | Wake.ARRIVED):
            return Done("is as near home as it can get")
        if not npc.state.pop("walking", False):
            return self.start(npc)
        npc.stand()
        return Wait(0, npc.random(*self.tuning.pause))


class LeaveTuning(StepTuning):
    leg: Metres = Field(20.0, description="How far off it looks for somewhere out of view.")


@step("despawn_offscreen", needs=Is.LEAVING)
class DespawnOffscreen(Step[LeaveTuning]):
    """Walks out of view, where it is removed."""

    def start(self, npc: Npc) -> Outcome:
        population, (x, y), turn = npc.game.core.population, npc.position, npc.random(0, 360)
        ways = [unit_vector(turn + 360 * number / TRIES) for number in range(TRIES)]
        places = [
            (x + way[0] * far, y + way[1] * far)
            for far in (self.tuning.leg / 2, self.tuning.leg)
            for way in ways
        ]
        places = [at for at in places if npc.game.places.is_open(at) and npc.can_reach(at)]
        if not places:
            return Done("has nowhere to go", False)
        hidden = [at for at in places if not population.on_screen(*at, 2 * npc.type.body.radius)]
        return npc.go_to(
            hidden[0] if hidden else max(places, key=lambda at: population.player_distance(*at)),
            "walk",
        )

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if woke & Wake.STUCK:
            return Done("found the way blocked", False)
        return self.start(npc) if woke & Wake.TIME else Wait(0, 1.0)
