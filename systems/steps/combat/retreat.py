"""The steps that fall back from an enemy."""

import math
from dataclasses import dataclass

from pydantic import Field

from garrison.systems.steps import (
    MOVE_ENDS,
    Done,
    Is,
    Metres,
    Node,
    Npc,
    Outcome,
    Point,
    Push,
    Refusal,
    Seconds,
    Step,
    StepTuning,
    Wait,
    Wake,
    distance_between,
    is_within,
    step,
)

# Seconds between two checks on how near the enemy is.
CHECK = 0.5
# Metres from a rally node within which the NPC has got there.
RALLIED_WITHIN = 3.0
# Seconds after it turns to fall back in which a blow does not make an NPC turn again.
BREAKS_OFF = 1.2


class DistanceTuning(StepTuning):
    margin: Metres = Field(
        2.0, description="Metres that the NPC goes beyond its weapon's `least_range`."
    )
    longest: Seconds = Field(
        2.0, description="Seconds after which the NPC shoots from wherever it has got to."
    )


@dataclass(slots=True)
class DistanceState:
    distance: float | None = None
    runs: bool = False


@step("retreat_to_distance", needs=Is.HAS_TARGET)
class RetreatToDistance(Step[DistanceTuning, DistanceState]):
    """Backs away until the NPC can shoot. A parent may give another `distance` in metres, and
    `runs` to make the NPC turn its back."""

    def refuse(self, npc: Npc[DistanceState]) -> Refusal | None:
        if npc.distance_to(npc.target_at) >= npc.in_hand.least_range:
            return Refusal("is far enough off")
        return None

    def start(self, npc: Npc[DistanceState]) -> Outcome:
        wanted, enemy = npc.state.distance, npc.target_at
        if wanted is None:
            wanted = npc.in_hand.least_range + self.tuning.margin
        more = max(wanted - npc.distance_to(enemy), 1)
        return npc.positions.ask("retreat", distance=more) or self._back_off(npc)

    def _back_off(self, npc: Npc[DistanceState]) -> Outcome:
        if (place := npc.positions.answer) is None:
            return Done("is cornered", False)
        npc.go_to(place.at, "run", within=0.2, aimed=not npc.state.runs)
        return Wait(MOVE_ENDS | Wake.TACTICS, self.tuning.longest)

    def resume(self, npc: Npc[DistanceState], woke: int) -> Outcome:
        if woke & Wake.ANSWERED:
            return self._back_off(npc)
        return Done("is cornered", False) if woke & Wake.STUCK else Done("has backed off")


class RetreatTuning(StepTuning):
    distance: Metres = Field(
        8.0, description="Metres that the NPC falls back while it faces the enemy."
    )
    longest: Seconds = Field(4.0, description="Seconds after which the NPC stops falling back.")
    rally_range: Metres = Field(
        40.0, description="Metres within which the NPC looks for a rally node."
    )
    at_bay: Seconds = Field(
        5.0, description="Seconds that the NPC fights once it has been caught or cornered."
    )


def _rally_node(npc: Npc, within: float) -> Node | None:
    """The nearest rally node that is no nearer to the enemy than to the NPC."""
    enemy = npc.latest_enemy()
    nodes = [
        node
        for node in npc.nodes.tagged("rally")
        if (away := npc.distance_to(node.at)) <= within
        and not (enemy and distance_between(enemy.at, node.at) < away)
        and npc.can_reach(node.at)
    ]
    return min(nodes, key=lambda node: npc.estimate_walk(node.at), default=None)


@step("retreat", needs=Is.SHAKEN)
class Retreat(Step[RetreatTuning]):
    """Falls back, facing the enemy, when the NPC has lost its nerve. Then it goes to a rally node,
    and waits."""

    def refuse(self, npc: Npc) -> Refusal | None:
        return Refusal("is at bay") if npc.timer_running("at bay") else None

    def _turn_and_fight(self, npc: Npc, reason: str) -> Done:
        npc.start_timer("at bay", self.tuning.at_bay)
        return Done(reason)

    def start(self, npc: Npc) -> Outcome:
        if npc.has(Is.HAS_TARGET) and npc.combat.prefers_melee:
            return self._turn_and_fight(npc, "would rather fight")
        enemy, tuning = npc.latest_enemy(), self.tuning
        if enemy is None or npc.distance_to(enemy.at) > 1.5 * tuning.distance:
            return self._regroup(npc)
        return npc.positions.ask("retreat", enemy.at, None, tuning.distance) or self._fall_back(npc)

    def _fall_back(self, npc: Npc) -> Outcome:
        if (place := npc.positions.answer) is None:
            return self._turn_and_fight(npc, "is cornered")
        npc.say("retreat")
        npc.start_timer("breaks off", BREAKS_OFF)
        npc.go_to(place.at, "run", within=0.5, aimed=True)
        return Wait(MOVE_ENDS | Wake.HURT, self.tuning.longest)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if woke & Wake.ANSWERED:
            return self._fall_back(npc)
        if woke == Wake.HURT and npc.timer_running("breaks off"):
            return Wait(MOVE_ENDS | Wake.HURT, self.tuning.longest)
        if woke & (Wake.HURT | Wake.STUCK):
            return self._turn_and_fight(npc, "has been caught")
        return self._regroup(npc)

    def _regroup(self, npc: Npc) -> Outcome:
        node = _rally_node(npc, self.tuning.rally_range)
        if node is None or is_within(npc.position, node.at, RALLIED_WITHIN):
            return Push("retreat_idle")
        return Push("go_to_rally_point", {"node": node.name})

    def child_ended(self, npc: Npc, done: Done) -> Outcome:
        return Push("retreat_idle") if done.succeeded else self._turn_and_fight(npc, done.reason)


@dataclass(slots=True)
class RallyState:
    node: str | None = None


@step("go_to_rally_point", needs=Is.SHAKEN)
class GoToRallyPoint(Step[StepTuning, RallyState]):
    """Runs to a rally node. A parent may give the name of the `node`."""

    def refuse(self, npc: Npc[RallyState]) -> Refusal | None:
        node = _rally_node(npc, math.inf)
        if node and not is_within(npc.position, node.at, RALLIED_WITHIN):
            return None
        return Refusal("has no rally node to go to")

    def start(self, npc: Npc[RallyState]) -> Outcome:
        node = npc.state.node or _rally_node(npc, math.inf)
        return npc.go_to(node, "run") if node else Done("has no rally node to go to", False)

    def resume(self, npc: Npc[RallyState], woke: int) -> Outcome:
        return Done("has rallied") if woke & Wake.ARRIVED else Done("found the way blocked", False)


class IdleTuning(StepTuning):
    at_bay: Metres = Field(
        3.0,
        description="Metres within which an enemy makes the NPC fight after all. Being hurt does"
        " so too.",
    )


@step("retreat_idle", needs=Is.SHAKEN)
class RetreatIdle(Step[IdleTuning]):
    """Waits after a retreat, until the NPC's nerve returns."""

    def start(self, npc: Npc) -> Outcome:
        return self.resume(npc, 0)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        sees_enemy = npc.has(Is.HAS_TARGET) and npc.sees_target
        away = npc.distance_to(npc.target_at) if sees_enemy else math.inf
        if woke & Wake.HURT or away <= self.tuning.at_bay:
            return Done("is at bay", False)
        # The NPC need not check again until the enemy could have got near.
        soonest = (away - self.tuning.at_bay) / npc.type.speed.run
        return Wait(Wake.HURT | Wake.TARGET, min(max(soonest, CHECK), 4 * CHECK))


class AmbushTuning(StepTuning):
    radius: float = Field(
        12.0, ge=1, le=40, description="Metres within which the NPC looks for cover."
    )
    spring: Metres = Field(
        3.5, description="Metres within which the NPC attacks an enemy that it sees from cover."
    )
    patience: Seconds = Field(25.0, description="Seconds that the NPC lies in wait.")


@dataclass(slots=True)
class AmbushState:
    enemy_at: Point = (0.0, 0.0)
    # None until the NPC has got to its cover.
    waits_until: float | None = None


@step("flee_ambush", needs=Is.AFRAID)
class FleeAmbush(Step[AmbushTuning, AmbushState]):
    """Flees out of sight, and lies in wait. The shipped trees give it only to NPCs with a trait."""

    def start(self, npc: Npc[AmbushState]) -> Outcome:
        enemy = npc.latest_enemy()
        if enemy is None:
            return Done("has nobody to hide from", False)
        npc.state.enemy_at = enemy.at
        return npc.positions.ask("ambush", enemy.at, None, self.tuning.radius) or self._hide(npc)

    def _hide(self, npc: Npc[AmbushState]) -> Outcome:
        place = npc.positions.answer
        return npc.go_to(place.at, "run") if place else Done("found no cover", False)

    def resume(self, npc: Npc[AmbushState], woke: int) -> Outcome:
        if woke & Wake.ANSWERED:
            return self._hide(npc)
        state, tuning = npc.state, self.tuning
        if state.waits_until is None:
            state.waits_until = npc.now + tuning.patience
            npc.look_at(state.enemy_at)
            npc.act("lurk", tuning.patience)
        sees_enemy = npc.has(Is.HAS_TARGET) and npc.sees_target
        near = sees_enemy and npc.distance_to(npc.target_at) <= tuning.spring
        if not (near or woke & (Wake.HURT | Wake.STUCK) or npc.now >= state.waits_until):
            # Cancels the recovery of morale, which would end this step and bring the NPC out.
            npc.mood.shift_morale(-npc.type.morale.recovery * CHECK / 2)
            return Wait(Wake.HURT, CHECK / 2)
        npc.act("idle", 0, hold=False)
        npc.mood.shift_morale(1)
        npc.set_condition(Is.JOLTED, False)
        return Done("springs" if near else "has waited long enough")
