"""The steps of one whose body is not its own. C holds it, and says when that is over."""

from ....native import Wake, separation
from ...core import HIT_REACTION, Actor, Is
from ...npc import Npc
from ...planner import Outcome, Step, StepTuning, Wait, step

MOST_GUARDS = 2
# Within this many metres an ally may be called on to guard.
CALLED_FROM = 15.0


class Reeling(Step[StepTuning]):
    """Waits for its condition to end."""

    line: str | None = None

    def start(self, npc: Npc) -> Outcome:
        if self.line:
            npc.say(self.line)
        return Wait()


@step("combat_recoil", needs=Is.RECOILING)
class CombatRecoil(Reeling):
    """Staggers from a hit."""


@step("fall", needs=Is.FALLING)
class Fall(Reeling):
    """Falls, lands and takes the damage."""

    line = "falling"


@step("perform_sync_action", needs=Is.GRAPPLING)
class PerformSyncAction(Reeling):
    """Plays its half of a throw, grab or execution."""


def _may_guard(ally: Actor, ward: Npc) -> bool:
    free = ally.has(Is.WAITING) and not ally.has(
        Is.STANDING_OFF | Is.GUARDING | Is.FETCHING | HIT_REACTION
    )
    near = separation(ally.position, ward.position) <= ally.type.combat.guard_range
    return (
        free
        and near
        and ally is not ward
        and ally.game.sides.relation(ally, ward) == "allied"
        and ward.line_of_sight(ally.position, ward.position)
    )


@step("combat_state", needs=Is.FLOORED)
class CombatState(Step[StepTuning]):
    """Sits out a stun or a knockdown, and gets up, perhaps with an attack."""

    def start(self, npc: Npc) -> Outcome:
        game = npc.game
        allies = [
            ally
            for ally in map(game.actors.at, game.core.actors.near(*npc.position, CALLED_FROM))
            if _may_guard(ally, npc)
        ]
        for ally in sorted(allies, key=lambda ally: npc.distance_to(ally.position))[:MOST_GUARDS]:
            ally.tracker.guarded_ally = npc.handle
            ally.set_condition(Is.GUARDING, True)
        return Wait(Wake.RISING)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if npc.random() < npc.type.melee.rise_attack:
            npc.perform("rising")
        return Wait(Wake.RISING)
