"""The steps by which an NPC mocks an enemy: from the ring, out of reach, or dead."""

from dataclasses import dataclass

from pydantic import Field

from garrison.systems.steps import (
    MOVE_ENDS,
    Beam,
    Done,
    Is,
    Metres,
    Npc,
    Outcome,
    Point,
    Seconds,
    Span,
    Step,
    StepTuning,
    Wait,
    distance_between,
    step,
)

# Metres from a body at which the NPC stops, and within which it need not walk at all.
BODY_GAP, BODY_NEAR = 1.3, 1.8
# Seconds between two checks on whether there is a way to the target.
CHECK = 0.5
JEER_SECONDS = 1.3


class Tuning(StepTuning):
    seconds: Seconds = Field(1.3, description="Seconds that a taunt lasts.")
    longest: Seconds = Field(
        6.0, description="Seconds after which the NPC gives up walking to a body."
    )


@dataclass(slots=True)
class State:
    body_at: Point = (0.0, 0.0)
    is_shooter: bool = False
    # None once the NPC has stopped shooting at the body.
    fires_until: float | None = None
    has_checked: bool = False
    has_taunted: bool = False


@step("combat_taunt", needs=Is.TAUNTING)
class CombatTaunt(Step[Tuning, State]):
    """Taunts the target from the ring. After a kill, makes sure that the enemy is dead, and stands
    over the body."""

    def start(self, npc: Npc[State]) -> Outcome:
        if npc.has(Is.HAS_TARGET):
            return self._taunt(npc) if npc.has(Is.WAITING) else Done("has better things to do")
        state, corpse = npc.state, npc.combat.killed_enemy
        if corpse is None or corpse.alive or npc.level != "target_dead":
            return Done("the moment has passed")
        state.body_at, state.is_shooter = corpse.position, npc.in_hand.kind == "ranged"
        state.fires_until = npc.now + (npc.type.combat.make_sure if state.is_shooter else 0)
        npc.look_at(state.body_at)
        return self.resume(npc, 0)

    def _taunt(self, npc: Npc[State]) -> Wait:
        npc.state.has_taunted = True
        npc.say("taunt")
        return npc.act("taunt", self.tuning.seconds)

    def resume(self, npc: Npc[State], woke: int) -> Outcome:
        state, profile = npc.state, npc.type.combat
        if state.has_taunted:
            return Done("has had its say")
        if state.fires_until is not None:
            if npc.now < state.fires_until:
                npc.combat.shoot_at(state.body_at)
                pause = min(max(npc.combat.ready_in, npc.time_step), state.fires_until - npc.now)
                return Wait(0, max(pause, npc.in_hand.duration))
            state.fires_until = None
            # With a long way to go, the NPC looks at the body from where it is.
            farthest = npc.type.speed.run * self.tuning.longest / 2
            if BODY_NEAR < npc.distance_to(state.body_at) < farthest and npc.can_reach(
                state.body_at
            ):
                npc.go_to(state.body_at, within=BODY_GAP)
                return Wait(MOVE_ENDS, self.tuning.longest)
        if not state.has_checked:
            state.has_checked = True
            npc.stand()
            return npc.act("check_body", profile.check_body)
        if not state.is_shooter and npc.random() < profile.body_taunt:
            return self._taunt(npc)
        return Done("is sure of it")

    def stop(self, npc: Npc[State], reason: str) -> None:
        npc.set_condition(Is.TAUNTING, False)


class JeerTuning(StepTuning):
    first: Span = Field(
        (2.5, 6.0), description="Seconds before the NPC first tries another position."
    )
    later: Span = Field(
        (15.0, 30.0), description="Seconds between two later tries of another position."
    )
    visible: Span = Field(
        (1.0, 2.5),
        description="Seconds before the NPC tries a position that it can see, and could attack"
        " from.",
    )
    jeer_every: Span = Field((3.0, 6.0), description="Seconds between two jeers.")
    roam: Metres = Field(4.0, description="Metres that the NPC moves to try another position.")


@dataclass(slots=True)
class JeerState:
    # The target, and where it was, when the step began.
    target_id: int | None = None
    target_at: Point = (0.0, 0.0)
    moves_at: float = 0.0
    jeers_at: float = 0.0
    has_seen_position: bool = False
    is_going_to_position: bool = False
    beam: Beam | None = None


def _target_id(npc: Npc) -> int | None:
    target = npc.target
    return target.id if target else None


@step("taunt_opponent_non_attackable", needs=Is.HAS_TARGET)
class Jeer(Step[JeerTuning, JeerState]):
    """Jeers at a target that is out of reach, and now and then tries another position."""

    def start(self, npc: Npc[JeerState]) -> Outcome:
        state = npc.state
        state.moves_at = npc.now + npc.random(*self.tuning.first)
        state.target_id, state.target_at = _target_id(npc), npc.target_at
        return self.resume(npc, 0)

    def resume(self, npc: Npc[JeerState], woke: int) -> Outcome:
        state, tuning, at = npc.state, self.tuning, npc.target_at
        moved = distance_between(at, state.target_at) > tuning.roam / 2
        if moved or state.target_id != _target_id(npc) or npc.can_reach(at):
            return Done("may have a way now")
        if self._use_ability(npc):
            return Wait(0, CHECK)
        if woke & MOVE_ENDS and state.is_going_to_position:
            return Done("can strike from here")
        place = npc.combat.attack_position(npc.in_hand.reach)
        if place and not state.has_seen_position and npc.line_of_sight(npc.position, place):
            state.has_seen_position = True
            state.moves_at = min(state.moves_at, npc.now + npc.random(*tuning.visible))
        if npc.now >= state.moves_at:
            state.moves_at = npc.now + npc.random(*tuning.later)
            state.is_going_to_position = place is not None
            npc.go_to(place or self._aside(npc))
        elif npc.now >= state.jeers_at and not npc.under_way:
            state.jeers_at = npc.now + npc.random(*tuning.jeer_every)
            npc.say("jeer")
            npc.act("taunt", JEER_SECONDS, hold=False)
        return Wait(MOVE_ENDS, CHECK)

    def _use_ability(self, npc: Npc[JeerState]) -> bool:
        state, abilities = npc.state, npc.abilities
        if abilities.escape(state.beam):
            return True
        state.beam = abilities.channel(state.beam, wanted=True, out_of_reach=True)
        return state.beam is not None or abilities.use(out_of_reach=True)

    def _aside(self, npc: Npc[JeerState]) -> Point:
        """A point to one side from which the NPC can see its target, or else where it stands."""
        side, ahead = 90 if npc.random() < 0.5 else -90, npc.bearing_to(npc.target_at)
        turns = side, -side, side * 1.5, -side * 1.5
        places = (npc.map.would_reach(ahead + turn, self.tuning.roam) for turn in turns)
        return next(filter(npc.combat.sees_target_from, places), npc.position)
