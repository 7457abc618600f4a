"""The step that draws, swaps or picks up a weapon."""

from dataclasses import dataclass

from pydantic import Field

from garrison.systems.steps import (
    MOVE_ENDS,
    Done,
    Is,
    Npc,
    Outcome,
    Refusal,
    Seconds,
    Step,
    StepTuning,
    Wait,
    Wake,
    step,
)

# Seconds between two checks on the weapon and on the enemy.
CHECK = 0.25
# Metres from which a weapon can be picked up.
WITHIN_GRASP = 1.0
# Seconds after a change of weapon in which the NPC neither fetches another nor backs away.
SETTLES = 1.6
JUST_SWAPPED = Refusal("has only just changed its weapon", seconds=CHECK)


class Tuning(StepTuning):
    longest: Seconds = Field(
        5.0, description="Seconds after which the NPC gives up getting to a weapon."
    )


@dataclass(slots=True)
class State:
    # What a parent wants in hand. With None, the NPC fetches a weapon from the ground.
    sidearm: bool | None = None
    gives_up_at: float = 0.0
    picks_up_running: bool = False
    has_stooped: bool = False


@step("combat_weapon_change", needs=Is.HAS_TARGET | Is.FETCHING)
class WeaponChange(Step[Tuning, State]):
    """Picks up a weapon from the ground. A parent may give `sidearm` instead: true to take the
    sidearm in hand, or false to draw the weapon."""

    def refuse(self, npc: Npc[State]) -> Refusal | None:
        return JUST_SWAPPED if npc.timer_running("swapped") else None

    def start(self, npc: Npc[State]) -> Outcome:
        state = npc.state
        if state.sidearm is not None:
            return self._swap(npc, state.sidearm)
        state.gives_up_at = npc.now + self.tuning.longest
        state.picks_up_running = npc.random() < npc.type.combat.running_pickup
        return self.resume(npc, 0)

    def _swap(self, npc: Npc[State], sidearm: bool) -> Wait:
        weapon, action, seconds = npc.weapon, "swap", npc.type.combat.swap_seconds
        if sidearm:
            npc.wield(sidearm=True)
        else:
            if weapon and weapon.draw and not npc.combat.is_drawn:
                action, seconds = "draw", weapon.draw
            npc.combat.draw()
        npc.stand()
        npc.start_timer("swapped", seconds + SETTLES)
        return npc.act(action, seconds)

    def resume(self, npc: Npc[State], woke: int) -> Outcome:
        state = npc.state
        if state.sidearm is not None:
            return Done("has it in hand")
        at, gives_up = (
            npc.combat.wanted_weapon_at,
            woke & Wake.STUCK or npc.now >= state.gives_up_at,
        )
        if at is None or gives_up or npc.loaded or npc.combat.prefers_melee:
            return Done("has let the weapon be", False)
        if npc.distance_to(at) > WITHIN_GRASP:
            if not woke or woke & Wake.ARRIVED:
                npc.go_to(at, "run", within=WITHIN_GRASP * 0.8)
            return Wait(MOVE_ENDS, CHECK)
        if not state.picks_up_running and not state.has_stooped:
            state.has_stooped = True
            npc.stand()
            return npc.act("pick_up", npc.type.combat.swap_seconds)
        npc.combat.pick_up_wanted_weapon()
        npc.start_timer("swapped", SETTLES)
        return Done("has picked it up")

    def stop(self, npc: Npc[State], reason: str) -> None:
        if npc.state.sidearm is None:
            npc.set_condition(Is.FETCHING, False)
