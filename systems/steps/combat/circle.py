"""The steps of NPCs that wait for a turn (an attack token), or keep out of a fight."""

from pydantic import Field

from garrison.systems.steps import (
    HIT_REACTION,
    MOVE_ENDS,
    Done,
    Is,
    Metres,
    Npc,
    Outcome,
    Push,
    Refusal,
    Seconds,
    Span,
    Step,
    StepTuning,
    Wait,
    Wake,
    heading_between,
    step,
)

IN_THE_RING = Wait(Wake.TRAIL_ENDS)
# Metres from its place beside a fallen ally within which a guard is there.
AT_THE_ALLY = 0.6
# Metres beyond medium range. A shorter chase would be over before it showed.
WORTH_A_CHASE = 3.0


@step("circle_target", needs=Is.HAS_TARGET | Is.WAITING, forbids=Is.TARGET_LOST)
class CircleTarget(Step[StepTuning]):
    """Keeps a place on the ring around the target, while the NPC waits for a turn."""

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
    """Steps back from a duel, or from a fight that has too many attackers."""

    def start(self, npc: Npc) -> Outcome:
        npc.circle()
        return Wait(Wake.ARRIVED | Wake.TRAIL_ENDS)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if woke & Wake.ARRIVED:
            return Push("cheer_exit_combat_space_source")
        return super().resume(npc, woke)


class CheerTuning(StepTuning):
    every: Span = Field((2.5, 5.0), description="Seconds between two cheers.")
    seconds: Seconds = Field(1.5, description="Seconds that each cheer lasts.")


@step("cheer_exit_combat_space_source", needs=Is.HAS_TARGET | Is.STANDING_OFF)
class Cheer(Step[CheerTuning]):
    """Keeps to the edge of a fight, and cheers from there."""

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
    gap: Metres = Field(1.1, description="Metres from the fallen ally at which the NPC stands.")
    longest: Seconds = Field(
        4.0, description="Seconds after which the NPC gives up getting to the ally."
    )


def _fallen_ally(npc: Npc) -> Npc | None:
    ally = npc.combat.guarded_ally
    return ally if ally and ally.alive and ally.has(HIT_REACTION) else None


@step("go_to_circle_ally", needs=Is.HAS_TARGET | Is.GUARDING)
class GoToCircleAlly(Step[GuardTuning]):
    """Goes to an ally that has been knocked down, and stands on the side of the enemy."""

    def start(self, npc: Npc) -> Outcome:
        ally = _fallen_ally(npc)
        if ally is None:
            return Done("the ally is on its feet")
        # Odd and even ids take opposite sides, so that two guards seldom want one place.
        heading = heading_between(ally.position, npc.target_at) + (60 if npc.id % 2 else -60)
        place = npc.map.point_on_floor(ally.position, heading, self.tuning.gap)
        if npc.distance_to(place) < AT_THE_ALLY:
            return Push("circle_ally")
        npc.go_to(place, "run", within=AT_THE_ALLY)
        return Wait(MOVE_ENDS, self.tuning.longest)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        return Push("circle_ally") if woke & Wake.ARRIVED else Done("could not get to the ally")

    def stop(self, npc: Npc, reason: str) -> None:
        npc.set_condition(Is.GUARDING, False)


class StandTuning(StepTuning):
    seconds: Seconds = Field(
        0.8, description="Seconds between two checks on whether the ally has got up."
    )


@step("circle_ally", needs=Is.HAS_TARGET | Is.GUARDING)
class CircleAlly(Step[StandTuning]):
    """Stands over a fallen ally with its guard up, until the ally has got up."""

    def start(self, npc: Npc) -> Outcome:
        npc.combat.guard(self.tuning.seconds)
        return npc.act("guard", self.tuning.seconds, hold=False)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        return self.start(npc) if _fallen_ally(npc) else Done("the ally is on its feet")

    def stop(self, npc: Npc, reason: str) -> None:
        npc.set_condition(Is.GUARDING, False)


class StalkTuning(StepTuning):
    seconds: Span = Field(
        (1.0, 2.2),
        description="Seconds that the NPC stalks between two attacks, when `attack` pushes this"
        " step.",
    )


@step("beast_circle_target", needs=Is.HAS_TARGET | Is.WAITING, forbids=Is.TARGET_LOST)
class BeastCircleTarget(Step[StalkTuning]):
    """Stalks around the target, until the NPC may attack."""

    def start(self, npc: Npc) -> Outcome:
        npc.circle(orbit=True)
        return IN_THE_RING if npc.has(Is.WAITING) else Wait(0, npc.random(*self.tuning.seconds))

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if woke & Wake.TRAIL_ENDS and not npc.sees_target:
            npc.lose_target()
        return Done("will lunge")


@step("beast_chase_target", needs=Is.HAS_TARGET | Is.FAR, forbids=Is.TARGET_LOST | HIT_REACTION)
class BeastChaseTarget(Step[StepTuning]):
    """Runs after the target, with wide turns, until the target is within medium range."""

    def refuse(self, npc: Npc) -> Refusal | None:
        if npc.distance_to(npc.target_at) < npc.type.combat.medium_range + WORTH_A_CHASE:
            return Refusal("is nearly there already")
        return None if npc.can_reach(npc.target_at) else Refusal("has no way to its prey")

    def start(self, npc: Npc) -> Outcome:
        npc.engage("run", "run_down")
        return Wait(Wake.TRAIL_ENDS | Wake.STUCK)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if not npc.sees_target:
            npc.lose_target()
        return Done("can run no farther", False)
