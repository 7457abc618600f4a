"""The steps by which an NPC mocks an enemy: in the ring, out of reach, or dead."""

from pydantic import Field

from ....config.schema.values import Metres, Seconds, Span
from ....native import Point, separation
from ...core import Is
from ...npc import JOURNEY_ENDS, Npc
from ...planner import Done, Outcome, Step, StepTuning, Wait, step
from .abilities import break_off, channel, use_ability


class Tuning(StepTuning):
    seconds: Seconds = Field(1.3, description="How long a taunt lasts.")
    longest: Seconds = Field(6.0, description="After which it gives up walking to a body.")


@step("combat_taunt", needs=Is.TAUNTING)
class CombatTaunt(Step[Tuning]):
    """Taunts from the ring; or makes sure of one that it has killed, and stands over the body."""

    def start(self, npc: Npc) -> Outcome:
        if npc.has(Is.HAS_TARGET):
            return self._taunt(npc) if npc.has(Is.WAITING) else Done("has better things to do")
        corpse = npc.game.actors.get(npc.tracker.taunted_body)
        if corpse is None or corpse.alive or npc.level != "target_dead":
            return Done("the moment has passed")
        shot = npc.in_hand.kind == "ranged"
        npc.state.update(
            body=list(corpse.position),
            shot=shot,
            fires_until=npc.now + npc.type.combat.make_sure * shot,
        )
        npc.look_at(corpse.position)
        return self.resume(npc, 0)

    def _taunt(self, npc: Npc) -> Wait:
        npc.state["over"] = True
        npc.say("taunt")
        return npc.act("taunt", self.tuning.seconds)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        state, combat, game = npc.state, npc.type.combat, npc.game
        if "over" in state:
            return Done("has had its say")
        if "fires_until" in state:
            if npc.now < state["fires_until"]:
                game.core.combat.shoot(npc.handle, 0, state["body"][0], state["body"][1], 0)
                busy = max(game.tables.ready_at[npc.slot] - game.tick, 1) / game.rate
                return Wait(0, max(min(busy, state["fires_until"] - npc.now), npc.in_hand.duration))
            del state["fires_until"]
            # One who has a post to hold, or a long way to go, looks from where it is.
            if 1.8 < npc.distance_to(
                state["body"]
            ) < npc.type.speed.run * self.tuning.longest / 2 and npc.can_reach(state["body"]):
                npc.go_to(state["body"], within=1.3)
                return Wait(JOURNEY_ENDS, self.tuning.longest)
        if "checked" not in state:
            state["checked"] = True
            npc.stand()
            return npc.act("check_body", combat.check_body)
        return (
            self._taunt(npc)
            if not state["shot"] and npc.random() < combat.body_taunt
            else Done("is sure of it")
        )

    def stop(self, npc: Npc, reason: str) -> None:
        npc.set_condition(Is.TAUNTING, False)


class JeerTuning(StepTuning):
    first: Span = Field((2.5, 6.0), description="Seconds before it first tries another position.")
    later: Span = Field((15.0, 30.0), description="Seconds between the later tries.")
    visible: Span = Field(
        (1.0, 2.5), description="The same when it can see a place to strike from."
    )
    jeer_every: Span = Field((3.0, 6.0), description="Seconds between two jeers.")
    roam: Metres = Field(4.0, description="How far off another position is.")


# Seconds between two looks at whether there is a way now.
CHECK = 0.5


@step("taunt_opponent_non_attackable", needs=Is.HAS_TARGET)
class Jeer(Step[JeerTuning]):
    """Jeers at a target that is out of reach, and now and then tries another position."""

    def start(self, npc: Npc) -> Outcome:
        npc.state.update(
            tries_at=npc.now + npc.random(*self.tuning.first),
            jeers_at=0.0,
            about=npc.game.tables.target[npc.slot],
            at=list(npc.target_at),
        )
        return self.resume(npc, 0)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        state, tuning, at = npc.state, self.tuning, npc.target_at
        moved = separation(at, state["at"]) > tuning.roam / 2
        if moved or state["about"] != npc.game.tables.target[npc.slot] or npc.can_reach(at):
            return Done("may have a way now")
        if break_off(npc) or channel(npc, True, stymied=True) or use_ability(npc, stymied=True):
            return Wait(0, CHECK)
        if woke & JOURNEY_ENDS and state.pop("promising", False):
            return Done("can strike from here")
        place = npc.attack_position(npc.in_hand.reach)
        if place and "saw_one" not in state and npc.line_of_sight(npc.position, place):
            state["saw_one"], state["tries_at"] = (
                True,
                min(state["tries_at"], npc.now + npc.random(*tuning.visible)),
            )
        if npc.now >= state["tries_at"]:
            state["tries_at"], state["promising"] = (
                npc.now + npc.random(*tuning.later),
                place is not None,
            )
            npc.go_to(place or self._aside(npc))
        elif npc.now >= state["jeers_at"] and not npc.under_way:
            state["jeers_at"] = npc.now + npc.random(*tuning.jeer_every)
            npc.say("jeer")
            npc.act("taunt", 1.3, hold=False)
        return Wait(JOURNEY_ENDS, CHECK)

    def _aside(self, npc: Npc) -> Point:
        """Another place from which it can see its target, if there is one."""
        side, ahead = 90 if npc.random() < 0.5 else -90, npc.bearing_to(npc.target_at)
        turns = side, -side, side * 1.5, -side * 1.5
        places = (npc.would_reach(ahead + turn, self.tuning.roam) for turn in turns)
        return next(filter(npc.sees_target_from, places), npc.position)
