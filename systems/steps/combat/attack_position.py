"""The step that `attack` pushes when the NPC has no clear line to its target."""

from pydantic import Field

from garrison.systems.steps import (
    MOVE_ENDS,
    Done,
    Gait,
    Is,
    Npc,
    Outcome,
    Refusal,
    Seconds,
    Share,
    Step,
    StepTuning,
    Wait,
    Wake,
    step,
)


class Tuning(StepTuning):
    gait: Gait = Field("run", description="The gait at which the NPC moves to the new position.")
    longest: Seconds = Field(
        4.0, description="Seconds after which the NPC fights from wherever it has got to."
    )
    melee_share: Share = Field(
        0.8, description="The share of a melee weapon's reach at which the NPC stands."
    )
    slack: Share = Field(
        0.25,
        description="As an entry of a tree, the step starts only if the range is wrong by more"
        " than this share.",
    )


@step("go_to_preferred_attack_position", needs=Is.HAS_TARGET)
class GoToPreferredAttackPosition(Step[Tuning]):
    """Moves to the weapon's preferred range, at a point with a clear line to the target. It runs
    the position query `firing_position`."""

    def _preferred(self, npc: Npc) -> float:
        weapon = npc.in_hand
        if weapon.kind != "ranged":
            return weapon.reach * self.tuning.melee_share
        if npc.target_is_hiding:
            return min(
                weapon.preferred_range, npc.type.sight.hidden_range * self.tuning.melee_share
            )
        return weapon.preferred_range

    def refuse(self, npc: Npc) -> Refusal | None:
        preferred = self._preferred(npc)
        if abs(npc.distance_to(npc.target_at) - preferred) <= preferred * self.tuning.slack:
            return Refusal("is at its preferred range")
        return None

    def start(self, npc: Npc) -> Outcome:
        return npc.positions.ask("firing_position", distance=self._preferred(npc)) or self._go(npc)

    def _go(self, npc: Npc) -> Outcome:
        if (place := npc.positions.answer) is None:
            return Done("found no place with a clear line", False)
        npc.go_to(place.at, self.tuning.gait)
        return Wait(MOVE_ENDS, self.tuning.longest)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if woke & Wake.ANSWERED:
            return self._go(npc)
        if woke & Wake.STUCK:
            return Done("found the way blocked", False)
        return Done("is in position" if woke & Wake.ARRIVED else "has moved for long enough")
