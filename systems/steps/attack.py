"""The step of one who has a target."""

from pydantic import Field

from ...config.characters import CharacterType, Weapon
from ...config.values import Angle, Gait, Metres, Seconds, Whole
from ...native import Point, Wake, separation
from ..npc import JOURNEY_ENDS, Npc
from ..planner import Done, Outcome, Push, Step, StepTuning, Wait, step
from ..stage import Is

CHASE = Wake.IN_REACH | Wake.NO_LINE | Wake.TRAIL_ENDS | Wake.STUCK
DEAD_END = Wake.STUCK | Wake.TRAIL_ENDS
CHASING = Wait(CHASE)
NEWS = Wake.SIGHTED | Wake.TARGET | Wake.HURT
TURNS = (0, 45, -45, 90, -90, 135, -135)


class Tuning(StepTuning):
    gait: Gait = Field("run", description="At which it closes.")
    blocked_pause: Seconds = Field(1.0, description="Before it tries again to get to the target.")
    sweep: Angle = Field(100.0, description="How far it turns each time, where it lost the target.")
    sweep_seconds: Seconds = Field(0.6, description="How long it looks each way.")
    corners: Whole = Field(
        2, ge=0, description="How many it tries round, where it lost the target."
    )
    corner_reach: Metres = Field(5.0, description="How far it goes for each.")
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
            weapon = npc.breed.spec.weapon
            if weapon and weapon.least_range and self._should_back_away(npc, weapon):
                return Push("go_to_preferred_attack_position")
            npc.strike()
            return CHASING
        if woke & Wake.NO_LINE or (woke & DEAD_END and self._can_only_shoot(npc)):
            return Push("go_to_preferred_attack_position")
        if woke & NEWS or (npc.sees_target and woke != Wake.STUCK):
            npc.state.pop("corners", None)
            npc.look_ahead()
            return self.start(npc)
        if woke & Wake.STUCK and npc.sees_target:
            return Wait(CHASE | Wake.TARGET, self.tuning.blocked_pause)
        return self._seek(npc, woke)

    def _seek(self, npc: Npc, woke: int) -> Outcome:
        """Where the trail ends, it tries round the next corner or two, and then looks about."""
        tuning, state = self.tuning, npc.state
        if woke & Wake.TRAIL_ENDS:
            state["corners"], state["trail_end"] = tuning.corners, npc.target_at
        elif "corners" not in state or separation(state["trail_end"], npc.target_at) > 1:
            return self.start(npc)  # it was only held up, or has been told of a newer place
        if woke & (Wake.TRAIL_ENDS | Wake.ARRIVED) and state["corners"]:
            state["corners"] -= 1
            if corner := self._blind_corner(npc):
                npc.go_to(corner, tuning.gait)
                return Wait(JOURNEY_ENDS | NEWS)
        npc.face(npc.heading + tuning.sweep, tuning.sweep_seconds)
        return Wait(CHASE | NEWS, tuning.sweep_seconds)

    def _blind_corner(self, npc: Npc) -> Point | None:
        """The farthest place close by that it could not see on its way here."""
        reach, heading = self.tuning.corner_reach, npc.heading
        behind = npc.would_reach(heading + 180, reach)
        ahead = (npc.would_reach(heading + turn, reach) for turn in TURNS)
        hidden = [place for place in ahead if not npc.line_of_sight(behind, place)]
        return max(hidden, key=npc.distance_to, default=None)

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
