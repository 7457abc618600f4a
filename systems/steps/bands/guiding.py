"""The steps that guide a player to a place."""

import math
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from garrison.systems.steps import (
    MOVE_ENDS,
    Done,
    Gait,
    Is,
    Metres,
    Npc,
    Outcome,
    Point,
    Push,
    Seconds,
    Step,
    StepTuning,
    Wait,
    Wake,
    is_within,
    step,
)

Phase = Literal["leading", "waiting", "returning"]
# Seconds between two checks on the player.
CHECK = 0.25


class Tuning(StepTuning):
    lead_range: Metres = Field(
        8.0, description="Metres that the player may fall behind before the guide waits."
    )
    return_range: Metres = Field(
        20.0,
        description="Metres that the player may fall behind before the guide goes back for the"
        " player.",
    )
    reach: Metres = Field(
        3.0,
        description="Metres from the goal within which both the guide and the player must come.",
    )
    beckon_after: Seconds = Field(
        4.0, description="Seconds that the guide waits before it beckons."
    )
    talk_every: Seconds = Field(5.0, description="Seconds between two of the guide's lines.")


@dataclass(slots=True)
class State:
    phase: Phase | None = None
    # The gait of the order to move that the guide has in this phase.
    gait: Gait | None = None
    talks_at: float = 0.0
    beckons_at: float = 0.0


def _way_left(npc: Npc, start: Point, goal: Point) -> float:
    length = npc.map.path_length(start, goal)
    return math.inf if length is None else length


@step("lead_player", needs=Is.GUIDING)
class LeadPlayer(Step[Tuning, State]):
    """Guides a player to a place, and waits or goes back when the player falls behind."""

    def start(self, npc: Npc[State]) -> Outcome:
        npc.state.talks_at = npc.now
        return self.resume(npc, 0)

    def _phase(self, npc: Npc[State], player: Npc, goal: Point) -> Phase:
        tuning, old, away = self.tuning, npc.state.phase, npc.distance_to(player.position)
        if away <= tuning.lead_range * (1 if old == "leading" else 0.6):
            return "leading"
        if _way_left(npc, player.position, goal) < _way_left(npc, npc.position, goal):
            return "leading"  # the player has gone on ahead
        return "returning" if away > tuning.return_range or old == "returning" else "waiting"

    def resume(self, npc: Npc[State], woke: int) -> Outcome:
        state, order, tuning = npc.state, npc.orders.guide, self.tuning
        player = npc.find_actor(order.player_id) if order else None
        if order is None or player is None or not player.alive:
            return self._end(npc, arrived=False)
        if woke & Wake.STUCK and state.phase == "leading" and not npc.can_reach(order.to):
            return self._end(npc, arrived=False)
        there = is_within(npc.position, order.to, tuning.reach)
        if there and is_within(player.position, order.to, tuning.reach):
            return self._end(npc, arrived=True)
        phase = self._phase(npc, player, order.to)
        if there and phase == "leading" and not npc.under_way and state.phase:
            phase = "waiting"
        if phase != state.phase:
            state.phase, state.gait, state.beckons_at = phase, None, npc.now + tuning.beckon_after
            npc.emit("guide", target=player.id, state=phase)
        if phase == "leading":
            self._lead(npc, player, order.to, again=bool(woke & Wake.STUCK))
        elif phase == "returning" and npc.can_reach(player.position):
            npc.look_ahead()
            npc.go_to(player.position, "run", within=tuning.reach)
        else:
            npc.stand()
            npc.look_at(player.position)
            if npc.now >= state.beckons_at:
                return Push("beckon_with_talk")
        return Wait(MOVE_ENDS, CHECK)

    def _lead(self, npc: Npc[State], player: Npc, goal: Point, again: bool) -> None:
        state, player_is_ahead = npc.state, player.distance_to(goal) < npc.distance_to(goal) - 1
        gait: Gait = "run" if player_is_ahead or player.gait == "run" else "walk"
        if again or gait != state.gait:
            state.gait = gait
            npc.look_ahead()
            npc.go_to(goal, gait)
        in_earshot = npc.distance_to(player.position) <= self.tuning.lead_range
        if in_earshot and npc.now >= state.talks_at and npc.orders.say_guide_line():
            state.talks_at = npc.now + self.tuning.talk_every

    def child_ended(self, npc: Npc[State], done: Done) -> Outcome:
        npc.state.beckons_at = npc.now + self.tuning.beckon_after
        return self.resume(npc, 0)

    def _end(self, npc: Npc[State], arrived: bool) -> Done:
        npc.orders.end_guide(arrived)
        npc.say("arrived" if arrived else "failed")
        return Done("has led the player there" if arrived else "cannot lead the player there")


class BeckonTuning(StepTuning):
    seconds: Seconds = Field(1.5, description="Seconds that the guide waves.")


@step("beckon_with_talk", needs=Is.GUIDING)
class Beckon(Step[BeckonTuning]):
    """Calls and waves to a player who has fallen behind."""

    def start(self, npc: Npc) -> Outcome:
        npc.say("beckon")
        return npc.act("beckon", self.tuning.seconds)
