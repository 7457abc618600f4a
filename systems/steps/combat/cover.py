"""The step that fights from cover, and goes round the target's."""

from dataclasses import dataclass

from pydantic import Field

from garrison.systems.steps import (
    HIT_REACTION,
    Angle,
    Done,
    Is,
    Metres,
    Npc,
    Outcome,
    Point,
    Position,
    Push,
    Refusal,
    Share,
    Span,
    Step,
    StepTuning,
    Wait,
    Wake,
    step,
)

NO_USE = Wake.STUCK | Wake.DISPLACED | Wake.NO_LINE
NEWS = NO_USE | Wake.TACTICS | Wake.HURT
HOLDS = Refusal("was told to hold", until=Wake.ORDERS)
WOULD_FIGHT = Refusal("would rather fight by hand", seconds=1.0)


class Tuning(StepTuning):
    flank_every: Span = Field(
        (3.0, 6.0), description="Seconds between two times that the NPC considers going round."
    )
    flankers: Share = Field(
        0.34,
        description="The share of the gunmen on one target that may go round it at once. It is at"
        " least one of them, unless this is 0.",
    )
    spread: Angle = Field(
        62.0,
        description="Degrees round a target that its gunmen must span, for none to go farther round"
        " while they can hit it.",
    )
    team_radius: Metres = Field(
        40.0, description="Metres from a target within which its gunmen work together."
    )


@dataclass(slots=True)
class State:
    at: Point = (0.0, 0.0)
    flanks_at: float = 0.0
    # Whether the cover no longer serves, so that the NPC must find other cover or do without.
    must_move: bool = False


@step("take_cover", needs=Is.HAS_TARGET | Is.HAS_COVER, forbids=Is.TARGET_LOST | HIT_REACTION)
class TakeCover(Step[Tuning, State]):
    """Fights from cover: ducks, rises to fire, and leaves cover that is flanked. While others keep
    the target's head down, the NPC goes round it. It runs the position queries `cover` and
    `flank`."""

    def refuse(self, npc: Npc[State]) -> Refusal | None:
        if npc.squad.is_holding:
            return HOLDS
        return WOULD_FIGHT if npc.combat.prefers_melee else None

    def start(self, npc: Npc[State]) -> Outcome:
        if npc.in_hand.draw and not npc.combat.is_drawn:
            return Push("combat_weapon_change", {"sidearm": False})
        state, positions = npc.state, npc.positions
        state.flanks_at = npc.now + npc.random(*self.tuning.flank_every)
        if positions.asked in ("cover", "flank") and (place := positions.answer):
            return self._go(npc, place)
        return self._find_cover(npc)

    def child_ended(self, npc: Npc[State], done: Done) -> Outcome:
        return self.start(npc)

    def _go(self, npc: Npc[State], place: Position) -> Wait:
        flanking = npc.positions.asked == "flank"
        if flanking:
            npc.say("flanking")
        if place.node:
            npc.nodes.hold(place.node)
        else:
            npc.nodes.release()
        npc.state.at, npc.state.must_move = place.at, False
        npc.combat.take_cover(place, flanking)
        return self._hold(npc)

    def _hold(self, npc: Npc[State]) -> Wait:
        counts_shots = npc.type.combat.tires_after or npc.combat.behaviour == "slow_fire"
        shots = Wake.IN_REACH if counts_shots else Wake.STRIKE
        return Wait(NEWS | shots, npc.state.flanks_at - npc.now)

    def _find_cover(self, npc: Npc[State], *avoid: Point) -> Outcome:
        npc.state.must_move = True
        too_near = npc.type.cover.too_near
        return npc.positions.ask("cover", distance=too_near, avoid=avoid) or self._answered(npc)

    def _answered(self, npc: Npc[State]) -> Outcome:
        if place := npc.positions.answer:
            return self._go(npc, place)
        if not npc.state.must_move:
            return self._hold(npc)
        npc.combat.leave_cover(npc.type.cover.retry)
        return Done("has no cover")

    def resume(self, npc: Npc[State], woke: int) -> Outcome:
        state = npc.state
        if woke & Wake.ANSWERED:
            return self._answered(npc)
        if woke & (Wake.HURT | Wake.TACTICS) and npc.combat.prefers_melee:
            return Done(WOULD_FIGHT.reason)
        if woke & (Wake.IN_REACH | Wake.STRIKE):
            npc.attack(npc.combat.behaviour)
        # While its target keeps down, other cover at the front would give it no shot either.
        hides = woke & NO_USE == Wake.NO_LINE and not npc.sees_target
        if woke & NO_USE and not hides:
            return self._find_cover(npc, state.at)
        if hides or woke & Wake.TIME:
            state.flanks_at = npc.now + npc.random(*self.tuning.flank_every)
            if not npc.under_way and self._may_flank(npc, bool(hides)):
                too_near = npc.type.cover.too_near
                return npc.positions.ask("flank", distance=too_near) or self._answered(npc)
        return self._hold(npc)

    def _may_flank(self, npc: Npc[State], target_hides: bool) -> bool:
        holding, flanking, spread = npc.combat.fire_team(self.tuning.team_radius)
        if spread >= self.tuning.spread and not target_hides:
            return False
        most = self.tuning.flankers * (holding + flanking + 1)
        return most > 0 and holding > 0 and flanking < max(int(most), 1)
