"""The step of an NPC that is under fire which it cannot return."""

from dataclasses import dataclass

from pydantic import Field

from garrison.systems.steps import (
    HIT_REACTION,
    MOVE_ENDS,
    Done,
    Is,
    Metres,
    Npc,
    Outcome,
    Point,
    Seconds,
    Step,
    StepTuning,
    Wait,
    Wake,
    distance_between,
    step,
)

# Seconds between two checks on whether the enemy can be fought now.
CHECK = 0.5


class Tuning(StepTuning):
    gain: Metres = Field(
        3.0, description="The fewest metres that the NPC must gain on its shooter by withdrawing."
    )
    moved: Metres = Field(
        3.0,
        description="Metres that the enemy must move from where it shot, or come within, for the"
        " NPC to try to fight it again.",
    )
    at_bay: Seconds = Field(
        10.0,
        description="Seconds for which an NPC with nowhere to go fights, even outside its pursuit"
        " area.",
    )


@dataclass(slots=True)
class State:
    # Where the shots came from when the NPC was pinned, and when it chose its place.
    first_from: Point = (0.0, 0.0)
    shot_from: Point = (0.0, 0.0)
    arrived: bool = False


@step("seek_shelter", needs=Is.PINNED, forbids=HIT_REACTION)
class SeekShelter(Step[Tuning, State]):
    """Answers fire that the NPC cannot return. It runs for an alarm console if its type would, or
    else takes cover or withdraws, and calls out. It runs the position queries `shelter` and
    `withdrawal`."""

    def start(self, npc: Npc[State]) -> Outcome:
        at, alarm = npc.combat.shot_from, npc.alarm
        npc.state.first_from = at
        if npc.type.alarm.when and alarm.nearest_console() and alarm.run_for(npc.target, at):
            return Done("will fetch help")
        npc.say("pinned")
        return self._look_for_shelter(npc)

    def _look_for_shelter(self, npc: Npc[State], *avoid: Point) -> Outcome:
        at = npc.state.shot_from = npc.combat.shot_from
        return npc.positions.ask("shelter", at, avoid=avoid) or self._answered(npc)

    def _answered(self, npc: Npc[State]) -> Outcome:
        state, positions = npc.state, npc.positions
        if place := positions.answer:
            state.arrived = False
            npc.take_stance(None)
            npc.look_ahead()
            npc.go_to(place.at, "run")
            return Wait(MOVE_ENDS, CHECK)
        if positions.asked == "shelter":
            farther = npc.distance_to(state.shot_from) + self.tuning.gain
            asked = positions.ask("withdrawal", state.shot_from, distance=farther)
            return asked or self._answered(npc)
        if not self._could_strike(npc, state.shot_from):
            return self._keep_down(npc)
        npc.combat.unpin(self.tuning.at_bay)
        return Done("has nowhere to go")

    def resume(self, npc: Npc[State], woke: int) -> Outcome:
        state = npc.state
        if woke & Wake.ANSWERED:
            return self._answered(npc)
        if self._can_fight(npc):
            npc.combat.unpin(0)
            return Done("can fight back now")
        has_moved = distance_between(npc.combat.shot_from, state.shot_from) > self.tuning.moved
        if woke & (Wake.STUCK | Wake.HURT) or (has_moved and npc.combat.hurt_at > npc.now - CHECK):
            return self._look_for_shelter(npc, npc.position)
        if woke & Wake.ARRIVED:
            return self._keep_down(npc)
        return Wait(Wake.HURT if state.arrived else MOVE_ENDS, CHECK)

    def _keep_down(self, npc: Npc[State]) -> Wait:
        npc.state.arrived = True
        npc.stand()
        npc.take_stance("crouch")
        npc.look_at(npc.state.shot_from)
        return Wait(Wake.HURT, CHECK)

    def _can_fight(self, npc: Npc[State]) -> bool:
        if not (npc.has(Is.HAS_TARGET) and npc.sees_target) or npc.has(Is.COWERING):
            return False
        at, moved = npc.target_at, self.tuning.moved
        away = npc.distance_to(at)
        if away > moved and distance_between(at, npc.state.first_from) < moved:
            return False
        return self._could_strike(npc, at)

    def _could_strike(self, npc: Npc[State], at: Point) -> bool:
        weapon = npc.in_hand
        shoots = weapon.kind == "ranged" and npc.loaded and npc.distance_to(at) < weapon.reach
        return shoots or npc.can_reach(at)
