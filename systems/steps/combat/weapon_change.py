"""The step that draws, swaps or picks up a weapon."""

from pydantic import Field

from ....config.schema.values import Seconds
from ....native import Wake
from ...core import Is
from ...npc import JOURNEY_ENDS, Npc
from ...planner import Done, Outcome, Step, StepTuning, Wait, step
from .tactics import melee_overrides

# Seconds between two looks at the weapon and at its enemy.
CHECK = 0.25
WITHIN_GRASP = 1.0  # metres


class Tuning(StepTuning):
    longest: Seconds = Field(5.0, description="After which it gives up getting to a weapon.")


@step("combat_weapon_change", needs=Is.HAS_TARGET | Is.FETCHING)
class WeaponChange(Step[Tuning]):
    """Draws, swaps or picks up a weapon.

    As a child, its state says whether it is the `sidearm` that it takes in hand.
    """

    def start(self, npc: Npc) -> Outcome:
        game, weapon = npc.game, npc.weapon
        if "sidearm" not in npc.state:
            npc.state.update(
                until=npc.now + self.tuning.longest,
                running=npc.random() < npc.type.combat.running_pickup,
            )
            return self.resume(npc, 0)
        draws = (
            weapon is not None
            and not npc.state["sidearm"]
            and weapon.draw
            and not game.tables.drawn[npc.slot]
        )
        game.core.combat.wield(npc.handle, npc.state["sidearm"])
        game.tables.drawn[npc.slot] |= not npc.state["sidearm"]
        npc.stand()
        return npc.act(
            "draw" if draws else "swap",
            weapon.draw if weapon and draws else npc.type.combat.swap_seconds,
        )

    def resume(self, npc: Npc, woke: int) -> Outcome:
        state, game = npc.state, npc.game
        if "sidearm" in state:
            return Done("has it in hand")
        row = game.core.combat.drop_row(npc.tracker.wanted_drop)
        if (
            row < 0
            or npc.loaded
            or melee_overrides(npc)
            or woke & Wake.STUCK
            or npc.now >= state["until"]
        ):
            return Done("has let the weapon be", False)
        at = game.tables.drop_x[row], game.tables.drop_y[row]
        if npc.distance_to(at) > WITHIN_GRASP:
            if not woke or woke & Wake.ARRIVED:
                npc.go_to(at, "run", within=WITHIN_GRASP * 0.8)
            return Wait(JOURNEY_ENDS, CHECK)
        if not state["running"] and "stooped" not in state:
            state["stooped"] = True
            npc.stand()
            return npc.act("pick_up", npc.type.combat.swap_seconds)
        npc._systems.inventories.pick_up(npc, row)
        return Done("has picked it up")

    def stop(self, npc: Npc, reason: str) -> None:
        if "sidearm" not in npc.state:
            npc.set_condition(Is.FETCHING, False)
