"""The step of one who has a target."""

from pydantic import Field

from ...config.characters import CharacterType, Weapon
from ...config.values import Gait, Seconds
from ...native import Wake
from ..npc import Npc
from ..planner import Done, Outcome, Push, Step, StepTuning, Wait, step
from ..stage import Is

CHASE = Wake.IN_REACH | Wake.NO_LINE | Wake.TRAIL_ENDS | Wake.STUCK
DEAD_END = Wake.STUCK | Wake.TRAIL_ENDS
CHASING = Wait(CHASE)


class Tuning(StepTuning):
    gait: Gait = Field("run", description="At which it closes.")
    blocked_pause: Seconds = Field(1.0, description="Before it tries again to get to the target.")
    back_away_every: Seconds = Field(6.0, description="A shooter backs away at most this often.")


@step("attack", needs=Is.HAS_TARGET, forbids=Is.TARGET_LOST)
class Attack(Step[Tuning]):
    """Closes with the target and strikes or shoots."""

    @classmethod
    def unfit(cls, character: CharacterType) -> str | None:
        return None if character.weapon else "it has no weapon"

    def start(self, npc: Npc) -> Outcome:
        npc.engage(self.tuning.gait)
        return CHASING

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if woke & Wake.IN_REACH:
            weapon = npc.breed.spec.weapon
            if weapon and weapon.least_range and self._should_back_away(npc, weapon):
                return Push("go_to_preferred_attack_position")
            npc.strike()
            return CHASING
        if woke & Wake.NO_LINE or (woke & DEAD_END and self._can_only_shoot(npc)):
            return Push("go_to_preferred_attack_position")
        if woke & Wake.TRAIL_ENDS and not npc.sees_target:
            npc.lose_target()
            return Done("the trail has ended")
        if woke == Wake.STUCK:
            return Wait(CHASE | Wake.TARGET, self.tuning.blocked_pause)
        return self.start(npc)

    def child_ended(self, npc: Npc, done: Done) -> Outcome:
        npc.engage(self.tuning.gait)
        # With nowhere better to stand, it waits for the line to clear.
        return CHASING if done.succeeded else Wait(Wake.IN_REACH, self.tuning.blocked_pause)

    def _can_only_shoot(self, npc: Npc) -> bool:
        """Whether it has walked as near as it can to one whom it might hit from farther off."""
        weapon = npc.breed.spec.weapon
        return weapon is not None and weapon.kind == "ranged" and not npc.can_reach(npc.target_at)

    def _should_back_away(self, npc: Npc, weapon: Weapon) -> bool:
        """Only after a shot, so that one who is chased still fights."""
        state, now = npc.state, npc.now
        if now < state.setdefault("stays_until", now + weapon.wind_up):
            return False
        if npc.distance_to(npc.target_at) >= weapon.least_range:
            return False
        state["stays_until"] = now + self.tuning.back_away_every
        return True
