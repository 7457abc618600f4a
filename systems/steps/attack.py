"""The step of one who has a target."""

from pydantic import Field

from ...config.characters import CharacterType
from ...config.values import Angle, Gait, Seconds
from ...native import Wake
from ..npc import Npc
from ..planner import Done, Outcome, Push, Step, StepTuning, Wait, step
from ..stage import Is

CHASE = Wake.IN_REACH | Wake.NO_LINE | Wake.TRAIL_ENDS | Wake.STUCK
CHASING = Wait(CHASE)
NEWS = Wake.SIGHTED | Wake.TARGET | Wake.HURT


class Tuning(StepTuning):
    gait: Gait = Field("run", description="At which it closes.")
    blocked_pause: Seconds = Field(1.0, description="Before it tries again to get to the target.")
    sweep: Angle = Field(100.0, description="How far it turns each time, where it lost the target.")
    sweep_seconds: Seconds = Field(0.6, description="How long it looks each way.")
    back_away_every: Seconds = Field(6.0, description="A shooter backs away at most this often.")


@step("attack", needs=Is.HAS_TARGET)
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
            if self._should_back_away(npc):
                return Push("go_to_preferred_attack_position")
            npc.strike()
            return CHASING
        if woke & Wake.NO_LINE:
            return Push("go_to_preferred_attack_position")
        if woke & Wake.STUCK:
            return Wait(CHASE | Wake.TARGET, self.tuning.blocked_pause)
        if woke & NEWS or npc.sees_target:
            npc.look_ahead()
            return self.start(npc)
        if not npc.under_way:
            npc.face(npc.heading + self.tuning.sweep, self.tuning.sweep_seconds)
        return Wait(CHASE | NEWS, self.tuning.sweep_seconds)

    def child_ended(self, npc: Npc, done: Done) -> Outcome:
        npc.engage(self.tuning.gait)
        # With nowhere better to stand, it waits for the line to clear.
        return CHASING if done.succeeded else Wait(Wake.IN_REACH, self.tuning.blocked_pause)

    def _should_back_away(self, npc: Npc) -> bool:
        """Only after a shot, so that one who is chased still fights."""
        weapon = npc.breed.spec.weapon
        if weapon is None or not weapon.least_range:
            return False
        state, now = npc.state, npc.now
        if now < state.setdefault("stays_until", now + weapon.wind_up):
            return False
        if npc.distance_to(npc.target_at) >= weapon.least_range:
            return False
        state["stays_until"] = now + self.tuning.back_away_every
        return True
