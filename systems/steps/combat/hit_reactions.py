"""The steps that wait out a hit reaction. C moves the body, and clears the condition at the end."""

from garrison.systems.steps import (
    HIT_REACTION,
    Is,
    Npc,
    Outcome,
    Step,
    StepTuning,
    Wait,
    Wake,
    is_within,
    step,
)

MAX_GUARDS = 2
# Metres within which a fallen NPC looks for allies to guard it.
GUARDS_WITHIN = 15.0
BUSY = Is.STANDING_OFF | Is.GUARDING | Is.FETCHING | HIT_REACTION


class HitReaction(Step[StepTuning]):
    """Waits for the step's condition to end."""

    line: str | None = None

    def start(self, npc: Npc) -> Outcome:
        if self.line:
            npc.say(self.line)
        return Wait()


@step("combat_recoil", needs=Is.RECOILING)
class CombatRecoil(HitReaction):
    """Staggers from a hit."""


@step("fall", needs=Is.FALLING)
class Fall(HitReaction):
    """Falls, lands and takes the damage."""

    line = "falling"


@step("perform_sync_action", needs=Is.GRAPPLING)
class PerformSyncAction(HitReaction):
    """Plays the NPC's half of a throw, a grab or an execution."""


def _may_guard(ally: Npc, fallen: Npc) -> bool:
    return (
        ally.has(Is.WAITING)
        and not ally.has(BUSY)
        and is_within(ally.position, fallen.position, ally.type.combat.guard_range)
        and ally.relation_to(fallen) == "allied"
        and fallen.line_of_sight(ally.position, fallen.position)
    )


@step("combat_state", needs=Is.FLOORED)
class CombatState(Step[StepTuning]):
    """Waits out a stun, a knockdown or a knockout, and gets up, perhaps with an attack."""

    def start(self, npc: Npc) -> Outcome:
        if not npc.conscious:
            return Wait()
        allies = [ally for ally in npc.actors_near(GUARDS_WITHIN) if _may_guard(ally, npc)]
        for ally in sorted(allies, key=lambda ally: npc.distance_to(ally.position))[:MAX_GUARDS]:
            npc.combat.ask_to_guard(ally)
        return Wait(Wake.RISING)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if npc.random() < npc.type.melee.rise_attack:
            npc.perform("rising")
        return Wait(Wake.RISING)
