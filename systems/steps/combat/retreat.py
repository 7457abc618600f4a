"""The steps of one who gives ground."""

import math

from pydantic import Field

from ....components.map import Node
from ....config.schema.values import Metres, Seconds
from ....native import Cell, Wake, separation
from ...core import Is
from ...npc import JOURNEY_ENDS, Npc
from ...planner import Done, Outcome, Push, Refusal, Step, StepTuning, Wait, step
from .tactics import melee_overrides

# Seconds between two looks at how near the enemy is.
CHECK = 0.5
# Within this many metres of a rally node it has got there.
GATHERED = 3.0
COVER_TRIES = 4


class DistanceTuning(StepTuning):
    margin: Metres = Field(2.0, description="How far beyond its weapon's least range it goes.")
    longest: Seconds = Field(2.0, description="After which it shoots from wherever it has got to.")


@step("retreat_to_distance", needs=Is.HAS_TARGET)
class RetreatToDistance(Step[DistanceTuning]):
    """Backs off to its least shooting distance.

    As a child, its state may give another `distance`, and say that it turns and `runs`.
    """

    def refuse(self, npc: Npc) -> Refusal | None:
        return (
            Refusal("is far enough off")
            if npc.distance_to(npc.target_at) >= npc.in_hand.least_range
            else None
        )

    def start(self, npc: Npc) -> Outcome:
        wanted = npc.state.get("distance", npc.in_hand.least_range + self.tuning.margin)
        place = npc.back_toward(
            npc.bearing_to(npc.target_at) + 180, max(wanted - npc.distance_to(npc.target_at), 1)
        )
        if place is None:
            return Done("is cornered", False)
        npc.go_to(place, "run", within=0.2, aimed="runs" not in npc.state)
        return Wait(JOURNEY_ENDS | Wake.TACTICS, self.tuning.longest)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        return Done("is cornered", False) if woke & Wake.STUCK else Done("has backed off")


class RetreatTuning(StepTuning):
    distance: Metres = Field(8.0, description="How far it falls back, facing the enemy.")
    longest: Seconds = Field(4.0, description="After which it stops wherever it has got to.")
    rally_range: Metres = Field(40.0, description="How far off a rally node may be.")
    at_bay: Seconds = Field(5.0, description="How long it fights, once it is caught or cornered.")


def _rally_node(npc: Npc, within: float) -> Node | None:
    """The nearest that is not nearer to its enemy than to itself."""
    enemy = npc.latest_enemy()
    nodes = [
        node
        for node in npc.game.places.tagged.get("rally", ())
        if (away := npc.distance_to(node.at)) <= within
        and not (enemy and separation(enemy.at, node.at) < away)
        and npc.can_reach(node.at)
    ]
    return min(nodes, key=lambda node: npc.distance_to(node.at), default=None)


@step("retreat", needs=Is.SHAKEN)
class Retreat(Step[RetreatTuning]):
    """Falls back, facing the enemy, when its side is losing; and then rallies, and waits."""

    def refuse(self, npc: Npc) -> Refusal | None:
        return Refusal("is at bay") if npc.is_waiting_on("at bay") else None

    def _turn_at_bay(self, npc: Npc, reason: str) -> Done:
        npc.set_timer("at bay", self.tuning.at_bay)
        return Done(reason)

    def start(self, npc: Npc) -> Outcome:
        if npc.has(Is.HAS_TARGET) and melee_overrides(npc):
            return self._turn_at_bay(npc, "would rather fight")
        enemy, tuning = npc.latest_enemy(), self.tuning
        if enemy is None or npc.distance_to(enemy.at) > 1.5 * tuning.distance:
            return self._regroup(npc)
        place = npc.back_toward(npc.bearing_to(enemy.at) + 180, tuning.distance)
        if place is None:
            return self._turn_at_bay(npc, "is cornered")
        npc.say("retreat")
        npc.go_to(place, "run", within=0.5, aimed=True)
        return Wait(JOURNEY_ENDS | Wake.HURT, tuning.longest)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        return (
            self._turn_at_bay(npc, "has been caught")
            if woke & (Wake.HURT | Wake.STUCK)
            else self._regroup(npc)
        )

    def _regroup(self, npc: Npc) -> Outcome:
        node = _rally_node(npc, self.tuning.rally_range)
        if node is None or npc.distance_to(node.at) < GATHERED:
            return Push("retreat_idle")
        return Push("go_to_rally_point", {"node": node.name})

    def child_ended(self, npc: Npc, done: Done) -> Outcome:
        return Push("retreat_idle") if done.succeeded else self._turn_at_bay(npc, done.reason)


@step("go_to_rally_point", needs=Is.SHAKEN)
class GoToRallyPoint(Step[StepTuning]):
    """Regroups at a rally node."""

    def refuse(self, npc: Npc) -> Refusal | None:
        node = _rally_node(npc, math.inf)
        return (
            None
            if node and npc.distance_to(node.at) >= GATHERED
            else Refusal("has no rally node to go to")
        )

    def start(self, npc: Npc) -> Outcome:
        node = npc.game.places.nodes.get(npc.state.get("node", "")) or _rally_node(npc, math.inf)
        return npc.go_to(node.at, "run") if node else Done("has no rally node to go to", False)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        return Done("has rallied") if woke & Wake.ARRIVED else Done("found the way blocked", False)


class IdleTuning(StepTuning):
    at_bay: Metres = Field(
        3.0, description="With an enemy this near, or when it is hurt, it fights after all."
    )


@step("retreat_idle", needs=Is.SHAKEN)
class RetreatIdle(Step[IdleTuning]):
    """Waits after a retreat until its nerve returns."""

    def start(self, npc: Npc) -> Outcome:
        return self.resume(npc, 0)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        away = (
            npc.distance_to(npc.target_at)
            if npc.has(Is.HAS_TARGET) and npc.sees_target
            else math.inf
        )
        if woke & Wake.HURT or away <= self.tuning.at_bay:
            return Done("is at bay", False)
        # It need not look again until an enemy could have got there.
        return Wait(
            Wake.HURT | Wake.TARGET,
            min(max((away - self.tuning.at_bay) / npc.type.speed.run, CHECK), 4 * CHECK),
        )


class AmbushTuning(StepTuning):
    radius: float = Field(12.0, ge=1, le=40, description="How far it goes for cover.")
    spring: Metres = Field(3.5, description="It springs on one whom it sees this near.")
    patience: Seconds = Field(25.0, description="How long it lies in wait.")


@step("flee_ambush", needs=Is.AFRAID)
class FleeAmbush(Step[AmbushTuning]):
    """Flees out of sight and lies in wait. A tree gives it only to those with a trait."""

    def start(self, npc: Npc) -> Outcome:
        enemy, (x, y) = npc.latest_enemy(), npc.position
        if enemy is None:
            return Done("has nobody to hide from", False)
        away, tried = (x - enemy.at[0], y - enemy.at[1]), [enemy.at, npc.position]
        for _ in range(COVER_TRIES):
            spot = npc.hiding_spot(npc.position, self.tuning.radius, away, tried)
            if spot is None:
                break
            if npc.game.core.map.flags(*spot) & Cell.HIDING or not npc.line_of_sight(
                enemy.at, spot
            ):
                npc.state.update(watches=list(enemy.at))
                return npc.go_to(spot, "run")
            tried.append(spot)
        return Done("found no cover", False)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        state, tuning = npc.state, self.tuning
        if "until" not in state:
            state["until"] = npc.now + tuning.patience
            npc.look_at(state["watches"])
            npc.act("lurk", tuning.patience)
        near = (
            npc.has(Is.HAS_TARGET)
            and npc.sees_target
            and npc.distance_to(npc.target_at) <= tuning.spring
        )
        if not (near or woke & (Wake.HURT | Wake.STUCK) or npc.now >= state["until"]):
            # It stays as afraid as it is, or it would come out as soon as its nerve came back.
            npc.game.core.combat.shift_morale(npc.handle, -npc.type.morale.recovery * CHECK / 2)
            return Wait(Wake.HURT, CHECK / 2)
        npc.act("idle", 0, hold=False)
        npc.game.core.combat.shift_morale(npc.handle, 1)
        npc.set_condition(Is.JOLTED, False)
        return Done("springs" if near else "has waited long enough")
