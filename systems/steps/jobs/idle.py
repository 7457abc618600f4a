"""The step of an NPC with nothing else to do."""

from dataclasses import dataclass

from pydantic import Field

from garrison.systems.steps import (
    MOVE_ENDS,
    Angle,
    Metres,
    Name,
    Npc,
    Outcome,
    Point,
    Refusal,
    Seconds,
    Span,
    Step,
    StepTuning,
    Wait,
    Wake,
    step,
)

MOVED = Wake.DISPLACED | Wake.ORDERS
WALKING = Wait(MOVE_ENDS | Wake.ORDERS)
KEEPS_TO_ORDERS = Refusal("is a buddy, which keeps to its orders", until=Wake.ORDERS)
# How many points a wandering NPC tries, before it goes back to its post.
STROLL_TRIES = 6


class Tuning(StepTuning):
    pause: Span = Field((4.0, 9.0), description="Seconds between two idle actions.")
    actions: list[Name] = Field(
        ["shift_weight", "stretch"], description="The idle actions that the NPC picks from."
    )
    action_seconds: Seconds = Field(1.5, description="Seconds that each idle action lasts.")
    stroll_pause: Span = Field(
        (0.5, 2.0), description="Seconds between two strolls of an NPC that wanders."
    )
    blocked_pause: Seconds = Field(
        20.0,
        description="Seconds that a blocked NPC waits before it tries again to reach its post.",
    )
    slack: Metres = Field(
        0.7, description="Metres from its post within which the NPC does not walk back."
    )
    wary: bool = Field(
        False,
        description="Whether the NPC stays where it is and looks around, and does not go to its"
        " post.",
    )
    sweep: Angle = Field(110.0, description="Degrees that a wary NPC turns between two looks.")
    sweep_seconds: Seconds = Field(0.8, description="Seconds that a wary NPC looks each way.")


@dataclass(slots=True)
class State:
    # Degrees that a wary NPC turns each time, with the sign of the direction that it picked.
    turn: float = 0.0


@step("idle")
class Idle(Step[Tuning, State]):
    """Stands at the NPC's post and plays small idle actions, or wanders near the post."""

    def refuse(self, npc: Npc[State]) -> Refusal | None:
        return KEEPS_TO_ORDERS if self.tuning.wary and npc.squad.is_buddy else None

    def start(self, npc: Npc[State]) -> Outcome:
        if self.tuning.wary:
            npc.state.turn = self.tuning.sweep if npc.random() < 0.5 else -self.tuning.sweep
            if enemy := npc.latest_enemy():
                npc.look_at(enemy.at)
            return Wait(0, self.tuning.sweep_seconds)
        duties = npc.duties
        if radius := duties.wander_radius:
            return self._stroll(npc, duties.post, radius)
        spot = duties.settled_at or duties.post
        if npc.distance_to(spot) > self.tuning.slack:
            return self._go_home(npc)
        duties.settle_at(spot)
        return self._rest(npc, duties.post_heading)

    def resume(self, npc: Npc[State], woke: int) -> Outcome:
        if self.tuning.wary:
            if (enemy := npc.latest_enemy()) and enemy.visible:
                npc.look_at(enemy.at)
            else:
                npc.face(npc.heading + npc.state.turn)
            return Wait(0, self.tuning.sweep_seconds)
        if woke & MOVED:
            return self.start(npc)
        duties = npc.duties
        if radius := duties.wander_radius:
            if woke & Wake.TIME:
                return self._stroll(npc, duties.post, radius)
            return Wait(MOVED, npc.random(*self.tuning.stroll_pause))

        if woke & Wake.STUCK:
            return Wait(MOVED, self.tuning.blocked_pause)
        if woke & Wake.ARRIVED:
            duties.settle_at(npc.position)
        elif npc.distance_to(duties.post) > self.tuning.slack and self._can_go_back(npc):
            return self._go_home(npc)
        elif actions := self.tuning.actions:
            action = actions[int(npc.random(0, len(actions)))]
            npc.act(action, self.tuning.action_seconds, hold=False)
        return self._rest(npc, duties.post_heading)

    def _can_go_back(self, npc: Npc[State]) -> bool:
        """Others may have pushed the NPC off its post. While they stand there, it stays put."""
        duties = npc.duties
        post, has_settled = duties.post, duties.settled_at is not None
        if has_settled:
            duties.settle_at(npc.position)
        return npc.can_reach(post) and (not has_settled or npc.map.is_vacant(post))

    def _go_home(self, npc: Npc[State]) -> Outcome:
        duties = npc.duties
        duties.settle_at(None)
        npc.look_ahead()
        npc.go_to(duties.post)
        return WALKING

    def _rest(self, npc: Npc[State], heading: float) -> Outcome:
        npc.stand()
        npc.face(heading)
        return Wait(MOVED, npc.random(*self.tuning.pause))

    def _stroll(self, npc: Npc[State], post: Point, radius: float) -> Outcome:
        for _ in range(STROLL_TRIES):
            heading = npc.random(0, 360)
            # Far points are likelier, so that the NPC does not hover around its post.
            to = npc.map.point_on_floor(post, heading, radius * (1 - npc.random() * npc.random()))
            if npc.map.is_within_walk(post, to, radius):
                break
        else:
            to = post
        npc.go_to(to)
        return WALKING
