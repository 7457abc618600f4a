"""The steps of those who wait their turn, or keep out of a fight."""

from pydantic import Field

from ....config.schema.values import Metres, Seconds, Span
from ....native import Wake, enumeration, heading_of, unit_vector
from ...core import HIT_REACTION, Actor, Is
from ...npc import JOURNEY_ENDS, Npc
from ...planner import Done, Outcome, Push, Refusal, Step, StepTuning, Wait, step

IN_THE_RING = Wait(Wake.TRAIL_ENDS)


@step("circle_target", needs=Is.HAS_TARGET | Is.WAITING, forbids=Is.TARGET_LOST)
class CircleTarget(Step[StepTuning]):
    """Keeps a place on the ring while it waits for a turn."""

    def start(self, npc: Npc) -> Outcome:
        npc.circle()
        return IN_THE_RING

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if npc.sees_target:
            return IN_THE_RING
        npc.lose_target()
        return Done("the trail has ended")


@step("exit_combat_space", needs=Is.HAS_TARGET | Is.STANDING_OFF, forbids=Is.TARGET_LOST)
class ExitCombatSpace(CircleTarget):
    """Leaves a duel or an overfull fight."""

    def start(self, npc: Npc) -> Outcome:
        npc.circle()
        return Wait(Wake.ARRIVED | Wake.TRAIL_ENDS)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        return (
            Push("cheer_exit_combat_space_source")
            if woke & Wake.ARRIVED
            else super().resume(npc, woke)
        )


class CheerTuning(StepTuning):
    every: Span = Field((2.5, 5.0), description="Seconds between two cheers.")
    seconds: Seconds = Field(1.5, description="How long each lasts.")


@step("cheer_exit_combat_space_source", needs=Is.HAS_TARGET | Is.STANDING_OFF)
class Cheer(Step[CheerTuning]):
    """Cheers from the edge of a fight, and keeps to that edge."""

    def start(self, npc: Npc) -> Outcome:
        npc.circle()
        return self.resume(npc, 0)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if woke & Wake.TRAIL_ENDS:
            return Done("has lost sight of the fight")
        if not npc.under_way:
            npc.say("cheer")
            npc.act("cheer", self.tuning.seconds, hold=False)
        return Wait(Wake.TRAIL_ENDS, npc.random(*self.tuning.every))


class GuardTuning(StepTuning):
    gap: Metres = Field(1.1, description="How far from the ally it stands.")
    longest: Seconds = Field(4.0, description="After which it leaves the ally to itself.")


def _ward(npc: Npc) -> Actor | None:
    ward = npc.game.actors.get(npc.tracker.guarded_ally)
    return ward if ward and ward.alive and ward.has(HIT_REACTION) else None


@step("go_to_circle_ally", needs=Is.HAS_TARGET | Is.GUARDING)
class GoToCircleAlly(Step[GuardTuning]):
    """Goes to an ally who has been floored, on the side of its enemy."""

    def start(self, npc: Npc) -> Outcome:
        ward = _ward(npc)
        if ward is None:
            return Done("the ally is on its feet")
        (x, y), (to_x, to_y) = ward.position, npc.target_at
        way = unit_vector(heading_of(to_x - x, to_y - y) + (60 if npc.id % 2 else -60))
        npc.go_to((x + way[0] * self.tuning.gap, y + way[1] * self.tuning.gap), "run", within=0.5)
        return Wait(JOURNEY_ENDS, self.tuning.longest)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        return Push("circle_ally") if woke & Wake.ARRIVED else Done("could not get to the ally")

    def stop(self, npc: Npc, reason: str) -> None:
        npc.set_condition(Is.GUARDING, False)


class StandTuning(StepTuning):
    seconds: Seconds = Field(0.8, description="Between two looks at whether the ally is up.")


@step("circle_ally", needs=Is.HAS_TARGET | Is.GUARDING)
class CircleAlly(Step[StandTuning]):
    """Stands over an ally with its guard up, until that one is on its feet."""

    def start(self, npc: Npc) -> Outcome:
        game, seconds = npc.game, self.tuning.seconds
        game.core.combat.guard(npc.handle, enumeration("STANCE")["high"], game.ticks(seconds) + 1)
        return npc.act("guard", seconds, hold=False)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        return self.start(npc) if _ward(npc) else Done("the ally is on its feet")

    def stop(self, npc: Npc, reason: str) -> None:
        npc.set_condition(Is.GUARDING, False)


class StalkTuning(StepTuning):
    seconds: Span = Field(
        (1.0, 2.2), description="As a child: how long it stalks before it lunges again."
    )


@step("beast_circle_target", needs=Is.HAS_TARGET | Is.WAITING, forbids=Is.TARGET_LOST)
class BeastCircleTarget(Step[StalkTuning]):
    """Stalks round its prey, until it may lunge."""

    def start(self, npc: Npc) -> Outcome:
        npc.circle(orbit=True)
        return IN_THE_RING if npc.has(Is.WAITING) else Wait(0, npc.random(*self.tuning.seconds))

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if woke & Wake.TRAIL_ENDS and not npc.sees_target:
            npc.lose_target()
        return Done("will lunge")


@step("beast_chase_target", needs=Is.HAS_TARGET | Is.FAR, forbids=Is.TARGET_LOST | HIT_REACTION)
class BeastChaseTarget(Step[StepTuning]):
    """Runs its prey down, with a wide turn, until it is within medium range."""

    def refuse(self, npc: Npc) -> Refusal | None:
        return None if npc.can_reach(npc.target_at) else Refusal("has no way to its prey")

    def start(self, npc: Npc) -> Outcome:
        npc.engage("run", "run_down")
        return Wait(Wake.TRAIL_ENDS | Wake.STUCK)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if not npc.sees_target:
            npc.lose_target()
        return Done("can run no farther", False)
